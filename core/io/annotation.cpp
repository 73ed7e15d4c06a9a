#include "core/io/annotation.h"

#include <QUuid>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/mat_view.h"

namespace tapcut {
namespace {

// Okabe and Ito's colours, then Paul Tol's.
constexpr std::array<uint32_t, 12> kClassColours = {0xcc79a7, 0x009e73, 0x56b4e9, 0xf0e442,
                                                    0xe69f00, 0x0072b2, 0xd55e00, 0x882255,
                                                    0x44aa99, 0x999933, 0x332288, 0xdddddd};

/// What strokes of one kind leave after erasing, over `frame`.
cv::Mat1b leftBy(std::span<const Stroke> strokes, Stroke::Kind kind, cv::Rect frame) {
    if (std::ranges::find(strokes, kind, &Stroke::kind) == strokes.end()) return {};
    cv::Mat1b plane(frame.size(), kUnmarked);
    for (const Stroke& stroke : strokes) {
        if (stroke.kind == kind) stroke.paint(plane, stroke.label, frame.tl());
        if (stroke.kind == Stroke::Kind::Erase) stroke.paint(plane, kUnmarked, frame.tl());
    }
    return plane;
}

}  // namespace

cv::Rect Stroke::bounds() const {
    return grown(cv::boundingRect(points), size / 2 + 1);
}

void Stroke::paint(cv::Mat1b& plane, uint8_t value, cv::Point origin) const {
    for (size_t index = 0; index < points.size(); ++index) {
        cv::line(plane, points[index > 0 ? index - 1 : 0] - origin, points[index] - origin, value,
                 std::max(size - 1, std::min(size, 2)));
    }
}

bool AnnotatedObject::hasPrompts() const {
    return box || !polygon.empty() || !rough.empty() ||
           std::ranges::find(strokes, Stroke::Kind::Mark, &Stroke::kind) != strokes.end();
}

uint8_t Annotation::classIndex(const std::string& id) const {
    if (id == kBackgroundClass) return kBackground;
    const size_t position = classPosition(id);
    return position == classes.size() ? kUnmarked : position + 1;
}

size_t Annotation::classPosition(const std::string& id) const {
    return std::ranges::find(classes, id, &ObjectClass::id) - classes.begin();
}

ObjectClass newClass(const std::string& name, const std::vector<ObjectClass>& existing, size_t most) {
    if (existing.size() >= most)
        throw Error(text("There are more than ", most, " classes, which is the limit. Merge some."));
    const auto uses = [&](uint32_t colour) {
        return std::ranges::count(existing, colour, &ObjectClass::colour);
    };
    return {QUuid::createUuid().toString(QUuid::Id128).left(12).toStdString(), name,
            std::ranges::min(kClassColours, {}, uses)};
}

const ObjectClass& classNamed(const std::string& name, std::vector<ObjectClass>& classes, size_t most) {
    const auto found = std::ranges::find(classes, name, &ObjectClass::name);
    return found != classes.end() ? *found : classes.emplace_back(newClass(name, classes, most));
}

cv::Mat1b marksOf(const std::vector<Stroke>& strokes, cv::Size size, size_t first) {
    return leftBy(std::span(strokes).subspan(std::min(first, strokes.size())), Stroke::Kind::Mark,
                  {{}, size});
}

Prompts promptsOf(const AnnotatedObject& object, cv::Size size) {
    return {.marks = marksOf(object.strokes, size),
            .box = object.box,
            .polygon = object.polygon,
            .rough = object.rough.empty() ? cv::Mat1b() : object.rough.pixels({{}, size})};
}

RunMask withFixes(const RunMask& mask, const std::vector<Stroke>& strokes, cv::Size size) {
    cv::Rect frame;
    for (const Stroke& stroke : strokes) {
        if (stroke.kind == Stroke::Kind::Fix) frame |= stroke.bounds();
    }
    frame &= cv::Rect({}, size);
    if (frame.empty()) return mask;
    // A later mark takes a fix back, or the mark would have no effect there.
    std::vector<Stroke> fixes = strokes;
    for (Stroke& stroke : fixes)
        stroke.kind = stroke.kind == Stroke::Kind::Fix ? Stroke::Kind::Fix : Stroke::Kind::Erase;
    const cv::Mat1b fixed = leftBy(fixes, Stroke::Kind::Fix, frame);
    return mask.united(RunMask(fixed == kObject, frame.tl()))
        .without(RunMask(fixed == kBackground, frame.tl()));
}

cv::Mat1b classPlane(const Annotation& annotation) {
    cv::Mat1b plane(annotation.size, kBackground);
    for (const bool scene : {true, false}) {
        for (const AnnotatedObject& object : annotation.objects) {
            if (object.inScene == scene) object.mask.paint(plane, annotation.classIndex(object.classId));
        }
    }
    return plane;
}

bool hasSceneStrokes(const Annotation& annotation) {
    return std::ranges::any_of(annotation.objects, [](const AnnotatedObject& object) {
        return object.inScene && !object.strokes.empty();
    });
}

cv::Mat1b strokePlane(const Annotation& annotation) {
    cv::Mat1b plane(annotation.size, kUnmarked);
    for (const AnnotatedObject& object : annotation.objects) {
        const cv::Mat1b marks = marksOf(object.strokes, annotation.size);
        if (!marks.empty()) plane.setTo(annotation.classIndex(object.classId), marks == kObject);
    }
    return plane;
}

std::vector<AnnotatedObject> objectsOfPlane(const cv::Mat1b& plane, const std::vector<ObjectClass>& classes,
                                            bool perPart) {
    std::vector<AnnotatedObject> objects;
    for (int index = 1; index <= kUnmarked; ++index) {
        const cv::Rect frame =
            index <= std::ssize(classes) || index == kUnmarked ? boundsOf(plane, index) : cv::Rect();
        if (frame.empty()) continue;
        const cv::Mat1b pixels = plane(frame) == index;
        if (!perPart || index == kUnmarked) {
            objects.push_back({index == kUnmarked ? kIgnoredClass : classes[index - 1].id, "",
                               RunMask(pixels, frame.tl())});
            continue;
        }
        cv::Mat1i parts;
        cv::Mat1i statistics;
        cv::Mat centres;
        const int count = cv::connectedComponentsWithStats(pixels, parts, statistics, centres);
        for (int part = 1; part < count; ++part) {
            const cv::Rect box(statistics(part, 0), statistics(part, 1), statistics(part, 2),
                               statistics(part, 3));
            objects.push_back(
                {classes[index - 1].id, "", RunMask(parts(box) == part, frame.tl() + box.tl())});
        }
    }
    return objects;
}

}  // namespace tapcut
