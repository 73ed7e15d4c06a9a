// What a kernel needs that is written once, for every SIMD target and for CUDA.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define TAPCUT_INLINE __host__ __device__ __forceinline__
#else
#define TAPCUT_INLINE inline __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__)
#define TAPCUT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TAPCUT_UNROLL
#else
#define TAPCUT_UNROLL _Pragma("GCC unroll 16")
#endif

namespace tapcut {

inline constexpr int kMaxLanes = 16;

}  // namespace tapcut
