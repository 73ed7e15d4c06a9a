#include "core/io/formats/formats.h"

namespace tapcut {

namespace {

namespace fs = std::filesystem;

/// Judged by its keys alone, because parsing a large file twice would take seconds.
bool isLabelme(const Path& json) {
    const QByteArray bytes = readFile(json);
    return bytes.contains("\"imagePath\"") ||
           (bytes.contains("\"shapes\"") && !bytes.contains("\"categories\""));
}

/// The folder holds labelme files, or else one COCO file.
Catalog readJsonFolder(DatasetPaths paths, const Path& folder, Problems& problems) {
    const std::vector<Path> files = listFiles(folder, {".json"});
    paths.source = folder;
    if (isThere(folder / "annotations.json") && !isLabelme(folder / "annotations.json")) {
        paths.source /= "annotations.json";
    } else if (std::ranges::any_of(files, isLabelme)) {
        return readLabelmeFolder(paths, problems);
    } else if (files.size() == 1) {
        paths.source = files[0];
    } else {
        throw FileError(folder, "holds ", files.size(),
                        " JSON files, and none is labelme's. Name one COCO file, such as ", files[0].string(),
                        ".");
    }
    return readCoco(paths, problems);
}

}  // namespace

Catalog readCatalog(DatasetPaths paths, Problems& problems) {
    const Path source = paths.source;
    if (paths.isTapcutFolder) return readTapcutFolder(paths, problems);
    if (!fs::exists(source)) throw FileError(source, "there is no such folder or file. Check the name.");
    if (lowerExtension(source) == ".yaml" || lowerExtension(source) == ".yml")
        return readYolo(paths, problems);
    if (!fs::is_directory(source)) return (isLabelme(source) ? readLabelmeFolder : readCoco)(paths, problems);
    if (!paths.masks.empty() || fs::is_directory(source / "masks")) return readMaskFolder(paths, problems);
    if (fs::is_directory(source / "SegmentationClass")) return readVoc(paths, problems);
    if (fs::exists(source / "data.yaml") || fs::is_directory(source / "labels"))
        return readYolo(paths, problems);
    if (!listFiles(source, {".tapcut"}).empty() && paths.images.empty())
        return readTapcutFolder(paths, problems);
    for (const Path& folder : {source, source / "annotations"}) {
        if (fs::is_directory(folder) && !listFiles(folder, {".json"}).empty())
            return readJsonFolder(paths, folder, problems);
    }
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
