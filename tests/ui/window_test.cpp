#include <QClipboard>
#include <QPushButton>

#include "core/io/files/json_file.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/learn/evaluate/metrics.h"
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
        QTRY_VERIFY(!driver.solver().probability().empty());  // The button is still down.
        TAPCUT_BELOW(0.9, driver.solver().probability().plane(picture_.centre + cv::Point(15, 8)));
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
        driver.settle();
        QVERIFY(driver.editor().size() == cv::Size(600, 400));
    }

    void aBadImageLeavesTheWorkAsItWas() {
        Driver driver(images(1));
        writeFile(*scratch_ / "bad.jpg", "no");
        driver.open(*scratch_ / "bad.jpg");
        TAPCUT_CONTAINS(driver.banner(), "bad.jpg: is damaged");
        QCOMPARE(driver.path().filename(), "0.png");
    }

    void undoAndRedoRestoreEveryPixel() {
        Driver driver(images(1));
        std::vector<Annotation> states{driver.editor().annotation()};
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
            [&] { driver.editor().addClass("other"); },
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
            driver.settle();
            states.push_back(driver.editor().annotation());
            QVERIFY(states.back() != states[states.size() - 2]);
        }
        QVERIFY(!states[2].objects[0].mask.contains(picture_.centre) &&
                states[3].objects[0].mask.contains(picture_.centre));
        QVERIFY(states[4].objects[0].mask.without(states[3].objects[0].mask).bounds().br().y < 10);
        for (size_t step = 0; step < 2 * edits.size(); ++step) {
            const bool back = step < edits.size();
            driver.trigger(back ? "undo" : "redo");
            driver.settle();
            QVERIFY(driver.editor().annotation() ==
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
        QTRY_VERIFY(
            iou(driver.editor().shownMask(*driver.editor().current()).pixels(driver.editor().bounds()),
                picture_.truth) > before + 0.05);
        driver.release({picture_.centre.x, 149});
        driver.drag({picture_.centre.x, box.y}, {picture_.centre.x, box.y - 4});
        QCOMPARE(driver.editor().current()->prompts.find<Vertices>()->size(), 4);
        driver.key(Qt::Key_Backspace);
        QCOMPARE(driver.editor().current()->prompts.find<Vertices>()->size(), 3);
    }

    void acceptedObjectsAreProtected() {
        Driver driver(images(1));
        drawBox(driver, picture_.box);
        driver.key(Qt::Key_Return);
        driver.settle();
        const RunMask accepted = driver.editor().objects()[0]->mask;
        drawBox(driver, {2, 2, 196, 146});
        driver.window.useModel("grabcut");
        driver.settle();
        QVERIFY(driver.editor().objects()[0]->mask == accepted);
        QVERIFY(accepted.without(driver.editor().objects()[1]->mask) == accepted);
    }

    void inASceneClassesCompete() {
        cv::Mat3b image = picture_.image.clone();
        image.rowRange(0, 18) = cv::Vec3b(230, 180, 140);
        writePng(*scratch_ / "a.png", rasterOf(image));
        Driver driver(*scratch_ / "a.png");
        driver.trigger("scene");
        driver.drag(picture_.centre - cv::Point(20, 0), picture_.centre + cv::Point(20, 0));
        driver.drag({9, 40}, {9, 140}, Qt::RightButton);
        driver.editor().addClass("sky");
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
        QVERIFY(driver.path().filename().string().starts_with("pasted-"));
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

    void masksImportedInSceneModeBecomeScenes() {
        Driver driver(images(2));
        driver.trigger("scene");
        Driver::answering(toQString(*scratch_ / "set/masks"), [&] { driver.trigger("import folder"); });
        QVERIFY(same(driver.classes(), picture_.truth));
        QVERIFY(std::ranges::all_of(driver.editor().objects(), &AnnotatedObject::inScene));
        driver.click(picture_.centre, Qt::RightButton);
        QCOMPARE(driver.classes()(picture_.centre), 0);
    }

    void theCursorShowsThatAnImageIsLoading() {
        Driver driver(images(2));
        driver.window.findChild<QAction*>("next")->trigger();
        QCOMPARE(driver.canvas->cursor().shape(), Qt::WaitCursor);
        driver.settle();
        QVERIFY(driver.canvas->cursor().shape() != Qt::WaitCursor);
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

    void aCocoFileSurvivesImportAndExport() {
        Driver driver(images(2));
        const Json square = {{10, 10, 30, 10, 30, 30, 10, 30}};
        const Json given = {
            {"info", {{"year", 2020}}},
            {"licenses", {{{"id", 4}}}},
            {"mine", "kept"},
            {"categories",
             {{{"id", 7}, {"name", "unused"}, {"supercategory", "x"}},
              {{"id", 18}, {"name", "dog"}, {"supercategory", "animal"}, {"legs", 4}}}},
            {"images",
             {{{"id", 901}, {"file_name", "0.png"}, {"width", 200}, {"height", 150}, {"license", 4}}}},
            {"annotations",
             {{{"id", 55},
               {"image_id", 901},
               {"category_id", 18},
               {"iscrowd", 1},
               {"score", 0.5},
               {"segmentation", square}}}}};
        writeFile(*scratch_ / "c.json", dumped(given));
        Driver::answering(toQString(*scratch_ / "c.json"), [&] { driver.trigger("import coco"); });
        driver.settle();
        driver.click(picture_.centre);
        Driver::answering(toQString(scratch_->path()), [&] { driver.trigger("coco"); });
        TAPCUT_CONTAINS(driver.banner(), "Left out with nothing annotated: 1 image");
        const Json back = Json::parse(readFile(*scratch_ / "images-coco/annotations.json"));
        for (const char* key : {"info", "licenses", "mine", "categories", "images"})
            QCOMPARE(dumped(back[key]), dumped(given[key]));
        for (const char* key : {"id", "image_id", "category_id", "iscrowd", "score"})
            QVERIFY2(back["annotations"][0][key] == given["annotations"][0][key], key);
        QVERIFY(back["annotations"][1]["id"] == 1);
    }

    void workComesBackAfterLeavingTheImage() {
        Driver driver(images(2));
        drawBox(driver, picture_.box);
        const cv::Mat1b made = driver.classes();
        driver.key(Qt::Key_Delete, Qt::ControlModifier);
        driver.key(Qt::Key_P);
        for (const cv::Point corner : {cv::Point(9, 9), {60, 9}}) driver.click(corner);
        driver.key(Qt::Key_D);
        driver.editor().addClass("made elsewhere");
        driver.key(Qt::Key_A);
        QCOMPARE(driver.editor().sketch().size(), 2);
        driver.key(Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(same(driver.classes(), made));
        QCOMPARE(readFolderClasses(driver.path().parent_path()).classes.size(), 2);
        QCOMPARE(AnnotationStore::peek(driver.path())->sketch.size(), 2);
    }

    void filesThatChangeOnDiskAreNoticed() {
        const Path folder = images(3);
        Driver driver(folder);
        driver.click(picture_.centre);
        driver.settle();
        QTest::qWait(100);  // The next image is decoded ahead.
        writePng(folder / "1.png", rasterOf(creature(8).image));
        driver.key(Qt::Key_D);
        QVERIFY(same(driver.window.workspace().image()->image()->pixels(), creature(8).image));
        std::filesystem::rename(folder / "0.png", folder / "renamed.png");
        driver.open(folder);
        TAPCUT_CONTAINS(driver.banner(), "0.png.tapcut");
        Problems empty;
        QVERIFY(contains(readCatalog({.source = folder}, empty).notes.back(), "0.png.tapcut: has no image"));
    }

    void aTrainedModelIsSavedEvenIfTheDialogIsClosed() {
        const Path folder = images(2);
        Driver driver(folder);
        drawBox(driver, picture_.box);
        driver.key(Qt::Key_Return, Qt::ControlModifier);
        QTimer timer;
        Driver::whenDialogOpens(timer, [&](QDialog* dialog) {
            QPushButton* train = dialog->findChild<QPushButton*>("train");
            QTest::mouseClick(train, Qt::LeftButton);
            QVERIFY(QTest::qWaitFor([&] { return train->isEnabled(); }, 400000));
            dialog->reject();
        });
        driver.trigger("train");
        TAPCUT_BELOW(0.9, iou(labelled(picture_.image, {}, listFiles(folder, {".tapcut-model"}).at(0)).labels,
                              picture_.truth));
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
        QVERIFY(driver.editor().objects().empty());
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
                results[driver.path()] = driver.classes();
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
            QVERIFY(driver.editor().isProposal());
            const FolderModel& list = driver.window.workspace().folder();
            QVERIFY(list.index(0).data(FolderModel::kDoubtRole).toDouble() >=
                    list.index(2).data(FolderModel::kDoubtRole).toDouble());
            const Picture proposed = creature(std::stoi(driver.path().stem().string()));
            TAPCUT_BELOW(0.9, iou(driver.classes(), proposed.truth));
            driver.key(Qt::Key_B);
            driver.click(proposed.centre, Qt::RightButton);
            QCOMPARE(driver.classes()(proposed.centre), 0);
            TAPCUT_BELOW(0.5, iou(driver.classes(), proposed.truth));
            results[driver.path()] = driver.classes();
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
