#include "core/learn/predictors/automatic_training.h"

#include <numeric>
#include <opencv2/imgproc.hpp>
#include <set>

#include "core/base/error.h"
#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/learn/evaluate/metrics.h"
#include "core/learn/objectives/scene_instance.h"
#include "core/learn/predictors/boosting.h"

namespace tapcut {
namespace {

constexpr int kFolds = 2;
constexpr int kMostRowsPerImage = 5000;  // More only teach the trees one image by heart.
constexpr double kRowsForOneScore = 300'000;
constexpr double kMostScoreValues = 2e8;  // Kept between rounds of trees, over all images.
constexpr double kMostSvmValues = 3.2e6;  // Pixels times classes.
constexpr double kTreeShare = 0.75;       // Of the progress bar.

cv::Mat1b reducedTruth(const LabelledImage& image, cv::Size size, bool sparse) {
    return (sparse ? resizedMarks : resizedLabels)(image.classes, size);
}

/// The smallest size at which the masks keep their shapes.
int chooseWorkingPixels(const std::vector<const LabelledImage*>& images, bool sparse) {
    const int largest =
        std::ranges::max(images, {}, [](const LabelledImage* image) { return image->image.total(); })
            ->image.size()
            .area();
    // Strokes say nothing of how fine the objects are.
    if (sparse) return std::min(largest, 400 * 400);
    int pixels = 160 * 160;
    for (; pixels < std::min(largest, 1'000'000); pixels *= 2) {
        double wrong = 0;
        double total = 1;
        for (size_t index = 0; index < images.size(); index += images.size() / 12 + 1) {
            const cv::Mat1b& truth = images[index]->classes;
            const cv::Mat1b restored =
                resizedLabels(resizedLabels(truth, scaledToPixels(truth.size(), pixels)), truth.size());
            wrong += cv::countNonZero((restored != truth) & (truth != kUnmarked) & (restored != kUnmarked));
            total += cv::countNonZero((truth != kBackground) & (truth != kUnmarked));
        }
        if (wrong < 0.07 * total) break;
    }
    return std::min(pixels, largest);
}

/// A rare class is drawn more often than its share, and weighted back part of the way.
LabelledRows drawRows(const Planes& planes, const cv::Mat1b& truth, int count, cv::RNG random) {
    std::map<uint8_t, std::vector<int>> pixelsOf;
    for (int i = 0; i < static_cast<int>(truth.total()); ++i) {
        if (truth[0][i] != kUnmarked) pixelsOf[truth[0][i]].push_back(i);
    }
    double total = 0;
    for (const auto& [label, pixels] : pixelsOf) total += std::sqrt(pixels.size());
    LabelledRows rows;
    cv::Mat1f row(1, static_cast<int>(planes.size()));
    for (const auto& [label, pixels] : pixelsOf) {
        const auto available = static_cast<int>(pixels.size());
        const int draws = std::min(cvCeil(count * std::sqrt(available) / total), available);
        for (int draw = 0; draw < draws; ++draw) {
            const int i = pixels[cvFloor((draw + random.uniform(0.0, 0.999)) * available / draws)];
            for (int feature = 0; feature < row.cols; ++feature) row(feature) = planes[feature][0][i];
            rows.features.push_back(row);
            rows.labels.push_back(label);
            rows.importance.push_back(
                static_cast<float>(std::pow(static_cast<double>(available) / draws, 0.8)));
        }
    }
    const auto mean = static_cast<float>(cv::mean(rows.importance)[0]);
    for (float& importance : rows.importance) importance /= mean;
    return rows;
}

class Trainer {
public:
    Trainer(const std::vector<LabelledImage>& images, const std::vector<std::string>& classes,
            const Training& training)
        : training_(training), classes_(static_cast<int>(classes.size())), recipe_{.classes = classes} {
        const bool noneFinished = std::ranges::all_of(images, &LabelledImage::unfinished);
        std::vector<double> shares;
        std::set<uint8_t> seen;
        for (const LabelledImage& image : images) {
            const int labelled = cv::countNonZero(image.classes != kUnmarked);
            if (labelled == 0) continue;
            images_.push_back(&image);
            // Beside finished images, a few objects in the others do not make the labels sparse.
            if (!image.unfinished || noneFinished)
                shares.push_back(labelled / static_cast<double>(image.classes.total()));
            for (int label = 0; label < classes_ && seen.size() < 2; ++label) {
                if (!boundsOf(image.classes, label).empty()) seen.insert(label);
            }
        }
        if (seen.size() < 2)
            throw Error(
                "The labels hold fewer than two classes, so there is nothing to tell apart. An image that is "
                "not marked done "
                "counts only where it is drawn on, so mark the finished ones done, or paint some background "
                "too.");
        sparse_ = shares.empty() || cv::mean(shares)[0] < 0.3;
        recipe_.workingPixels = chooseWorkingPixels(images_, sparse_);
        images_ = evenlyThinned(images_,
                                static_cast<size_t>(kMostScoreValues / recipe_.workingPixels / classes_) + 2);
        scores_.resize(images_.size());
    }

