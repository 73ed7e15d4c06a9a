#include "core/io/datasets/export.h"

namespace tapcut {
namespace {

/// Throws if the folder holds a data set that this export would be mixed with, or would hide.
void requireNoOtherDataset(const Dataset& dataset, const Destination& destination, DatasetFormat format) {
    const Path& folder = destination.root();
    const std::optional<DatasetPlace> place = locateDataset({.source = folder});
    if (!place || (destination.isUpdate() && place->format == format)) return;
    Problems unreadable;
    const Dataset earlier({.source = folder}, {}, unreadable);
    // A stray JSON file is no data set.
    if (place->format == DatasetFormat::Coco && earlier.size() == 0) return;
    const std::set<std::string> own(dataset.stems().begin(), dataset.stems().end());
    const auto stranger =
        std::ranges::find_if(earlier.stems(), [&](const std::string& stem) { return !own.contains(stem); });
    if (stranger != earlier.stems().end() && !destination.isUpdate())
        throw FileError(folder, "holds another data set, with images such as ", *stranger, ".",
                        Destination::remedy());
    // These are the last formats that a folder is searched for, so they hide no other.
    const bool hidesNothing = format == DatasetFormat::Coco || format == DatasetFormat::Labelme;
    const bool mayBeTheSource =
        place->format == dataset.catalog().format || place->format == DatasetFormat::Tapcut;
    if (place->format != format && mayBeTheSource && !hidesNothing)
        throw FileError(folder, "holds a data set as ", nameOf(place->format),
                        ", which this one would hide or spoil.", Destination::remedy());
}

}  // namespace

ExportSummary exportDataset(const Dataset& dataset, const Path& output, DatasetFormat format,
                            const ExportOptions& options) {
    const Catalog& catalog = dataset.catalog();
    const Cancel cancel = options.watchers.cancel;
    Destination destination(output, dataset.source(), format, dataset.files(), options.overwrite);
    if (!destination.isFile() && format != DatasetFormat::Csv && !options.overwrite)
        requireNoOtherDataset(dataset, destination, format);
    const std::unique_ptr<DatasetWriter> writer = writerFor(format, catalog, destination, options.scale);
    std::atomic<int64_t> objects = 0;
    std::atomic<int> done = 0;
    Problems problems;
    collectInParallel(dataset.size(), problems, [&](int index) {
        if (cancel.requested() || destination.refused()) return;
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
            summary.notes = destination.commit(problems.empty());
        });
    }
    throwIfAny(problems);
    return summary;
}

}  // namespace tapcut
