#include "core/io/files/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include <QCollator>
#include <QFile>
#include <QRegularExpression>
#include <QSaveFile>
#include <QTextStream>
#include <algorithm>
#include <set>

namespace tapcut {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throwUnwritable(const Path& path, const std::string& cause) {
    throw FileError(path, "cannot be written (", cause, "). Check the permissions and the free space there.");
}

void openForSaving(QSaveFile& file, const Path& path) {
    std::error_code error;
    if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
    if (error) throwUnwritable(path, error.message());
    if (fs::is_directory(path, error)) throw FileError(path, "is a folder. Name a file to write.");
    if (fs::is_other(path, error)) throw FileError(path, "is not an ordinary file. Name a file to write.");
    if (!file.open(QIODevice::WriteOnly)) throwUnwritable(path, file.errorString().toStdString());
}

}  // namespace

Path resolved(const Path& path) {
    std::error_code ignored;
    const Path whole = fs::weakly_canonical(fs::absolute(path), ignored);
    return whole.has_filename() ? whole : whole.parent_path();
}

bool isThere(const Path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

Path portablePath(std::string written) {
    std::ranges::replace(written, '\\', '/');
    return written;
}

std::vector<std::string> linesOf(const Bytes& bytes) {
    std::vector<std::string> lines;
    for (const QString& line : QTextStream(QByteArray::fromStdString(bytes))
                                   .readAll()
                                   .replace("\r\n", "\n")
                                   .replace('\r', '\n')
                                   .split('\n'))
        lines.push_back(line.toStdString());
    return lines;
}

std::string pageSuffixOf(const Path& image) {
    static const QRegularExpression pagePart("\\.page-[1-9][0-9]{0,8}$");
    return pagePart.match(QString::fromStdString(image.stem())).captured().toStdString();
}

StoredImage whereStored(const Path& image) {
    const std::string page = pageSuffixOf(image);
    if (page.empty() || isThere(image)) return {image};
    const Path file = image.parent_path() / (image.stem().stem() += image.extension());
    return isThere(file) ? StoredImage{file, std::stoi(page.substr(page.find('-') + 1))} : StoredImage{image};
}

std::string stampOf(const Path& path) {
    struct stat facts {};
    if (stat(whereStored(path).file.c_str(), &facts) != 0) return {};
    return text(facts.st_dev, " ", facts.st_ino, " ", facts.st_size, " ", facts.st_ctim.tv_sec, " ",
                facts.st_ctim.tv_nsec);
}

void requireFile(const Path& path) {
    std::error_code ignored;
    if (!isThere(whereStored(path).file)) throw FileError(path, "there is no such file. Check the name.");
    if (fs::is_directory(path, ignored)) throw FileError(path, "is a folder. Name a file in it.");
}

Bytes readFile(const Path& path) {
    requireFile(path);
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        throw FileError(path, "cannot be read (", file.errorString().toStdString(),
                        "). Check its permissions.");
    }
    Bytes bytes(file.size(), 0);
    bytes.resize(std::max<qint64>(file.read(bytes.data(), std::ssize(bytes)), 0));
    bytes += file.readAll().toStdString();  // A pipe has no size.
    if (file.error() != QFile::NoError)
        throw FileError(path, "cannot be read (", file.errorString().toStdString(), "). Check the disk.");
    return bytes;
}

void writeFile(const Path& path, const Bytes& bytes) {
    writeFileInPieces(path, [&](const ByteSink& sink) { sink(bytes); });
}

void requireRoom(const Path& path, double bytes) {
    Path folder = resolved(path).parent_path();
    while (folder.has_relative_path() && !isThere(folder)) folder = folder.parent_path();
    std::error_code ignored;
    const auto room = static_cast<double>(fs::space(folder, ignored).available);
    if (bytes > room)
        throwUnwritable(path, text("it takes ", fixed(bytes / 1e9, 1), " GB, and ", fixed(room / 1e9, 1),
                                   " GB are free"));
}

void writeFileInPieces(const Path& path, const std::function<void(const ByteSink&)>& produce) {
    QSaveFile file(QString::fromStdString(path));
    openForSaving(file, path);
    produce([&](std::string_view piece) {
        if (file.write(piece.data(), std::ssize(piece)) != std::ssize(piece))
            throwUnwritable(path, file.errorString().toStdString());
    });
    if (!file.flush()) throwUnwritable(path, file.errorString().toStdString());
    // QSaveFile does not report a failed sync.
    if (fdatasync(file.handle()) != 0 && errno != EINVAL)
        throwUnwritable(path, std::generic_category().message(errno));
    if (!file.commit()) throwUnwritable(path, file.errorString().toStdString());
}

void requireWritable(const Path& path) {
    QSaveFile file(QString::fromStdString(path));
    openForSaving(file, path);
}

void requireDistinct(const std::vector<Path>& outputs, const std::vector<Path>& inputs) {
    std::set<Path> read;
    for (const Path& input : inputs) {
        if (!input.empty()) read.insert(resolved(whereStored(input).file));
    }
    std::set<Path> written;
    for (const Path& output : outputs) {
        if (output.empty()) continue;
        if (read.contains(resolved(output)))
            throw FileError(output, "is an input, and would be overwritten. Write somewhere else.");
        if (!written.insert(resolved(output)).second)
            throw FileError(output, "would be written twice. Give each output its own name.");
    }
}

std::string lowerExtension(const Path& path) {
    return QString::fromStdString(path.extension()).toLower().toStdString();
}

std::vector<Path> foldersUnder(const Path& folder, int depth) {
    std::error_code ignored;
    std::set<Path> children;
    for (const fs::directory_entry& entry :
         depth > 0 ? fs::directory_iterator(folder, ignored) : fs::directory_iterator()) {
        const std::string name = entry.path().filename().string();
        if (entry.is_directory(ignored) && !name.starts_with('.') && name != "__MACOSX")
            children.insert(entry.path());
    }
    std::vector<Path> folders{folder};
    for (const Path& child : children)
        std::ranges::copy(foldersUnder(child, depth - 1), std::back_inserter(folders));
    return folders;
}

std::vector<Path> listFiles(const Path& folder, const std::vector<std::string>& extensions) {
    std::error_code error;
    std::vector<Path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const Path& path = entry.path();
        const bool wanted = std::ranges::find(extensions, lowerExtension(path)) != extensions.end();
        if (wanted && !path.filename().string().starts_with('.') && !entry.is_directory())
            files.push_back(path);
    }
    if (error) throw FileError(folder, "cannot be listed (", error.message(), "). Name a folder.");
    QCollator collator((QLocale(QLocale::English)));
    collator.setNumericMode(true);
    std::ranges::sort(files);  // Settles the names that the collator takes for equal.
    std::ranges::stable_sort(files, collator,
                             [](const Path& path) { return QString::fromStdString(path.stem()); });
    return files;
}

}  // namespace tapcut
