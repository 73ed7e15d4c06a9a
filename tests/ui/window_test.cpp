#include <QClipboard>
#include <QPushButton>

#include "core/io/images.h"
#include "core/learn/metrics.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"
#include "tests/ui/driver.h"

using namespace tapcut;
using namespace tapcut::test;

class WindowTest : public QObject {
    Q_OBJECT

    Path images(int count) const { return scratch_->dataset("set", count) / "images"; }

    static void drawBox(Driver& driver, cv::Rect box) {
        driver.key(Qt::Key_R);
        driver.drag(box.tl(), box.br());
    }

    std::optional<Scratch> scratch_;
    const Picture picture_ = creature(0);

private slots:
    void init() { scratch_.emplace(); }

    void fromOpeningToTheSavedMask() {
        Driver driver;
        Driver::answering(toQString(images(1) / "0.png"),
                          [&] { driver.key(Qt::Key_O, Qt::ControlModifier); });
        driver.drag({5, 140}, {190, 143}, Qt::RightButton);
        driver.press(picture_.centre - cv::Point(20, 0));
        driver.move(picture_.centre);
        QTRY_VERIFY(!driver.solver().probability().empty() &&
                    driver.solver().probability().total() > 1);  // The button is still down.
        TAPCUT_BELOW(0.9, driver.solver().probability()(picture_.centre + cv::Point(15, 8)));
        driver.release(picture_.centre);
        TAPCUT_CONTAINS(driver.window.findChild<QLabel*>("position")->text(), "object 100%");
        TAPCUT_CONTAINS(driver.window.findChild<QLabel*>("timing")->text(), "CPU");
        Driver::answering(toQString(*scratch_ / "saved"),
                          [&] { driver.key(Qt::Key_S, Qt::ControlModifier); });
        TAPCUT_BELOW(0.95, iou(readPlane(*scratch_ / "saved.png"), picture_.truth));
    }

    void theEmptyWindowOffersTheSample() {
        Driver driver;
        QTest::mouseClick(driver.window.findChild<QPushButton*>("sample button"), Qt::LeftButton);
        QVERIFY(driver.document().size() == cv::Size(600, 400));
    }

    void aBadImageLeavesTheWorkAsItWas() {
        Driver driver(images(1));
        writeFile(*scratch_ / "bad.jpg", "no");
        driver.window.open(toQString(*scratch_ / "bad.jpg"));
        TAPCUT_CONTAINS(driver.banner(), "bad.jpg: is damaged");
        QCOMPARE(driver.document().path().filename(), "0.png");
    }

    void undoAndRedoRestoreEveryPixel() {
        Driver driver(images(1));
        std::vector<Annotation> states{driver.document().annotation()};
        const std::vector<std::function<void()>> edits = {
            [&] { drawBox(driver, picture_.box); },
            [&] {
                driver.key(Qt::Key_B);
                driver.click(picture_.centre, Qt::RightButton);
            },
            [&] {
                driver.key(Qt::Key_E);
                driver.click(picture_.centre);
            },
            [&] {
                driver.key(Qt::Key_F);
                driver.drag({3, 3}, {30, 3});
            },
            [&] { Driver::answering("Bess", [&] { driver.key(Qt::Key_F2); }); },
            [&] { driver.document().addClass("other"); },
            [&] {
                driver.key(Qt::Key_V);
                driver.click(picture_.centre);
                driver.key(Qt::Key_2);
            },
            [&] { driver.key(Qt::Key_Delete); },
            [&] {
                driver.key(Qt::Key_F);
                driver.click({9, 9});
            },
            [&] { driver.key(Qt::Key_Delete, Qt::ControlModifier); }};
        for (const auto& edit : edits) {
            edit();
            driver.solver().finish();
            states.push_back(driver.document().annotation());
            QVERIFY(states.back() != states[states.size() - 2]);
        }
        QVERIFY(!states[2].objects[0].mask.contains(picture_.centre) &&
                states[3].objects[0].mask.contains(picture_.centre));
        QVERIFY(states[4].objects[0].mask.without(states[3].objects[0].mask).bounds().br().y < 10);
        for (size_t step = 0; step < 2 * edits.size(); ++step) {
            const bool back = step < edits.size();
            driver.trigger(back ? "undo" : "redo");
            driver.solver().finish();
            QVERIFY(driver.document().annotation() ==
                    states[back ? edits.size() - 1 - step : step + 1 - edits.size()]);
        }
    }

