#include "core/features/shape/context_cues.h"

namespace tapcut {

Planes scoreCue(Cues& cues) {
    const Estimate& estimate = cues.estimate();
    const View& view = cues.view();
    if (estimate.empty()) return {cv::Mat1f(view.size(), 0.0F)};
    return {reframe(estimate.score, estimate.frame, view.frame, view.size(), -kCertain)};
}

Planes smoothCues(Cues& cues) {
    const cv::Mat1f probability = sigmoid(cues["score"]);
    const cv::Mat1f near = blurred(probability, 1.5);
    const cv::Mat1f middle = blurred(near, 4.5);
    const auto area = static_cast<float>(std::sqrt(cv::mean(probability)[0]));
    return {near, middle, blurred(middle, 14), cv::Mat1f(probability.size(), area)};
}

Planes reachCues(Cues& cues) {
    const cv::Mat1f& score = cues["score"];
    cv::Mat1f perRow;
    cv::Mat1f perColumn;
    cv::reduce(score, perRow, 1, cv::REDUCE_MAX);
    cv::reduce(score, perColumn, 0, cv::REDUCE_MAX);
    const cv::Mat1f line = cv::min(cv::repeat(perRow, 1, score.cols), cv::repeat(perColumn, score.rows, 1));
    return {line, mapPlanes([](float best, float own) { return std::min(best - own, 2.0F); }, line, score)};
}

}  // namespace tapcut
