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
    for (size_t index = 1; index < names.size(); ++index) classes.push_back(newClass(names[index], classes));
}

void collect(Problems& problems, const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        problems.emplace_back(error.what());
    }
}

void throwIfAny(const Problems& problems) {
    if (problems.empty()) return;
    std::string message = problems.size() == 1 ? "" : text(problems.size(), " problems:");
    for (const std::string& problem : problems) message += (problems.size() == 1 ? "" : "\n  ") + problem;
    throw Error(message);
}

void requireImageSize(const Path& path, cv::Size stated, cv::Size image) {
    if (stated.empty() || stated == image) return;
    throw FileError(path, "is for ", stated.width, "x", stated.height, " pixels, but its image is ",
                    image.width, "x", image.height, ". Make the two the same size.");
}

Destination::Destination(Path root, const std::vector<Path>& inputs) : root_(std::move(root)) {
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
    const bool isJpeg = bytes.startsWith("\xff\xd8");
    // Many training frameworks ignore an orientation tag.
    const bool asItIs = reader.transformation() == QImageIOHandler::TransformationNone && (isJpeg || !asJpeg);
    const char* format = isJpeg || asJpeg ? "jpg" : "png";
    Path name = image.stem + (asItIs && !asJpeg ? image.path.extension().string() : text(".", format));
    write(folder / name,
          asItIs ? image.file : encode(colourImage(image.pixels), format, isJpeg || asJpeg ? 97 : kQuickPng));
    return name;
}

void Destination::writeLines(const Path& name, const std::vector<std::string>& lines) const {
    QByteArray bytes;
    for (const std::string& line : lines)
        bytes += QByteArray::fromStdString(line).replace('\n', ' ').replace('\r', ' ') + '\n';
    write(name, bytes);
}

}  // namespace tapcut
