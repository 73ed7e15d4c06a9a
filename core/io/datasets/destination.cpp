#include "core/io/datasets/destination.h"

#include <dirent.h>
#include <sys/file.h>

#include "core/base/digest.h"
#include "core/base/setting_names.h"
#include "core/io/images/encode.h"

namespace tapcut {
namespace {

namespace fs = std::filesystem;

/// It ends with the process, however that ends.
std::shared_ptr<void> lockFolder(const Path& folder) {
    DIR* handle = opendir(folder.c_str());
    if (handle == nullptr) return {};
    std::shared_ptr<void> lock(handle, closedir);
    if (flock(dirfd(handle), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        throw FileError(folder,
                        "another export is writing here. Wait for it to end, or write somewhere else.");
    return lock;
}

}  // namespace

std::string Destination::remedy() {
    return text(" Write somewhere else, or give ", nameOf(Setting::Overwrite), ".");
}

Destination::Destination(Path root, const Path& source, DatasetFormat format, const std::vector<Path>& inputs,
                         bool overwrite)
    : root_(std::move(root)),
      format_(format),
      isFile_(format == DatasetFormat::Csv
                  ? !fs::is_directory(root_)
                  : format == DatasetFormat::Coco && lowerExtension(root_) == ".json"),
      overwrite_(overwrite) {
    for (const Path& input : inputs) inputs_.insert(resolved(whereStored(input).file));
    if (isFile_) return;
    requireWritable(root_ / "file");
    lock_ = lockFolder(root_);
    record_ = ExportRecord::of(root_);
    source_ = resolved(source).lexically_relative(resolved(root_)).string();
    sameSource_ = record_.source == source_;
    if (!sameSource_ && !record_.source.empty() && format != DatasetFormat::Csv) {
        if (!overwrite)
            throw FileError(root_, "holds an export of ", resolved(resolved(root_) / record_.source).string(),
                            ".", remedy());
        record_ = {};
    }
    staging_ = root_ / ".tapcut-staging";
    std::error_code ignored;
    fs::remove_all(staging_, ignored);
}

Destination::~Destination() {
    std::error_code ignored;
    if (!staging_.empty()) fs::remove_all(staging_, ignored);
}

void Destination::write(const Path& name, const Bytes& bytes) {
    const Path path = isFile_ ? root_ : root_ / name;
    const bool exists = fs::is_regular_file(path);
    if (exists && inputs_.contains(resolved(path))) {
        if (readFile(path) == bytes) return;
        refused_ = true;
        requireDistinct({path}, {path});
    }
    if (isFile_) return writeFile(path, bytes);
    const std::string digest = digestOf(bytes);
    const std::string before = exists ? digestOf(readFile(path)) : "";
    const bool own = !exists || overwrite_ || record_.lists(name, before);
    if (!own && before != digest) {
        refused_ = true;
        throw FileError(path,
                        sameSource_ ? "was changed or added since the last export"
                                    : "is not from an export of this data set",
                        ", and would be overwritten.", remedy());
    }
    if (before != digest) writeFile(staging_ / name, bytes);
    const std::lock_guard lock(mutex_);
    // An equal file of someone else's stays theirs, so that no later export removes it.
    if (own) written_[name] = digest;
    if (before != digest) staged_.push_back(name);
}

Path Destination::writeImage(const Path& folder, const AnnotatedImage& image, bool asJpeg) {
    const ImageFile& file = image.file;
    // Many training frameworks ignore an orientation tag.
    const std::string format = file.plainFormat();
    const bool asItIs = !format.empty() && (file.isJpeg() || !asJpeg);
    const bool jpeg = file.isJpeg() || asJpeg;
    std::string extension = jpeg ? ".jpg" : ".png";
    if (asItIs && !asJpeg && !image.embedded) extension = image.path.extension().string();
    // labelme may embed another format than the name says.
    if (asItIs && !jpeg && image.embedded) extension = "." + format;
    Path name = image.stem + extension;
    if (asItIs) {
        // A JPEG decoder passes over damaged blocks, so decoding one would find nothing.
        if (!jpeg) file.decode();
        write(folder / name, file.bytes());
    } else {
        write(folder / name,
              jpeg ? encode({toBgr(file.decode())}, "jpg", 97) : encode(storedImage(file.decode()), "png"));
    }
    return name;
}

void Destination::writeLines(const Path& name, const std::vector<std::string>& lines) {
    Bytes bytes;
    for (std::string line : lines) {
        std::ranges::replace_if(
            line, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
        bytes += line + '\n';
    }
    write(name, bytes);
}

std::vector<std::string> Destination::commit(bool whole) {
    if (isFile_) return {};
    if (format_ != DatasetFormat::Csv) record_.source = source_;
    ExportRecord::Files& files = record_.byFormat[nameOf(format_)];
    const ExportRecord::Files earlier = files;
    files.insert(written_.begin(), written_.end());
    record_.complete = false;
    record_.write(root_);
    for (const Path& name : staged_) {
        std::error_code error;
        fs::create_directories((root_ / name).parent_path(), error);
        fs::rename(staging_ / name, root_ / name, error);
        // A linked subfolder may lie on another disk.
        if (error) writeFile(root_ / name, readFile(staging_ / name));
    }
    std::vector<std::string> notes;
    if (whole) {
        files = {written_.begin(), written_.end()};
        notes = removeLeftovers(earlier);
    }
    record_.complete = true;
    record_.write(root_);
    return notes;
}

std::vector<std::string> Destination::removeLeftovers(const ExportRecord::Files& earlier) {
    std::vector<std::string> notes;
    for (const auto& [name, digest] : earlier) {
        const Path path = root_ / name;
        const bool inside =
            !name.empty() && Path(name).is_relative() && *Path(name).lexically_normal().begin() != "..";
        if (written_.contains(name) || !inside || !fs::is_regular_file(path) ||
            inputs_.contains(resolved(path)) || record_.lists(name, digest))
            continue;
        if (digestOf(readFile(path)) == digest) {
            fs::remove(path);
        } else {
            notes.push_back(text(path.string(),
                                 ": is no longer part of the export, but was changed since, and is kept."));
        }
    }
    return notes;
}

}  // namespace tapcut
