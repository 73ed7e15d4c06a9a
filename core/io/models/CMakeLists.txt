tapcut_layer(tapcut_models tapcut_files tapcut_segment)
qt_add_resources(tapcut_models models PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
    FILES ${PROJECT_SOURCE_DIR}/resources/models/default.json)
