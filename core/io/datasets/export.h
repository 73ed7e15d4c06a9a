#pragma once

#include "core/io/datasets/dataset.h"

namespace tapcut {

struct ExportOptions {
    Scale scale;
    bool overwrite = false;  ///< Write even into a folder that holds other data.
    Watchers watchers;
};

struct ExportSummary {
    int64_t objects = 0;
    std::vector<std::string> notes;
    bool written = false;  ///< False if it was cancelled in time.
};

/// An image that fails is listed in the Error, after the rest is written. If the export is refused or
/// cancelled, nothing is.
ExportSummary exportDataset(const Dataset& dataset, const Path& output, DatasetFormat format,
                            const ExportOptions& options = {});

}  // namespace tapcut
