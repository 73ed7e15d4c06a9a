tapcut_library(tapcut_ui tapcut_learn tapcut_datasets tapcut_models Qt6::Widgets Qt6::Svg)
set_target_properties(tapcut_ui PROPERTIES AUTOMOC ON)
tapcut_precompile(tapcut_ui <QtWidgets> <Eigen/Core> <filesystem> <opencv2/imgproc.hpp>)

file(GLOB pictures CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/*.svg)
qt_add_resources(tapcut_ui pictures PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
    FILES ${pictures} ${PROJECT_SOURCE_DIR}/resources/sample/coffee.jpg)
