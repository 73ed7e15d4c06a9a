#include "core/annotate/prompts.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "core/base/error.h"
#include "core/base/mat_view.h"
#include "core/image/resample.h"

namespace tapcut {
namespace {

// Ink is remembered for the newest prompts and for every so many before them. That bounds both the memory
// of a long history and the strokes that an undo draws again.
constexpr size_t kRecentInks = 3;
constexpr size_t kInkCheckpoint = 16;

Ink withStrokes(const Ink& ink, const std::vector<const Stroke*>& strokes, cv::Size image) {
    enum Code : uint8_t { Untouched, Erased, BackgroundMark, ObjectMark, BackgroundFix, ObjectFix };
    cv::Rect frame;
    for (const Stroke* stroke : strokes) frame |= stroke->bounds() & cv::Rect({}, image);
    if (frame.empty()) return ink;
    cv::Mat1b codes(frame.size(), Untouched);
    for (const Stroke* stroke : strokes) {
        const int code = (stroke->kind == Stroke::Kind::Fix ? BackgroundFix : BackgroundMark) + stroke->label;
        stroke->paint(codes, stroke->kind == Stroke::Kind::Erase ? Erased : code, frame.tl());
    }
    std::map<int, RunMask> left = masksByValue(codes, Untouched, frame.tl());
    const RunMask covered(codes, frame.tl());
    const auto renewed = [&](const RunMask& old, Code code) {
        return old.without(covered).united(left[code]);
    };
    return {{renewed(ink.marks.object, ObjectMark), renewed(ink.marks.background, BackgroundMark),
             ink.marks.without(covered).further},
            {renewed(ink.fixes.object, ObjectFix), renewed(ink.fixes.background, BackgroundFix)}};
}

}  // namespace

std::optional<Ink> Prompts::Entry::recall(cv::Size image) const {
    const std::lock_guard lock(mutex);
    return inkSize == image ? inkSoFar : std::nullopt;
}

void Prompts::Entry::remember(cv::Size image, std::optional<Ink> ink) const {
    const std::lock_guard lock(mutex);
    inkSize = image;
    inkSoFar = std::move(ink);
}

Prompts::Prompts(std::initializer_list<Prompt> prompts) {
    for (const Prompt& prompt : prompts) add(prompt);
}

void Prompts::add(const Prompt& prompt) {
    if (isRegion(prompt))
        std::erase_if(entries_, [&](const auto& entry) { return entry->prompt.index() == prompt.index(); });
    entries_.push_back(std::make_shared<const Entry>(prompt));
}

Prompts Prompts::first(size_t count) const {
    Prompts start = *this;
    start.entries_.resize(std::min(count, size()));
    return start;
}

bool Prompts::startsWith(const Prompts& other) const {
    const auto same = [](const auto& a, const auto& b) { return a == b || a->prompt == b->prompt; };
    return std::ranges::mismatch(other.entries_, entries_, same).in1 == other.entries_.end();
}

PromptKind Prompts::kind() const {
    if (find<Vertices>() != nullptr || find<RoughMask>() != nullptr) return PromptKind::Outline;
    return find<BoundingBox>() != nullptr ? PromptKind::Box : PromptKind::Marks;
}

bool Prompts::areClicks() const {
    return std::ranges::all_of(entries_, [](const auto& entry) {
        const Stroke* stroke = std::get_if<Stroke>(&entry->prompt);
        const Marks* marks = std::get_if<Marks>(&entry->prompt);
        return stroke != nullptr ? stroke->isClick() || stroke->kind != Stroke::Kind::Mark
                                 : marks != nullptr && marks->object.empty();
    });
}

bool Prompts::guideASolver() const {
    return std::ranges::any_of(entries_, [](const auto& entry) {
        const Stroke* stroke = std::get_if<Stroke>(&entry->prompt);
        return stroke == nullptr || stroke->kind == Stroke::Kind::Mark;
    });
}

Ink Prompts::ink(cv::Size image) const {
    size_t next = size();
    std::optional<Ink> known;
    while (next > 0 && !(known = entries_[next - 1]->recall(image))) --next;
    Ink ink = known.value_or(Ink());
    if (next == size()) return ink;
    std::vector<const Stroke*> strokes;
    for (; next < size(); ++next) {
        if (const Stroke* stroke = std::get_if<Stroke>(&(*this)[next])) strokes.push_back(stroke);
        if (const Marks* marks = std::get_if<Marks>(&(*this)[next])) {
            ink = withStrokes(ink, std::exchange(strokes, {}), image);
            ink = {ink.marks.beneath(*marks), ink.fixes.without(marks->all())};
        }
    }
    ink = withStrokes(ink, strokes, image);
    entries_.back()->remember(image, ink);
    if (size() > kRecentInks && (size() - kRecentInks) % kInkCheckpoint != 0)
        entries_[size() - kRecentInks - 1]->remember({}, {});
    return ink;
}

std::optional<cv::Rect> Prompts::box(cv::Size image) const {
    const BoundingBox* given = find<BoundingBox>();
    if (given == nullptr) return {};
    return (*given | ink(image).marks.object.bounds()) & cv::Rect({}, image);
}

cv::Rect Prompts::outlineBounds(cv::Size image) const {
    cv::Rect result;
    if (const Vertices* polygon = find<Vertices>()) result = cv::boundingRect(*polygon) & cv::Rect({}, image);
    if (const RoughMask* rough = find<RoughMask>()) result |= rough->pixels.bounds();
    return result;
}

cv::Mat1b Prompts::outline(cv::Rect frame, cv::Size size) const {
    const RoughMask* rough = find<RoughMask>();
    cv::Mat1b inside =
        rough == nullptr ? cv::Mat1b(size, 0) : cv::Mat1b(resized(rough->pixels.pixels(frame), size) > 127);
    if (const Vertices* polygon = find<Vertices>()) fillPolygon(inside, frame, *polygon, 255);
    return inside;
}

void throwOutside(const std::string& what, cv::Size image) {
    throw Error(text(what, " lies outside the ", image.width, "x", image.height,
                     " image. Give pixels from its top left corner."));
}

void requireFit(const Prompts& prompts, cv::Size image) {
    const cv::Rect whole({}, image);
    if (const BoundingBox* box = prompts.find<BoundingBox>(); box != nullptr && (*box & whole).empty())
        throwOutside(text("The box ", box->x, ",", box->y, ",", box->width, ",", box->height), image);
    if (const Vertices* polygon = prompts.find<Vertices>();
        polygon != nullptr && (cv::boundingRect(*polygon) & whole).empty())
        throwOutside("The polygon", image);
}

}  // namespace tapcut
