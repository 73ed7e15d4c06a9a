#include "core/io/files.h"

#include <unistd.h>

#include <QCollator>
#include <QFile>
#include <QSaveFile>
#include <QTextStream>
#include <algorithm>
#include <set>

namespace tapcut {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throwUnwritable(const Path& path, const std::string& cause) {
    throw FileError(path, "cannot be written (", cause, "). Choose another place, or free some space.");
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

QStringList linesOf(const QByteArray& bytes) {
    return QTextStream(bytes).readAll().replace("\r\n", "\n").replace('\r', '\n').split('\n');
}

void requireFile(const Path& path) {
    std::error_code ignored;
    if (!fs::exists(path, ignored)) throw FileError(path, "there is no such file. Check the name.");
    if (fs::is_directory(path, ignored)) throw FileError(path, "is a folder. Name a file in it.");
}

QByteArray readFile(const Path& path) {
    requireFile(path);
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        throw FileError(path, "cannot be read (", file.errorString().toStdString(),
                        "). Check its permissions.");
    }
    return file.readAll();
}

void writeFile(const Path& path, const QByteArray& bytes) {
    QSaveFile file(toQString(path));
    openForSaving(file, path);
    if (file.write(bytes) != bytes.size() || !file.flush())
        throwUnwritable(path, file.errorString().toStdString());
    // QSaveFile does not report a failed sync.
    if (fdatasync(file.handle()) != 0 && errno != EINVAL)
        throwUnwritable(path, std::generic_category().message(errno));
    if (!file.commit()) throwUnwritable(path, file.errorString().toStdString());
}

void requireWritable(const Path& path) {
    QSaveFile file(toQString(path));
    openForSaving(file, path);
}

void requireDistinct(const std::vector<Path>& outputs, const std::vector<Path>& inputs) {
    std::set<Path> read;
    for (const Path& input : inputs) {
        if (!input.empty()) read.insert(resolved(input));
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
    return toQString(path.extension()).toLower().toStdString();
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
    std::ranges::stable_sort(files, collator, [](const Path& path) { return toQString(path.stem()); });
    return files;
}

}  // namespace tapcut
