tapcut_layer(tapcut_infer tapcut_base  PkgConfig::maxflow)

set_source_files_properties(sweep/simd_sweep.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# GCC objects to how libmaxflow's own templates rebase pointers after realloc.
set_source_files_properties(grid_cut.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-use-after-free>)
