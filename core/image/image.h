#pragma once

#include <mutex>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

namespace tapcut {

/// The pixels that are segmented, as 8-bit BGR, and their halvings, so that a reduced view of a large image
/// reads few of them. It never changes, and is safe to share between threads.
class Image {
public:
    explicit Image(const cv::Mat3b& pixels);

    const cv::Mat3b& pixels() const { return levels_.front(); }
    cv::Size size() const { return pixels().size(); }
    cv::Rect bounds() const { return {{}, size()}; }
    /// Level n is 2^n times smaller.
    const std::vector<cv::Mat3b>& levels() const { return levels_; }
    /// The same for the same pixels, whatever file they came from.
    const std::string& id() const;

    cv::Mat3b sample(cv::Rect frame, cv::Size size) const;

private:
    std::vector<cv::Mat3b> levels_;
    mutable std::once_flag identified_;
    mutable std::string id_;
};

}  // namespace tapcut
