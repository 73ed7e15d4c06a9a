#include "core/segment/automatic.h"

#include <numeric>

#include "core/base/error.h"
#include "core/base/mat_view.h"

namespace tapcut {
namespace {

constexpr float kMarkPull = 14;  // In the trees' log ratios, beside a mark.
constexpr float kImposedCost = 1e5F;

/// A mark speaks for the pixels that a short path joins to it, and for itself without appeal.
void addMarks(const Pyramid& pyramid, const cv::Mat1b& marks, double unit, Energy& energy) {
    const cv::Size size(energy.width(), energy.height());
    Cues cues(View(pyramid, {}, pyramid.bounds(), size));
    const cv::Mat1b reduced = resizedMarks(marks, size);
    for (int label = 0; label < kUnmarked; ++label) {
        if (boundsOf(reduced, label).empty()) continue;
        if (label >= energy.labels())
            throw Error(text("The strokes hold class ", label, ", but the model's classes end at ",
                             energy.labels() - 1, ". Use its indices."));
        View view = cues.view();
        view.marks = cv::Mat1b(size, kUnmarked);
        view.marks.setTo(kObject, reduced == label);
        Cues own(view);
        const cv::Mat1f pull = mapPlanes(
            [](float path, float distance) {
                return kMarkPull / (1 + std::exp(2.5F * (path - 0.6F)) + std::exp(3 * (distance - 2.4F)));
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

Scene automaticScene(const Pyramid& pyramid, const AutomaticRecipe& recipe, const cv::Mat1b& marks) {
    SceneCues cues(pyramid, recipe.workingPixels, recipe.usesPosition);
    Planes scores;
    for (const Forest& forest : recipe.forests) scores = forest.apply(cues.planes(scores));
    Scene scene{std::vector<uint8_t>(recipe.classes.size()),
                SceneFeatures(cues, scores).energy(recipe.weights), recipe.temperature};
    std::iota(scene.classes.begin(), scene.classes.end(), 0);
    if (!marks.empty())
        addMarks(pyramid, marks, std::abs(recipe.weights[SceneWeights::kTrees]), scene.energy);
    return scene;
}

}  // namespace tapcut
