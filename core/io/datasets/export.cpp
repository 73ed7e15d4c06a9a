#include "core/io/datasets/export.h"

namespace tapcut {
namespace {

/// The stems of the images in the folder's data set; none if it holds none.
std::set<std::string> stemsIn(const Path& folder) {
    if (!locateDataset({.source = folder})) return {};
    Problems unreadable;
    const Dataset found({.source = folder}, {}, unreadable);
    return {found.stems().begin(), found.stems().end()};
}

/// Throws unless the earlier export of this source can be brought up to date without harm.
void requireUpdatable(const Dataset& dataset, const Destination& destination) {
    const ExportRecord& record = destination.record();
    std::set<std::string> exported;
    for (const auto& [format, files] : record.byFormat) {
        for (const auto& [name, digest] : files) exported.insert(Path(name).stem().string());
    }
    if (std::ranges::none_of(dataset.stems(),
                             [&](const std::string& stem) { return exported.contains(stem); }))
        throw FileError(destination.root(), "holds an export that has no image in common with this data set.",
                        Destination::remedy());
    const std::vector<std::string> classes = dataset.catalog().classNames();
    if (std::ranges::mismatch(record.classes, classes).in1 == record.classes.end()) return;
    for (const std::string& stem : stemsIn(destination.root())) {
        if (!exported.contains(stem))
            throw FileError(destination.root(), "holds images that were added to it, such as ", stem,
                            ", whose classes would be renamed.", Destination::remedy());
    }
}

/// Throws if the folder holds a data set that this export would be mixed with, or would hide.
void requireNoOtherDataset(const Dataset& dataset, const Destination& destination, DatasetFormat format) {
    const Path& folder = destination.root();
    if (destination.isUpdate() && !destination.holdsSource()) return requireUpdatable(dataset, destination);
    const std::optional<DatasetPlace> place = locateDataset({.source = folder});
    for (const Path& part : place ? std::vector<Path>() : foldersUnder(folder, 1)) {
        if (!splitOf(part.lexically_relative(folder)).empty() && locateDataset({.source = part}))
            throw FileError(folder, "holds another data set, in ", part.filename().string(), ".",
                            Destination::remedy());
    }
    if (!place) return;
    if (destination.holdsSource()) {
        // These are the last formats that a folder is searched for, so they hide no other.
        if (place->format == format || format == DatasetFormat::Coco || format == DatasetFormat::Labelme)
            return;
        throw FileError(folder, "holds a data set as ", nameOf(place->format),
                        ", which this one would hide or spoil.", Destination::remedy());
    }
    const std::set<std::string> theirs = stemsIn(folder);
    if (place->format == DatasetFormat::Coco && theirs.empty()) return;  // A stray JSON file is no data set.
    // The same images in the same format are compared file by file, as they are written.
    const std::set<std::string> own(dataset.stems().begin(), dataset.stems().end());
    if (place->format != format || !std::ranges::includes(own, theirs) ||
        (format == DatasetFormat::Coco && place->source != folder / "annotations.json"))
        throw FileError(folder, "holds another data set, as ", nameOf(place->format), ".",
                        Destination::remedy());
}

}  // namespace

ExportSummary exportDataset(const Dataset& dataset, const Path& output, DatasetFormat format,
                            const ExportOptions& options) {
    const Catalog& catalog = dataset.catalog();
    const Cancel cancel = options.watchers.cancel;
    Destination destination(output, dataset.paths(), format, dataset.files(), options.overwrite);
    if (!destination.isFile() && format != DatasetFormat::Csv && !options.overwrite)
        requireNoOtherDataset(dataset, destination, format);
    const std::unique_ptr<DatasetWriter> writer = writerFor(format, catalog, destination, options.scale);
    std::atomic<int64_t> objects = 0;
    std::atomic<int> done = 0;
    Problems problems;
    collectInParallel(dataset.size(), problems, [&](int index) {
        // An update goes on, to name every file that was changed.
        if (cancel.requested() || (destination.refused() && !destination.isUpdate())) return;
        const MemoryShare share = shareMemoryFor(catalog.entries[index].image, kBytesToRead);
        AnnotatedImage image = dataset.read(index);
        if (format == DatasetFormat::Masks || format == DatasetFormat::Voc ||
            format == DatasetFormat::Labelme)
            uncoverHidden(catalog, image.annotation);
        naming(image.path, [&] { writer->add(index, image); });
        objects += std::ssize(exportedObjects(image.annotation));
        options.watchers.progress("converting", static_cast<double>(++done) / dataset.size());
    });
    ExportSummary summary{objects};
    if (done > 0 && !cancel.requested() && !destination.refused()) {
        collect(problems, [&] {
            writer->finish();
            summary.notes = destination.commit(catalog.classNames(), problems.empty());
            summary.written = true;
        });
    }
    throwIfAny(problems);
    return summary;
}

}  // namespace tapcut
