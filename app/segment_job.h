// One image's share of tapcut segment: from its files to its outputs.
#pragma once

#include "app/arguments.h"
#include "core/io/json_file.h"
#include "core/segment/labelling.h"

namespace tapcut {

struct SegmentOutputs {
    Path mask;
    Path probability;
    Path cutout;
    Path energy;  ///< A folder.
};

class SegmentJobs {
public:
    explicit SegmentJobs(const Arguments& arguments);

    /// The image, its prompts, the model and the labels.
    std::vector<Path> inputsOf(const Path& image) const;

    /// With `mayKeep`, outputs that came from the same inputs and options are left as they are.
    /// Safe to call from several threads.
    Json run(const Path& image, const SegmentOutputs& outputs, bool mayKeep) const;

    /// From index 0; empty without --shapes and --labels.
    const std::vector<std::string>& classNames() const { return classNames_; }

private:
    QString fingerprint(const Path& image) const;
    std::vector<ObjectPrompts> objectsOf(const Path& image, cv::Size size) const;
    std::vector<std::pair<uint8_t, Path>> probabilityMaps(const Path& named,
                                                          const std::vector<ObjectPrompts>& objects) const;
    void writeProbabilityArray(const Path& path, const Labelling& labelling) const;
    bool hasSeveralClasses(const std::vector<ObjectPrompts>& objects) const;

    const Arguments& arguments_;
    std::shared_ptr<const Model> model_;
    PromptFiles prompts_;
    std::vector<std::string> classNames_;
    QByteArray settings_;
};

}  // namespace tapcut
