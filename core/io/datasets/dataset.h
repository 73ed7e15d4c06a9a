// A data set of any format, checked and ready to train on, to score against or to convert.
#pragma once

#include "core/annotate/labelled_image.h"
#include "core/base/progress.h"
#include "core/io/datasets/formats/formats.h"
#include "core/io/datasets/prompt_files.h"

namespace tapcut {

/// Holds no pixels, so that it can be of any size.
class Dataset {
public:
    /// What is wrong with the lists of files is added to `problems`, rather than thrown.
    Dataset(const DatasetPaths& paths, const PromptPaths& prompts, Problems& problems);

    /// Adds all that is wrong with the annotations, the prompts and the images' headers. It decodes no image.
    void check(Problems& problems) const;

    int size() const { return static_cast<int>(catalog_.entries.size()); }
    const Catalog& catalog() const { return catalog_; }
    const DatasetPaths& paths() const { return paths_; }
    /// Each image's name in an export.
    const std::vector<std::string>& stems() const { return stems_; }

    /// These are safe to call from several threads.
    AnnotatedImage read(int index) const;
    bool isRough() const { return paths_.rough; }
    LabelledImage load(int index) const;

    /// Every file that read() and load() open.
    std::vector<Path> files() const;

private:
    DatasetPaths paths_;
    Catalog catalog_;
    std::vector<std::string> stems_;
    std::optional<PromptFiles> prompts_;
};

/// COCO and YOLO let objects overlap in no order. One that later ones would hide altogether goes on top.
void uncoverHidden(const Catalog& catalog, Annotation& annotation);

/// An even sample of each data set, small enough to hold in memory. With `balanced`, a smaller set's images
/// are listed several times, so that a large one does not drown it.
std::vector<LabelledImage> loadForTraining(const std::vector<Dataset>& datasets, bool balanced);

}  // namespace tapcut
