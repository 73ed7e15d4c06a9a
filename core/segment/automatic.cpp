#include "core/segment/automatic.h"

#include <numeric>

#include "core/base/error.h"
#include "core/base/mat_view.h"

namespace tapcut {
namespace {

constexpr float kMarkPull = 14;  // In the trees' log ratios, which end at 12, so that a mark overrules any.
constexpr float kImposedCost = 1e5F;  // Beyond what trees and edges can add up to.
// The logs of the path length and of the distance at which the pull is halved: about one weak edge, and ten
// pixels of the view. A stroke then mends the patch that it lies on, and no more.
constexpr float kHalfPullPath = 0.6F;
constexpr float kHalfPullDistance = 2.4F;

/// A mark speaks for the pixels that a short path joins to it, and for itself without appeal.
void addMarks(const Image& image, const cv::Mat1b& marks, double unit, Energy& energy) {
    const cv::Size size(energy.width(), energy.height());
    Cues cues(View(image, {}, image.bounds(), size));
    const cv::Mat1b reduced = resizedMarks(marks, size);
    for (const auto& [label, mask] : masksByValue(reduced, kUnmarked)) {
        if (label >= energy.labels())
            throw Error(text("The strokes hold class ", label, ", but the model's classes end at ",
                             energy.labels() - 1, ". Use its indices."));
        View view = cues.view();
        view.marks = cv::Mat1b(size, kUnmarked);
        view.marks.setTo(kObject, reduced == label);
        Cues own(view);
        const cv::Mat1f pull = mapPlanes(
            [](float path, float distance) {
                return kMarkPull / (1 + std::exp(2.5F * (path - kHalfPullPath)) +
                                    std::exp(3 * (distance - kHalfPullDistance)));
            },
            own["path-to-object.strong-edges"], own["nearness.object"]);
        cv::Mat1f cost = asMat(energy.unary[label]);
        cost -= unit * pull;
        cost.setTo(-kImposedCost, reduced == label);
    }
}

}  // namespace

SceneFeatures::SceneFeatures(SceneCues& cues, const Planes& scores) : likeness(cues.likeness()) {
    for (const cv::Mat1f& plane : logProbabilities(scores)) treeCosts.push_back(toPlane(cv::Mat1f(-plane)));
    for (const cv::Mat1f& plane : cues.ownColours(scores)) colourCosts.push_back(toPlane(cv::Mat1f(-plane)));
}

Energy SceneFeatures::energy(std::span<const double> weights) const {
    const SceneWeights at{static_cast<int>(treeCosts.size())};
    Energy result{treeCosts, {}};
    for (int label = 0; label < at.classes; ++label) {
        cv::addWeighted(asMat(treeCosts[label]), weights[SceneWeights::kTrees], asMat(colourCosts[label]),
                        weights[SceneWeights::kColour], weights[at.prior(label)], asMat(result.unary[label]));
    }
    for (int gradient = 0; gradient < SceneWeights::kGradients; ++gradient) {
        PairTerm& term =
            result.terms.emplace_back(PairTerm{likeness[gradient], {4, truncatedLinearTable(at.classes, 1)}});
        for (int d = 0; d < 4; ++d) {
            for (int index = 0; float& cost : term.tables[d]) {
                const auto [own, other] = std::div(index++, at.classes);
                if (own != other)
                    cost =
                        static_cast<float>(weights[at.potts(gradient)] +
                                           (at.hasPairs() ? weights[at.pair(gradient, d, own, other)] : 0));
            }
        }
    }
    return result;
}

Scene automaticScene(const Image& image, const AutomaticRecipe& recipe, const cv::Mat1b& marks) {
    SceneCues cues(image, recipe.workingPixels, recipe.usesPosition);
    Planes scores;
    for (const Forest& forest : recipe.forests) scores = forest.apply(cues.planes(forest.inputs, scores));
    Scene scene{std::vector<uint8_t>(recipe.classes.size()),
                SceneFeatures(cues, scores).energy(recipe.weights), recipe.temperature};
    std::iota(scene.classes.begin(), scene.classes.end(), 0);
    addMarks(image, marks, std::abs(recipe.weights[SceneWeights::kTrees]), scene.energy);
    return scene;
}

}  // namespace tapcut
