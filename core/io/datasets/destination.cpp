#include "core/io/datasets/destination.h"

#include <dirent.h>
#include <sys/file.h>

#include "core/base/digest.h"
#include "core/base/setting_names.h"
#include "core/io/datasets/formats/formats.h"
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

std::vector<std::string> identityOf(const DatasetPaths& paths, const Path& root) {
    std::string absolute;
    std::string relative;
    // A folder and the one COCO file in it are the same source.
    for (const Path& part :
         {locateDataset(paths).value_or(DatasetPlace{{}, paths.source}).source, paths.images, paths.masks}) {
        absolute += (part.empty() ? part : resolved(part)).string() + '\n';
        relative += (part.empty() ? part : resolved(part).lexically_relative(resolved(root))).string() + '\n';
    }
    return {digestOf(absolute), digestOf(relative)};
}

}  // namespace

std::string Destination::remedy() {
    return text(" Write somewhere else, or give ", nameOf(Setting::Overwrite), ".");
}

Destination::Destination(Path root, const DatasetPaths& source, DatasetFormat format,
                         const std::vector<Path>& inputs, bool overwrite)
    : root_(std::move(root)),
      format_(format),
      isFile_(format == DatasetFormat::Csv
                  ? !fs::is_directory(root_)
                  : format == DatasetFormat::Coco && lowerExtension(root_) == ".json"),
      overwrite_(overwrite) {
    for (const Path& input : inputs) inputs_.insert(resolved(whereStored(input).file));
    if (isFile_) return;
    for (Path folder = resolved(root_); folder.has_relative_path() && !isThere(folder);
         folder = folder.parent_path())
        madeFolders_.push_back(folder);
    requireWritable(root_ / ".tapcut-probe");
    lock_ = lockFolder(root_);
    record_ = ExportRecord::of(root_);
    source_ = identityOf(source, root_);
    sameSource_ = record_.isOf(source_);
    const Path place = resolved(source.source);
    holdsSource_ = source.images.empty() && source.masks.empty() &&
                   (fs::is_directory(place) ? place : place.parent_path()) == resolved(root_);
    if (!sameSource_ && !holdsSource_ && !record_.source.empty() && format != DatasetFormat::Csv) {
        if (!overwrite) throw FileError(root_, "holds an export of another data set.", remedy());
        record_ = {};
    }
    staging_ = root_ / ".tapcut-staging";
    std::error_code ignored;
    fs::remove_all(staging_, ignored);
}

Destination::~Destination() {
    std::error_code ignored;
    if (!staging_.empty()) fs::remove_all(staging_, ignored);
    for (const Path& folder : madeFolders_) fs::remove(folder, ignored);  // Only if nothing was put there.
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
    if (before != digest && !refused_) writeFile(staging_ / name, bytes);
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

std::vector<std::string> Destination::commit(const std::vector<std::string>& classes, bool whole) {
    if (isFile_) return {};
    if (format_ != DatasetFormat::Csv && (record_.source.empty() || sameSource_)) {
        record_.source = source_;
        record_.classes = classes;
    }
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
    std::set<Path> inputFolders;
    for (const Path& input : inputs_) inputFolders.insert(input.parent_path());
    std::vector<std::string> notes;
    std::vector<Path> leftovers;
    std::set<Path> workedOn;  // By stem, so that a corrected mask keeps its image.
    for (const auto& [name, digest] : earlier) {
        const Path path = resolved(root_) / name;
        if (written_.contains(name) || record_.lists(name, digest) || !fs::is_regular_file(path)) continue;
        // Neither a link nor a name with ".." leads to anything of the export's own.
        const bool own =
            Path(name).is_relative() && resolved(path) == path && !inputFolders.contains(path.parent_path());
        if (own && digestOf(readFile(path)) == digest && !isThere(path.string() + ".tapcut")) {
            leftovers.push_back(path);
        } else if (workedOn.insert(path.stem()).second) {
            notes.push_back(
                text((root_ / name).string(),
                     ": has left the source, but has been changed or put to use since, and is kept."));
        }
    }
    std::erase_if(leftovers, [&](const Path& path) { return workedOn.contains(path.stem()); });
    for (const Path& path : leftovers) fs::remove(path);
    if (!leftovers.empty())
        notes.push_back(text("Removed ", counted(std::ssize(leftovers), "file"),
                             " that the source no longer has, such as ", leftovers[0].filename().string(),
                             "."));
    return notes;
}

}  // namespace tapcut
