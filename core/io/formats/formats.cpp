#include "core/io/formats/formats.h"

namespace tapcut {

Catalog readCatalog(DatasetPaths paths, Problems& problems) {
    namespace fs = std::filesystem;
    const Path source = paths.source;
    if (paths.isTapcutFolder) return readTapcutFolder(paths, problems);
    if (!fs::exists(source)) throw FileError(source, "there is no such folder or file. Check the name.");
    if (lowerExtension(source) == ".yaml" || lowerExtension(source) == ".yml")
        return readYolo(paths, problems);
    if (!fs::is_directory(source)) return readCoco(paths, problems);
    if (!paths.masks.empty() || fs::is_directory(source / "masks")) return readMaskFolder(paths, problems);
    if (fs::is_directory(source / "SegmentationClass")) return readVoc(paths, problems);
    if (fs::exists(source / "data.yaml") || fs::is_directory(source / "labels"))
        return readYolo(paths, problems);
    if (!listFiles(source, {".tapcut"}).empty() && paths.images.empty())
        return readTapcutFolder(paths, problems);
    if (fs::exists(source / "annotations.json")) {
        paths.source /= "annotations.json";
        return readCoco(paths, problems);
    }
    if (!listFiles(source, {".json"}).empty()) return readLabelmeFolder(paths, problems);
    if (!paths.images.empty()) {
        paths.masks = source;
        return readMaskFolder(paths, problems);
    }
    throw FileError(source,
                    "holds no annotations, so the data set is empty. Name a folder with images/ and masks/, "
                    "one annotated in tapcut or labelme, a Pascal VOC or YOLO folder, or a COCO file.");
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

}  // namespace tapcut
