#include "core/segment/steps.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/base/memory.h"
#include "core/features/colour/fine_detail.h"
#include "core/segment/cascade.h"
#include "core/segment/stage.h"

namespace tapcut {
namespace {

constexpr double kLargestWholeImage = 600'000;
constexpr double kPreviewPixels = 250'000;
constexpr double kLargestEnlargement = 12;  // In pixels; the boundary network has seen no more.
constexpr double kAmpleDetail = 4;          // Pixels of an estimate for each of the view's.
constexpr double kBytesPerPixel = 50;
constexpr double kSparseShare =
    0.15;  // Of a box. With less, the object may be a line that was only half seen.
constexpr double kGuessLogOdds = 0.85;           // A probability of 0.7.
constexpr double kBeyondBand = 0.98 * kCertain;  // Of a softened cut: about 2.5 pixels from its boundary.

/// A cut's labels as the soft estimate that the boundary network expects.
Estimate softened(const cv::Mat1b& labels, const View& view) {
    cv::Mat1f score;
    cv::Mat1b(labels != 0).convertTo(score, CV_32F, 2 * kCertain / 255, -kCertain);
    return {view.frame, view.image, blurred(score, 1)};
}

/// A recipe with no boundary network cannot weigh a coarser result, so only a band about its boundary is
/// left open.
Level pinnedBeyondBand(Level level, const Recipe& recipe, const Estimate& coarser) {
    cv::Mat1f bias = asMat(level.energy.bias);
    const cv::Mat1f score = reframe(coarser.score, coarser.frame, level.view.frame, bias.size(), 0);
    bias.setTo(recipe.energy.markCost, score > kBeyondBand);
    bias.setTo(-recipe.energy.markCost, score < -kBeyondBand);
    imposePrompts(bias, level.view, recipe.energy.markCost);
    return level;
}

/// The pretrained network leaves small islands wherever something looks a little like the object.
Estimate withoutScraps(Estimate estimate, const Image& image, const Prompts& prompts) {
    constexpr double kScrapShare = 0.01;
    cv::Mat1i parts;
    cv::Mat1i statistics;
    cv::Mat centres;
    const int count = cv::connectedComponentsWithStats(estimate.score > 0, parts, statistics, centres);
    const double least = kScrapShare * (static_cast<double>(parts.total()) - statistics(0, cv::CC_STAT_AREA));
    if (count <= 2 || prompts.find<RoughMask>() != nullptr) return estimate;
    const cv::Mat1b marked = touched(prompts.ink(image.size()).marks.object, estimate.frame, parts.size());
    std::vector<bool> kept(count);
    for (int part = 0; part < count; ++part)
        kept[part] = part == 0 || statistics(part, cv::CC_STAT_AREA) >= least;
    for (int i = 0; i < static_cast<int>(parts.total()); ++i) {
        if (marked(i) != 0) kept[parts(i)] = true;
    }
    estimate.score = estimate.score.clone();
    for (int i = 0; i < static_cast<int>(parts.total()); ++i) {
        if (!kept[parts(i)]) estimate.score(i) = -2;
    }
    return estimate;
}

}  // namespace

Prediction predict(const Image& image, const Prompts& prompts, const Recipe& recipe, const Request& request) {
    // The papers' energies stay as they were published.
    const bool seeksDetail = !recipe.boundary.empty();
    const Stroke* newest = newestMark(prompts);
    if (seeksDetail && prompts.kind() == PromptKind::Marks && (newest == nullptr || newest->reading == 0) &&
        request.closeUps != Request::CloseUps::Never) {
        if (const Estimate specks = specksUnder(image, prompts); !specks.empty())
            return {specks, false, true};
    }
    Cascade cascade(image, prompts, recipe, request);
    for (const Stage& stage : recipe.stages) {
        if (!request.solver.cancel.requested()) cascade.run(stage);
    }
    const Estimate& estimate = cascade.estimate();
    if (seeksDetail && prompts.kind() == PromptKind::Box && !estimate.empty()) {
        const cv::Rect box = *prompts.box(image.size());
        const bool sparse =
            cv::mean(estimate.score > 0)[0] / 255 * estimate.frame.area() < kSparseShare * box.area();
        const bool affordable = !request.draft || box.area() <= kLargestWholeImage;
        if (const Estimate lines =
                sparse && affordable ? linesIn(image, box, recipe.workingPixels) : Estimate();
            !lines.empty())
            return {lines, false, true};
    }
    return {estimate.verdict ? withoutScraps(estimate, image, prompts) : estimate, cascade.isMakeshift()};
}

cv::Size previewSize(cv::Size frame) {
    return frame.area() > kLargestWholeImage ? scaledToPixels(frame, kPreviewPixels) : frame;
}

View firstView(const Image& image, const Prompts& prompts, const Recipe& recipe, const Estimate& prediction,
               cv::Rect alsoCover) {
    const cv::Size size = image.size();
    cv::Rect frame = image.bounds();
    if (prediction.verdict) {
        // With sure background all round, filling the frame pays for its edges as any other shape does.
        const int rim = 2 + cvRound(std::sqrt(prediction.frame.area()) / 100);
        frame &= grown(prediction.frame | alsoCover, rim);
    } else if (frame.area() > kLargestWholeImage) {
        // Only networks say how sure they are that nothing lies further out.
        const bool graded = !recipe.boundary.empty() && !prediction.empty();
        const cv::Rect likely = graded ? grown(prediction.boundsAbove(-3, 4), 2) : promptFrame(prompts, size);
        frame &= likely | alsoCover | prompts.ink(size).marks.object.bounds() |
                 prompts.box(size).value_or(cv::Rect()) | prompts.outlineBounds(size);
    }
    return {image, prompts, frame, previewSize(frame.size())};
}

bool needsSharpening(const Estimate& estimate, const View& view) {
    if (!estimate.verdict) return !estimate.empty();
    const double own = static_cast<double>(estimate.score.total()) / estimate.frame.area();
    return own < kAmpleDetail * static_cast<double>(view.image.total()) / view.frame.area();
}

Cues refine(const Recipe& recipe, const Estimate& estimate, const View& view) {
    if (recipe.boundary.empty() || !needsSharpening(estimate, view)) return Cues(view, estimate);
    return Cues(view,
                {view.frame, view.image, enlargedScore(recipe.boundary, estimate, view), estimate.verdict});
}

Level levelOf(const Recipe& recipe, Cues cues, std::vector<Plane<float>> weights) {
    Level level{cues.view(), {toPlane(stageBias(recipe.energy, cues)), std::move(weights)}};
    cues.setEstimate({});  // At full size its planes are large.
    if (level.energy.weights.empty())
        level.energy.weights = edgeWeights(level.view.image, recipe.energy.pairwise);
    imposePrompts(asMat(level.energy.bias), level.view, recipe.energy.markCost);
    return level;
}

Level levelFrom(const Recipe& recipe, const Estimate& trusted, const View& view) {
    Level level = levelOf(recipe, Cues(view, trusted));
    return recipe.boundary.empty() ? pinnedBeyondBand(std::move(level), recipe, trusted) : std::move(level);
}

Level guessedLevel(const Recipe& recipe, const View& view) {
    const Plane<float> zeros(view.size().width, view.size().height);
    Level level{view, {zeros, {4, zeros}}, true};
    const double lean = kGuessLogOdds * recipe.temperature;
    promptShape(view).convertTo(asMat(level.energy.bias), CV_32F, 2 * lean / 255, -lean);
    // Otherwise the map would be grey all over the image.
    if (view.kind == PromptKind::Outline)
        asMat(level.energy.bias).setTo(-recipe.energy.markCost, view.outline == 0);
    imposePrompts(asMat(level.energy.bias), view, recipe.energy.markCost);
    return level;
}

void keepFineParts(Level& level, const Prompts& prompts, const Recipe& recipe) {
    const RoughMask* rough = prompts.find<RoughMask>();
    if (rough == nullptr || !level.isFullSize() || recipe.boundary.empty() || level.guessed) return;
    const RunMask fine = fineParts(rough->pixels, recipe.workingPixels).within(RunMask(level.view.frame));
    if (fine.empty()) return;
    cv::Mat1f bias = asMat(level.energy.bias);
    const cv::Mat1b inside = fine.pixels(level.view.frame);
    const auto favour = static_cast<float>(kGuessLogOdds * recipe.temperature);
    bias.setTo(-favour / 2, dilated(inside, 2) & (bias < -favour / 2));
    bias.setTo(favour, inside & (bias < favour));
    imposePrompts(bias, level.view, recipe.energy.markCost);
}

Level refineToFullSize(const Image& image, const Prompts& prompts, const Recipe& recipe,
                       const Estimate& prediction, const View& view, const cv::Mat1b& labels, cv::Rect frame,
                       Cancel cancel) {
    requireMemory(kBytesPerPixel * frame.area(), "Segmenting this image", "Use a smaller image or a box.");
    const double growth = view.frame.area() / static_cast<double>(view.image.total());
    Estimate coarser = softened(labels, view);
    const int steps = std::max(cvCeil(std::log(growth) / std::log(kLargestEnlargement)), 1);
    for (int left = steps - 1;; --left) {
        const double pixels = frame.area() / std::pow(growth, 1.0 * left / steps);
        const View finer(image, prompts, frame,
                         left == 0 ? frame.size() : scaledToPixels(frame.size(), pixels));
        Level level = recipe.boundary.empty()
                          ? pinnedBeyondBand(levelOf(recipe, Cues(finer, prediction)), recipe, coarser)
                          : levelOf(recipe, refine(recipe, coarser, finer));
        if (left == 0 || cancel.requested()) return level;
        coarser = softened(asMat(GridCut().solve(level.energy)), finer);
    }
}

cv::Mat1b cut(Level& level, const Recipe& recipe, GridCut& solver) {
    cv::Mat1b labels = asMat(solver.solve(level.energy)).clone();
    if (!hasCollapsed(labels, level.view)) return labels;
    level = guessedLevel(recipe, level.view);
    solver.forget();
    return asMat(solver.solve(level.energy)).clone();
}

void hold(BinaryEnergy& energy, const cv::Mat1b& labels, double temperature) {
    // A pixel whose bias outweighs its cut edges gains nothing by changing, whatever others change with it.
    Plane<float> least(energy.width(), energy.height(), static_cast<float>(temperature / 100));
    const uint8_t* label = labels[0];
    for (int d = 0; d < energy.directions(); ++d) {
        forEachEdge(energy.width(), energy.height(), d, [&](size_t i, size_t j) {
            if ((label[i] == 0) == (label[j] == 0)) return;
            least[i] += energy.weights[d][i];
            least[j] += energy.weights[d][i];
        });
    }
    // Where the model disagrees, the person who let the pixel stand is likelier to be right.
    const auto overruled = static_cast<float>(temperature / 2);
    for (size_t i = 0; i < least.size(); ++i) {
        const float sign = label[i] != 0 ? 1 : -1;
        const float own = sign * energy.bias[i];
        energy.bias[i] = sign * std::max(own < 0 ? overruled : own, least[i]);
    }
}

BinaryEnergy wholeEnergy(const Level& level, const Recipe& recipe, cv::Size image) {
    const auto whole = [&](const Plane<float>& plane, double outside) {
        return toPlane(cv::Mat1f(reframe(asMat(plane), level.view.frame, {{}, image}, image, outside)));
    };
    const BinaryEnergy& own = level.energy;
    BinaryEnergy energy{whole(own.bias, -recipe.energy.markCost), {}};
    for (int d = 0; d < own.directions(); ++d) {
        Plane<float> inside(own.width(), own.height());
        forEachEdge(own.width(), own.height(), d, [&](size_t i, size_t) { inside[i] = own.weights[d][i]; });
        energy.weights.push_back(whole(inside, 0));
    }
    return energy;
}

}  // namespace tapcut
