#include "core/features/pretrained/verdict.h"

#include "core/features/colour/appearance.h"

namespace tapcut {
namespace {

constexpr float kMeritPower = 6;  // A candidate with nine tenths of the best merit counts half.
constexpr float kLikenessPower = 12;

cv::Mat1f bounded(const cv::Mat1f& logOdds) {
    return mapPlanes([](float value) { return std::clamp(value, -kCertain, kCertain); }, logOdds);
}

cv::Mat1f inView(const cv::Mat1f& plane, cv::Rect frame, const View& view) {
    return plane.empty() ? cv::Mat1f(view.size(), 0.0F)
                         : cv::Mat1f(reframe(plane, frame, view.frame, view.size(), -kCertain));
}

const Verdict& verdictOf(const Cues& cues) {
    static const Verdict none;
    return cues.estimate().verdict ? *cues.estimate().verdict : none;
}

}  // namespace

Verdict verdictOn(const Candidates& candidates, const cv::Mat1f& merits, const Prompts& prompts,
                  Estimate earlier) {
    const auto first = static_cast<int>(std::max_element(merits[0], merits[0] + merits.cols) - merits[0]);
    const Candidate& best = candidates.all[first];
    earlier.verdict.reset();
    Verdict verdict{candidates.evidence.sight.frame,
                    bounded(best.logOdds),
                    cv::Mat1f(best.mask.size(), 0.0F),
                    cv::Mat1f(best.mask.size(), 0.0F),
                    std::move(earlier),
                    merits(first),
                    overlapOf(best.mask, candidates.evidence.score > 0)};
    float total = 0;
    float totalLikeBest = 0;
    for (int index = 0; const Candidate& one : candidates.all) {
        const float weight = std::pow(merits(index++) / std::max(verdict.merit, 1e-20F), kMeritPower);
        const float likeness =
            &one == &best ? 1 : weight * std::pow(overlapOf(one.mask, best.mask), kLikenessPower);
        const cv::Mat1f logOdds = bounded(one.logOdds);
        cv::scaleAdd(logOdds, weight, verdict.blend, verdict.blend);
        cv::scaleAdd(logOdds, likeness, verdict.likeBest, verdict.likeBest);
        total += weight;
        totalLikeBest += likeness;
    }
    verdict.blend /= std::max(total, 1.0F);
    verdict.likeBest /= totalLikeBest;
    if (const Stroke* newest = newestMark(prompts)) {
        verdict.newest = newest->pixels(candidates.evidence.imageSize);
        verdict.newestIsObject = newest->label == kObject;
    }
    return verdict;
}

Planes bestAnswerCue(Cues& cues) {
    const Verdict& verdict = verdictOf(cues);
    return {verdict.best.empty() ? cues["score"] : inView(verdict.best, verdict.frame, cues.view())};
}

Planes verdictCues(Cues& cues) {
    const Verdict& verdict = verdictOf(cues);
    const View& view = cues.view();
    return {inView(verdict.blend, verdict.frame, view), inView(verdict.likeBest, verdict.frame, view),
            inView(verdict.earlier.score, verdict.earlier.frame, view), cv::Mat1f(view.size(), verdict.merit),
            cv::Mat1f(view.size(), verdict.agreement)};
}

Planes newestMarkCues(Cues& cues) {
    const Verdict& verdict = verdictOf(cues);
    const View& view = cues.view();
    const cv::Mat1b newest = touched(verdict.newest, view.frame, view.size());
    const float side = verdict.newestIsObject ? 1 : -1;
    const cv::Mat1b changed = (side * cues["sam.best"] > 0) & (side * cues["sam.earlier"] <= 0);
    const RunMask change = RunMask(eroded(changed, 1) | newest).partsUnder(RunMask(newest));
    const cv::Mat1f distance = distanceTo(newest);
    // People click in the middle of an error, so the mark's distance from the old outline tells the error's
    // size.
    const cv::Mat1f wrongSide = -side * signedDistance(cues["sam.earlier"] > 0);
    const auto depth = static_cast<float>(std::clamp(cv::mean(wrongSide, newest)[0], 1.0, 60.0));
    cv::Mat1f unlike(view.size(), 0.0F);
    for (const cv::Mat1f& plane : cues.shared<Appearance>().colour)
        unlike += cv::abs(plane - cv::mean(plane, newest)[0]);
    const auto fading = [side](const cv::Mat1f& values, float scale) {
        return mapPlanes([=](float value) { return side / (1 + value * value / (scale * scale)); }, values);
    };
    const cv::Mat1f near = fading(distance, 5 * depth + 4);
    return {logOf(distance, 2),
            cv::Mat1f(view.size(), side),
            side * blurred(indicator(dilated(change.pixels({{}, view.size()}), 2)), 1.5),
            cv::Mat1f(view.size(), std::log(depth)),
            fading(distance, depth),
            near,
            side * near.mul(fading(wrongSide, 2 * depth)),
            side * near.mul(fading(unlike, 25))};
}

}  // namespace tapcut
