tapcut_layer(tapcut_infer tapcut_base hwy::hwy PkgConfig::maxflow)

# The number type holds a vector, which those of no fixed size do not allow. SSSE3 gains too little over
# the portable code to be worth compiling.
target_compile_definitions(tapcut_infer PUBLIC
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")
set_source_files_properties(sweep/simd_sweep.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# GCC objects to how libmaxflow's own templates rebase pointers after realloc.
set_source_files_properties(grid_cut.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>)
