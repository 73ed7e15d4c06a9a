#pragma once

#include <memory>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

namespace tapcut {

/// A binary mask as runs along its rows. It is immutable and cheap to copy, so that every object of every
/// undo step can hold one, whatever the image's size.
class RunMask {
public:
    struct Run {
        int begin;
        int end;
        bool operator==(const Run&) const = default;
    };

    RunMask() = default;

    /// The pixels that are not 0, with the plane's corner at `origin`.
    explicit RunMask(const cv::Mat1b& pixels, cv::Point origin = {});

    explicit RunMask(cv::Rect rectangle);
    /// `rows[i]` holds the ascending runs of row `top + i`.
    RunMask(int top, const std::vector<std::vector<Run>>& rows);

    bool empty() const { return !data_; }
    cv::Rect bounds() const { return data_ ? data_->bounds : cv::Rect(); }
    int64_t area() const;
    bool contains(cv::Point pixel) const;
    std::span<const Run> row(int y) const;

    /// Sets its pixels in a plane whose corner is at `origin`.
    void paint(cv::Mat1b& plane, uint8_t value, cv::Point origin = {}) const;

    /// 0 and 255 over `frame`.
    cv::Mat1b pixels(cv::Rect frame) const;

    RunMask united(const RunMask& other) const;
    RunMask without(const RunMask& other) const;
    RunMask within(const RunMask& other) const;
    /// Those of its 8-connected parts that have a pixel in `seeds`.
    RunMask partsUnder(const RunMask& seeds) const;

    /// Takes this mask to cover `from`, and stretches it over `to`, which is no smaller.
    RunMask stretched(cv::Size from, cv::Rect to) const;

    bool operator==(const RunMask& other) const;

private:
    struct Data {
        cv::Rect bounds;
        std::vector<size_t> rowStarts;
        std::vector<Run> runs;
    };

    /// `fill(y, runs)` appends the runs of each row from `top` to before `bottom`.
    template <class Fill>
    static RunMask byRows(int top, int bottom, Fill fill);
    template <class Keep>
    RunMask combined(const RunMask& other, cv::Rect extent, Keep keep) const;

    std::shared_ptr<const Data> data_;
};

RunMask unionOf(std::span<const RunMask> masks);

}  // namespace tapcut
