#include "ui/canvas/canvas.h"

#include <QMouseEvent>

#include "ui/canvas/prompt_painter.h"

namespace tapcut {
namespace {

constexpr double kLargestZoom = 64;
constexpr double kKeptInView = 60;

}  // namespace

Canvas::Canvas(Highlighter& highlighter, QWidget* parent) : QWidget(parent), highlighter_(highlighter) {
    connect(&highlighter, &Highlighter::changed, this, qOverload<>(&QWidget::update));
    connect(this, &Canvas::statusChanged, this, &Canvas::updateHighlight);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(320, 240);
}

void Canvas::setImage(OpenImage* image) {
    image_ = image;
    compositor_ = {};
    ink_ = {};
    pressed_ = Qt::NoButton;
    if (tool_ != nullptr) tool_->reset();
    if (image == nullptr) return;
    fit();
}

void Canvas::setTool(Tool* tool, Tool* penEraser) {
    if (image_ != nullptr) image_->editor().endGesture();
    pressed_ = Qt::NoButton;
    tool_ = tool;
    penEraser_ = penEraser;
    tool->reset();
    updateCursor();
    update();
    emit statusChanged();
}

void Canvas::setLocked(bool locked) {
    if (std::exchange(locked_, locked) != locked) updateCursor();
}

void Canvas::setLook(const Look& look) {
    look_ = look;
    invalidate();
}

void Canvas::invalidate() {
    composed_ = {};
    update();
    emit statusChanged();
}

void Canvas::fit() {
    if (image_ == nullptr) return;
    const QSizeF image(image_->editor().size().width, image_->editor().size().height);
    const double zoom =
        std::min({(width() - 24) / image.width(), (height() - 24) / image.height(), kLargestZoom});
    viewport_ = {zoom, QPointF(width() - image.width() * zoom, height() - image.height() * zoom) / 2};
    fitted_ = true;
    invalidate();
}

void Canvas::moveView(const Viewport& viewport) {
    const cv::Size size = image_->editor().size();
    viewport_ = viewport;
    viewport_.origin = {
        std::clamp(viewport.origin.x(), kKeptInView - size.width * viewport.zoom, width() - kKeptInView),
        std::clamp(viewport.origin.y(), kKeptInView - size.height * viewport.zoom, height() - kKeptInView)};
    fitted_ = false;
    invalidate();
}

void Canvas::zoomAbout(QPointF anchor, double factor) {
    if (image_ == nullptr) return;
    const cv::Size size = image_->editor().size();
    const double zoom = std::clamp(viewport_.zoom * factor,
                                   std::min(150.0 / std::max(size.width, size.height), 0.5), kLargestZoom);
    moveView({zoom, anchor - viewport_.toImage(anchor) * zoom});
}

void Canvas::setScale(double scale) {
    zoomAbout(cursor_.value_or(rect().center()), scale / this->scale());
}

std::optional<cv::Point> Canvas::hoveredPixel() const {
    if (image_ == nullptr || !cursor_ || !image_->editor().bounds().contains(viewport_.pixelAt(*cursor_)))
        return {};
    return viewport_.pixelAt(*cursor_);
}

std::optional<float> Canvas::hoveredValue(const ProbabilityMap& map) const {
    const std::optional<cv::Point> pixel = hoveredPixel();
    if (!pixel || map.empty()) return {};
    const cv::Rect frame = map.frame;
    if (!frame.contains(*pixel)) return 0;
    return map.plane(cvFloor((pixel->y - frame.y + 0.5) * map.plane.rows / frame.height),
                     cvFloor((pixel->x - frame.x + 0.5) * map.plane.cols / frame.width));
}

void Canvas::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    const QColor surround =
        palette().window().color().darker(palette().window().color().lightness() > 128 ? 118 : 150);
    if (image_ == nullptr) return painter.fillRect(rect(), surround);
    const Editor& editor = image_->editor();
    const bool showsPrompts = !look_.overlayHidden && look_.mode != ViewMode::Cutout;
    const double ratio = devicePixelRatioF();
    if (composed_.isNull() || composed_.devicePixelRatio() != ratio) {
        composed_ = compositor_.compose(*image_, look_, {viewport_.zoom * ratio, viewport_.origin * ratio},
                                        {qCeil(width() * ratio), qCeil(height() * ratio)},
                                        qRound(1.6 * ratio), surround.rgb());
        composed_.setDevicePixelRatio(ratio);
        QPainter prompts(&composed_);
        prompts.setRenderHint(QPainter::Antialiasing);
        if (showsPrompts) {
            ink_.paint(prompts, editor, editor.gestureInProgress() ? tool().stroke() : nullptr, viewport_,
                       viewport_.toCanvas(editor.bounds()).toRect() & rect());
            paintRegions(prompts, editor, viewport_);
        }
    }
    painter.setClipRegion(event->region());
    painter.drawImage(0, 0, composed_);
    painter.setRenderHint(QPainter::Antialiasing);
    paintHighlight(painter, highlighter_.outline(), viewport_);
    if (!panning_ && !spaceHeld_) tool().paint(painter, pointer(), cursor_.has_value());
    if (const ProbabilityMap map = mapShown(image_->solver(), look_.mode); showsPrompts && !map.empty())
        paintLegend(painter, look_.mode, rect(), hoveredValue(map));
}

