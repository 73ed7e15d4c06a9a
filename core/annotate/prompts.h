// What a person gives to pick out one object. Coordinates are pixel corners of the upright image.
#pragma once

#include <mutex>
#include <optional>
#include <variant>

#include "core/annotate/marks.h"

namespace tapcut {

using BoundingBox = cv::Rect;
using Vertices = std::vector<cv::Point2f>;  ///< Of a polygon.

struct RoughMask {
    RunMask pixels;

    bool operator==(const RoughMask&) const = default;
};

/// A click is a Stroke of one point, and a file of scribbles is Marks. The other three are regions.
using Prompt = std::variant<Stroke, Marks, BoundingBox, Vertices, RoughMask>;

inline bool isRegion(const Prompt& prompt) {
    return !std::holds_alternative<Stroke>(prompt) && !std::holds_alternative<Marks>(prompt);
}

/// A model has one recipe for each of the first three. Marks combine with either of the others. A model may
/// also have recipes for clicks alone, and for a further mark on an object that has a mask.
enum class PromptKind { Marks, Box, Outline, Clicks, FurtherMark };

/// What all the strokes leave on the image. The newest stroke on a pixel decides.
struct Ink {
    Marks marks;
    Marks fixes;

    RunMask imposedOn(const RunMask& mask) const { return fixes.imposedOn(marks.imposedOn(mask)); }
};

/// Prompts in the order given, as geometry. Copies share them, and are safe to use on other threads.
class Prompts {
public:
    Prompts() = default;
    Prompts(std::initializer_list<Prompt> prompts);

    /// A region replaces an earlier one of its type.
    void add(const Prompt& prompt);
    template <class Type>
    void remove() {
        static_assert(!std::is_same_v<Type, Stroke> && !std::is_same_v<Type, Marks>,
                      "Later ink rests on these.");
        std::erase_if(entries_,
                      [](const auto& entry) { return std::holds_alternative<Type>(entry->prompt); });
    }

    size_t size() const { return entries_.size(); }
    bool empty() const { return entries_.empty(); }
    const Prompt& operator[](size_t index) const { return entries_[index]->prompt; }
    const Prompt& back() const { return entries_.back()->prompt; }
    Prompts first(size_t count) const;
    bool startsWith(const Prompts& other) const;

    /// The first of this type, or null.
    template <class Type>
    const Type* find() const {
        for (const auto& entry : entries_) {
            if (const Type* found = std::get_if<Type>(&entry->prompt)) return found;
        }
        return nullptr;
    }

    /// One of the first three.
    PromptKind kind() const;
    /// Whether clicks are all that marks the object.
    bool areClicks() const;
    /// Whether a solver has anything to go on. Fixes and erasures alone are nothing.
    bool guideASolver() const;

    /// Only the strokes since the last call are drawn, so the cost does not grow with earlier ones.
    Ink ink(cv::Size image) const;
    /// Clipped to the image, and widened to hold the object's marks.
    std::optional<cv::Rect> box(cv::Size image) const;
    /// Of the polygon and the rough mask, within the image.
    cv::Rect outlineBounds(cv::Size image) const;
    /// 255 inside the polygon or the rough mask, in a plane of `size` that covers `frame`.
    cv::Mat1b outline(cv::Rect frame, cv::Size size) const;

    bool operator==(const Prompts& other) const { return size() == other.size() && startsWith(other); }

private:
    struct Entry {
        explicit Entry(const Prompt& given) : prompt(given) {}

        std::optional<Ink> recall(cv::Size image) const;
        void remember(cv::Size image, std::optional<Ink> ink) const;

        Prompt prompt;
        mutable std::mutex mutex;
        mutable cv::Size inkSize;
        mutable std::optional<Ink> inkSoFar;
    };

    std::vector<std::shared_ptr<const Entry>> entries_;
};

/// Throws if the box or the polygon misses the image.
void requireFit(const Prompts& prompts, cv::Size image);

/// The Error for something, such as "The click 3,4", that misses the image.
[[noreturn]] void throwOutside(const std::string& what, cv::Size image);

}  // namespace tapcut
