// One image's share of tapcut segment: from its files to its outputs.
#pragma once

#include <set>

#include "app/chosen_model.h"
#include "app/command.h"
#include "core/edit/labelling.h"
#include "core/io/datasets/prompt_files.h"
#include "core/io/images/decode.h"

namespace tapcut {

/// What decides a result, beside the image.
struct SegmentOptions {
    PromptPaths prompts;
    std::string model;
    Path labels;
    bool instances = false;
    int page = 0;
};

struct SegmentOutputs {
    Path mask;
    Path probability;
    Path cutout;
    Path energy;           ///< A folder.
    std::set<Path> named;  ///< Those that the person named, which are replaced whoever made them.
    Path rivalMask;        ///< Someone's mask of this image under another name, which a new one would hide.
    bool overwrite = false;
    bool redo = false;  ///< Even if they are up to date.
};

class SegmentJobs {
public:
    SegmentJobs(const SegmentOptions& options, const SolverChoice& solver);

    /// The image, its prompts, the model and the labels.
    std::vector<Path> inputsOf(const Path& image) const;
    /// The result lists under "spared" the files that were someone else's. Safe to call from several threads.
    Json run(const Path& image, const SegmentOutputs& outputs) const;
    /// From index 0; empty without --shapes and --labels.
    const std::vector<std::string>& classNames() const { return classNames_; }

    const std::string& modelName() const { return chosen_.name; }

private:
    std::string fingerprint(const Path& image, const ImageFile& file, cv::Mat3b& pixels) const;
    std::vector<ObjectPrompts> objectsOf(const Path& image, cv::Size size) const;
    std::vector<std::pair<uint8_t, Path>> probabilityMaps(const Path& named,
                                                          const std::vector<ObjectPrompts>& objects) const;
    int arrayDepth(const std::vector<ObjectPrompts>& objects) const;
    bool hasSeveralClasses(const std::vector<ObjectPrompts>& objects) const;
    void requirePossible(const Path& image, cv::Size size, const SegmentOutputs& outputs,
                         const std::vector<ObjectPrompts>& objects) const;

    const SegmentOptions& options_;
    const SolverChoice& solver_;
    ChosenModel chosen_;
    const Model* model_ = chosen_.model.get();
    PromptFiles prompts_;
    std::vector<std::string> classNames_;
    std::string settings_;
};

}  // namespace tapcut
