tapcut_layer(tapcut_files tapcut_base Qt6::Core nlohmann_json::nlohmann_json)
