#include "core/io/datasets/formats/formats.h"

#include <fstream>

#include "core/io/datasets/formats/yolo_layout.h"
#include "core/io/datasets/labelme.h"

namespace tapcut {
namespace {

namespace fs = std::filesystem;

/// Judged by its start where that settles it, because a COCO file may have gigabytes.
bool isLabelme(const Path& json) {
    constexpr size_t kStart = 1 << 16;
    Bytes start(kStart, 0);
    std::ifstream(json, std::ios::binary).read(start.data(), kStart);
    if (looksLikeLabelme(start)) return true;
    return !contains(start, "\"images\"") && !contains(start, "\"annotations\"") &&
           !contains(start, "\"categories\"") && looksLikeLabelme(readFile(json));
}

/// The folder holds labelme files, or else one COCO file.
DatasetPlace locateJson(const Path& folder) {
    const std::vector<Path> files = listFiles(folder, {".json"});
    const Path usual = folder / "annotations.json";
    if (isThere(usual) && !isLabelme(usual)) return {DatasetFormat::Coco, usual};
    if (std::ranges::any_of(files, isLabelme)) return {DatasetFormat::Labelme, folder};
    return {DatasetFormat::Coco, files.size() == 1 ? files[0] : folder};
}

[[noreturn]] void throwNoDataset(const Path& source) {
    for (const Path& part : foldersUnder(source, 1)) {
        if (locateDataset({.source = part}))
            throw FileError(source, "holds no annotations itself. Name a folder in it, such as ",
                            part.string(), ".");
    }
    throw FileError(source,
                    "holds no annotations, so the data set is empty. Name a folder with images/ and masks/, "
                    "one annotated in tapcut or labelme, a Pascal VOC or YOLO folder, or a COCO file.");
}

Catalog readPlace(DatasetPaths paths, const DatasetPlace& place, Problems& problems) {
    if (place.format == DatasetFormat::Masks && paths.masks.empty() &&
        !fs::is_directory(paths.source / "masks"))
        paths.masks = paths.source;
    paths.source = place.source;
    switch (place.format) {
        case DatasetFormat::Masks:
            return readMaskFolder(paths, problems);
        case DatasetFormat::Voc:
            return readVoc(paths, problems);
        case DatasetFormat::Coco:
            if (fs::is_directory(paths.source))
                throw FileError(paths.source,
                                "holds several JSON files, and none is labelme's. Name one COCO file.");
            return readCoco(paths, problems);
        case DatasetFormat::Yolo:
            return readYolo(paths, problems);
        case DatasetFormat::Labelme:
            return readLabelmeFolder(paths, problems);
        default:
            return readTapcutFolder(paths, problems);
    }
}

}  // namespace

std::optional<DatasetPlace> locateDataset(const DatasetPaths& paths) {
    const Path& source = paths.source;
    const auto as = [&](DatasetFormat format) { return DatasetPlace{format, source}; };
    if (paths.isTapcutFolder) return as(DatasetFormat::Tapcut);
    if (lowerExtension(source) == ".yaml" || lowerExtension(source) == ".yml") return as(DatasetFormat::Yolo);
    if (!fs::is_directory(source))
        return as(isLabelme(source) ? DatasetFormat::Labelme : DatasetFormat::Coco);
    if (!paths.masks.empty() || fs::is_directory(source / "masks")) return as(DatasetFormat::Masks);
    if (fs::is_directory(source / "SegmentationClass")) return as(DatasetFormat::Voc);
    if (isThere(source / "data.yaml") || fs::is_directory(source / "labels")) return as(DatasetFormat::Yolo);
    if (!listFiles(source, {".tapcut"}).empty() && paths.images.empty()) return as(DatasetFormat::Tapcut);
    for (const Path& folder : {source, source / "annotations"}) {
        if (fs::is_directory(folder) && !listFiles(folder, {".json"}).empty()) return locateJson(folder);
    }
    if (!findDataYaml(source).empty()) return as(DatasetFormat::Yolo);
    if (!paths.images.empty()) return as(DatasetFormat::Masks);
    return {};
}

Catalog readCatalog(const DatasetPaths& paths, Problems& problems) {
    if (!isThere(paths.source))
        throw FileError(paths.source, "there is no such folder or file. Check the name.");
    if (!ExportRecord::of(paths.source).complete)
        throw FileError(paths.source, "holds an export that was interrupted. Export it again.");
    const std::optional<DatasetPlace> place = locateDataset(paths);
    if (!place) throwNoDataset(paths.source);
    Catalog catalog = readPlace(paths, *place, problems);
    catalog.format = place->format;
    const auto differs = [&](const CatalogEntry& entry) { return entry.split != catalog.entries[0].split; };
    const bool divided = std::ranges::any_of(catalog.entries, differs);
    for (CatalogEntry& entry : catalog.entries)
        entry.split = !divided ? "" : (entry.split.empty() ? std::string(kSplits[0]) : entry.split);
    return catalog;
}

std::unique_ptr<DatasetWriter> writerFor(DatasetFormat format, const Catalog& catalog,
                                         Destination& destination, const Scale& scale) {
    if (format == DatasetFormat::Csv) return csvWriter(catalog, destination, scale);
    return std::array{maskFolderWriter, vocWriter, cocoWriter, yoloWriter, labelmeWriter}.at(
        static_cast<size_t>(format))(catalog, destination);
}

}  // namespace tapcut
