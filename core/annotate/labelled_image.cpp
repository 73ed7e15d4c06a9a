#include "core/annotate/labelled_image.h"

#include "core/image/image.h"
#include "core/image/resample.h"

namespace tapcut {
namespace {

Prompts reduced(const Prompts& prompts, cv::Rect whole, cv::Size size) {
    Prompts result;
    if (const std::optional<cv::Rect> box = prompts.box(whole.size()))
        result.add(toPixels(*box, whole, size));
    if (prompts.kind() == PromptKind::Outline) result.add(RoughMask{RunMask(prompts.outline(whole, size))});
    if (const Marks marks = prompts.ink(whole.size()).marks; !marks.empty())
        result.add(Marks::of(resizedMarks(marks.plane(whole), size)));
    return result;
}

}  // namespace

void LabelledImage::reduceTo(double pixels) {
    if (image.size().area() <= pixels) return;
    const Image whole(image);
    const cv::Size size = scaledToPixels(whole.size(), pixels);
    image = whole.sample(whole.bounds(), size).clone();
    classes = resizedLabels(classes, size);
    for (RunMask& mask : objects) mask = RunMask(resizedLabels(mask.pixels(whole.bounds()), size));
    for (Prompts& prompts : given) prompts = reduced(prompts, whole.bounds(), size);
}

}  // namespace tapcut
