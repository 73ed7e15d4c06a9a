// labelme's JSON files.
#pragma once

#include "core/annotate/prompts.h"
#include "core/base/run_mask.h"
#include "core/io/files/files.h"

namespace tapcut {

struct Shape {
    enum class Kind { Polygon, Rectangle, Circle, Line, Point, Mask };

    Kind kind = Kind::Polygon;
    std::string label;
    int object = 0;  ///< Counts from 1. Shapes with the same label and group share one.
    std::vector<cv::Point2f> points;
    RunMask mask;
};

struct LabelmeFile {
    cv::Size imageSize;  ///< Empty if the file does not say.
    std::string imagePath;
    Bytes imageData;
    std::vector<Shape> shapes;
};

/// Judged by its keys alone, without parsing.
bool looksLikeLabelme(const Bytes& json);

LabelmeFile parseLabelme(const Path& path, const Bytes& bytes);

inline LabelmeFile readLabelme(const Path& path) {
    return parseLabelme(path, readFile(path));
}

/// A rectangle is a box; a polygon, a circle and a mask are outlines; points and lines are marks.
Prompt promptOf(const Shape& shape, cv::Size image);

}  // namespace tapcut
