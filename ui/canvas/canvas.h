#pragma once

#include <QWidget>

#include "ui/canvas/compositor.h"
#include "ui/canvas/highlighter.h"
#include "ui/canvas/ink_layer.h"
#include "ui/document/open_image.h"
#include "ui/tools/tool.h"

namespace tapcut {

/// Shows the open image, pans and zooms it, and passes the rest of the input to the current tool.
class Canvas : public QWidget {
    Q_OBJECT

public:
    explicit Canvas(Highlighter& highlighter, QWidget* parent = nullptr);

    void setImage(OpenImage* image);
    /// After a change to what it shows.
    void invalidate();

    /// While another image is on its way, no edit may land on this one.
    void setLocked(bool locked);
    /// `penEraser` serves a pen's other end.
    void setTool(Tool* tool, Tool* penEraser);

    const Look& look() const { return look_; }
    void setLook(const Look& look);

    const Viewport& viewport() const { return viewport_; }
    void fit();

    /// 1 puts one pixel of the image on one pixel of the screen.
    void setScale(double scale);
    double scale() const { return viewport_.zoom * devicePixelRatioF(); }

    /// The pixel under the cursor, if the cursor is over the image.
    std::optional<cv::Point> hoveredPixel() const;
    std::optional<float> hoveredValue(const ProbabilityMap& map) const;

signals:
    /// The cursor, the zoom or the tool's state.
    void statusChanged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void keyReleaseEvent(QKeyEvent* event) override;

private:
    Tool& tool() const { return *(penErases_ ? penEraser_ : tool_); }
    Pointer pointer(Qt::MouseButton button = Qt::NoButton) const {
        return {image_->editor(), viewport_, cursor_.value_or(QPointF()), button,
                highlighter_.chosenReading()};
    }

    void moveView(const Viewport& viewport);
    void zoomAbout(QPointF anchor, double factor);
    void holdKey(int key, bool held);
    void updateCursor();
    void updateHighlight();

    Highlighter& highlighter_;
    OpenImage* image_ = nullptr;
    Tool* tool_ = nullptr;
    Tool* penEraser_ = nullptr;
    Look look_;
    Viewport viewport_;
    Compositor compositor_;
    InkLayer ink_;
    QImage composed_;  ///< Null when it has to be made again.
    std::optional<QPointF> cursor_;
    Qt::MouseButton pressed_ = Qt::NoButton;
    bool locked_ = false;
    bool fitted_ = true;
    bool panning_ = false;
    bool spaceHeld_ = false;
    bool penErases_ = false;
};

}  // namespace tapcut
