#include "ui/canvas/compositor.h"

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/segment/cutout.h"

namespace tapcut {
namespace {

/// `alpha` runs from 0 to 256.
QRgb blend(QRgb under, QRgb over, uint32_t alpha) {
    const uint32_t redBlue = ((over & 0xff00ffU) * alpha + (under & 0xff00ffU) * (256 - alpha)) >> 8U;
    const uint32_t green = ((over & 0xff00U) * alpha + (under & 0xff00U) * (256 - alpha)) >> 8U;
    return 0xff000000U | (redBlue & 0xff00ffU) | (green & 0xff00U);
}

/// Entry 0 stands for no object.
std::vector<MaskLayer> layersOf(const Editor& editor) {
    std::vector<MaskLayer> layers(1);
    for (const int pass : {0, 1, 2}) {
        for (const auto& item : editor.objects()) {
            const AnnotatedObject& object = *item;
            const bool current = item.get() == editor.current();
            const int own = current ? 2 : 1;
            if ((object.inScene ? 0 : own) != pass || object.hidden || object.classId == kBackgroundClass)
                continue;
            layers.push_back({editor.shownMask(object), classOf(object.classId, editor.classes()).colour,
                              current, editor.showsMakeshift(object)});
        }
    }
    return layers;
}

cv::Mat1i layerIndices(const std::vector<MaskLayer>& layers, const Viewport& viewport, cv::Rect shown) {
    cv::Mat1i indices(shown.size(), 0);
    const auto first = [&](int edge, double origin, int start, int length) {
        return static_cast<int>(
            std::clamp<double>(std::ceil(edge * viewport.zoom + origin - start - 0.5), 0, length));
    };
    const auto column = [&](int x) { return first(x, viewport.origin.x(), shown.x, shown.width); };
    const auto row = [&](int y) { return first(y, viewport.origin.y(), shown.y, shown.height); };
    for (int index = 1; index < std::ssize(layers); ++index) {
        const RunMask& mask = layers[index].mask;
        for (int y = row(mask.bounds().y); y < row(mask.bounds().br().y); ++y) {
            for (const RunMask::Run run : mask.row(viewport.pixelAt({0, shown.y + y + 0.5}).y)) {
                std::fill(indices[y] + column(run.begin), indices[y] + column(run.end), index);
            }
        }
    }
    return indices;
}

/// `plane` covers `frame` of the image; the result covers `shown` of the screen.
cv::Mat onScreen(const cv::Mat& plane, cv::Rect2d frame, const Viewport& viewport, cv::Rect shown,
                 int border) {
    const double stepX = plane.cols / frame.width / viewport.zoom;
    const double stepY = plane.rows / frame.height / viewport.zoom;
    const QPointF corner = viewport.toCanvas(QPointF(frame.x, frame.y));
    const cv::Point2d start((shown.x + 0.5 - corner.x()) * stepX - 0.5,
                            (shown.y + 0.5 - corner.y()) * stepY - 0.5);
    // OpenCV's warp takes no source beyond 32,767 pixels a side.
    const cv::Rect part =
        grown(cv::Rect(cv::Rect2d(start, cv::Size2d(shown.width * stepX, shown.height * stepY))), 3) &
        bounds(plane);
    if (part.empty()) return cv::Mat::zeros(shown.size(), plane.type());
    cv::Mat result;
    cv::warpAffine(plane(part), result, cv::Matx23d(stepX, 0, start.x - part.x, 0, stepY, start.y - part.y),
                   shown.size(),
                   (viewport.zoom >= 4 && plane.cols == frame.width ? cv::INTER_NEAREST : cv::INTER_LINEAR) |
                       cv::WARP_INVERSE_MAP,
                   border);
    return result;
}

cv::Mat1b mapOnScreen(const cv::Mat1f& map, cv::Rect frame, const Viewport& viewport, cv::Rect shown) {
    cv::Mat1b levels;
    map.convertTo(levels, CV_8U, 255);
    return onScreen(levels, frame, viewport, shown, cv::BORDER_CONSTANT);
}

void drawCutout(const cv::Mat3b& picture, const cv::Mat1b& mask, int square, cv::Mat_<int>& screen) {
    const cv::Mat4b cut = cutout(picture, mask);
    for (int y = 0; y < screen.rows; ++y) {
        for (int x = 0; x < screen.cols; ++x) {
            const cv::Vec4b& pixel = cut(y, x);
            const QRgb ground = (x / square + y / square) % 2 == 0 ? 0xe8e8e8 : 0xbcbcbc;
            screen(y, x) = static_cast<int>(
                blend(ground, qRgb(pixel[2], pixel[1], pixel[0]), pixel[3] + pixel[3] / 255));
        }
    }
}

void drawOverlays(const std::vector<MaskLayer>& layers, const cv::Mat1i& indices, const cv::Mat1b& map,
                  const Look& look, int line, cv::Mat_<int>& screen) {
    std::array<QRgb, 256> ramp{};
    for (int level = 0; level < 256; ++level)
        ramp[level] = rampColour(look.mode, static_cast<float>(level) / 255);
    const auto strength = static_cast<uint32_t>(256 * look.opacity);
    const bool filled = look.mode == ViewMode::Mask || look.mode == ViewMode::Probability;
    parallelFor(screen.rows, [&, width = screen.cols](int y) {
        auto* out = reinterpret_cast<QRgb*>(screen[y]);
        const int* own = indices[y];
        const int* above = indices[std::max(y - line, 0)];
        const int* below = indices[std::min(y + line, screen.rows - 1)];
        const uint8_t* levels = map.empty() ? nullptr : map[y];
        for (int x = 0; levels != nullptr && x < width; ++x) {
            const QRgb tint = ramp[levels[x]];
            if (qAlpha(tint) != 0) out[x] = blend(out[x], tint, qAlpha(tint) * strength >> 8U);
        }
        for (int x = 0; x < width; ++x) {
            const int index = own[x];
            if (index == 0) continue;
            const MaskLayer& layer = layers[index];
            const bool onEdge = above[x] != index || below[x] != index ||
                                own[std::max(x - line, 0)] != index ||
                                own[std::min(x + line, width - 1)] != index;
            if (onEdge) {
                const QRgb colour = layer.current ? 0xffffff : layer.colour;
                out[x] = blend(
                    out[x], layer.makeshift && (x / (4 * line) + y / (4 * line)) % 2 == 0 ? 0x202020 : colour,
                    256);
            } else if (filled && (levels == nullptr || !layer.current)) {
                out[x] = blend(out[x], layer.colour, layer.current ? strength : strength * 3 / 4);
            }
        }
    });
}

}  // namespace

QRgb rampColour(ViewMode mode, float value) {
    static const auto tableOf = [](cv::ColormapTypes colours) {
        cv::Mat1b levels(1, 256);
        std::iota(levels.begin(), levels.end(), 0);
        cv::Mat3b table;
        cv::applyColorMap(levels, table, colours);
        return table;
    };
    static const cv::Mat3b viridis = tableOf(cv::COLORMAP_VIRIDIS);
    static const cv::Mat3b inferno = tableOf(cv::COLORMAP_INFERNO);
    const bool doubt = mode == ViewMode::Doubt;
    const cv::Vec3b colour = (doubt ? inferno : viridis)(cvRound(255 * value));
    // Sure background stays clear, so that the image can be seen there.
    return qRgba(colour[2], colour[1], colour[0], doubt ? 255 : std::min(cvRound(1500 * value), 255));
}

ProbabilityMap mapShown(const LiveSolver& solver, ViewMode mode) {
    if (mode == ViewMode::Doubt) return solver.doubt();
    return mode == ViewMode::Probability ? solver.probability() : ProbabilityMap();
}

void Compositor::updatePicture(const std::shared_ptr<const Image>& image, const Look& look,
                               const Viewport& viewport, cv::Rect shown) {
    const auto key = std::tuple(image, viewport, shown, look.brightness, look.contrast);
    if (key == pictureKey_) return;
    pictureKey_ = key;
    const std::vector<cv::Mat3b>& levels = image->levels();
    const int level =
        std::clamp(cvFloor(-std::log2(viewport.zoom) + 0.3), 0, static_cast<int>(levels.size()) - 1);
    picture_ = onScreen(levels[level], cv::Rect({}, levels[level].size() * (1 << level)), viewport, shown,
                        cv::BORDER_REPLICATE);
    if (look.brightness == 0 && look.contrast == 0) return;
    cv::Mat1b table(1, 256);
    for (int value = 0; value < 256; ++value) {
        const double lit = std::pow(value / 255.0, std::pow(4, -look.brightness));
        table(value) = cv::saturate_cast<uint8_t>(255 * (0.5 + (lit - 0.5) * std::pow(4, look.contrast)));
    }
    cv::LUT(picture_, table, picture_);
}

QImage Compositor::compose(const OpenImage& open, const Look& look, const Viewport& viewport, QSize size,
                           int line, QRgb surround) {
    const Editor& editor = open.editor();
    const std::vector<MaskLayer> layers = layersOf(editor);
    const auto [frame, map] = mapShown(open.solver(), look.mode);
    const decltype(composedKey_) key(layers, map.data, look, viewport, size, surround);
    if (key == composedKey_) return composed_;
    composedKey_ = key;
    map_ = map;

    QImage& result = composed_ = QImage(size, QImage::Format_RGB32);
    result.fill(surround);
    const QRectF whole = viewport.toCanvas(editor.bounds()) & QRectF(QPointF(), size);
    const cv::Rect shown(cv::Point(qRound(whole.left()), qRound(whole.top())),
                         cv::Point(qRound(whole.right()), qRound(whole.bottom())));
    // Far less than a pixel across, an image may be too long for the warp.
    if (shown.empty() || std::min(whole.width(), whole.height()) < 0.25) return result;
    updatePicture(open.image(), look, viewport, shown);
    const cv::Mat target =
        cv::Mat(size.height(), size.width(), CV_8UC4, result.bits(), result.bytesPerLine())(shown);
    cv::cvtColor(picture_, target, cv::COLOR_BGR2BGRA);
    if (look.overlayHidden) return result;

    cv::Mat_<int> screen(target.rows, target.cols, reinterpret_cast<int*>(target.data), target.step);
    const cv::Mat1i indices = layerIndices(layers, viewport, shown);
    if (look.mode == ViewMode::Cutout) {
        if (layers.size() > 1) drawCutout(picture_, indices != 0, 6 * line, screen);
        return result;
    }
    drawOverlays(layers, indices, map.empty() ? cv::Mat1b() : mapOnScreen(map, frame, viewport, shown), look,
                 line, screen);
    return result;
}

}  // namespace tapcut
