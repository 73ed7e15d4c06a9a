tapcut_layer(tapcut_weights tapcut_files tapcut_features Qt6::Network)
