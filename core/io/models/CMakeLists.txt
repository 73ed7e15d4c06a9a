tapcut_layer(tapcut_models tapcut_weights tapcut_segment)
qt_add_resources(tapcut_models models PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
    FILES ${PROJECT_SOURCE_DIR}/resources/models/classic.json ${PROJECT_SOURCE_DIR}/resources/models/default.json)
