// The one in-memory form of an image's labels: what the editor changes, and what every format converts to.
#pragma once

#include "core/annotate/classes.h"
#include "core/annotate/prompts.h"

namespace tapcut {

struct AnnotatedObject {
    std::string classId;
    std::string name;
    RunMask mask;
    bool hidden = false;
    bool inScene = false;  ///< One class's share of the scene, which is a layer beneath all other objects.
    int id = 0;            ///< Unique in its image and never changed; 0 until an editor has given it one.
    Prompts prompts;
    /// Set while the mask is out of date: it answers to only this many of the prompts.
    std::optional<size_t> answered;
    bool crowd = false;  ///< Many objects in one mask, as COCO has them.
    std::string record;  ///< See Annotation::record.

    bool operator==(const AnnotatedObject&) const = default;
};

struct Annotation {
    cv::Size size;
    Classes classes;                       ///< Index 1 onwards; 0 is the background.
    std::vector<AnnotatedObject> objects;  ///< Where they overlap, later ones cover earlier ones.
    bool done = false;
    std::optional<double> doubt;  ///< Set while this is a model's proposal that nobody has touched.
    Vertices sketch;              ///< A polygon that has not been closed yet.
    /// What the COCO file that this came from said of it besides, as JSON, for an export to give back.
    std::string record;

    /// Whether it holds anything that a person made or imported.
    bool holdsWork() const { return done || !sketch.empty() || (!doubt && !objects.empty()); }
    /// 0 for the background, and kUnmarked for ignored pixels and unknown ids.
    uint8_t classIndex(const std::string& id) const;
    /// The place of its class in `classes`; their number for the background and for ignored pixels.
    size_t classPosition(const std::string& id) const;

    bool operator==(const Annotation&) const = default;
};

/// Adds the classes that the annotation's objects use and `shared` lacks, and then makes that list the
/// annotation's own. Classes are the same if their ids are, or else their names.
void shareClasses(Annotation& annotation, Classes& shared);

/// The objects of real classes, in the order in which they cover each other.
std::vector<const AnnotatedObject*> exportedObjects(const Annotation& annotation);

/// Every pixel's class index.
cv::Mat1b classPlane(const Annotation& annotation);

/// The same, but an unfinished image vouches only for what is drawn in it: its objects and its strokes.
/// All else is kUnmarked.
cv::Mat1b vouchedPlane(const Annotation& annotation);

bool hasSceneStrokes(const Annotation& annotation);

/// Gives an id to each object that lacks one of its own. Returns the next free id.
int numberObjects(std::vector<AnnotatedObject>& objects);

/// One class of a scene for all the objects of each class.
std::vector<AnnotatedObject> joinedIntoScene(const std::vector<AnnotatedObject>& objects);

/// Objects for the classes of a plane of indices: one per connected part, or else one per class.
std::vector<AnnotatedObject> objectsOfPlane(const cv::Mat1b& plane, const Classes& classes, bool perPart);

}  // namespace tapcut
