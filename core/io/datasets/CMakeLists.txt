tapcut_layer(tapcut_datasets tapcut_images ${YAML_CPP_LIBRARIES})
