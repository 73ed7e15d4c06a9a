// Times the window's actions on a small and a large image, from the input to the repainted canvas.
#include <QApplication>
#include <QMouseEvent>
#include <QTemporaryDir>
#include <QTest>

#include "bench/bench.h"
#include "bench/sitting.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "tests/ui/driver.h"

namespace tapcut::bench {
namespace {

void survey(const Path& source, const char* model) {
    Sitting sitting(source, model);
    MainWindow& main = sitting.main;
    Canvas* canvas = sitting.canvas;
    const auto timed = [&](auto action) {
        QApplication::processEvents();
        return bestOf(1, [&] {
            action();
            canvas->repaint();
        });
    };
    const double opening = timed([&] { sitting.open(); });
    Editor& editor = *main.workspace().editor();

    const cv::Size size = editor.size();
    report(text(model, ": open ", size.width, "x", size.height), opening);
    report("  from then until it is encoded", timed([&] { sitting.awaitEncoder(); }));

    const auto send = [&](QEvent::Type type, double x, double y) {
        sitting.send(type, {x * size.width, y * size.height});
    };
    const auto median = [&](auto action) {
        std::vector<double> times(15);
        for (int step = 0; double& time : times) time = timed([&] { action(++step); });
        std::ranges::sort(times);
        return times[times.size() / 2];
    };
    report(
        "  a box to the finished mask", timed([&] {
            editor.drag(cv::Rect(size.width / 5, size.height / 5, size.width * 3 / 5, size.height * 3 / 5));
            sitting.finish();
        }));
    send(QEvent::MouseButtonPress, 0.3, 0.3);
    sitting.awaitResult();
    report("  a stroke's movement to its preview on screen", median([&](int step) {
               send(QEvent::MouseMove, 0.3 + 0.01 * step, 0.3);
               sitting.awaitResult();
           }));
    report("  a stroke's movement to its ink on screen",
           median([&](int step) { send(QEvent::MouseMove, 0.45, 0.3 + 0.01 * step); }));
    report("  the end of the stroke to the finished mask", timed([&] {
               send(QEvent::MouseButtonRelease, 0.45, 0.45);
               sitting.finish();
           }));
    report("  zoom", median([&](int /*step*/) { canvas->setScale(canvas->scale() * 1.1); }));
    canvas->fit();
    for (const char* name : {"mask", "doubt", "cutout", "copy", "undo", "redo"})
        report(text("  ", name), timed([&] { main.findChild<QAction*>(name)->trigger(); }));
    sitting.finish();
    report("  save", timed([&] {
               while (!main.workspace().settle()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
           }));

    const auto trigger = [&](const char* name) { main.findChild<QAction*>(name)->trigger(); };
    const auto solved = [&](const char* what, const std::function<void()>& edit) {
        report(text("  ", what), timed([&] {
                   edit();
                   sitting.finish();
               }));
    };
    solved("another method", [&] { main.workspace().setMethod(Method::MeanField); });
    solved("another temperature", [&] { main.workspace().setTemperatureFactor(2); });
    solved("the automatic method again", [&] { main.workspace().setMethod(Method::Auto); });
    for (const char* name : {"export mask", "export cutout", "export probability", "coco"}) {
        const QString answer =
            name == std::string("coco") ? sitting.folder.path() : sitting.folder.filePath(name);
        report(text("  ", name, ", with its dialog"),
               timed([&] { test::Driver::answering(answer, [&] { trigger(name); }); }));
    }
    solved("snap", [&] { trigger("snap"); });
    solved("delete all", [&] { trigger("delete all"); });
    const auto at = [&](float x, float y) { return cv::Point2f(x * size.width, y * size.height); };
    solved("a polygon to the finished mask", [&] {
        editor.drag(Vertices{at(0.25, 0.3), at(0.75, 0.3), at(0.75, 0.75), at(0.25, 0.75)});
        editor.endGesture();
    });
    trigger("delete all");
    trigger("scene");
    const auto stroke = [&](float y) {
        editor.addClass(text("at ", y));
        editor.drag(Stroke{Stroke::Kind::Mark, kObject, size.width / 70, {at(0.2, y)}});
        editor.endGesture();
    };
    for (const float y : {0.1F, 0.5F}) stroke(y);
    sitting.finish();
    solved("a scene's third dab to the finished masks", [&] { stroke(0.9); });
    solved("a correcting stroke in that scene", [&] {
        editor.prompt(Stroke{.size = size.width / 70, .points = {at(0.6, 0.5), at(0.7, 0.55)}});
    });
    stroke(0.7F);
    report("  leaving that scene in mid-solve", timed([&] {
               main.open(toQString(sitting.next));
               arrive(main);
           }));
}

void afterManyStrokes(const Path& source, const char* model) {
    Sitting sitting(source, model);
    sitting.open();
    Editor& editor = *sitting.main.workspace().editor();
    cv::RNG random(1);
    const auto zigzag = [&](int index) {
        Stroke stroke{.label = static_cast<uint8_t>(index % 2), .size = editor.size().width / 70};
        for (int point = 0; point < 100; ++point)
            stroke.points.emplace_back(
                random.uniform(0, editor.size().width / 2) + index % 2 * editor.size().width / 2,
                editor.size().height * point / 100);
        return stroke;
    };
    for (int index = 1; index <= 201; ++index) {
        const double time = bestOf(1, [&] {
            editor.prompt(zigzag(index));
            sitting.finish();
            sitting.canvas->repaint();
        });
        if (index == 3 || index == 201)
            report(text("  long zigzag number ", index, " to the finished mask"), time);
    }
}

}  // namespace

double strokeToScreen(const Path& image, const char* model, cv::Rect box, const Stroke& dab) {
    Sitting sitting(image, model);
    sitting.open();
    Editor& editor = *sitting.main.workspace().editor();
    editor.drag(box);
    sitting.finish();
    QTest::qWait(30);  // The thumbnail and the first paint.
    return bestOf(1, [&] {
        editor.drag(dab);
        sitting.awaitResult();
        sitting.canvas->repaint();
    });
}

void window(const Path& data) {
    for (const char* name : {"formats/coco/images/000000522418.jpg", "formats/large/pixel6_01.jpg"}) {
        for (const char* model : {"default", "classic"}) {
            survey(data / name, model);
            afterManyStrokes(data / name, model);
        }
    }

    const QTemporaryDir folder;
    const Path first = Path(folder.path().toStdString()) / "0.jpg";
    writeFile(first, readFile(data / "grabcut50/images/106024.jpg"));
    for (int index = 1; index < 10000; ++index)
        std::filesystem::create_hard_link(first, first.parent_path() / text(index, ".jpg"));
    MainWindow main;
    main.show();
    const auto timed = [&](auto action) {
        return bestOf(1, [&] {
            action();
            arrive(main);
            main.repaint();
        });
    };
    report("Open a folder of 10,000 images", timed([&] { main.open(folder.path()); }));
    report("  next image", timed([&] { main.findChild<QAction*>("next")->trigger(); }));
}

}  // namespace tapcut::bench
