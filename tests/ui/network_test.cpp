#include <QDoubleSpinBox>
#include <QPushButton>
#include <opencv2/imgproc.hpp>

#include "core/features/pretrained/sights.h"
#include "core/io/images/encode.h"
#include "core/io/weights/embedding_shelf.h"
#include "core/io/weights/sam_weights.h"
#include "core/learn/evaluate/metrics.h"
#include "tests/support/hub.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"
#include "tests/ui/driver.h"

using namespace tapcut;
using namespace tapcut::test;

class NetworkWindowTest : public QObject {
    Q_OBJECT

    /// Each is new to the process, and so has to be encoded.
    Picture fresh(const char* name = "a.png") {
        Picture picture = creature(++seed_, {480, 360});
        writePng(*scratch_ / name, rasterOf(picture.image));
        return picture;
    }

    static QString status(const Driver& driver) {
        return driver.window.findChild<QLabel*>("network status")->text();
    }

    static void awaitHighlight(Driver& driver, cv::Point pixel) {
        driver.move(pixel + cv::Point(1, 1));
        driver.move(pixel);
        Driver::await([&] {
            return !driver.window.highlighter().outline().isEmpty() && !driver.window.highlighter().busy();
        });
    }

    static cv::Mat1b lit(Driver& driver) {
        QImage image(driver.editor().size().width, driver.editor().size().height, QImage::Format_Grayscale8);
        image.fill(0);
        QPainter(&image).fillPath(driver.window.highlighter().outline(), Qt::white);
        return cv::Mat1b(image.height(), image.width(), image.bits(), image.bytesPerLine()) / 255;
    }

    /// Acts at the very moment that a makeshift of the finished gesture is on screen.
    static void onMakeshift(Driver& driver, Makeshift kind, const std::function<void()>& act) {
        bool done = false;
        const QObject context;
        QObject::connect(&driver.window.workspace(), &Workspace::solved, &context, [&](const Answer& answer) {
            if (answer.makeshift == kind && !std::exchange(done, true)) act();
        });
        driver.settle();
        QVERIFY(done);
    }

    std::optional<Scratch> scratch_;
    int seed_ = 100;

private slots:
    void init() { scratch_.emplace(); }

    void classicPreviewsAndThenTheWindowGivesTheCommandsMask() {
        const Picture picture = fresh();
        Driver driver(*scratch_ / "a.png", "default");
        const Prompts prompts{clickAt(picture.centre),
                              clickAt(picture.centre + cv::Point(70, 0), kBackground)};
        for (size_t index = 0; index < prompts.size(); ++index) driver.editor().prompt(prompts[index]);
        onMakeshift(driver, Makeshift::StandIn, [&] {
            QCOMPARE(status(driver), "Provisional");
            QVERIFY(driver.editor().shownMask(*driver.editor().current()) ==
                    RunMask(labelled(picture.image, prompts, "classic").labels));
        });
        QCOMPARE(status(driver), "");
        QVERIFY(same(driver.classes(), labelled(picture.image, prompts, "default").labels));
    }

    void whatIsAcceptedIsWhatWasOnScreen() {
        for (const Makeshift kind : {Makeshift::StandIn, Makeshift::Overview}) {
            init();
            const Picture picture = camouflaged(++seed_, {480, 360});
            writePng(*scratch_ / "a.png", rasterOf(picture.image));
            Driver driver(*scratch_ / "a.png", "default");
            driver.editor().prompt(picture.box);
            RunMask shown;
            onMakeshift(driver, kind, [&] {
                shown = driver.editor().shownMask(*driver.editor().current());
                driver.editor().accept();
            });
            QVERIFY(RunMask(driver.classes()) == shown);
            const cv::Mat1b unhurried = labelled(picture.image, {picture.box}, "default").labels;
            QVERIFY(RunMask(unhurried) != shown);
            driver.trigger("undo");
            QVERIFY(same(driver.classes(), unhurried));
        }
    }

    void anImageThatIsLeftAtOnceGetsTheNetworksMask() {
        const Picture picture = fresh();
        fresh("b.png");
        Driver driver(*scratch_ / "a.png", "default");
        driver.editor().prompt(picture.box);
        driver.trigger("next");
        driver.settle();
        QVERIFY(AnnotationStore::peek(*scratch_ / "a.png")->objects.at(0).mask ==
                RunMask(labelled(picture.image, {picture.box}, "default").labels));
    }

