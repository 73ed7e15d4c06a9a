#include <QCryptographicHash>
#include <QDir>
#include <QProcess>

#include "core/io/files/json_file.h"
#include "core/io/images/encode.h"
#include "core/io/weights/embedding_shelf.h"
#include "core/io/weights/sam_weights.h"
#include "core/learn/evaluate/metrics.h"
#include "tests/support/hub.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class WeightsTest : public QObject {
    Q_OBJECT

    struct Outcome {
        int status;
        Json json;
        QString errors;
    };

    static Outcome run(const QStringList& arguments) {
        QProcess process;
        process.start(TAPCUT_PROGRAM, arguments + QStringList{"--json"});
        process.waitForFinished(-1);
        return {process.exitCode(),
                Json::parse(process.readAllStandardOutput().toStdString(), nullptr, false),
                process.readAllStandardError()};
    }

    Outcome segment(const QStringList& more = {}) const {
        return run(QStringList{"segment", toQString(*scratch_ / "a.png"), "--click",
                               QString("%1,%2").arg(picture_.centre.x).arg(picture_.centre.y), "-o",
                               toQString(mask())} +
                   more);
    }
    Path mask() const { return *scratch_ / "mask.png"; }
    Hub::Reply published(const std::string& name) const { return {readFile(weights_ / name)}; }
    static qsizetype filesIn(const Path& folder) {
        return QDir(folder).entryList(QDir::Files | QDir::Hidden).size();
    }

    static void flipAByte(const Path& path) {
        Bytes bytes = readFile(path);
        bytes[bytes.size() / 2] ^= 1;
        writeFile(path, bytes);
    }

    const Bytes body_ = Bytes(300'000, 'w');
    const HubFile file_{"maker/network", "revision", "weights", std::ssize(body_),
                        QCryptographicHash::hash(body_, QCryptographicHash::Sha256).toHex().toStdString()};
    const Path weights_ = samFolder();
    const Picture picture_ = creature(1, {480, 360});
    std::optional<Scratch> scratch_;
    std::optional<Variable> cache_;

private slots:
    void init() {
        cache_.emplace("XDG_CACHE_HOME", scratch_.emplace() / "cache");
        writePng(*scratch_ / "a.png", rasterOf(picture_.image));
    }

    void aBadDownloadSaysWhyAndLeavesNothing() {
        const std::vector<std::pair<Hub::Reply, const char*>> replies = {
            {{"gone", 404}, "answered 404"},
            {{body_.substr(1000), 200, file_.bytes}, "broke off"},
            {{body_.substr(1000)}, "broke off"},
            {{"x" + body_.substr(1)}, "SHA-256 differs"},
            {{body_ + body_}, "SHA-256 differs"}};
        for (const auto& entry : replies) {
            const Hub hub([&](const std::string&) { return entry.first; });
            const QString message = errorOf([&] { download(file_, *scratch_ / "new/weights", {}); });
            TAPCUT_CONTAINS(message, entry.second);
            TAPCUT_CONTAINS(message, "new/weights");
            QCOMPARE(filesIn(*scratch_ / "new"), 0);
        }
    }

    void aStalledDownloadCanBeCancelled() {
        const Hub hub([&](const std::string&) {
            return Hub::Reply{body_.substr(0, 1000), 200, file_.bytes, true};
        });
        std::atomic<bool> cancel = false;
        const Watchers watchers{
            [&](const std::string&, double share) { cancel = share > 0; }, {}, Cancel(cancel)};
        TAPCUT_CONTAINS(errorOf([&] { download(file_, *scratch_ / "new/weights", watchers); }), "cancelled");
        QCOMPARE(filesIn(*scratch_ / "new"), 0);
    }

    void manyJobsAtOnceDownloadOnce() {
        const Variable chosen("TAPCUT_WEIGHTS", "");
        const Hub hub([this](const std::string& name) { return published(name); });
        std::vector<std::future<Outcome>> jobs(4);
        for (std::future<Outcome>& job : jobs)
            job = std::async(std::launch::async, [] { return run({"weights"}); });
        for (std::future<Outcome>& job : jobs)
            QCOMPARE(job.get().json["weights"].get<std::string>(), samFolder().string());
        QCOMPARE(hub.requests(), 2);
        QCOMPARE(filesIn(samFolder()), 2);
    }

    void theFirstUseDownloadsAndDamageIsMended() {
        const Variable chosen("TAPCUT_WEIGHTS", "");
        const Hub hub([this](const std::string& name) { return published(name); });
        const Outcome first = segment();
        QVERIFY(first.json["model"] == "default");
        TAPCUT_CONTAINS(first.errors, "Downloading");
        const cv::Mat1b found = readPlane(mask());
        TAPCUT_BELOW(0.93, iou(found, picture_.truth));
        flipAByte(samFolder() / "model.safetensors");
        for (const Path& embedding : listFiles(EmbeddingShelf().folder(), {".embedding"}))
            flipAByte(embedding);
        QVERIFY(segment().json["model"] == "default");
        QCOMPARE(hub.requests(), 3);
        QVERIFY(same(readPlane(mask()), found));
    }

    void withoutWeightsClassicAnswersUnlessAnotherIsNamed() {
        const Variable chosen("TAPCUT_WEIGHTS", "");
        const Variable offline("HF_HUB_OFFLINE", "1");
        const Hub hub([this](const std::string& name) { return published(name); });
        const Outcome unnamed = segment();
        QVERIFY(unnamed.status == 0 && unnamed.json["model"] == "classic");
        TAPCUT_CONTAINS(unnamed.errors, "The classic model answers");
        const Outcome named = segment({"--model", "default"});
        QCOMPARE(named.status, 1);
        TAPCUT_CONTAINS(named.errors, "HF_HUB_OFFLINE");
        QCOMPARE(segment({"--model", "classic"}).errors, "");
        QCOMPARE(hub.requests(), 0);
    }

    void aFolderOfResultsIsRedoneOnceTheWeightsAreThere() {
        const QStringList command = {"segment", toQString(scratch_->dataset("set", 1) / "images"),
                                     "--box",   "9,9,180,130",
                                     "-o",      toQString(*scratch_ / "out")};
        {
            const Variable chosen("TAPCUT_WEIGHTS", *scratch_ / "empty");
            QVERIFY(run(command).json["model"] == "classic");
        }
        QVERIFY(run(command).json["written"] == 1);
        QVERIFY(run(command).json["kept"] == 1);
    }

    void chosenWeightsThatAreDamagedAreNamedAndLeftAlone() {
        writeFile(*scratch_ / "own/config.json", published("config.json").body);
        writeFile(*scratch_ / "own/model.safetensors",
                  published("model.safetensors").body.substr(0, 1'000'000));
        const Variable chosen("TAPCUT_WEIGHTS", *scratch_ / "own");
        for (const Outcome& outcome : {segment(), run({"weights"})}) {
            QCOMPARE(outcome.status, 1);
            TAPCUT_CONTAINS(outcome.errors, "own/model.safetensors: is damaged");
        }
        QCOMPARE(std::filesystem::file_size(*scratch_ / "own/model.safetensors"), 1'000'000);
    }

    void theMaskDependsOnNeitherTheCacheNorTheThreads() {
        const QStringList corrected = {"--background-click",
                                       QString("%1,%2").arg(picture_.centre.x + 60).arg(picture_.centre.y)};
        segment(corrected + QStringList{"--threads", "1"});
        const cv::Mat1b cold = readPlane(mask());
        QVERIFY(EmbeddingShelf().usedBytes() > 0);
        segment(corrected);
        QVERIFY(same(readPlane(mask()), cold));
        QVERIFY(run({"weights", "--clear-cache"}).json["embeddings_bytes"] == 0);
        segment(corrected + QStringList{"--threads", "5"});
        QVERIFY(same(readPlane(mask()), cold));
    }

    void theShelfKeepsToItsLimitAndDropsTheLeastRecentlyUsed() {
        const EmbeddingShelf shelf;
        QVERIFY(run({"weights", "--cache-limit", "0.0007"}).json["embeddings_limit"] == 700'000);
        writeFile(shelf.folder() / "notes.txt", "not ours");
        for (const char* key : {"a", "b", "a", "c"}) {
            if (shelf.take(key).empty()) shelf.put(key, body_);
            QTest::qSleep(20);
        }
        QVERIFY(shelf.take("a") == body_ && shelf.take("b").empty() && shelf.take("c") == body_);
        shelf.setLimit(0);
        shelf.put("a", body_);
        QCOMPARE(filesIn(shelf.folder()), 1);
        shelf.setLimit(EmbeddingShelf::kUsualLimit);
    }
};

TAPCUT_SUITE(WeightsTest)
#include "weights_test.moc"
