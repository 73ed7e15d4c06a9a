// The one in-memory form of an image's labels: what the window edits, and what every format converts to.
#pragma once

#include <string>

#include "core/base/run_mask.h"
#include "core/features/prompts.h"

namespace tapcut {

/// Objects refer to a class by its id, so that renaming or reordering classes never relabels them.
struct ObjectClass {
    std::string id;
    std::string name;
    uint32_t colour = 0;  ///< 0xRRGGBB.

    bool operator==(const ObjectClass&) const = default;
};

/// Two ids are in no list of classes: pixels that belong to no class, and pixels to leave out of training.
inline const std::string kBackgroundClass = "_background_";
inline const std::string kIgnoredClass = "__ignore__";

struct Stroke {
    enum class Kind {
        Mark,   ///< Tells the solver.
        Erase,  ///< Takes earlier marks and fixes away.
        Fix,    ///< Sets pixels of the mask directly.
    };

    Kind kind = Kind::Mark;
    uint8_t label = kObject;
    int size = 1;  ///< The brush's diameter in pixels.
    std::vector<cv::Point> points;

    cv::Rect bounds() const;

    /// Sets its pixels in a plane whose corner is at `origin`.
    void paint(cv::Mat1b& plane, uint8_t value, cv::Point origin = {}) const;

    bool operator==(const Stroke&) const = default;
};

struct AnnotatedObject {
    std::string classId;
    std::string name;
    RunMask mask;
    bool hidden = false;
    bool inScene = false;  ///< One class's share of the scene, which lies beneath the other objects.
    bool stale = false;    ///< The prompts have changed since the mask was made.

    std::vector<Stroke> strokes;
    std::optional<cv::Rect> box;
    std::vector<cv::Point2f> polygon;
    RunMask rough;  ///< A proposed or imported mask, once it is being corrected.

    bool crowd = false;  ///< Many objects in one mask. Only COCO files store this.

    bool hasPrompts() const;
    bool operator==(const AnnotatedObject&) const = default;
};

struct Annotation {
    cv::Size size;
    std::vector<ObjectClass> classes;      ///< Index 1 onwards; 0 is the background.
    std::vector<AnnotatedObject> objects;  ///< Later ones cover earlier ones.
    bool done = false;
    std::optional<double> doubt;  ///< Set while this is a model's proposal that nobody has touched.

    /// 0 for the background, and kUnmarked for ignored pixels and unknown ids.
    uint8_t classIndex(const std::string& id) const;

    /// The place of its class in `classes`; their number for the background and for ignored pixels.
    size_t classPosition(const std::string& id) const;

    bool operator==(const Annotation&) const = default;
};

inline constexpr size_t kMostClasses = 254;

/// A class with a fresh id and the next colour of a palette that colour-blind people can tell apart.
ObjectClass newClass(const std::string& name, const std::vector<ObjectClass>& existing,
                     size_t most = kMostClasses);

/// The class of this name, which is added if it is new.
const ObjectClass& classNamed(const std::string& name, std::vector<ObjectClass>& classes,
                              size_t most = kMostClasses);

/// The marks that strokes leave, from stroke `first` on; empty if there are none.
cv::Mat1b marksOf(const std::vector<Stroke>& strokes, cv::Size size, size_t first = 0);

Prompts promptsOf(const AnnotatedObject& object, cv::Size size);

/// The mask with the strokes' direct fixes applied.
RunMask withFixes(const RunMask& mask, const std::vector<Stroke>& strokes, cv::Size size);

/// Every pixel's class index.
cv::Mat1b classPlane(const Annotation& annotation);

bool hasSceneStrokes(const Annotation& annotation);

/// The class indices that strokes alone vouch for, and kUnmarked elsewhere.
cv::Mat1b strokePlane(const Annotation& annotation);

/// Objects for the classes of a plane of indices: one per connected part, or else one per class.
std::vector<AnnotatedObject> objectsOfPlane(const cv::Mat1b& plane, const std::vector<ObjectClass>& classes,
                                            bool perPart);

}  // namespace tapcut
