#include "core/learn/simulate/examples.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/base/parallel.h"

namespace tapcut {
namespace {

/// It then shows no whole object to prompt.
bool hasOnlyStrokes(const LabelledImage& image) {
    return image.unfinished && image.objects.empty();
}

/// Of the objects in an image, those that the prompt reaches into most.
cv::Mat1b objectUnder(const Prompts& prompts, const cv::Mat1b& truth) {
    cv::Mat1b region = prompts.outline(bounds(truth), truth.size());
    if (const std::optional<cv::Rect> box = prompts.box(truth.size())) region(*box) = 255;
    cv::Mat1i parts;
    const int count = cv::connectedComponents(truth == kObject, parts);
    cv::Mat1b result = truth.clone();
    for (int part = 1; part < count; ++part) {
        const cv::Mat1b pixels = parts == part;
        // A part that is mostly elsewhere may be a neighbour, or several that touch, so it teaches nothing.
        if (3 * cv::countNonZero(pixels & region) < cv::countNonZero(pixels)) result.setTo(kUnmarked, pixels);
    }
    return result;
}

/// Cuts into the surroundings, and sometimes into the object, as a frame does.
cv::Rect randomCrop(const cv::Mat1b& truth, cv::RNG& random) {
    const cv::Rect object = boundsOf(truth, kObject);
    const auto margin = [&](int length) { return cvRound(length * random.uniform(-0.2, 0.9)); };
    const cv::Rect crop =
        bounds(truth) & cv::Rect(object.tl() - cv::Point{margin(object.width), margin(object.height)},
                                 object.br() + cv::Point{margin(object.width), margin(object.height)});
    return std::min(crop.width, crop.height) < 48 || boundsOf(truth(crop), kObject).empty() ? bounds(truth)
                                                                                            : crop;
}

/// The object, moved and shrunk, on another image's background.
void transplant(cv::Mat3b& image, cv::Mat1b& truth, const LabelledImage& host, cv::RNG& random) {
    const cv::Rect object = boundsOf(truth, kObject);
    const double fits = std::min(static_cast<double>(host.image.cols) / object.width,
                                 static_cast<double>(host.image.rows) / object.height);
    const double scale = std::min(fits * random.uniform(0.3, 0.85), 1.2);
    cv::Matx23d move = cv::getRotationMatrix2D_(cv::Point2f(object.tl() + object.br()) / 2,
                                                random.uniform(-180.0, 180.0), scale);
    move(0, 2) += host.image.cols * random.uniform(0.3, 0.7) - (object.x + object.width / 2.0);
    move(1, 2) += host.image.rows * random.uniform(0.3, 0.7) - (object.y + object.height / 2.0);
    cv::Mat3b moved;
    cv::Mat1f alpha;
    cv::Mat1b(truth == kObject).convertTo(alpha, CV_32F, 1 / 255.0);
    cv::warpAffine(image, moved, move, host.image.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    cv::warpAffine(alpha.clone(), alpha, move, host.image.size());
    cv::GaussianBlur(alpha, alpha, {5, 5}, random.uniform(0.4, 1.0));
    if (cv::countNonZero(alpha > 0.5) < 100) return;
    image.release();
    cv::blendLinear(moved, host.image, alpha, 1 - alpha, image);
    truth = (alpha > 0.5) / 255;
}

/// Gives a part of the object other colours, as clothes do.
cv::Mat3b patched(const cv::Mat3b& image, const cv::Mat1b& truth, cv::RNG& random) {
    const cv::Rect object = boundsOf(truth, kObject);
    const cv::Point2d centre{object.x + object.width * random.uniform(0.0, 1.0),
                             object.y + object.height * random.uniform(0.0, 1.0)};
    cv::Mat1b part(truth.size(), 0);
    cv::circle(part, centre, cvRound(std::max(object.width, object.height) * random.uniform(0.25, 0.55)), 255,
               cv::FILLED);
    cv::Mat1f alpha;
    cv::Mat1b(part & (truth == kObject)).convertTo(alpha, CV_32F, 1 / 255.0);
    cv::GaussianBlur(alpha, alpha, {5, 5}, 0.7);
    const double grey = random.uniform(20.0, 230.0);
    const cv::Scalar colour{grey + random.gaussian(30), grey + random.gaussian(20),
                            grey + random.gaussian(30)};
    const double contrast = random.uniform(0.3, 1.0);
    cv::Mat3f other;
    image.convertTo(other, CV_32F, contrast);
    other += colour - cv::mean(other, truth == kObject);
    cv::Mat3b result;
    cv::blendLinear(cv::Mat3b(other), image, alpha, 1 - alpha, result);
    return result;
}

cv::Mat3b recoloured(const cv::Mat3b& image, cv::RNG& random) {
    const double choice = random.uniform(0.0, 1.0);
    if (choice > 0.4) return image;
    cv::Matx33f mix = cv::Matx33f::all(1.0F / 3);
    if (choice > 0.08) {
        const int shift = random.uniform(0, 3);
        const auto saturation = static_cast<float>(random.uniform(0.6, 1.4));
        mix *= 1 - saturation;
        for (int channel = 0; channel < 3; ++channel) mix(channel, (channel + shift) % 3) += saturation;
    }
    cv::Mat3b result;
    cv::transform(image, result, mix * static_cast<float>(random.uniform(0.6, 1.15)));
    return result;
}

}  // namespace

std::vector<cv::Mat1b> truthsOf(const LabelledImage& image) {
    constexpr size_t kMostObjects = 12;
    // Whatever else an unfinished image holds, it is no part of an object that was drawn.
    cv::Mat1b classes = image.classes.clone();
    if (image.unfinished) classes.setTo(kBackground, classes == kUnmarked);
    std::vector<RunMask> largest = image.objects;
    std::erase_if(largest, [](const RunMask& mask) { return mask.empty(); });
    if (largest.empty()) return image.unfinished ? std::vector<cv::Mat1b>() : objectsOf(classes);
    std::ranges::stable_sort(largest, std::greater(), &RunMask::area);
    largest.resize(std::min(largest.size(), kMostObjects));
    std::vector<cv::Mat1b> result;
    for (const RunMask& mask : largest) {
        result.emplace_back(classes == kUnmarked);
        mask.paint(result.back(), kObject);
    }
    return result;
}

Prompts anyClassAsObject(const Prompts& prompts) {
    Prompts result;
    for (size_t index = 0; index < prompts.size(); ++index) {
        const Marks* marks = std::get_if<Marks>(&prompts[index]);
        result.add(marks != nullptr ? Marks{marks->all().without(marks->background), marks->background}
                                    : prompts[index]);
    }
    return result;
}

std::vector<Example> givenExamples(const std::vector<LabelledImage>& images, PromptKind kind) {
    std::vector<Example> examples;
    for (int index = 0; const LabelledImage& image : images) {
        const auto pixels = std::make_shared<Image>(image.image);
        cv::Mat1b truth = anyClassAsObject(image.classes);
        if (image.unfinished) truth.setTo(kBackground, truth == kUnmarked);
        for (const Prompts& given : image.given) {
            const Prompts prompts = anyClassAsObject(given);
            if (prompts.kind() != kind || hasOnlyStrokes(image)) continue;
            const cv::Mat1b own =
                image.given.size() > 1 && kind != PromptKind::Marks ? objectUnder(prompts, truth) : truth;
            if (!boundsOf(own, kObject).empty())
                examples.push_back({.image = pixels,
                                    .truth = own,
                                    .prompts = prompts,
                                    .source = index,
                                    .rough = image.rough});
        }
        ++index;
    }
    return examples;
}

std::vector<Example> simulatedExamples(const std::vector<LabelledImage>& images,
                                       const std::vector<Simulation>& simulations, int count, bool vary,
                                       uint64_t seed) {
    std::vector<int> usable;
    for (int index = 0; const LabelledImage& image : images) {
        if (!hasOnlyStrokes(image) && !boundsOf(anyClassAsObject(image.classes), kObject).empty())
            usable.push_back(index);
        ++index;
    }
    if (usable.empty()) return {};
    std::vector<Example> examples(count);
    parallelFor(count, [&](int index) {
        cv::RNG random = randomStream(seed, index);
        const auto pick = [&](const auto& choices) {
            return choices[random.uniform(0, static_cast<int>(choices.size()))];
        };
        const int source = usable[static_cast<size_t>(index) * usable.size() / count];
        cv::Mat3b image = images[source].image;
        cv::Mat1b truth = pick(truthsOf(images[source]));
        if (vary) {
            if (random.uniform(0.0, 1.0) < 0.3) image = patched(image, truth, random);
            const double choice = random.uniform(0.0, 1.0);
            if (choice < 0.45) {
                transplant(image, truth, pick(images), random);
            } else if (choice < 0.6) {
                const cv::Rect crop = randomCrop(truth, random);
                image = image(crop).clone();
                truth = truth(crop).clone();
            }
            image = recoloured(image, random);
        }
        const Simulation simulation = pick(simulations);
        examples[index] = {std::make_shared<Image>(image),
                           truth,
                           simulate(truth, simulation, random),
                           source,
                           simulation.gesture,
                           images[source].rough};
    });
    return examples;
}

cv::Mat1b truthIn(const View& view, const Example& example) {
    return resizedLabels(example.truth(view.frame), view.size());
}

std::vector<Example> withExactOutlines(std::vector<Example> examples) {
    if (!std::ranges::all_of(examples, &Example::rough))
        std::erase_if(examples, std::mem_fn(&Example::rough));
    return examples;
}

}  // namespace tapcut
