// What a person paints: strokes as they were drawn, and the pixels that they leave marked.
#pragma once

#include "core/annotate/labels.h"

namespace tapcut {

struct Stroke {
    enum class Kind {
        Mark,   ///< Tells the solver.
        Erase,  ///< Takes earlier marks and fixes away.
        Fix,    ///< Sets pixels of the mask directly.
    };

    Kind kind = Kind::Mark;
    uint8_t label = kObject;  ///< Or kBackground.
    int size = 1;             ///< The brush's diameter in pixels.
    std::vector<cv::Point> points;
    /// A lone click may mean a part or the whole. This is the network's reading that the person chose, from
    /// 1; 0 leaves the choice to the model.
    int reading = 0;

    cv::Rect bounds() const;
    /// A mark whose brush has hardly left the spot.
    bool isClick() const;
    /// Sets its pixels in a plane whose corner is at `origin`.
    void paint(cv::Mat1b& plane, uint8_t value, cv::Point origin = {}) const;
    RunMask pixels(cv::Size image) const;

    bool operator==(const Stroke&) const = default;
};

inline constexpr int kReadings = 4;

/// A disc of this radius.
inline Stroke clickAt(cv::Point pixel, uint8_t label = kObject, int radius = 2) {
    return {Stroke::Kind::Mark, label, 2 * radius + 1, {pixel}};
}

/// No pixel is in two of the masks.
struct Marks {
    RunMask object;
    RunMask background;
    std::map<uint8_t, RunMask> further;  ///< Classes from 2 on, which only a file of scribbles has.

    /// From a plane of labels with kUnmarked.
    static Marks of(const cv::Mat1b& plane);
    cv::Mat1b plane(cv::Rect frame) const;

    RunMask all() const;
    bool empty() const { return object.empty() && background.empty() && further.empty(); }
    Marks without(const RunMask& pixels) const;
    /// These marks, with `later` painted over them.
    Marks beneath(const Marks& later) const;
    /// The mask with the object's marks added and the background's taken away.
    RunMask imposedOn(const RunMask& mask) const { return mask.united(object).without(background); }

    bool operator==(const Marks&) const = default;
};

}  // namespace tapcut
