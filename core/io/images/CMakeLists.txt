tapcut_layer(tapcut_images tapcut_files tapcut_annotate Qt6::Gui TIFF::TIFF)