    void aPolygonsResultFollowsItsPoint() {
        Driver driver(images(1));
        driver.key(Qt::Key_P);
        const cv::Rect box = picture_.box;
        for (const cv::Point corner :
             {box.tl(), {box.br().x, box.y}, {picture_.centre.x, box.y + 20}, box.tl()})
            driver.click(corner);
        const double before = iou(driver.classes(), picture_.truth);
        driver.press({picture_.centre.x, box.y + 20});
        driver.move({picture_.centre.x, 149});
        QTRY_VERIFY(iou(classPlane(driver.document().annotation()), picture_.truth) > before + 0.05);
        driver.release({picture_.centre.x, 149});
        driver.drag({picture_.centre.x, box.y}, {picture_.centre.x, box.y - 4});
        QCOMPARE(driver.document().current()->object.polygon.size(), 4);
        driver.key(Qt::Key_Backspace);
        QCOMPARE(driver.document().current()->object.polygon.size(), 3);
    }

    void acceptedObjectsAreProtected() {
        Driver driver(images(1));
        drawBox(driver, picture_.box);
        driver.key(Qt::Key_Return);
        driver.solver().finish();
        const RunMask accepted = driver.document().items()[0]->object.mask;
        drawBox(driver, {2, 2, 196, 146});
        driver.window.useModel("grabcut");
        driver.solver().finish();
        QVERIFY(driver.document().items()[0]->object.mask == accepted);
        QVERIFY(accepted.without(driver.document().items()[1]->object.mask) == accepted);
    }

    void inASceneClassesCompete() {
        cv::Mat3b image = picture_.image.clone();
        image.rowRange(0, 18) = cv::Vec3b(230, 180, 140);
        writePng(*scratch_ / "a.png", colourImage(image));
        Driver driver(*scratch_ / "a.png");
        driver.trigger("scene");
        driver.drag(picture_.centre - cv::Point(20, 0), picture_.centre + cv::Point(20, 0));
        driver.drag({9, 40}, {9, 140}, Qt::RightButton);
        driver.document().addClass("sky");
        driver.drag({30, 8}, {170, 8});
        cv::Mat1b expected = picture_.truth.clone();
        expected.rowRange(0, 18) = 2;
        TAPCUT_BELOW(0.97, pixelAccuracy(driver.classes(), expected));
    }

