# Part of tapcut, or on its own (`cmake -S gpu -B DIR`) with nothing but nvcc and CMake.
cmake_minimum_required(VERSION 3.18)

# Machine code for each family from Turing to Hopper, and PTX for every later card.
set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90" CACHE STRING "GPU architectures")
set(CMAKE_CUDA_STANDARD 17)
set(root ${CMAKE_CURRENT_LIST_DIR}/..)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "")
    project(tapcut_gpu LANGUAGES CXX CUDA)
    set(CMAKE_CXX_STANDARD 17)
    include(${root}/cmake/warnings.cmake)
    include_directories(${root})

    add_library(sweeps STATIC
        cuda_backend.cu ${root}/core/base/memory.cpp ${root}/core/infer/energy.cpp
        ${root}/core/infer/sweep/banded_tables.cpp ${root}/core/infer/sweep/grid.cpp
        ${root}/tests/support/literal.cpp ${root}/tests/support/random_energy.cpp
        ${root}/tests/support/sweeper_checks.cpp)
    add_executable(gpu_check check.cpp)
    add_executable(gpu_bench bench.cu)
    target_link_libraries(gpu_check sweeps)
    target_link_libraries(gpu_bench sweeps)
    return()
endif()

option(TAPCUT_CUDA "Build the CUDA solvers if nvcc is found" ON)
if(TAPCUT_CUDA)
    find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
endif()
if(TAPCUT_CUDA AND CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)
    add_library(tapcut_gpu STATIC cuda_backend.cu)
    target_link_libraries(tapcut_gpu PRIVATE CUDA::cudart_static)
else()
    add_library(tapcut_gpu STATIC no_cuda.cpp)
endif()
target_link_libraries(tapcut_gpu PUBLIC tapcut_infer)

if(TAPCUT_TESTS)
    add_executable(gpu_check check.cpp)
    target_link_libraries(gpu_check tapcut_gpu test_oracles)
endif()
