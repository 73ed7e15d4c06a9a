#include "core/io/datasets/catalog.h"

#include <QString>

namespace tapcut {

std::vector<std::string> Catalog::classNames() const {
    std::vector<std::string> names{backgroundName};
    for (const ObjectClass& one : classes) names.push_back(one.name);
    return names;
}

void Catalog::nameClasses(const std::vector<std::string>& names) {
    if (names.empty()) return;
    backgroundName = names[0];
    for (size_t index = 1; index < names.size(); ++index)
        classes.push_back(newClass(names[index], classes, kMostListedClasses));
}

void Catalog::noteLeftOut(const std::vector<Path>& leftOut, const char* reason) {
    if (leftOut.empty()) return;
    notes.push_back(text(leftOut[0].string(), ": ", reason, ", and is left out",
                         leftOut.size() > 1 ? text(", with ", leftOut.size() - 1, " more like it.") : "."));
}

std::string Catalog::classId(const std::string& name) {
    return classNamed(name, classes, kMostListedClasses).id;
}

void Catalog::requireFewClasses() const {
    if (classes.size() <= kMostClasses) return;
    throw FileError(files.empty() ? entries.front().files.front() : files.front(), "the data set has ",
                    classes.size(), " classes, and masks and models hold up to ", kMostClasses,
                    ". Merge some, or convert it to coco, yolo, labelme or csv.");
}

void requireImageSize(const Path& path, cv::Size stated, cv::Size image) {
    if (stated.empty() || stated == image) return;
    throw FileError(path, "is for ", stated.width, "x", stated.height, " pixels, but its image is ",
                    image.width, "x", image.height,
                    stated == cv::Size(image.height, image.width)
                        ? " when upright. If it has an orientation tag, turn the annotation to match."
                        : ". Make the two the same size.");
}

Path findIn(const std::vector<Path>& folders, const std::string& written, bool byNameAlone) {
    const Path name = portablePath(written);
    const Path shortest = byNameAlone ? name.filename() : name;
    for (const Path& own : {name, shortest}) {
        for (const Path& folder : folders) {
            if (isThere(folder / own)) return (folder / own).lexically_normal();
        }
    }
    return (folders.front() / shortest).lexically_normal();
}

std::string splitOf(const Path& relative) {
    for (const Path& part : relative) {
        for (const std::string_view split : kSplits) {
            if (QString::fromStdString(part).toLower().toStdString().starts_with(split))
                return std::string(split);
        }
    }
    return {};
}

}  // namespace tapcut
