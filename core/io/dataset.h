// A data set of any format, checked and ready to train on, to score against or to convert.
#pragma once

#include "core/io/formats/formats.h"
#include "core/io/prompt_files.h"
#include "core/learn/examples.h"
#include "core/learn/weight_fit.h"

namespace tapcut {

/// Holds no pixels, so that it can be of any size.
class Dataset {
public:
    /// What is wrong with the lists of files is added to `problems`, rather than thrown.
    Dataset(const DatasetPaths& paths, const PromptPaths& prompts, Problems& problems);

    /// Reads every file once, and adds all that is wrong.
    void check(Problems& problems) const;

    int size() const { return static_cast<int>(catalog_.entries.size()); }
    const Catalog& catalog() const { return catalog_; }

    /// These are safe to call from several threads.
    AnnotatedImage read(int index) const;
    LabelledImage load(int index) const;

    /// Every file that read() and load() open.
    std::vector<Path> files() const;

    /// Returns the number of objects. A file that fails is listed in the Error, after the rest is written.
    /// Without `overwrite`, a folder whose data set or photographs the export would spoil is refused.
    int64_t exportTo(const Path& output, DatasetFormat format, const Scale& scale, const Watchers& watchers,
                     bool overwrite = false) const;

private:
    /// Decodes no more than it must, unless the pixels are wanted.
    AnnotatedImage read(int index, cv::Mat3b* pixels) const;

    /// Whether the folder holds an earlier export. Throws if this one cannot be added to it.
    bool continuesExport(const Path& output, DatasetFormat format) const;

    Catalog catalog_;
    std::vector<std::string> stems_;
    std::optional<PromptFiles> prompts_;
};

/// An even sample of each data set, small enough to hold in memory. With `balanced`, a smaller set's images
/// are listed several times, so that each set counts about equally.
std::vector<LabelledImage> loadForTraining(const std::vector<Dataset>& datasets, bool balanced);

}  // namespace tapcut
