#include "core/features/colour/fine_detail.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/features/plane_math.h"

namespace tapcut {
namespace {

constexpr int kSamples = 64;  // Along each side of a window, for its ground.
constexpr int kGroundSpan = 41;
constexpr double kLeastContrast = 24;  // In grey levels.
constexpr double kContrastOverNoise = 7;
constexpr double kLargestFigureShare = 0.2;
constexpr int kLargestSpeckDivisor = 30;  // Of the image's longer side, which then has five working pixels.
constexpr int kSmallestWindow = 48;
constexpr int kMostSpecks = 64;

cv::Mat1b differenceOf(const cv::Mat3b& pixels, const cv::Mat& ground) {
    cv::Mat apart;
    cv::absdiff(pixels, ground, apart);
    std::vector<cv::Mat1b> channels;
    cv::split(apart, channels);
    return cv::max(channels[0], cv::max(channels[1], channels[2]));
}

/// The pixels that differ from the window's ground by over half as much as the clearest do. Empty unless the
/// ground is plain, and most pixels clearly belong to it or not.
RunMask figureIn(const Image& image, cv::Rect window) {
    const cv::Mat3b pixels = image.pixels()(window);
    cv::Mat3b samples;
    cv::Mat3b ground;
    cv::resize(pixels, samples, {kSamples, kSamples}, 0, 0, cv::INTER_NEAREST);
    cv::medianBlur(samples, ground, kGroundSpan);
    std::vector<uint8_t> sorted = differenceOf(samples, ground).reshape(1, 1);
    std::ranges::sort(sorted);
    const double noise = sorted[sorted.size() / 2] + 1;
    const double usual = sorted[cvFloor((1 - kLargestFigureShare) * static_cast<double>(sorted.size()))];
    const double least = std::max(kLeastContrast, kContrastOverNoise * noise);
    if (least > 200 || usual > least / 2) return {};

    const cv::Mat1b difference = differenceOf(pixels, resized(ground, window.size()));
    cv::Scalar mean;
    cv::Scalar spread;
    cv::meanStdDev(difference, mean, spread, difference > least);
    const double half = (mean[0] + spread[0]) / 2;
    if (mean[0] == 0) return {};
    const RunMask figure(difference > half, window.tl());
    const int faint = cv::countNonZero(difference > std::max(half / 2, 4 * noise));
    return faint < 3 * figure.area() ? figure : RunMask();
}

Estimate estimateFrom(const RunMask& figure, const Image& image) {
    constexpr int kMargin = 8;
    const cv::Rect frame = grown(figure.bounds(), kMargin) & image.bounds();
    cv::Mat1f score;
    figure.pixels(frame).convertTo(score, CV_32F, 2 * kCertain / 255, -kCertain);
    return {frame, image.pixels()(frame), score};
}

RunMask speckUnder(const Image& image, const RunMask& mark) {
    const int largest = std::max(image.size().width, image.size().height) / kLargestSpeckDivisor;
    for (int reach = kSmallestWindow / 2; reach < 4 * largest; reach *= 2) {
        const cv::Rect wanted = grown(mark.bounds(), reach);
        const RunMask speck = figureIn(image, wanted & image.bounds()).partsUnder(mark);
        const cv::Rect extent = speck.bounds();
        const cv::Rect roomy = grown(extent, reach / 3);
        const bool marked = 2 * speck.within(mark).area() > std::min(speck.area(), mark.area());
        if (marked && (roomy & wanted) == roomy && std::max(extent.width, extent.height) <= largest)
            return speck;
    }
    return {};
}

}  // namespace

Estimate specksUnder(const Image& image, const Prompts& prompts) {
    const int longest = std::max(image.size().width, image.size().height);
    RunMask specks;
    RunMask left = prompts.ink(image.size()).marks.object;
    for (int count = 0; !left.empty(); ++count) {
        const int top = left.bounds().y;
        const RunMask mark = left.partsUnder(RunMask(cv::Rect(left.row(top)[0].begin, top, 1, 1)));
        const bool small =
            std::max(mark.bounds().width, mark.bounds().height) * kLargestSpeckDivisor <= longest;
        const RunMask speck = small && count < kMostSpecks ? speckUnder(image, mark) : RunMask();
        if (speck.empty()) return {};
        specks = specks.united(speck).united(mark);
        left = left.without(mark);
    }
    return specks.empty() ? Estimate() : estimateFrom(specks, image);
}

Estimate linesIn(const Image& image, cv::Rect box, int workingPixels) {
    const RunMask figure = figureIn(image, box);
    if (2 * figure.bounds().area() < box.area() ||
        2 * fineParts(figure, workingPixels).area() < figure.area())
        return {};
    // A closed line is the outline of something, which is what the person means.
    const cv::Size size = scaledToPixels(box.size(), std::min(4 * workingPixels, box.area()));
    cv::Mat1b open;
    cv::copyMakeBorder(touched(figure, box, size), open, 1, 1, 1, 1, cv::BORDER_CONSTANT, 0);
    cv::floodFill(open, {0, 0}, 255);
    return 4 * cv::countNonZero(open == 0) > size.area() ? Estimate() : estimateFrom(figure, image);
}

RunMask fineParts(const RunMask& mask, int workingPixels) {
    if (mask.empty()) return {};
    const cv::Rect frame = grown(mask.bounds(), 1);
    const cv::Size size = scaledToPixels(frame.size(), 2.0 * workingPixels);
    return mask.without(mask.partsUnder(maskOver(eroded(sampled(mask, frame, size), 2), frame)));
}

}  // namespace tapcut
