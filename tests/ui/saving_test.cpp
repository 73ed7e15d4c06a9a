#include <sys/resource.h>

#include <QLockFile>
#include <QMessageBox>
#include <QProcess>
#include <QRandomGenerator>
#include <csignal>
#include <cstdio>

#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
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
        TAPCUT_CONTAINS(store.notice().c_str(), "is damaged");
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
        AnnotationStore third(image_);
        third.load({200, 150});
        QVERIFY(third.differsFrom(second) && !third.differsFrom(first));
        QVERIFY(second.save(withObject("second", "dog")));
        TAPCUT_CONTAINS(second.notice().c_str(), "kept-1");
        QCOMPARE(decodeAnnotation("", readFile(image_.string() + ".tapcut.kept-1")).objects[0].name, "first");
        QCOMPARE(readFolderClasses(image_.parent_path()).classes.size(), 2);
    }

    void workSurvivesAFolderThatCannotBeWritten() {
        // Permissions do not stop root, but a folder in the file's place stops everyone.
        std::filesystem::create_directory(annotationPathOf(image_));
        AnnotationStore store(image_);
        store.load({200, 150});
        QVERIFY(store.save(withObject("rescued")));
        TAPCUT_CONTAINS(store.notice().c_str(), "your work is safe");
        QCOMPARE(savedName(), "rescued");
        std::filesystem::remove(annotationPathOf(image_));
        QVERIFY(store.save(withObject("home")));
        QVERIFY(!isThere(refugeOf(image_)));
    }

    void classesSurviveAFolderThatCannotBeWritten() {
        const Path list = image_.parent_path() / "classes.tapcut";
        for (const Path& path : {annotationPathOf(image_), list}) std::filesystem::create_directory(path);
        writeFolderClasses(image_.parent_path(), {{newClass("first", {})}});
        AnnotationStore store(image_);
        Annotation annotation = store.load({200, 150});
        annotation.classes.at(0).name = "renamed";
        annotation.classes.push_back(newClass("unused", annotation.classes));
        QVERIFY(store.save(annotation));
        QVERIFY(store.load({200, 150}).classes == annotation.classes);
        for (const Path& path : {annotationPathOf(image_), list}) std::filesystem::remove(path);
        QVERIFY(store.save(annotation) && isThere(list) && !folderClassesAreRescued(image_.parent_path()));
    }

    void aDeletedClassReturnsWithAnImageThatHasIt() {
        AnnotationStore store(image_);
        store.load({200, 150});
        const Annotation annotation = withObject("kept");
        QVERIFY(store.save(annotation));
        writeFolderClasses(image_.parent_path(), {});
        QVERIFY(store.save(annotation) &&
                readFolderClasses(image_.parent_path()).classes == annotation.classes);
    }

    void aFullDiskLeavesTheLastGoodFileAndHoldsTheWork() {
        Driver driver(image_);
        driver.click({100, 70});
        driver.settle();
        const Bytes good = readFile(annotationPathOf(image_));
        rlimit usual{};
        getrlimit(RLIMIT_FSIZE, &usual);
        const rlimit full{100, usual.rlim_max};
        std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &full);
        driver.click({10, 10}, Qt::RightButton);
        driver.trigger("next");
        driver.settle();
        const QString banner = driver.banner();
        bool asked = false;
        QTimer timer;
        Driver::whenDialogOpens(timer, [&](QDialog* dialog) {
            asked = qobject_cast<QMessageBox*>(dialog) != nullptr;
            dialog->close();
        });
        const bool closed = driver.window.close();
        const Bytes meanwhile = readFile(annotationPathOf(image_));
        setrlimit(RLIMIT_FSIZE, &usual);
        QVERIFY(asked && !closed);
        TAPCUT_CONTAINS(banner, "not saved yet");
        QCOMPARE(meanwhile, good);
        QTRY_COMPARE_WITH_TIMEOUT(AnnotationStore::peek(image_)->objects[0].prompts.size(), 2, 10000);
        QTRY_COMPARE(driver.banner(), "");
    }

    void anotherProgramsVersionIsShownAndCanBeUndone() {
        Driver driver(image_);
        driver.click({100, 70});
        const cv::Mat1b own = driver.classes();
        writeFile(annotationPathOf(image_), encodeAnnotation(withObject("theirs")));
        driver.window.workspace().refresh();
        driver.settle();
        QCOMPARE(driver.editor().objects().at(0)->name, "theirs");
        TAPCUT_CONTAINS(driver.banner(), "Undo brings yours back");
        driver.trigger("undo");
        QVERIFY(same(driver.classes(), own));
    }

    void neitherOfTwoVersionsIsLost() {
        for (const bool refugeIsNewer : {false, true}) {
            init();
            writeFile(annotationPathOf(image_), encodeAnnotation(withObject("beside")));
            writeFile(refugeOf(image_), encodeAnnotation(withObject("rescued")));
            const Path older = refugeIsNewer ? annotationPathOf(image_) : refugeOf(image_);
            std::filesystem::last_write_time(older,
                                             std::filesystem::last_write_time(older) - std::chrono::hours(1));
            AnnotationStore store(image_);
            QCOMPARE(store.load({200, 150}).objects.at(0).name, refugeIsNewer ? "rescued" : "beside");
            QVERIFY(store.save(withObject("edited")) && !isThere(refugeOf(image_)));
            TAPCUT_CONTAINS(store.notice().c_str(), "kept-1");
            QCOMPARE(decodeAnnotation("", readFile(image_.string() + ".tapcut.kept-1")).objects.at(0).name,
                     refugeIsNewer ? "beside" : "rescued");
        }
    }

    void anOfferYieldsToWorkSavedMeanwhile() {
        Annotation proposal = withObject("proposed");
        proposal.doubt = 0.5;
        AnnotationStore window(image_);
        window.load({200, 150});
        QVERIFY(AnnotationStore(image_).offer(proposal));
        QVERIFY(window.save(withObject("drawn")));
        QVERIFY(!AnnotationStore(image_).offer(proposal));
        QCOMPARE(savedName(), "drawn");
    }

    void theWindowMovesOnWhileASolveAndASaveWait() {
        Driver driver(image_);
        QLockFile lock(toQString(image_.parent_path() / ".0.png.tapcut.lock"));
        QVERIFY(lock.tryLock());
        driver.click({100, 70});
        const OpenImage* first = driver.window.workspace().image();
        driver.trigger("next");
        QCOMPARE(driver.path().filename(), "1.png");
        QVERIFY(!first->isSaved());
        lock.unlock();
        QVERIFY(driver.window.close());
        const AnnotatedObject saved = AnnotationStore::peek(image_)->objects.at(0);
        QVERIFY(!saved.answered && saved.mask.contains({100, 70}));
    }

    void aDeletedClassDoesNotLendItsObjectsToANewOne() {
        Driver driver(image_);
        driver.click({100, 70});
        const std::string old = driver.editor().currentClass();
        driver.trigger("next");
        driver.editor().addClass("new");
        driver.editor().removeClass(old);
        driver.trigger("previous");
        QCOMPARE(classOf(driver.editor().objects()[0]->classId, driver.editor().classes()).name, "object");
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
                driver.editor().setDone(again % 2 == 0);
                driver.settle();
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
                const QStringList lines =
                    QString(victim.readAllStandardOutput()).split('\n').filter("stroke ");
                const auto owed = std::ranges::count_if(lines, [&](const QString& line) {
                    return line.section(' ', 1).toLongLong() < killed - kMostLostMs;
                });
                AnnotationStore store(scratch / text(index++, "/images/0.png"));
                const Annotation found = store.load({200, 150});
                QCOMPARE(store.notice(), "");
                QVERIFY(
                    (found.objects.empty() ? 0 : static_cast<ptrdiff_t>(found.objects[0].prompts.size())) >=
                    owed);
                QVERIFY(store.save(found) && store.notice().empty());
            }
        }
    }
};

TAPCUT_SUITE(SavingTest)
#include "saving_test.moc"
