tapcut_layer(tapcut_base TBB::tbb cv_core PkgConfig::xxhash)
