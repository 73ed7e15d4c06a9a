// Where a YOLO data set keeps its class names, images and labels.
#pragma once

#include "core/io/datasets/catalog.h"

namespace tapcut {

struct YoloImage {
    Path image;
    Path labels;  ///< Empty if it has no file.
    std::string split;
};

struct YoloLayout {
    Path namesFile;
    std::vector<std::string> names;  ///< From the background.
    std::vector<YoloImage> images;
    std::vector<Path> unusedLabels;
};

/// The folder's data.yaml, or its only YAML file; empty if it has neither.
Path findDataYaml(const Path& folder);

YoloLayout readYoloLayout(const DatasetPaths& paths);

}  // namespace tapcut
