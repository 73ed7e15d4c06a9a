// What a person gives to pick out one object. Coordinates are pixel corners of the upright image.
#pragma once

#include <opencv2/core.hpp>
#include <optional>
#include <vector>

namespace tapcut {

/// Values in a plane of marks or of true labels. Higher values are further classes.
inline constexpr uint8_t kBackground = 0;
inline constexpr uint8_t kObject = 1;
inline constexpr uint8_t kUnmarked = 255;

struct Click {
    cv::Point at;
    uint8_t label = kObject;
};

/// A model has one recipe for each. Marks combine with either of the others.
enum class PromptKind { Marks, Box, Outline };

struct Prompts {
    cv::Mat1b marks;  ///< Empty, or of the image's size.
    std::vector<Click> clicks;
    std::optional<cv::Rect> box;
    std::vector<cv::Point2f> polygon;
    cv::Mat1b rough;  ///< A rough mask, from 0 to 255; empty, or of the image's size.

    bool hasOutline() const { return !polygon.empty() || !rough.empty(); }
    bool empty() const { return marks.empty() && clicks.empty() && !box && !hasOutline(); }
    PromptKind kind() const;
};

/// Throws if a prompt does not fit the image. Returns the prompts with clicks drawn into the marks, and
/// the box clipped to the image and widened to hold the object's marks.
Prompts normalised(const Prompts& prompts, cv::Size image);

/// The bounds of the pixels that are marked with `label`.
cv::Rect boundsOf(const cv::Mat1b& marks, uint8_t label);

/// `label` becomes the object and every other class the background. An empty plane stays empty.
cv::Mat1b oneAgainstTheRest(const cv::Mat1b& marks, uint8_t label);

/// The bounds of the polygon and the rough mask, within the image.
cv::Rect outlineBounds(const Prompts& prompts, cv::Size image);

/// Sets the pixels of `canvas`, which covers `frame`, whose centres lie inside the polygon.
void fillPolygon(cv::Mat1b& canvas, cv::Rect frame, const std::vector<cv::Point2f>& polygon, uint8_t value);

}  // namespace tapcut
