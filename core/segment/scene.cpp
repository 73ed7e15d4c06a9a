#include "core/segment/scene.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/features/plane_math.h"

namespace tapcut {
namespace {

/// Where every class is sure to be absent their costs tie, and a cut through such a plain takes seconds.
/// A slope towards the nearest class breaks the tie, as a person would.
void slopeUnclaimedPixels(std::vector<Plane<float>>& unary) {
    constexpr double kCostPerPixel = 4e-3;
    constexpr float kSurelyAbsent = 1;
    cv::Mat1b unclaimed(asMat(unary[0]).size(), 255);
    for (const Plane<float>& costs : unary) unclaimed &= asMat(costs) > kSurelyAbsent;
    parallelFor(static_cast<int>(unary.size()), [&](int label) {
        cv::Mat1f costs = asMat(unary[label]);
        cv::add(costs, kCostPerPixel * distanceTo(costs < 0), costs, unclaimed);
    });
}

cv::Mat1b finishAtFullSize(const cv::Mat1b& coarse, const std::vector<uint8_t>& classes, Segmenter segmenter,
                           cv::Size size, const cv::Mat1b& marks, Cancel cancel) {
    cv::Mat1b labels = resizedLabels(coarse, size);
    for (const uint8_t label : classes) {
        // Of two classes, one's boundary is the other's too.
        if (classes.size() == 2 && label == classes[0]) labels = label;
        if (boundsOf(coarse, label).empty() || cancel.requested() ||
            (classes.size() == 2 && label == classes[0]))
            continue;
        cv::Mat1f score;
        cv::Mat1b(coarse == label).convertTo(score, CV_32F, 2 * kCertain / 255, -kCertain);
        const auto baseline = std::make_shared<Baseline>(makeBaseline({{}, size}, score));
        const Segmentation own =
            segmenter.update({.marks = oneAgainstTheRest(marks, label)},
                             {.solver = {.cancel = cancel}, .baseline = baseline, .enlargesBaseline = true});
        if (own.summary.stop != Stop::Cancelled) labels.setTo(label, own.wholeMask());
    }
    if (!marks.empty()) marks.copyTo(labels, marks != kUnmarked);
    return labels;
}

}  // namespace

bool hasFurtherClasses(const cv::Mat1b& marks) {
    return !marks.empty() && cv::countNonZero((marks > kObject) & (marks != kUnmarked)) > 0;
}

Scene buildScene(const Pyramid& pyramid, const std::shared_ptr<const Model>& model, const cv::Mat1b& marks,
                 const cv::Mat1b& rough) {
    const cv::Size size = previewSize(pyramid.size());
    const auto reduced = std::make_shared<Pyramid>(pyramid.sample(pyramid.bounds(), size));
    const cv::Mat1b ownMarks = resizedMarks(marks, size);
    const cv::Mat1b ownRough = resizedLabels(rough, size);
    Scene scene{.temperature = model->recipes.at(PromptKind::Marks).temperature};
    for (int label = 0; label < kUnmarked; ++label) {
        if (!boundsOf(ownMarks, label).empty() || !boundsOf(ownRough, label).empty())
            scene.classes.push_back(label);
    }
    // One class alone would take every pixel, which nobody means.
    if (scene.classes.empty() || (scene.classes.size() == 1 && scene.classes[0] != kBackground))
        scene.classes.insert(scene.classes.begin(), kBackground);
    const auto labels = static_cast<int>(scene.classes.size());
    requireSolvable(Method::Cut, size.width, size.height, labels, 4);
    scene.energy.unary.resize(labels);
    std::vector<Plane<float>> weights(4, {size.width, size.height});
    parallelFor(labels, [&](int index) {
        const uint8_t label = scene.classes[index];
        Prompts own{.marks = oneAgainstTheRest(ownMarks, label)};
        if (!boundsOf(ownRough, label).empty()) own.rough = ownRough == label;
        if (own.rough.empty() && boundsOf(own.marks, kObject).empty()) return;
        Segmenter segmenter(reduced, model);
        const Request request{
            .baseline = own.rough.empty() ? nullptr : baselineOfMask(own.rough, reduced->bounds()),
            .stroke = own.marks};
        segmenter.update(own, request);
        BinaryEnergy binary = segmenter.wholeEnergy();
        // Halved, so that two classes give the two-label energy again.
        for (float& bias : binary.bias) bias *= -0.5F;
        scene.energy.unary[index] = std::move(binary.bias);
        if (index == labels - 1) weights = std::move(binary.weights);
    });
    if (scene.energy.unary[0].empty()) {
        scene.energy.unary[0] = Plane<float>(size.width, size.height);
        asMat(scene.energy.unary[0]) -= asMat(scene.energy.unary.back());
    }
    slopeUnclaimedPixels(scene.energy.unary);
    scene.energy.terms.push_back({std::move(weights), {4, truncatedLinearTable(labels, 1)}});
    return scene;
}

Labelling solveScene(Scene scene, const std::shared_ptr<const Pyramid>& pyramid,
                     const std::shared_ptr<const Model>& model, const cv::Mat1b& marks,
                     const Request& request) {
    SolverOptions options = request.solver;
    options.temperature = request.temperature.value_or(scene.temperature);
    const Solution solution = solve(scene.energy, options, request.probability);
    Labelling result{cv::Mat1b(scene.energy.height(), scene.energy.width()),
                     {},
                     solution.summary,
                     options.temperature,
                     std::move(scene.energy)};
    std::ranges::transform(solution.labels, result.labels[0],
                           [&](Label label) { return scene.classes[label]; });
    for (size_t label = 0; request.probability && label < scene.classes.size(); ++label) {
        result.probability[scene.classes[label]] = asMat(solution.probability[label]).clone();
    }
    if (!request.preview && result.labels.size() != pyramid->size()) {
        result.labels = finishAtFullSize(result.labels, scene.classes, Segmenter(pyramid, model),
                                         pyramid->size(), marks, options.cancel);
    }
    return result;
}

}  // namespace tapcut