    void theNextImageIsEncodedAhead() {
        fresh();
        const Image next(fresh("b.png").image);
        const Driver driver(*scratch_ / "a.png", "default");
        QTRY_VERIFY_WITH_TIMEOUT(sharedSam()->embeddingAtHand(next, overviewOf(next.size())) != nullptr,
                                 100'000);
    }

    void theObjectLightsUpAndTabStepsBetweenPartAndWhole() {
        Picture picture = fresh();
        cv::circle(picture.image, picture.centre, 24, {40, 220, 240}, cv::FILLED);
        writePng(*scratch_ / "a.png", rasterOf(picture.image));
        cv::Mat1b part(picture.truth.size(), 0);
        cv::circle(part, picture.centre, 24, 1, cv::FILLED);
        Driver driver(*scratch_ / "a.png", "default");
        awaitHighlight(driver, picture.centre);
        for (int tab = 0; tab < kReadings && iou(lit(driver), picture.truth) < 0.85; ++tab)
            driver.key(Qt::Key_Tab);
        TAPCUT_BELOW(0.85, iou(lit(driver), picture.truth));
        for (int tab = 0; tab < kReadings && iou(lit(driver), part) < 0.8; ++tab) driver.key(Qt::Key_Tab);
        const QPainterPath small = driver.window.highlighter().outline();
        driver.key(Qt::Key_Tab);
        QVERIFY(driver.window.highlighter().outline() != small);
        driver.key(Qt::Key_Backtab, Qt::ShiftModifier);
        QVERIFY(driver.window.highlighter().outline() == small);
        driver.click(picture.centre);
        TAPCUT_BELOW(0.85, iou(driver.classes(), part));
        QVERIFY(driver.window.highlighter().outline().isEmpty());

        for (int tab = 0; tab < kReadings && iou(driver.classes(), picture.truth) < 0.9; ++tab) {
            driver.key(Qt::Key_Tab);
            Driver::await([&] { return !driver.window.highlighter().busy(); });
        }
        TAPCUT_BELOW(0.9, iou(driver.classes(), picture.truth));
        QVERIFY(AnnotationStore::peek(driver.path())->objects.at(0).prompts ==
                driver.editor().current()->prompts);
        driver.trigger("undo");
        TAPCUT_BELOW(iou(driver.classes(), picture.truth), 0.9);
    }

    void theDownloadCanBeCancelledAndTriedAgain() {
        const Path weights = samFolder();
        const Variable chosen("TAPCUT_WEIGHTS", "");
        const Variable cache("XDG_CACHE_HOME", *scratch_ / "cache");
        std::atomic<bool> stalls = true;
        const Hub hub([&](const std::string& name) {
            const Bytes bytes = readFile(weights / name);
            return stalls && name != "config.json"
                       ? Hub::Reply{bytes.substr(0, 1000), 200, std::ssize(bytes), true}
                       : Hub::Reply{bytes};
        });
        const Picture picture = fresh();
        Driver driver(*scratch_ / "a.png", "default");
        driver.editor().prompt(picture.box);
        QVERIFY(same(driver.classes(), labelled(picture.image, {picture.box}, "classic").labels));
        TAPCUT_CONTAINS(status(driver), "downloads");
        auto* button = driver.window.findChild<QToolButton*>("network button");
        button->click();
        QTRY_VERIFY(status(driver).contains("missing"));
        stalls = false;
        button->click();
        QTRY_VERIFY_WITH_TIMEOUT(driver.window.workspace().encoder().state() == Encoder::State::Ready,
                                 100'000);
        driver.editor().solveAgain();
        QVERIFY(same(driver.classes(), labelled(picture.image, {picture.box}, "default").labels));
    }

    void withoutWeightsTheWindowSaysThatClassicAnswers() {
        const Variable chosen("TAPCUT_WEIGHTS", *scratch_ / "empty");
        const Picture picture = fresh();
        Driver driver(*scratch_ / "a.png", "default");
        driver.editor().prompt(picture.box);
        QVERIFY(same(driver.classes(), labelled(picture.image, {picture.box}, "classic").labels));
        TAPCUT_CONTAINS(status(driver), "Classic model");
        TAPCUT_CONTAINS(driver.banner(), "TAPCUT_WEIGHTS");
    }

    void theCacheCanBeSeenBoundedAndCleared() {
        EmbeddingShelf().put("key", Bytes(8'000'000, 'x'));
        Driver driver;
        QTimer timer;
        QStringList uses;
        Driver::whenDialogOpens(timer, [&](QDialog* dialog) {
            uses << dialog->findChild<QLabel*>("used")->text();
            dialog->findChild<QPushButton*>("clear")->click();
            uses << dialog->findChild<QLabel*>("used")->text();
            dialog->findChild<QDoubleSpinBox*>()->setValue(0.5);
            dialog->accept();
        });
        driver.trigger("cache");
        QVERIFY(uses.at(0) != "0.00 GB" && uses.at(1) == "0.00 GB");
        QCOMPARE(EmbeddingShelf::limit(), 500'000'000);
    }
};

TAPCUT_SUITE(NetworkWindowTest)
#include "network_test.moc"
