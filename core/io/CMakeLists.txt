tapcut_library(tapcut_io tapcut_learn Qt6::Gui TIFF::TIFF nlohmann_json::nlohmann_json xtensor ${YAML_CPP_LIBRARIES})
qt_add_resources(tapcut_io models PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
    FILES ${PROJECT_SOURCE_DIR}/resources/models/default.json)
