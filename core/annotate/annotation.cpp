#include "core/annotate/annotation.h"

#include <map>
#include <opencv2/imgproc.hpp>
#include <set>

namespace tapcut {

uint8_t Annotation::classIndex(const std::string& id) const {
    if (id == kBackgroundClass) return kBackground;
    const size_t position = classPosition(id);
    return position == classes.size() ? kUnmarked : position + 1;
}

size_t Annotation::classPosition(const std::string& id) const {
    return std::ranges::find(classes, id, &ObjectClass::id) - classes.begin();
}

void shareClasses(Annotation& annotation, Classes& shared) {
    for (const ObjectClass& own : annotation.classes) {
        const bool used = std::ranges::find(annotation.objects, own.id, &AnnotatedObject::classId) !=
                          annotation.objects.end();
        if (!used || std::ranges::find(shared, own.id, &ObjectClass::id) != shared.end()) continue;
        if (std::ranges::find(shared, own.name, &ObjectClass::name) == shared.end()) {
            ObjectClass& added = shared.emplace_back(newClass(own.name, shared));
            added.id = own.id;
            added.record = own.record;
            if (std::ranges::find(shared, own.colour, &ObjectClass::colour) == shared.end())
                added.colour = own.colour;
        }
        for (AnnotatedObject& object : annotation.objects) {
            if (object.classId == own.id) object.classId = classNamed(own.name, shared).id;
        }
    }
    annotation.classes = shared;
}

std::vector<const AnnotatedObject*> exportedObjects(const Annotation& annotation) {
    std::vector<const AnnotatedObject*> objects;
    for (const AnnotatedObject& object : annotation.objects) {
        if (object.classId != kBackgroundClass && object.classId != kIgnoredClass && !object.mask.empty())
            objects.push_back(&object);
    }
    std::ranges::stable_sort(objects, std::greater(), &AnnotatedObject::inScene);
    return objects;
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

cv::Mat1b vouchedPlane(const Annotation& annotation) {
    if (annotation.done) return classPlane(annotation);
    // Away from its strokes, a scene that was painted is only a guess.
    const bool painted = hasSceneStrokes(annotation);
    cv::Mat1b plane(annotation.size, kUnmarked);
    for (const AnnotatedObject& object : annotation.objects) {
        const Ink ink = object.prompts.ink(annotation.size);
        if (object.inScene) {
            (painted ? ink.imposedOn({}) : object.mask).paint(plane, annotation.classIndex(object.classId));
        } else if (!painted) {
            ink.marks.background.paint(plane, kBackground);
        }
    }
    for (const AnnotatedObject& object : annotation.objects) {
        if (!object.inScene) object.mask.paint(plane, annotation.classIndex(object.classId));
    }
    return plane;
}

bool hasSceneStrokes(const Annotation& annotation) {
    return std::ranges::any_of(annotation.objects, [](const AnnotatedObject& object) {
        return object.inScene && !object.prompts.empty();
    });
}

int numberObjects(std::vector<AnnotatedObject>& objects) {
    int next = 1;
    for (const AnnotatedObject& object : objects) next = std::max(next, object.id + 1);
    std::set<int> taken = {0};
    for (AnnotatedObject& object : objects) {
        if (!taken.insert(object.id).second) object.id = next++;
    }
    return next;
}

std::vector<AnnotatedObject> joinedIntoScene(const std::vector<AnnotatedObject>& objects) {
    std::vector<AnnotatedObject> scene;
    std::map<std::string, std::vector<RunMask>> masks;
    for (const AnnotatedObject& object : objects) {
        if (!masks.contains(object.classId))
            scene.push_back({.classId = object.classId, .inScene = true, .id = object.id});
        masks[object.classId].push_back(object.mask);
    }
    for (AnnotatedObject& layer : scene) layer.mask = unionOf(masks[layer.classId]);
    return scene;
}

std::vector<AnnotatedObject> objectsOfPlane(const cv::Mat1b& plane, const Classes& classes, bool perPart) {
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