    std::optional<AutomaticRecipe> run(EnergyReport& report) {
        // Context and pairwise weights are learned from boundaries, which strokes do not show.
        const bool thorough = !sparse_ && someImages(images_.size(), true).size() >= 4;
        recipe_.usesPosition = thorough && positionHelps();
        if (thorough) rounds_ = classes_ <= 3 ? 3 : 2;
        for (int round = 0; round < rounds_ && !training_.watchers.cancel.requested(); ++round)
            growForests(round, thorough);
        if (recipe_.forests.empty()) return {};
        const SceneWeights at{classes_};
        recipe_.weights.resize(at.size());
        recipe_.weights[SceneWeights::kTrees] = 1;
        recipe_.weights[at.potts(0)] = thorough ? 0.5 : 1;
        recipe_.temperature = 2;
        if (thorough && !training_.watchers.cancel.requested()) learnEnergy(report);
        return recipe_;
    }

private:
    static size_t foldOf(size_t image) { return image % kFolds; }

    int outputs() const { return classes_ == 2 ? 1 : classes_; }

    std::vector<std::string> nextInputs(bool usesPosition) const {
        return SceneCues::names(usesPosition, recipe_.forests.empty() ? 0 : outputs());
    }

    /// Calls visit(index, cues, truth) for each image, after bringing its scores up to date with trees that
    /// were not trained on it.
    template <class Visit>
    void visitImages(const std::vector<size_t>& indices, bool usesPosition, Visit visit) {
        parallelFor(static_cast<int>(indices.size()), [&](int turn) {
            if (training_.watchers.cancel.requested()) return;
            const size_t index = indices[turn];
            SceneCues cues(Image(images_[index]->image), recipe_.workingPixels, usesPosition);
            if (!recipe_.forests.empty())
                scores_[index] = unseenBy_[foldOf(index)].apply(
                    cues.planes(recipe_.forests.back().inputs, scores_[index]));
            visit(index, cues, reducedTruth(*images_[index], cues.view().size(), sparse_));
        });
    }

    /// Only a finished image shows where objects are absent.
    std::vector<size_t> someImages(size_t most, bool finishedOnly = false) const {
        std::vector<size_t> all;
        for (size_t index = 0; index < images_.size(); ++index) {
            if (!finishedOnly || !images_[index]->unfinished) all.push_back(index);
        }
        return evenlyThinned(all, most);
    }

    std::array<LabelledRows, kFolds> rowsByFold(size_t mostImages, int total, bool usesPosition) {
        const std::vector<size_t> indices = someImages(mostImages);
        const std::vector<std::string> inputs = nextInputs(usesPosition);
        std::vector<LabelledRows> perImage(images_.size());
        visitImages(indices, usesPosition, [&](size_t index, SceneCues& cues, const cv::Mat1b& truth) {
            // An unfinished image shows objects and little else, so in full it would make them seem common.
            const double share =
                images_[index]->unfinished && !sparse_ ? cv::mean(truth != kUnmarked)[0] / 255 : 1;
            const int count = std::min(total / static_cast<int>(indices.size()), kMostRowsPerImage);
            if (share > 0)
                perImage[index] = drawRows(cues.planes(inputs, scores_[index]), truth, cvCeil(count * share),
                                           randomStream(training_.seed + recipe_.forests.size(), index));
        });
        std::array<LabelledRows, kFolds> folds;
        for (const size_t index : indices) folds[foldOf(index)].append(perImage[index]);
        return folds;
    }

    /// Where objects may lie anywhere, position only lets the trees learn the training images by heart.
    bool positionHelps() {
        training_.watchers.progress("features", 0);
        std::array<double, 2> losses{};
        for (const bool usesPosition : {false, true}) {
            const auto folds = rowsByFold(32, 16000 / classes_ + 2000, usesPosition);
            std::array<double, kFolds> perFold{};
            parallelFor(kFolds, [&](int fold) {
                perFold[fold] =
                    logLoss(boost(folds[1 - fold], classes_, 25, training_.watchers.cancel, {}), folds[fold]);
            });
            losses[usesPosition ? 1 : 0] = perFold[0] + perFold[1];
        }
        return losses[1] < 0.93 * losses[0];
    }

