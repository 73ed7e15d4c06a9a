// Prompts as the command line names them.
#pragma once

#include "core/io/datasets/labelme.h"
#include "core/io/images/image_names.h"

namespace tapcut {

/// Each path is a file, or a folder whose files match the images by stem.
struct PromptPaths {
    Path scribbles;
    Path mask;
    Path shapes;
    Prompts literal;  ///< A box, a polygon and clicks, the same for every image.

    bool empty() const { return scribbles.empty() && mask.empty() && shapes.empty() && literal.empty(); }
};

struct LabelledPrompts {
    std::string label;
    int object = 1;
    Prompts prompts;
};

class PromptFiles {
public:
    explicit PromptFiles(PromptPaths paths);

    /// The files, or the pages of stacks, that read() will open.
    std::vector<Path> filesFor(const Path& image) const;

    /// One for each shape of the shapes file, with the other prompts added; without that file, one with no
    /// label. Regions come first, then scribbles, then clicks in their order. Throws if any does not fit.
    std::vector<LabelledPrompts> read(const Path& image, cv::Size size) const;

    /// The labels of all the shapes files, sorted.
    std::vector<std::string> labels() const;

private:
    struct Source {
        Path path;
        std::optional<Companions> folder;

        Source(const Path& named, std::vector<Path> (*list)(const Path&));
        Path fileFor(const Path& image) const { return folder ? folder->require(image) : path; }
    };

    Prompts literal_;
    Source scribbles_;
    Source mask_;
    Source shapes_;
};

}  // namespace tapcut
