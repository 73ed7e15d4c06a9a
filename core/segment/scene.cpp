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

}  // namespace

Scene buildScene(const Image& image, const Model& model, const cv::Mat1b& marks, Cancel cancel) {
    const cv::Size size = previewSize(image.size());
    const std::map<int, RunMask> marked = masksByValue(marks, kUnmarked);
    const RunMask allMarks(marks != kUnmarked);
    const Recipe& recipe = model.recipes.at(PromptKind::Marks);
    Scene scene{.temperature = recipe.temperature};
    for (const auto& [label, mask] : marked) scene.classes.push_back(label);
    // One class alone would take every pixel, which nobody means.
    if (scene.classes.empty() || (scene.classes.size() == 1 && scene.classes[0] != kBackground))
        scene.classes.insert(scene.classes.begin(), kBackground);
    const auto labels = static_cast<int>(scene.classes.size());
    requireSolvable(Method::Cut, size.width, size.height, labels, 4);
    scene.energy.unary.resize(labels);
    std::vector<Plane<float>> weights(4, {size.width, size.height});
    parallelFor(labels, [&](int index) {
        const auto own = marked.find(scene.classes[index]);
        if (own == marked.end() || cancel.requested()) return;
        const Prompts prompts{Marks{own->second, allMarks.without(own->second)}};
        const Estimate prediction = predict(
            image, prompts, recipe, {.solver = {.cancel = cancel}, .closeUps = Request::CloseUps::Never});
        if (cancel.requested()) return;
        BinaryEnergy binary =
            levelOf(recipe, refine(recipe, prediction, View(image, prompts, image.bounds(), size))).energy;
        // Halved, so that two classes give the two-label energy again.
        for (float& bias : binary.bias) bias *= -0.5F;
        scene.energy.unary[index] = std::move(binary.bias);
        if (index == labels - 1) weights = std::move(binary.weights);
    });
    if (cancel.requested()) return {};
    if (scene.energy.unary[0].empty()) {
        scene.energy.unary[0] = Plane<float>(size.width, size.height);
        asMat(scene.energy.unary[0]) -= asMat(scene.energy.unary.back());
    }
    slopeUnclaimedPixels(scene.energy.unary);
    scene.energy.terms.push_back({std::move(weights), {4, truncatedLinearTable(labels, 1)}});
    return scene;
}

SceneSolution solveScene(const Scene& scene, const Request& request) {
    // A cut's labels do not depend on the options that a live map relaxes.
    const bool live =
        request.draft || (request.map == Request::Map::Live && !isMarginal(request.solver.method));
    const SolverOptions options = request.options(scene.temperature, live);
    const bool mapped = request.map != Request::Map::None;
    const Solution solution = solve(scene.energy, options, mapped);
    SceneSolution result{
        cv::Mat1b(scene.energy.height(), scene.energy.width()), {}, solution.summary, options.temperature};
    std::ranges::transform(solution.labels, result.labels[0],
                           [&](Label label) { return scene.classes[label]; });
    for (size_t label = 0; mapped && label < scene.classes.size(); ++label)
        result.probability[scene.classes[label]] = asMat(solution.probability[label]).clone();
    return result;
}

cv::Mat1b enlargeScene(const cv::Mat1b& coarse, const std::vector<uint8_t>& classes, Segmenter& segmenter,
                       const cv::Mat1b& marks, Cancel cancel) {
    if (coarse.size() == marks.size()) return coarse;
    // Of two classes, one's boundary is the other's too.
    const bool two = classes.size() == 2;
    cv::Mat1b labels = two ? cv::Mat1b(marks.size(), classes[0]) : resizedLabels(coarse, marks.size());
    for (const uint8_t label : classes) {
        if (boundsOf(coarse, label).empty() || cancel.requested() || (two && label == classes[0])) continue;
        segmenter
            .enlarge(coarse == label, Marks::of(oneAgainstTheRest(marks, label)),
                     {.solver = {.cancel = cancel}})
            .mask.paint(labels, label);
    }
    marks.copyTo(labels, marks != kUnmarked);
    return labels;
}

}  // namespace tapcut
