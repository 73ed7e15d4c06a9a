#include "core/edit/labelling.h"

#include "core/base/error.h"

namespace tapcut {
namespace {

/// In a scene a box says that all outside it is background.
Prompts scenePrompts(const Prompts& given, cv::Size size) {
    if (given.kind() == PromptKind::Outline)
        throw Error("Strokes of several classes cannot be combined with an outline. Use one or the other.");
    if (given.kind() == PromptKind::Marks) return given.empty() ? Prompts{Marks()} : given;
    return {Marks{{}, RunMask(cv::Rect({}, size)).without(RunMask(*given.find<BoundingBox>()))}.beneath(
        given.ink(size).marks)};
}

Classes sceneClasses(const Model& model, const std::vector<ObjectPrompts>& objects) {
    const std::map<uint8_t, RunMask> further = furtherClasses(objects[0].prompts);
    const size_t highest = further.empty() ? kObject : further.rbegin()->first;
    const bool automatic = usesAutomaticRecipe(model, objects);
    const size_t count = *labelsOf(model, objects).rbegin() + 1;
    if (highest >= count)
        throw Error(text("The strokes hold class ", highest, ", but the model's classes end at ", count - 1,
                         ". Use its indices."));
    Classes classes;
    for (size_t label = 1; label < count; ++label)
        classes.push_back({text(label), automatic ? model.automatic->classes[label] : ""});
    return classes;
}

Labelling labelScene(JobRunner& runner, cv::Size size, const SolveSettings& settings,
                     const std::vector<ObjectPrompts>& objects, const JobRunner::Extras& extras) {
    const Prompts prompts = scenePrompts(objects[0].prompts, size);
    Editor editor({size, sceneClasses(*settings.model, objects)}, settings);
    editor.setSceneMode(true);
    for (size_t index = 0; index < prompts.size(); ++index) editor.prompt(prompts[index]);
    Answer answer = editor.finish(runner, extras);
    const Annotation annotation = editor.annotation();
    Labelling result{
        classPlane(annotation), {}, answer.summary, answer.temperature, std::move(answer.energy)};
    for (const auto& [id, map] : answer.maps)
        result.probability.addClass(
            id == 0 ? kBackground : annotation.classIndex(objectWithId(editor.objects(), id)->classId), map);
    return result;
}

}  // namespace

void LabelMaps::cover(uint8_t label, ProbabilityMap map) {
    if (map.empty()) return;
    for (auto& [beneathLabel, beneath] : maps_) {
        const cv::Rect both = beneath.frame & map.frame;
        if (both.empty()) continue;
        cv::Mat1f part = beneath.plane(both - beneath.frame.tl());
        cv::multiply(part, 1 - map.plane(both - map.frame.tl()), part);
    }
    maps_.emplace_back(label, std::move(map));
}

void LabelMaps::addClass(uint8_t label, ProbabilityMap map) {
    ofScene_ = true;
    maps_.emplace_back(label, std::move(map));
}

cv::Mat1f LabelMaps::over(uint8_t label, cv::Rect part) const {
    const bool rest = label == kBackground && !ofScene_;
    cv::Mat1f sum(part.size(), 0.0F);
    for (const auto& [own, map] : maps_) {
        const cv::Rect both = part & map.frame;
        if (!both.empty() && (rest ? own != kBackground : own == label))
            sum(both - part.tl()) += map.over(both);
    }
    return rest ? cv::Mat1f(cv::max(1 - sum, 0)) : sum;
}

bool usesAutomaticRecipe(const Model& model, const std::vector<ObjectPrompts>& objects) {
    return model.automatic && objects.size() == 1 && objects[0].prompts.kind() == PromptKind::Marks;
}

std::map<uint8_t, RunMask> furtherClasses(const Prompts& prompts) {
    const Marks* marks = prompts.find<Marks>();
    return marks != nullptr ? marks->further : std::map<uint8_t, RunMask>();
}

bool hasCompetingStrokes(const std::vector<ObjectPrompts>& objects) {
    return objects.size() == 1 && !furtherClasses(objects[0].prompts).empty();
}

std::set<uint8_t> labelsOf(const Model& model, const std::vector<ObjectPrompts>& objects) {
    std::set<uint8_t> labels;
    if (usesAutomaticRecipe(model, objects)) {
        for (size_t label = 0; label < model.automatic->classes.size(); ++label) labels.insert(label);
    } else if (hasCompetingStrokes(objects)) {
        const Marks& marks = *objects[0].prompts.find<Marks>();
        if (!marks.background.empty()) labels.insert(kBackground);
        if (!marks.object.empty()) labels.insert(kObject);
        for (const auto& [label, mask] : marks.further) labels.insert(label);
    } else {
        labels.insert(kBackground);
        for (const ObjectPrompts& object : objects) labels.insert(object.label);
    }
    return labels;
}

Labelling labelImage(const cv::Mat3b& pixels, const SolveSettings& settings,
                     const std::vector<ObjectPrompts>& objects, const JobRunner::Extras& extras) {
    const cv::Size size = pixels.size();
    for (const ObjectPrompts& object : objects) requireFit(object.prompts, size);
    JobRunner runner(std::make_shared<Image>(pixels));
    if (usesAutomaticRecipe(*settings.model, objects) || hasCompetingStrokes(objects))
        return labelScene(runner, size, settings, objects, extras);

    Editor editor({size}, settings);
    Labelling result{.labels = cv::Mat1b(size, kBackground)};
    for (const auto& [prompts, label] : objects) {
        if (!furtherClasses(prompts).empty())
            throw Error("Strokes of several classes cannot be combined with shapes. Use one or the other.");
        if (prompts.empty()) continue;
        for (size_t index = 0; index < prompts.size(); ++index) editor.prompt(prompts[index]);
        Answer answer = editor.finish(runner, extras);
        editor.current()->mask.paint(result.labels, label);
        if (extras.map == Request::Map::Exact)
            result.probability.cover(label, answer.maps[editor.current()->id]);
        result.summary = answer.summary;
        result.temperature = answer.temperature;
        result.energy = std::move(answer.energy);
        editor.accept();
    }
    return result;
}

}  // namespace tapcut
