#include <sys/resource.h>

#include <QProcess>
#include <QRandomGenerator>
#include <csignal>
#include <cstdio>

#include "core/io/images.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"
#include "tests/ui/driver.h"

using namespace tapcut;
using namespace tapcut::test;

class SavingTest : public QObject {
    Q_OBJECT

    static Annotation withObject(const char* name, const char* className = "object") {
        const ObjectClass kind = newClass(className, {});
        return {{200, 150}, {kind}, {{kind.id, name, RunMask(cv::Mat1b(3, 3, 1))}}};
    }

    std::string savedName() const { return AnnotationStore(image_).load({200, 150}).objects.at(0).name; }

    std::optional<Scratch> scratch_;
    Path image_;

private slots:
    void init() { image_ = scratch_.emplace().dataset("set", 2) / "images/0.png"; }

    void aDamagedFileIsKept() {
        writeFile(annotationPathOf(image_), "{\"format\": \"tapcut-anno");
        AnnotationStore store(image_);
        QVERIFY(store.load({200, 150}).objects.empty());
        TAPCUT_CONTAINS(store.notice(), "is damaged");
        QVERIFY(store.save(withObject("new")));
        QCOMPARE(readFile(image_.string() + ".tapcut.kept-1"), "{\"format\": \"tapcut-anno");
        QCOMPARE(savedName(), "new");
    }

    void aSecondWindowsWorkIsKept() {
        AnnotationStore first(image_);
        AnnotationStore second(image_);
        first.load({200, 150});
        second.load({200, 150});
        QVERIFY(first.save(withObject("first", "cat")));
        QVERIFY(second.changedElsewhere() && !first.changedElsewhere());
        QVERIFY(second.save(withObject("second", "dog")));
        TAPCUT_CONTAINS(second.notice(), "kept-1");
        QCOMPARE(decodeAnnotation("", readFile(image_.string() + ".tapcut.kept-1")).objects[0].name, "first");
        QCOMPARE(readFolderClasses(image_.parent_path()).size(), 2);
    }

    void workSurvivesAFolderThatCannotBeWritten() {
        // Permissions do not stop root, but a folder in the file's place stops everyone.
        std::filesystem::create_directory(annotationPathOf(image_));
        AnnotationStore store(image_);
        store.load({200, 150});
        QVERIFY(store.save(withObject("rescued")));
        TAPCUT_CONTAINS(store.notice(), "your work is safe");
        QCOMPARE(savedName(), "rescued");
        std::filesystem::remove(annotationPathOf(image_));
        QVERIFY(store.save(withObject("home")));
        QVERIFY(!isThere(refugeOf(image_)));
    }

    void aFullDiskLeavesTheLastGoodFileAndHoldsTheWork() {
        Driver driver(image_);
        driver.click({100, 70});
        driver.window.workspace().settle();
        const QByteArray good = readFile(annotationPathOf(image_));
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit full{100, usual.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &full);
        driver.click({10, 10}, Qt::RightButton);
        driver.trigger("next");
        setrlimit(RLIMIT_FSIZE, &usual);
        TAPCUT_CONTAINS(driver.banner(), "not saved yet");
        QCOMPARE(readFile(annotationPathOf(image_)), good);
        QVERIFY(driver.document().path() == image_);
        QTRY_COMPARE_WITH_TIMEOUT(AnnotationStore::peek(image_)->objects[0].strokes.size(), 2, 10000);
    }

    void aDeletedClassDoesNotLendItsObjectsToANewOne() {
        Driver driver(image_);
        driver.click({100, 70});
        const std::string old = driver.document().currentClass();
        driver.trigger("next");
        driver.document().addClass("new");
        driver.document().removeClass(old);
        driver.trigger("previous");
        QCOMPARE(driver.document().classOf(driver.document().items()[0]->object.classId).name, "object");
    }

    /// The victim of the next test: it paints until it is killed, and says when each stroke was made.
    void paintUntilKilled() {
        if (qEnvironmentVariableIsEmpty("TAPCUT_VICTIM_IMAGE")) return;
        Driver driver(qgetenv("TAPCUT_VICTIM_IMAGE").toStdString());
        for (int stroke = 1; stroke < 2000; ++stroke) {
            driver.drag({stroke * 37 % 200, 70}, {100, stroke * 11 % 150},
                        stroke % 2 == 0 ? Qt::RightButton : Qt::LeftButton);
            std::printf("stroke %lld\n", QDateTime::currentMSecsSinceEpoch());
            std::fflush(stdout);
            // Every other victim spends most of its time saving, so that it is killed in the act.
            for (int again = 0; qEnvironmentVariableIsSet("TAPCUT_VICTIM_SAVES") && again < 20; ++again) {
                driver.document().setDone(again % 2 == 0);
                driver.window.workspace().settle();
            }
            QTest::qWait(60);
        }
    }

    void killedAtRandomMomentsItLosesAtMostTwoSeconds() {
        constexpr int kAtOnce = 2;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        constexpr int kMostLostMs = 20000;  // Everything takes ten times as long.
#else
        constexpr int kMostLostMs = 2000;
#endif
        QRandomGenerator random(1);
        for (int round = 0; round < 50 / kAtOnce; ++round) {
            const Scratch scratch;
            std::array<QProcess, kAtOnce> victims;
            for (int index = 0; QProcess & victim : victims) {
                QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
                environment.insert("TAPCUT_VICTIM_IMAGE",
                                   toQString(scratch.dataset(text(index), 1) / "images/0.png"));
                environment.insert("TMPDIR", toQString(scratch.path()));
                if (index++ == 1) environment.insert("TAPCUT_VICTIM_SAVES", "1");
                victim.setProcessEnvironment(environment);
                victim.start(QCoreApplication::applicationFilePath(), {"SavingTest", "paintUntilKilled"});
            }
            QTest::qWait(round % 5 == 0 ? random.bounded(2500, 4000) : random.bounded(400, 1200));
            const qint64 killed = QDateTime::currentMSecsSinceEpoch();
            for (QProcess& victim : victims) victim.kill();
            for (int index = 0; QProcess & victim : victims) {
                victim.waitForFinished();
                const QStringList lines = linesOf(victim.readAllStandardOutput()).filter("stroke ");
                const auto owed = std::ranges::count_if(lines, [&](const QString& line) {
                    return line.section(' ', 1).toLongLong() < killed - kMostLostMs;
                });
                AnnotationStore store(scratch / text(index++, "/images/0.png"));
                const Annotation found = store.load({200, 150});
                QCOMPARE(store.notice(), "");
                QVERIFY((found.objects.empty() ? 0 : std::ssize(found.objects[0].strokes)) >= owed);
                QVERIFY(store.save(found) && store.notice().isEmpty());
            }
        }
    }
};

TAPCUT_SUITE(SavingTest)
#include "saving_test.moc"
