#include "core/features/scene_cues.h"

#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/mat_view.h"
#include "core/features/colour/appearance.h"
#include "core/features/colour/edge_features.h"

namespace tapcut {
namespace {

using Names = std::vector<const char*>;

View wholeView(const Image& image, int workingPixels) {
    // A box round everything makes the prompt features compare the centre with the border.
    return {image, Prompts{image.bounds()}, image.bounds(), scaledToPixels(image.size(), workingPixels)};
}

cv::Mat1f shifted(const cv::Mat1f& plane, cv::Point by) {
    cv::Mat1f padded;
    const int reach = std::abs(by.x + by.y);
    cv::copyMakeBorder(plane, padded, reach, reach, reach, reach, cv::BORDER_REPLICATE);
    return padded(bounds(plane) + cv::Point(reach, reach) + by).clone();
}

cv::Mat1f derivative(const cv::Mat1f& plane, int dx, int dy) {
    cv::Mat1f result;
    cv::Sobel(plane, result, CV_32F, dx, dy, 3, 0.125, 0, cv::BORDER_REPLICATE);
    return result;
}

cv::Mat1f ramp(cv::Size size, bool across) {
    cv::Mat1f line(1, across ? size.width : size.height);
    for (int index = 0; index < line.cols; ++index)
        line(index) = (static_cast<float>(index) + 0.5F) / static_cast<float>(line.cols) - 0.5F;
    return across ? cv::repeat(line, size.height, 1) : cv::repeat(line.t(), 1, size.width);
}

void addColour(const Appearance& look, NamedPlanes& planes) {
    for (int channel = 0; const std::string name : {"brightness", "red-green", "yellow-blue"}) {
        const cv::Mat1f& own = look.colour[channel];
        const cv::Mat1f& smooth = look.smooth[channel];
        const cv::Mat1f wide = blurred(smooth, 5);
        planes.insert({{name, own},
                       {name + ".smooth", smooth},
                       {name + ".wide", wide},
                       {name + ".detail", own - wide},
                       {name + ".relative", smooth - cv::mean(own)}});
        if (channel++ > 0) planes[name + ".shadeless"] = own / (look.colour[0] + 20);
    }
}

void addTexture(const Appearance& look, NamedPlanes& planes) {
    planes.insert(
        {{"edges", look.edges}, {"busy", look.smooth[3]}, {"busy.wide", blurred(look.smooth[3], 6)}});
    for (const auto& [scale, sigma] : {std::pair{"fine", 0.8}, {"middle", 2.0}, {"coarse", 4.0}}) {
        const cv::Mat1f grey = blurred(look.colour[0], sigma);
        const cv::Mat1f xx = derivative(grey, 2, 0);
        const cv::Mat1f yy = derivative(grey, 0, 2);
        cv::magnitude(xx - yy, derivative(grey, 1, 1) * 2, planes[text("ridge.", scale)]);
        planes.insert({{text("blob.", scale), xx + yy}, {text("bend.", scale), xx}});
    }
    for (const auto& [name, plane] : {std::pair{"brightness", look.smooth[0]}, {"busy", look.smooth[3]}}) {
        const cv::Mat1f wide = blurred(plane, 3);
        planes[text(name, ".above")] = shifted(wide, {0, -10}) - wide;
        planes[text(name, ".below")] = shifted(wide, {0, 10}) - wide;
    }
}

/// From the structure tensor at twice the working size, where fine lines still show.
void addLines(const cv::Mat3b& fine, cv::Size size, bool usesPosition, NamedPlanes& planes) {
    cv::Mat1b grey;
    cv::cvtColor(fine, grey, cv::COLOR_BGR2GRAY);
    const cv::Mat1f dx = derivative(grey, 1, 0);
    const cv::Mat1f dy = derivative(grey, 0, 1);
    Planes tensor = {dx.mul(dx) + dy.mul(dy), dx.mul(dx) - dy.mul(dy), 2 * dx.mul(dy)};
    for (cv::Mat1f& plane : tensor) cv::resize(plane, plane, size, 0, 0, cv::INTER_AREA);
    for (const auto& [scale, sigma] : {std::pair{"fine", 0.8}, {"middle", 2.5}, {"coarse", 7.0}}) {
        for (cv::Mat1f& plane : tensor) plane = blurred(plane, sigma);
        const cv::Mat1f slanted = tensor[2] / (tensor[0] + 1);
        planes[text("lines.", scale)] = tensor[0];
        planes[text("upright.", scale)] = tensor[1] / (tensor[0] + 1);
        // Lines on the ground run towards the middle, so their slant flips with the side.
        planes[text(usesPosition ? "converging." : "slanted.", scale)] =
            usesPosition ? slanted.mul(ramp(size, true)) : cv::abs(slanted);
    }
}

NamedPlanes contextOf(Cues& cues, bool inFull) {
    static const Names brief = {"score",          "smooth.near", "smooth.far",    "spread.edges",
                                "spread.texture", "colour.far",  "texture.middle"};
    static const Names more = {
        "smooth.middle", "smooth.area",      "spread.strong-edges", "spread.colour",     "colour.near",
        "colour.middle", "colour.elsewhere", "texture.far",         "texture.elsewhere", "chroma.middle",
        "chroma.far",    "path-ratio.edges", "path-ratio.texture",  "path-ratio.colour"};
    const cv::Mat1f near = cues["smooth.near"];
    const cv::Mat1f middle = cues["smooth.middle"];
    NamedPlanes planes = {{"near.above", shifted(near, {0, -5})},
                          {"near.below", shifted(near, {0, 5})},
                          {"middle.above", shifted(middle, {0, -16})},
                          {"middle.below", shifted(middle, {0, 16})}};
    for (const char* name : brief) planes[name] = cues[name];
    if (!inFull) return planes;
    for (const char* name : more) planes[name] = cues[name];
    planes.insert({{"far.above", shifted(middle, {0, -36})},
                   {"far.below", shifted(middle, {0, 36})},
                   {"near.either-side", cv::max(shifted(near, {6, 0}), shifted(near, {-6, 0}))},
                   {"middle.both-sides", cv::min(shifted(middle, {16, 0}), shifted(middle, {-16, 0}))}});
    // Where the pixel lies in the class's own extent.
    const double mass = cv::sum(near)[0] + 1e-3;
    for (const bool across : {true, false}) {
        cv::Mat1f offset = ramp(near.size(), across);
        offset -= offset.dot(near) / mass;
        offset /= std::sqrt(cv::Mat1f(offset.mul(offset)).dot(near) / mass) + 1e-3;
        planes[across ? "extent.across" : "extent.down"] = across ? cv::Mat1f(cv::abs(offset)) : offset;
    }
    return planes;
}

/// One class against the rest, as the prompted features expect it.
cv::Mat1f logOdds(const Planes& scores, const Planes& logs, size_t index) {
    const auto limited = [](float value) { return std::clamp(value, -kCertain, kCertain); };
    if (scores.size() == 1) return mapPlanes(limited, scores[0]);
    cv::Mat1f probability;
    cv::exp(logs[index], probability);
    return mapPlanes(limited, logs[index] - logOf(1 - probability, 1e-4F));
}

}  // namespace

SceneCues::SceneCues(const Image& image, int workingPixels, bool usesPosition)
    : cues_(wholeView(image, workingPixels)) {
    const cv::Size size = view().size();
    const Appearance& look = cues_.shared<Appearance>();
    addColour(look, fixed_);
    addTexture(look, fixed_);
    addLines(image.sample(image.bounds(), size * 2), size, usesPosition, fixed_);
    if (!usesPosition) return;
    fixed_.insert({{"position.across", ramp(size, true)},
                   {"position.down", ramp(size, false)},
                   {"position.off-centre", cv::abs(ramp(size, true))}});
    for (const char* name :
         {"prompt-colour.near", "prompt-colour.far", "prompt-texture.near", "prompt-texture.far",
          "prompt-chroma.far", "path-to-core.strong-edges", "path-to-core.texture", "path-to-core.colour",
          "path-to-surround.edges", "path-to-surround.strong-edges", "path-to-surround.texture",
          "path-to-surround.colour", "barrier.object", "barrier.surround"}) {
        fixed_[name] = cues_[name];
    }
}

NamedPlanes SceneCues::all(const Planes& scores) {
    NamedPlanes named = fixed_;
    const Planes logs = scores.size() > 1 ? logProbabilities(scores) : Planes();
    for (size_t index = 0; index < scores.size(); ++index) {
        cues_.setEstimate({view().frame, view().image, logOdds(scores, logs, index)});
        for (const auto& [name, plane] : contextOf(cues_, scores.size() == 1))
            named[text(index, "/", name)] = plane;
    }
    return named;
}

Planes SceneCues::planes(const std::vector<std::string>& names, const Planes& scores) {
    const NamedPlanes named = all(scores);
    Planes chosen;
    for (const std::string& name : names) chosen.push_back(named.at(name));
    return chosen;
}

Planes SceneCues::ownColours(const Planes& scores) {
    Planes ratios;
    const Planes logs = logProbabilities(scores);
    for (size_t index = 0; index < scores.size(); ++index) {
        cues_.setEstimate({view().frame, view().image, logOdds(scores, logs, index)});
        ratios.push_back(cues_["colour.middle"]);
    }
    if (scores.size() == 1) ratios.insert(ratios.begin(), cv::Mat1f(view().size(), 0.0F));
    return ratios;
}

std::array<std::vector<Plane<float>>, 2> SceneCues::likeness() {
    cv::Mat3b texture;
    cv::cvtColor(cv::Mat1b(cues_.shared<Appearance>().smooth[3]), texture, cv::COLOR_GRAY2BGR);
    return {edgeWeights(view().image, {{"contrast", 1}}), edgeWeights(texture, {{"contrast", 1}})};
}

std::vector<std::string> SceneCues::names(bool usesPosition, int scores) {
    const cv::Size size(8, 8);
    SceneCues cues(Image(cv::Mat3b(size, cv::Vec3b())), size.area(), usesPosition);
    std::vector<std::string> list;
    for (const auto& [name, plane] : cues.all(Planes(scores, cv::Mat1f(size, 0.0F)))) list.push_back(name);
    return list;
}

Planes logProbabilities(const Planes& scores) {
    Planes logs = scores;
    if (logs.size() == 1) logs.insert(logs.begin(), cv::Mat1f(scores[0].size(), 0.0F));
    cv::Mat1f highest = logs[0].clone();
    for (const cv::Mat1f& plane : logs) highest = cv::max(highest, plane);
    cv::Mat1f sum(highest.size(), 0.0F);
    for (const cv::Mat1f& plane : logs) {
        cv::Mat1f term;
        cv::exp(plane - highest, term);
        sum += term;
    }
    highest += logOf(sum, 0);
    for (cv::Mat1f& plane : logs)
        plane =
            mapPlanes([](float own, float total) { return std::max(own - total, -12.0F); }, plane, highest);
    return logs;
}

}  // namespace tapcut
