#include "core/io/weights/download.h"

#include <QCryptographicHash>
#include <QEventLoop>
#include <QFile>
#include <QLockFile>
#include <QNetworkAccessManager>
#include <QNetworkProxyFactory>
#include <QNetworkReply>
#include <QTimer>

namespace tapcut {
namespace {

constexpr int kSilenceMs = 20'000;
constexpr int kPollMs = 50;

QUrl addressOf(const HubFile& file) {
    QString endpoint = qEnvironmentVariable("HF_ENDPOINT");
    if (endpoint.isEmpty()) endpoint = "https://huggingface.co";
    if (endpoint.endsWith('/')) endpoint.chop(1);
    return endpoint +
           QString::fromStdString(text("/", file.repository, "/resolve/", file.revision, "/", file.name));
}

bool isOffline() {
    return QStringList{"1", "ON", "YES", "TRUE"}.contains(qEnvironmentVariable("HF_HUB_OFFLINE").toUpper());
}

void stopIfAsked(Cancel cancel) {
    if (cancel.requested()) throw Error("it was cancelled");
}

/// Throws the cause of a failure.
void fetch(const HubFile& file, const ByteSink& sink, const Watchers& watchers) {
    QNetworkProxyFactory::setUseSystemConfiguration(true);
    QNetworkAccessManager network;
    QNetworkRequest request(addressOf(file));
    request.setTransferTimeout(kSilenceMs);
    const std::unique_ptr<QNetworkReply> reply(network.get(request));
    QCryptographicHash hash(QCryptographicHash::Sha256);
    QTimer heartbeat;
    heartbeat.start(kPollMs);
    int64_t received = 0;
    for (QEventLoop loop; !reply->isFinished() && received <= file.bytes;) {
        stopIfAsked(watchers.cancel);
        loop.processEvents(QEventLoop::WaitForMoreEvents);
        const QByteArray piece = reply->isOpen() ? reply->readAll() : QByteArray();
        hash.addData(piece);
        sink({piece.data(), static_cast<size_t>(piece.size())});
        received += piece.size();
        watchers.progress(text("downloading ", file.repository),
                          static_cast<double>(received) / static_cast<double>(file.bytes));
    }
    const int status = reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    if (status >= 400) throw Error(text("the server answered ", status));
    if (reply->error() == QNetworkReply::OperationCanceledError) throw Error("the server fell silent");
    if (received < file.bytes && received > 0)
        throw Error(text("it broke off after ", received, " of ", file.bytes, " bytes"));
    if (reply->error() != QNetworkReply::NoError) throw Error(reply->errorString().toStdString());
    if (hash.result().toHex().toStdString() != file.sha256)
        throw Error("what arrived is not the published file: its SHA-256 differs");
}

}  // namespace

bool isIntact(const Path& path, const HubFile& file) {
    QFile stored(path);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    return stored.size() == file.bytes && stored.open(QIODevice::ReadOnly) && hash.addData(&stored) &&
           hash.result().toHex().toStdString() == file.sha256;
}

void download(const HubFile& file, const Path& path, const Watchers& watchers) {
    if (isIntact(path, file)) return;
    try {
        if (isOffline()) throw Error("HF_HUB_OFFLINE is set");
        requireWritable(path);
        QLockFile lock(QString::fromStdString(path.string() + ".lock"));
        lock.setStaleLockTime(0);  // A slow download keeps its lock, and a dead process loses it.
        while (!lock.tryLock(kPollMs) && lock.error() == QLockFile::LockFailedError) {
            stopIfAsked(watchers.cancel);
            watchers.progress("waiting for another download", 0);
        }
        if (!isIntact(path, file))
            writeFileInPieces(path, [&](const ByteSink& sink) { fetch(file, sink, watchers); });
    } catch (const Error& error) {
        std::string cause = error.what();
        if (cause.ends_with('.')) cause.pop_back();
        throw WeightsMissing(text(
            path.string(), isThere(path) ? ": is damaged, and" : ":", " could not be downloaded from ",
            addressOf(file).host().toStdString(), " (", cause,
            "). Run tapcut weights when there is a network, or set TAPCUT_WEIGHTS to a folder with a copy."));
    }
}

}  // namespace tapcut
