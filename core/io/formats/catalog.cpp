#include "core/io/formats/catalog.h"

#include <QBuffer>
#include <QImageReader>

#include "core/io/images.h"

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
        for (const char* split : {"train", "val", "test"}) {
            if (toQString(part).startsWith(split, Qt::CaseInsensitive)) return split;
        }
    }
    return {};
}

Destination::Destination(Path root, const std::vector<Path>& inputs, bool replacesImages)
    : root_(std::move(root)), replacesImages_(replacesImages) {
    for (const Path& input : inputs) inputs_.insert(resolved(input));
}

void Destination::write(const Path& name, const QByteArray& bytes) const {
    const Path path = name.empty() ? root_ : root_ / name;
    if (!inputs_.contains(resolved(path))) return writeFile(path, bytes);
    if (readFile(path) != bytes) requireDistinct({path}, {path});
}

Path Destination::writeImage(const Path& folder, const AnnotatedImage& image, bool asJpeg) const {
    QByteArray bytes = image.file;
    QBuffer buffer(&bytes);
    const QImageReader reader(&buffer);
    const bool isJpeg = reader.format() == "jpeg";
    // Many training frameworks ignore an orientation tag.
    const bool asItIs = !bytes.isEmpty() && reader.transformation() == QImageIOHandler::TransformationNone &&
                        (isJpeg || !asJpeg);
    std::string extension = isJpeg || asJpeg ? ".jpg" : ".png";
    if (asItIs && !asJpeg && !image.embedded) extension = image.path.extension().string();
    // labelme may embed another format than the name says.
    if (asItIs && !isJpeg && image.embedded) extension = text(".", reader.format().constData());
    if (!asItIs) {
        bytes = isJpeg || asJpeg ? encode(colourImage(toBgr(image.decode())), "jpg", 97)
                                 : encode(storedImage(image.decode()), "png");
    }
    Path name = image.stem + extension;
    const Path path = root_ / folder / name;
    const bool exists = isThere(path);
    if (exists && readFile(path) == bytes) return name;
    if (exists && !replacesImages_ && !inputs_.contains(resolved(path)))
        throw FileError(
            path, "is another image, and would be overwritten. Write somewhere else, or give --overwrite.");
    write(folder / name, bytes);
    return name;
}

void Destination::writeLines(const Path& name, const std::vector<std::string>& lines) const {
    QByteArray bytes;
    for (const std::string& line : lines)
        bytes += QByteArray::fromStdString(line).replace('\n', ' ').replace('\r', ' ') + '\n';
    write(name, bytes);
}

}  // namespace tapcut
