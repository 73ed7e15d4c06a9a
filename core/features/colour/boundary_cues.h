// Features for enlarging an estimate: near its boundary, each fine pixel is compared with the colours on
// either side. Only those pixels are computed.
#pragma once

#include <string>

#include "core/features/plane_math.h"
#include "core/features/view.h"

namespace tapcut {

class BoundaryCues {
public:
    /// The view's frame need not be the estimate's.
    BoundaryCues(const Estimate& estimate, const View& view);

    static const std::vector<std::string>& names();

    /// The estimate's score, interpolated over the view.
    const cv::Mat1f& score() const { return score_; }

    /// The pixels of these rows of the view that are in doubt.
    std::vector<cv::Point> doubtfulPixels(cv::Range rows) const;

    /// One plane of one row per name, with a column for each of `pixels`.
    Planes at(const std::vector<cv::Point>& pixels) const;

private:
    cv::Point2f toEstimate(cv::Point pixel) const {
        return {static_cast<float>(pixel.x) * step_.x + origin_.x,
                static_cast<float>(pixel.y) * step_.y + origin_.y};
    }

    cv::Mat3b image_;
    cv::Mat1f score_;
    cv::Mat1b doubtful_;  ///< Over the estimate's pixels, as are the planes below.
    cv::Point2f step_;
    cv::Point2f origin_;
    Planes padded_;                 ///< Blue, green, red and the score, with a border.
    std::vector<QuadPlane> sides_;  ///< The object's and the background's mean colour and mass, near and far.
};

}  // namespace tapcut
