tapcut_layer(tapcut_base TBB::tbb cv_core hwy::hwy PkgConfig::xxhash)

# The number type holds a vector, which those of no fixed size do not allow. SSSE3 gains too little over
# the portable code to be worth compiling.
target_compile_definitions(tapcut_base PUBLIC
    "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")
