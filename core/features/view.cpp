#include "core/features/view.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"

namespace tapcut {

cv::Rect Estimate::boundsAbove(double least, int margin) const {
    const cv::Rect2d own = grown(cv::boundingRect(score > least), margin);
    const double scaleX = static_cast<double>(frame.width) / score.cols;
    const double scaleY = static_cast<double>(frame.height) / score.rows;
    return cv::Rect2d(frame.x + own.x * scaleX, frame.y + own.y * scaleY, own.width * scaleX,
                      own.height * scaleY);
}

View::View(const Image& source, const Prompts& prompts, cv::Rect frameInImage, cv::Size size)
    : imageId(source.id()),
      kind(prompts.kind()),
      frame(frameInImage),
      image(source.sample(frame, size)),
      box(toPixels(prompts.box(source.size()).value_or(frame), frame, size) & cv::Rect({}, size)) {
    const Marks painted = prompts.ink(source.size()).marks;
    marks = painted.empty() ? cv::Mat1b(size, kUnmarked) : resizedMarks(painted.plane(frame), size);
    if (kind == PromptKind::Outline) outline = prompts.outline(frame, size);
}

}  // namespace tapcut
