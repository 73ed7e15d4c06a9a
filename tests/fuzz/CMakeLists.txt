# It links only with TAPCUT_FUZZ, but is always declared so that clang-tidy sees it.
add_executable(tapcut_fuzz parsers.cpp json_mutator.cpp)
target_link_libraries(tapcut_fuzz tapcut_edit tapcut_datasets tapcut_models)
target_link_options(tapcut_fuzz PRIVATE -fsanitize=fuzzer)
