tapcut_layer(tapcut_stereo tapcut_image tapcut_infer Eigen3::Eigen)