    void growForests(int round, bool withFolds) {
        const int outputs = this->outputs();
        const auto folds =
            rowsByFold(images_.size(), static_cast<int>(kRowsForOneScore / std::pow(outputs, 0.7)),
                       recipe_.usesPosition);
        if (training_.watchers.cancel.requested()) return;
        LabelledRows all = folds[0];
        all.append(folds[1]);
        const int trees = outputs <= 3 ? 90 : 40;
        Forest whole;
        parallelFor(withFolds ? kFolds + 1 : 1, [&](int job) {
            if (job > 0) {
                unseenBy_[job - 1] =
                    boost(folds[kFolds - job], classes_, trees, training_.watchers.cancel, {});
                return;
            }
            whole = boost(all, classes_, trees, training_.watchers.cancel, [&](double share) {
                training_.watchers.progress(text("trees ", round + 1, " of ", rounds_),
                                            kTreeShare * (round + share) / rounds_);
            });
        });
        if (training_.watchers.cancel.requested() && !recipe_.forests.empty()) return;
        whole.inputs = nextInputs(recipe_.usesPosition);
        recipe_.forests.push_back(whole);
        if (!training_.watchers.onLoss) return;
        for (int share = 1; share <= 10; ++share) {
            Forest first = whole;
            first.leaves.resize(static_cast<size_t>(first.trees() / outputs * share / 10) * outputs *
                                Forest::kLeaves);
            training_.watchers.onLoss("trees", logLoss(first, folds[0]));
        }
    }

    void learnEnergy(EnergyReport& report) {
        const std::vector<size_t> indices = someImages(
            std::max(static_cast<size_t>(kMostSvmValues / recipe_.workingPixels / classes_), size_t{4}),
            true);
        std::vector<std::optional<std::pair<SceneFeatures, cv::Mat1b>>> perImage(images_.size());
        visitImages(indices, recipe_.usesPosition,
                    [&](size_t index, SceneCues& cues, const cv::Mat1b& truth) {
                        perImage[index].emplace(SceneFeatures(cues, scores_[index]), truth);
                    });
        if (training_.watchers.cancel.requested()) return;
        std::erase(perImage, std::nullopt);

        const SceneWeights at{classes_};
        const Objective objective = training_.energy.objective;
        Regression regression{.dimensions = at.size(), .rivals = classes_ - 1, .firstPairwise = at.potts(0)};
        std::vector<std::unique_ptr<Instance>> instances;
        for (const auto& image : perImage) {
            auto instance = std::make_unique<SceneInstance>(image->first, image->second);
            if (isBaseline(objective))
                instance->addPixels(std::max(200'000 / at.size() / classes_, 50),
                                    objective == Objective::Pseudolikelihood, regression);
            instances.push_back(std::move(instance));
        }
        Eigen::VectorXd weights = isBaseline(objective)
                                      ? fitLogistic(regression)
                                      : Eigen::VectorXd::Map(recipe_.weights.data(), at.size()).eval();
        const Progress progress = [&](const std::string& step, double share) {
            training_.watchers.progress(step, kTreeShare + (0.97 - kTreeShare) * share);
        };
        std::vector<int> sources(indices.size());
        std::iota(sources.begin(), sources.end(), 0);
        report = fitWeights(std::move(instances), sources, at.potts(0), weights, training_.energy,
                            {progress, training_.watchers.onLoss, training_.watchers.cancel});
        recipe_.weights.assign(weights.begin(), weights.end());

        perImage = evenlyThinned(perImage, std::max(24 / classes_, 2));
        std::vector<Energy> energies;
        for (const auto& image : perImage) energies.push_back(image->first.energy(recipe_.weights));
        std::vector<Plane<Label>> cuts(energies.size());
        parallelFor(static_cast<int>(cuts.size()),
                    [&](int index) { cuts[index] = solve(energies[index], {}, false).labels; });
        recipe_.temperature = bestTemperature(
            2 * std::abs(weights[SceneWeights::kTrees]) + 1e-6, energies.size(), training_.watchers.cancel,
            [&](int index, const SolverOptions& options) {
                const Marginals marginals = MarginalSolver().solve(energies[index], options, &cuts[index]);
                return brierScore(marginals.probability, perImage[index]->second);
            });
    }

    const Training& training_;
    int classes_;
    AutomaticRecipe recipe_;
    std::vector<const LabelledImage*> images_;
    bool sparse_ = false;
    int rounds_ = 1;
    std::vector<Planes> scores_;
    std::array<Forest, kFolds> unseenBy_;  ///< The last round's trees, trained without this fold.
};

}  // namespace

std::optional<AutomaticRecipe> trainAutomatic(const std::vector<LabelledImage>& images,
                                              const std::vector<std::string>& classes,
                                              const Training& training, EnergyReport& report) {
    return Trainer(images, classes, training).run(report);
}

}  // namespace tapcut
