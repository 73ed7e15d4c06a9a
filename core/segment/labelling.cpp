#include "core/segment/labelling.h"

#include "core/base/error.h"
#include "core/base/mat_view.h"
#include "core/segment/automatic.h"

namespace tapcut {
namespace {

Labelling labelScene(const std::shared_ptr<const Pyramid>& pyramid, const std::shared_ptr<const Model>& model,
                     const Prompts& given, const Request& request) {
    if (given.hasOutline())
        throw Error("Strokes of several classes cannot be combined with an outline. Use one or the other.");
    const cv::Mat1b marks = normalised(given, pyramid->size()).marks.clone();
    if (given.box) {
        cv::Mat1b outside = marks == kUnmarked;
        outside(*given.box & bounds(marks)) = 0;
        cv::Mat1b(marks).setTo(kBackground, outside);
    }
    Labelling result =
        solveScene(usesAutomaticRecipe(*model, {{given}}) ? automaticScene(*pyramid, *model->automatic, marks)
                                                          : buildScene(*pyramid, model, marks),
                   pyramid, model, marks, request);
    for (auto& [label, plane] : result.probability)
        plane = reframe(plane, pyramid->bounds(), pyramid->bounds(), pyramid->size(), 0);
    return result;
}

}  // namespace

bool usesAutomaticRecipe(const Model& model, const std::vector<ObjectPrompts>& objects) {
    return model.automatic && objects.size() == 1 && objects[0].prompts.kind() == PromptKind::Marks;
}

Labelling labelImage(const cv::Mat3b& image, const std::shared_ptr<const Model>& model,
                     const std::vector<ObjectPrompts>& objects, const Request& request, bool keepEnergy) {
    const auto pyramid = std::make_shared<Pyramid>(image);
    if (usesAutomaticRecipe(*model, objects) ||
        (objects.size() == 1 && hasFurtherClasses(objects[0].prompts.marks)))
        return labelScene(pyramid, model, objects[0].prompts, request);
    Segmenter segmenter(pyramid, model);
    Labelling result{.labels = cv::Mat1b(image.size(), kBackground)};
    if (request.probability) result.probability[kBackground] = cv::Mat1f(image.size(), 1.0F);
    for (const ObjectPrompts& object : objects) {
        if (hasFurtherClasses(object.prompts.marks))
            throw Error("Strokes of several classes cannot be combined with shapes. Use one or the other.");
        const Segmentation one = segmenter.segment(object.prompts, request);
        result.labels.setTo(object.label, one.wholeMask());
        result.summary = one.summary;
        result.temperature = one.temperature;
        if (!request.probability) continue;
        const cv::Mat1f probability = one.wholeProbability();
        for (auto& [label, plane] : result.probability) plane = plane.mul(1 - probability);
        cv::Mat1f& own = result.probability[object.label];
        own = own.empty() ? probability : cv::Mat1f(own + probability);
    }
    if (keepEnergy && !objects.empty()) result.energy = toEnergy(segmenter.wholeEnergy());
    return result;
}

}  // namespace tapcut
