#include "core/io/annotation_file.h"
#include "core/io/formats/formats.h"
#include "core/io/image_names.h"

namespace tapcut {

namespace {

DatasetPaths::Progress progressOf(const Annotation& annotation) {
    using Progress = DatasetPaths::Progress;
    if (annotation.done || hasSceneStrokes(annotation)) return Progress::Finished;
    return annotation.doubt ? Progress::Proposed : Progress::Started;
}

}  // namespace

Catalog readTapcutFolder(const DatasetPaths& paths, Problems& problems) {
    Catalog catalog{.classes = readFolderClasses(paths.source)};
    for (const Path& image : listImages(paths.source)) {
        collect(problems, [&] {
            const Path path = newestAnnotationOf(image);
            if (!isThere(path)) return;
            Annotation annotation = decodeAnnotation(path, readFile(path));
            if ((annotation.objects.empty() && !annotation.done) || progressOf(annotation) > paths.least)
                return;
            naming(path, [&] { shareClasses(annotation, catalog.classes); });
            catalog.entries.push_back({image, {path}});
        });
    }
    for (CatalogEntry& entry : catalog.entries) {
        entry.annotate = [path = entry.files[0]](cv::Size size, const std::vector<ObjectClass>& classes) {
            Annotation annotation = decodeAnnotation(path, readFile(path));
            requireImageSize(path, annotation.size, size);
            std::vector<ObjectClass> shared = classes;
            shareClasses(annotation, shared);
            return annotation;
        };
    }
    return catalog;
}

}  // namespace tapcut
