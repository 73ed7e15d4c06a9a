#include "core/segment/readings.h"

#include <numeric>

#include "core/segment/cascade.h"

namespace tapcut {

size_t Readings::placeOf(int number) const {
    const auto found = std::ranges::find(bySize, number, &Reading::number);
    return found == bySize.end() ? favourite : found - bySize.begin();
}

Readings readingsOf(const Image& image, const Model& model, const Stroke& click) {
    constexpr float kAlike = 0.85F;
    const auto recipe = model.recipes.find(PromptKind::Clicks);
    if (recipe == model.recipes.end() || recipe->second.stages.empty() || !recipe->second.stages[0].inquiry)
        return {};
    const Stage& stage = recipe->second.stages[0];
    Cascade cascade(image, {click}, recipe->second, {.closeUps = Request::CloseUps::Never});
    const Candidates& candidates = *cascade.candidates(stage);
    const cv::Mat1f merits = meritsOf(candidates, stage.inquiry->judge);
    std::vector<int> order(kReadings);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int index) { return merits(index); });
    std::vector<const Candidate*> distinct;
    for (const int index : order) {
        const Candidate& own = candidates.all[index];
        const auto alike = [&](const Candidate* better) {
            return overlapOf(own.mask, better->mask) > kAlike;
        };
        if (cv::countNonZero(own.mask) > 0 && std::ranges::none_of(distinct, alike)) distinct.push_back(&own);
    }
    std::ranges::stable_sort(distinct, {}, [](const Candidate* one) { return cv::countNonZero(one->mask); });
    Readings readings;
    for (const Candidate* one : distinct)
        readings.bySize.push_back({one->reading, {candidates.evidence.sight.frame, {}, one->logOdds}});
    readings.favourite = readings.placeOf(order[0] + 1);
    return readings;
}

}  // namespace tapcut
