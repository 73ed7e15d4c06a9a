#include "core/io/datasets/annotation_file.h"
#include "core/io/datasets/formats/formats.h"
#include "core/io/images/image_names.h"

namespace tapcut {

namespace {

DatasetPaths::Progress progressOf(const Annotation& annotation) {
    using Progress = DatasetPaths::Progress;
    if (annotation.done || hasSceneStrokes(annotation)) return Progress::Finished;
    return annotation.doubt ? Progress::Proposed : Progress::Started;
}

}  // namespace

Catalog readTapcutFolder(const DatasetPaths& paths, Problems& problems) {
    const FolderClasses shared = readFolderClasses(paths.source);
    Catalog catalog{.classes = shared.classes, .record = shared.record};
    int unfinished = 0;
    std::map<DatasetPaths::Progress, int> leftOut;
    int untouched = 0;
    std::vector<Path> stale;
    for (const Path& image : listImages(paths.source)) {
        collect(problems, [&] {
            const Path path = newestAnnotationOf(image);
            Annotation annotation = isThere(path) ? decodeAnnotation(path, readFile(path)) : Annotation();
            if (annotation.objects.empty() && !annotation.done) {
                ++untouched;
            } else if (progressOf(annotation) > paths.least) {
                ++leftOut[progressOf(annotation)];
            } else {
                naming(path, [&] { shareClasses(annotation, catalog.classes); });
                catalog.entries.push_back({image, {path}});
                unfinished += annotation.done ? 0 : 1;
                if (std::ranges::any_of(annotation.objects,
                                        [](const AnnotatedObject& one) { return one.answered.has_value(); }))
                    stale.push_back(image);
            }
        });
    }
    for (const auto& [count, what] :
         {std::pair{unfinished, "Included, but not marked done"},
          {leftOut[DatasetPaths::Progress::Started], "Left out as not marked done"},
          {leftOut[DatasetPaths::Progress::Proposed], "Left out as proposals that nobody has reviewed"},
          {untouched, "Left out with nothing annotated"}}) {
        if (count > 0) catalog.notes.push_back(text(what, ": ", counted(count, "image"), "."));
    }
    for (const Path& image : stale)
        catalog.notes.push_back(
            text(image.string(),
                 ": its last strokes were saved before they were solved. Open it once in the window."));
    catalog.noteLeftOut(orphanedAnnotations(paths.source), "has no image of its name");
    for (CatalogEntry& entry : catalog.entries) {
        entry.annotate = [path = entry.files[0]](cv::Size size, const Classes& classes) {
            Annotation annotation = decodeAnnotation(path, readFile(path));
            requireImageSize(path, annotation.size, size);
            Classes list = classes;
            shareClasses(annotation, list);
            return annotation;
        };
    }
    return catalog;
}

}  // namespace tapcut