    void theBrushPaintsThePixelUnderTheCursorAtAnyZoom() {
        Driver driver(images(1));
        for (int times = 0; times < 9; ++times) driver.key(Qt::Key_BracketLeft);
        driver.key(Qt::Key_F);
        const QPointF anchor = driver.onCanvas({50, 60});
        QWheelEvent wheel(anchor, anchor, {}, {0, 600}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(driver.canvas, &wheel);
        QVERIFY(driver.canvas->viewport().pixelAt(anchor) == cv::Point(50, 60));
        driver.drag({50, 60}, {45, 58}, Qt::MiddleButton);
        driver.click({51, 61});
        QVERIFY(boundsOf(driver.classes(), kObject) == cv::Rect(51, 61, 1, 1));
    }

    void everyViewAndMethodShowsSomething() {
        Driver driver(images(1));
        drawBox(driver, picture_.box);
        QComboBox* methods = driver.window.findChild<QComboBox*>("method");
        for (int index = methods->count() - 1; index >= 0; --index) {
            methods->setCurrentIndex(index);
            TAPCUT_BELOW(0.95, iou(driver.classes(), picture_.truth));
            TAPCUT_CONTAINS(driver.window.findChild<QLabel*>("timing")->text(),
                            index > 0 ? methods->currentText() : "CPU");
        }
        QList<QImage> seen;
        for (int view = 0; view < 5; ++view) {
            driver.key(Qt::Key_M);
            QVERIFY(!seen.contains(driver.canvas->grab().toImage()));
            seen << driver.canvas->grab().toImage();
        }
        driver.key(Qt::Key_C, Qt::ControlModifier);
        QVERIFY(QApplication::clipboard()->image().hasAlphaChannel());
        driver.key(Qt::Key_V, Qt::ControlModifier);
        QVERIFY(driver.document().path().filename().string().starts_with("pasted-"));
    }

    void importsSnapsAndExports() {
        Driver driver(images(3));
        Driver::answering(toQString(*scratch_ / "set/masks"), [&] { driver.trigger("import folder"); });
        QVERIFY(same(driver.classes(), picture_.truth));
        driver.key(Qt::Key_V);
        driver.click(picture_.centre);
        driver.key(Qt::Key_S);
        TAPCUT_BELOW(0.95, iou(driver.classes(), picture_.truth));
        Driver::answering(toQString(scratch_->path()), [&] { driver.trigger("masks"); });
        QVERIFY(same(readPlane(*scratch_ / "images-masks/masks/2.png") / 255, creature(2).truth));
    }

    void anImportSaysWhatItCouldNotRead() {
        Driver driver(images(3));
        writeFile(*scratch_ / "set/masks/1.png", "no");
        std::filesystem::remove(*scratch_ / "set/masks/2.png");
        Driver::answering(toQString(*scratch_ / "set/masks"), [&] { driver.trigger("import folder"); });
        TAPCUT_CONTAINS(driver.banner(), "for 1 image");
        TAPCUT_CONTAINS(driver.banner(), "1.png: is damaged");
        QVERIFY(!driver.banner().contains("2.png"));
    }

    void eachPageOfAStackHasItsOwnAnnotation() {
        const Picture second = creature(1);
        writeTiff(*scratch_ / "cells.tif",
                  {cv::Mat1w(picture_.truth) * 900 + 300, cv::Mat1w(second.truth) * 900 + 300});
        {
            Driver driver(*scratch_ / "cells.tif");
            TAPCUT_CONTAINS(driver.window.windowTitle(), "cells.page-1.tif (1 of 2)");
            driver.key(Qt::Key_D);
            drawBox(driver, second.box);
            QVERIFY(driver.window.close());
        }
        Driver driver(*scratch_ / "cells.tif");
        QVERIFY(driver.document().items().empty());
        driver.key(Qt::Key_D);
        TAPCUT_BELOW(0.95, iou(driver.classes(), second.truth));
    }

    void annotateTrainCorrectAndReopen() {
        const Path folder = images(8);
        std::map<Path, cv::Mat1b> results;
        {
            Driver driver(folder);
            for (int seed = 0; seed < 5; ++seed) {
                drawBox(driver, creature(seed).box);
                results[driver.document().path()] = driver.classes();
                driver.key(Qt::Key_Return, Qt::ControlModifier);
            }
            QString report;
            QTimer timer;
            Driver::whenDialogOpens(timer, [&](QDialog* dialog) {
                QTest::mouseClick(dialog->findChild<QPushButton*>("train"), Qt::LeftButton);
                const bool trained = QTest::qWaitFor(
                    [&] { return dialog->findChild<QPushButton*>("train")->isEnabled(); }, 400000);
                report = trained ? dialog->findChild<QLabel*>("report")->text() : "";
                dialog->accept();
            });
            driver.key(Qt::Key_T, Qt::ControlModifier);
            TAPCUT_CONTAINS(report, "scored on 1 held out");
            TAPCUT_CONTAINS(driver.banner(), "Proposed masks for 3 images");
            QVERIFY(driver.document().isProposal());
            const FolderModel& list = driver.window.workspace().folder();
            QVERIFY(list.index(0).data(FolderModel::kDoubtRole).toDouble() >=
                    list.index(2).data(FolderModel::kDoubtRole).toDouble());
            const Picture proposed = creature(std::stoi(driver.document().path().stem().string()));
            TAPCUT_BELOW(0.9, iou(driver.classes(), proposed.truth));
            driver.key(Qt::Key_B);
            driver.click(proposed.centre, Qt::RightButton);
            QCOMPARE(driver.classes()(proposed.centre), 0);
            TAPCUT_BELOW(0.5, iou(driver.classes(), proposed.truth));
            results[driver.document().path()] = driver.classes();
            QVERIFY(driver.window.close());
        }
        const Path moved = *scratch_ / "moved";
        std::filesystem::rename(folder, moved);
        for (const auto& [path, classes] : results)
            QVERIFY(same(Driver(moved / path.filename()).classes(), classes));
    }
};

TAPCUT_SUITE(WindowTest)
#include "window_test.moc"