bool Canvas::event(QEvent* event) {
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture)
            zoomAbout(gesture->position(), 1 + gesture->value());
    } else if (event->type() == QEvent::TabletPress) {
        // Left unhandled, it comes again as a mouse event.
        penErases_ = static_cast<QTabletEvent*>(event)->pointerType() == QPointingDevice::PointerType::Eraser;
    } else if (event->type() == QEvent::Leave && pressed_ == Qt::NoButton) {
        cursor_.reset();
        update();
        emit statusChanged();
    } else if (event->type() == QEvent::FocusOut) {
        holdKey(Qt::Key_Space, false);
        holdKey(Qt::Key_H, false);
    } else if (event->type() == QEvent::PaletteChange) {
        invalidate();
    }
    return QWidget::event(event);
}

void Canvas::resizeEvent(QResizeEvent* /*event*/) {
    if (fitted_) fit();
    invalidate();
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    if (image_ == nullptr || locked_ || pressed_ != Qt::NoButton) return;
    cursor_ = event->position();
    pressed_ = event->button();
    panning_ = pressed_ == Qt::MiddleButton || spaceHeld_;
    if (!panning_ && (pressed_ == Qt::LeftButton || pressed_ == Qt::RightButton))
        tool().press(pointer(pressed_));
    updateCursor();
    update();
    emit statusChanged();
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    if (image_ == nullptr) return;
    const QPointF before = std::exchange(cursor_, event->position()).value_or(event->position());
    if (panning_) return moveView({viewport_.zoom, viewport_.origin + *cursor_ - before});
    if (pressed_ != Qt::NoButton) tool().drag(pointer(pressed_));
    update();
    emit statusChanged();
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    if (image_ == nullptr || event->button() != pressed_) return;
    if (!panning_) tool().release(pointer(pressed_));
    pressed_ = Qt::NoButton;
    panning_ = penErases_ = false;
    updateCursor();
    update();
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
    if (image_ == nullptr || locked_) return;
    if (event->button() != Qt::LeftButton || !tool().key(Qt::Key_Return, pointer())) mousePressEvent(event);
    update();
}

void Canvas::wheelEvent(QWheelEvent* event) {
    zoomAbout(event->position(), std::pow(1.25, event->angleDelta().y() / 120.0));
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    if (image_ == nullptr || locked_) return;
    const int key = event->key() == Qt::Key_Enter ? Qt::Key_Return : event->key();
    Editor& editor = image_->editor();
    if (!event->isAutoRepeat()) holdKey(key, true);
    if (key == Qt::Key_Escape && editor.gestureInProgress()) {
        editor.cancelGesture();
        tool().reset();
        pressed_ = Qt::NoButton;
    } else if (key == Qt::Key_Escape && !editor.sketch().empty()) {
        editor.setSketch({});
    } else if (!tool().key(key, pointer()) && (key == Qt::Key_Return || key == Qt::Key_Escape)) {
        editor.accept();
    }
    update();
    emit statusChanged();
}

void Canvas::keyReleaseEvent(QKeyEvent* event) {
    if (!event->isAutoRepeat()) holdKey(event->key(), false);
}

void Canvas::holdKey(int key, bool held) {
    if (key == Qt::Key_Space) spaceHeld_ = held;
    if (key == Qt::Key_H && std::exchange(look_.overlayHidden, held) != held) invalidate();
    updateCursor();
}

void Canvas::updateHighlight() {
    const bool idle = image_ != nullptr && tool_ != nullptr && cursor_ && pressed_ == Qt::NoButton &&
                      !locked_ && !spaceHeld_;
    highlighter_.hover(idle && look_.highlights && !look_.overlayHidden ? tool().firstClick(pointer())
                                                                        : std::nullopt);
}

void Canvas::updateCursor() {
    if (tool_ == nullptr) return;
    if (locked_) return setCursor(Qt::WaitCursor);
    const Qt::CursorShape hand = panning_ ? Qt::ClosedHandCursor : Qt::OpenHandCursor;
    setCursor(panning_ || spaceHeld_ ? hand : tool().cursor());
}

}  // namespace tapcut
