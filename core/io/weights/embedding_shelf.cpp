#include "core/io/weights/embedding_shelf.h"

#include <QDir>
#include <QSettings>
#include <QStandardPaths>
#include <QTemporaryFile>

#include "core/base/digest.h"

namespace tapcut {
namespace {

constexpr const char* kLimitSetting = "embeddings/limit";

QSettings settings() {
    return QSettings("tapcut", "tapcut");
}

/// The newest first. Unfinished ones are among them, so that those of a killed process go too.
QFileInfoList embeddingsIn(const Path& folder) {
    return QDir(folder).entryInfoList({"*.embedding", "*.embedding.??????"}, QDir::Files, QDir::Time);
}

}  // namespace

Path cacheFolder() {
    return Path(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation).toStdString()) /
           "tapcut";
}

int64_t EmbeddingShelf::usedBytes() const {
    int64_t bytes = 0;
    for (const QFileInfo& file : embeddingsIn(folder_)) bytes += file.size();
    return bytes;
}

int64_t EmbeddingShelf::limit() {
    return settings().value(kLimitSetting, qint64{kUsualLimit}).toLongLong();
}

void EmbeddingShelf::setLimit(int64_t bytes) const {
    QSettings saved = settings();
    saved.setValue(kLimitSetting, qint64{bytes});
    saved.sync();
    if (saved.status() != QSettings::NoError)
        throw FileError(saved.fileName().toStdString(), "cannot be written. Check its permissions.");
    trimTo(bytes);
}

void EmbeddingShelf::trimTo(int64_t bytes) const {
    for (const QFileInfo& file : embeddingsIn(folder_)) {
        bytes -= std::max<qint64>(file.size(), 1);
        if (bytes < 0) QFile::remove(file.filePath());
    }
}

Path EmbeddingShelf::pathOf(const std::string& key) const {
    return folder_ / (digestOf(key) + ".embedding");
}

std::string EmbeddingShelf::take(const std::string& key) const {
    QFile file(pathOf(key));
    if (!file.open(QIODevice::ReadOnly)) return {};
    const std::string seal = file.readLine(100).toStdString();
    std::string bytes = file.readAll().toStdString();
    if (seal != digestOf(key + digestOf(bytes)) + "\n") return {};
    file.setFileTime(QDateTime::currentDateTime(), QFileDevice::FileModificationTime);
    return bytes;
}

/// Unlike writeFile it does not wait for the disk. The seal shows up a file that a crash has cut short.
void EmbeddingShelf::put(const std::string& key, const std::string& bytes) const {
    const int64_t most = limit();
    if (std::ssize(bytes) > most || !QDir(folder_).mkpath(".")) return;
    const QString path = QString::fromStdString(pathOf(key));
    QTemporaryFile file(path);
    if (!file.open()) return;
    file.write((digestOf(key + digestOf(bytes)) + "\n").c_str());
    file.write(bytes.data(), std::ssize(bytes));
    QFile::remove(path);
    if (file.flush() && file.rename(path)) file.setAutoRemove(false);
    trimTo(most);
}

}  // namespace tapcut
