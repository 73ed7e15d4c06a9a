#include "core/edit/proposal.h"

#include "core/base/mat_view.h"
#include "core/edit/labelling.h"

namespace tapcut {

Annotation propose(const cv::Mat3b& pixels, const std::shared_ptr<const Model>& model, bool asScene) {
    const Labelling result = labelImage(pixels, {model}, {{}}, {.map = Request::Map::Live});
    Annotation annotation{pixels.size()};
    const std::vector<std::string>& names = model->automatic->classes;
    for (size_t index = 1; index < names.size(); ++index)
        annotation.classes.push_back(newClass(names[index], annotation.classes));
    annotation.objects = objectsOfPlane(result.labels, annotation.classes, !asScene);
    for (AnnotatedObject& object : annotation.objects) object.inScene = asScene;
    cv::Mat1f likeliest(pixels.size(), 0.0F);
    for (size_t label = 0; label < names.size(); ++label)
        likeliest = cv::max(likeliest, result.probability.over(label, bounds(pixels)));
    // The expected wrong pixels, beside those that are not background: about 1 - IoU.
    const double wrong = static_cast<double>(likeliest.total()) - cv::sum(likeliest)[0];
    annotation.doubt = wrong / (wrong + cv::countNonZero(result.labels) + 1);
    return annotation;
}

}  // namespace tapcut
