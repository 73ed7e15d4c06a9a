#include "ui/canvas/highlighter.h"

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "ui/qt_bridge.h"

namespace tapcut {
namespace {

QPainterPath outlineOf(const Estimate& estimate) {
    constexpr int kFiner = 4;
    const cv::Rect part = grown(cv::boundingRect(estimate.score > 0), 1) & bounds(estimate.score);
    std::vector<std::vector<cv::Point>> contours;
    cv::findContours(resized(estimate.score(part), part.size() * kFiner) > 0, contours, cv::RETR_LIST,
                     cv::CHAIN_APPROX_SIMPLE, part.tl() * kFiner);
    const cv::Size2d pixel = cv::Size2d(estimate.frame.size()) / static_cast<double>(kFiner);
    QPainterPath path;
    for (std::vector<cv::Point>& contour : contours) {
        if (cv::contourArea(contour) < 2 * kFiner * kFiner && contours.size() > 1) continue;
        cv::approxPolyDP(std::vector(contour), contour, 0.8, true);
        QPolygonF ring;
        for (const cv::Point point : contour)
            ring << QPointF((point.x + 0.5) * pixel.width / estimate.score.cols,
                            (point.y + 0.5) * pixel.height / estimate.score.rows);
        path.addPolygon(ring.translated(estimate.frame.x, estimate.frame.y));
        path.closeSubpath();
    }
    return path;
}

int readingAfter(const Readings& readings, int reading, int steps) {
    const auto count = static_cast<int>(readings.bySize.size());
    return readings.bySize[((static_cast<int>(readings.placeOf(reading)) + steps) % count + count) % count]
        .number;
}

}  // namespace

Highlighter::Highlighter(Workspace& workspace) : workspace_(workspace) {
    thread_.setMaxThreadCount(1);
    connect(&workspace.encoder(), &Encoder::changed, this, &Highlighter::schedule);
}

void Highlighter::hover(const std::optional<Stroke>& click) {
    const OpenImage* open = workspace_.image();
    const bool sameImage = open != nullptr && open->image() == image_.lock();
    if (click == hovered_ && sameImage) return;
    hovered_ = click;
    if (!sameImage && open != nullptr) image_ = open->image();
    if (!click || !sameImage) {
        asked_.reset();
        readings_ = {};
        chosen_ = 0;
        show();
    }
    schedule();
}

void Highlighter::step(int direction) {
    if (workspace_.editor()->loneClick() != nullptr) {
        steps_ += direction;
        schedule();
    } else if (offersChoice()) {
        chosen_ = readingAfter(readings_, chosen_, direction);
        show();
    }
}

void Highlighter::schedule() {
    const Editor* editor = workspace_.editor();
    if (editor == nullptr || busy_) return;
    if (editor->loneClick() == nullptr) steps_ = 0;
    const std::optional<Stroke> click = steps_ != 0 ? *editor->loneClick() : hovered_;
    Encoder& encoder = workspace_.encoder();
    if (!click || (steps_ == 0 && click == asked_) || !encoder.isReadyFor(workspace_.settings().model))
        return;
    const std::shared_ptr<const Model> model = encoder.usable(workspace_.settings().model);
    if (model->asksSam()) encoder.noteActivity();
    asked_ = click;
    busy_ = true;
    thread_.start([this, click = *click, model, image = workspace_.image()->image()] {
        Readings readings;
        // A click would meet the same failure, and tell of it.
        failureOf([&] { readings = readingsOf(*image, *model, click); });
        post(this, [this, click, readings] { take(click, readings); });
    });
}

void Highlighter::take(const Stroke& click, Readings readings) {
    busy_ = false;
    const Stroke* lone = workspace_.editor()->loneClick();
    if (steps_ != 0 && lone != nullptr && *lone == click) {
        const int steps = std::exchange(steps_, 0);
        if (readings.bySize.size() > 1)
            workspace_.editor()->chooseReading(readingAfter(readings, click.reading, steps));
    } else if (hovered_ && asked_) {
        readings_ = std::move(readings);
        // The choice holds as the pointer moves, for as long as that reading is on offer.
        if (chosen_ != 0 &&
            (readings_.bySize.empty() || readings_.bySize[readings_.placeOf(chosen_)].number != chosen_))
            chosen_ = 0;
        show();
    }
    schedule();
}

void Highlighter::show() {
    const bool wasEmpty = outline_.isEmpty();
    outline_ = readings_.bySize.empty() ? QPainterPath()
                                        : outlineOf(readings_.bySize[readings_.placeOf(chosen_)].estimate);
    if (!wasEmpty || !outline_.isEmpty()) emit changed();
}

}  // namespace tapcut
