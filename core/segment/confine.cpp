#include "core/segment/confine.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/features/plane_math.h"

namespace tapcut {
namespace {

// In the view's pixels.
constexpr int kBrushSurround = 6;  // Always within reach, so that a stroke along an edge can move it.
constexpr int kThinnestSliver = 2;
constexpr int kThickestSliver = 6;

/// Two outlines of one object differ by slivers all the way round, and those would carry a change to its far
/// side. So it spreads only through what has some body. A thin limb is no sliver: it borders on one label.
///
/// `agreeing` already has the stroke's label, and `changing` is to get it.
RunMask reachOf(const cv::Mat1b& changing, const cv::Mat1b& agreeing, const RunMask& stroke,
                const View& view) {
    const cv::Mat1b seeds = touched(stroke, view.frame, view.size());
    const cv::Rect part = grown(cv::boundingRect(changing | seeds), 2 * kThickestSliver) & bounds(seeds);
    const cv::Mat1b own = changing(part).clone();
    double depth = 0;
    cv::minMaxLoc(distanceTo(~own), nullptr, &depth, nullptr, nullptr, seeds(part));
    const int thickness = std::clamp(cvRound(depth / 3), kThinnestSliver, kThickestSliver);
    const cv::Mat1b slivers =
        dilated(agreeing(part).clone(), thickness) & dilated(~(own | agreeing(part)), thickness);
    const cv::Mat1b near = dilated(seeds(part).clone(), kBrushSurround);
    const RunMask body =
        RunMask((own & ~slivers) | (own & near) | seeds(part)).partsUnder(RunMask(seeds(part)));
    cv::Mat1b reach(view.size(), 0);
    cv::bitwise_or(dilated(body.pixels(bounds(own)), thickness + 2), near, reach(part));
    return maskOver(reach, view.frame);
}

}  // namespace

Reach confine(const cv::Mat1b& proposed, const View& view, const Correction& correction) {
    const RunMask everywhere(view.frame);
    if (correction.anywhere)
        return {correction.adding.empty() ? RunMask() : everywhere,
                correction.removing.empty() ? RunMask() : everywhere};
    const auto inView = [&](const RunMask& mask) { return sampled(mask, view.frame, view.size()); };
    const cv::Mat1b before = inView(correction.before);
    const cv::Mat1b after = proposed != 0;
    Reach reach;
    if (!correction.adding.empty())
        reach.gains = reachOf(after & ~before & ~inView(correction.barred), before, correction.adding, view);
    if (!correction.removing.empty())
        reach.losses = reachOf(before & ~after, ~before, correction.removing, view);
    return reach;
}

RunMask corrected(const Correction& correction, const Reach& reach, const RunMask& proposed) {
    const RunMask& before = correction.before;
    const RunMask gained = proposed.within(reach.gains).without(before).without(correction.barred);
    const RunMask lost = before.within(reach.losses).without(proposed).without(correction.kept);
    if (correction.anywhere) return before.united(gained).without(lost);
    return before.united(gained.partsUnder(correction.adding)).without(lost.partsUnder(correction.removing));
}

}  // namespace tapcut
