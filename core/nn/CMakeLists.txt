tapcut_layer(tapcut_nn tapcut_base nlohmann_json::nlohmann_json onednn)
# Only to keep oneDNN's own threads off.
target_link_libraries(tapcut_nn PRIVATE ${OpenMP_CXX_LIBRARIES})
set_source_files_properties(cpu/attention_kernel.cpp cpu/row_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
