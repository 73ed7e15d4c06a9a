// A reader and a writer for each format; docs/formats.md describes them.
#pragma once

#include <memory>

#include "core/io/datasets/destination.h"

namespace tapcut {

// A reader adds to `problems` what is wrong with single files, and throws what is wrong with the whole.
Catalog readMaskFolder(const DatasetPaths& paths, Problems& problems);
Catalog readVoc(const DatasetPaths& paths, Problems& problems);
Catalog readCoco(const DatasetPaths& paths, Problems& problems);
Catalog readYolo(const DatasetPaths& paths, Problems& problems);
Catalog readLabelmeFolder(const DatasetPaths& paths, Problems& problems);
Catalog readTapcutFolder(const DatasetPaths& paths, Problems& problems);

struct DatasetPlace {
    DatasetFormat format;
    Path source;  ///< The folder or the file that its reader takes.
};

/// Empty for a folder without annotations.
std::optional<DatasetPlace> locateDataset(const DatasetPaths& paths);

/// By the reader that fits what is there.
Catalog readCatalog(const DatasetPaths& paths, Problems& problems);

struct Scale {
    double pixelSize = 1;
    std::string unit = "px";
};

// The catalog and the destination must outlive the writer.
std::unique_ptr<DatasetWriter> maskFolderWriter(const Catalog& catalog, Destination& destination);
std::unique_ptr<DatasetWriter> vocWriter(const Catalog& catalog, Destination& destination);
std::unique_ptr<DatasetWriter> cocoWriter(const Catalog& catalog, Destination& destination);
std::unique_ptr<DatasetWriter> yoloWriter(const Catalog& catalog, Destination& destination);
std::unique_ptr<DatasetWriter> labelmeWriter(const Catalog& catalog, Destination& destination);
std::unique_ptr<DatasetWriter> csvWriter(const Catalog& catalog, Destination& destination,
                                         const Scale& scale);

std::unique_ptr<DatasetWriter> writerFor(DatasetFormat format, const Catalog& catalog,
                                         Destination& destination, const Scale& scale);

/// An object for each row. `path` is for messages.
std::vector<AnnotatedObject> parseYoloRows(const Path& path, const Bytes& bytes, cv::Size size,
                                           const Classes& classes);

}  // namespace tapcut
