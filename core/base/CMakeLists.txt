tapcut_library(tapcut_base TBB::tbb cv_core)
