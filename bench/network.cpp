#include <QProcess>
#include <QTest>

#include "bench/bench.h"
#include "bench/sitting.h"
#include "core/io/datasets/dataset.h"
#include "core/io/files/json_file.h"
#include "core/io/models/named_models.h"
#include "core/io/weights/embedding_shelf.h"
#include "core/io/weights/sam_weights.h"
#include "core/learn/evaluate/evaluation.h"
#include "core/learn/simulate/simulate.h"
#include "core/nn/cpu/cpu_operators.h"

namespace tapcut::bench {
namespace {

constexpr int kEveryNthImage = 5;
constexpr const char* kPeer = "ONNX Runtime";

Bytes outputOf(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.start(program, arguments);
    if (!process.waitForFinished(-1) || process.exitCode() != 0)
        throw Error(text(program.toStdString(), " failed: ", process.errorString().toStdString(), "\n",
                         process.readAllStandardError().toStdString()));
    return process.readAllStandardOutput().toStdString();
}

double medianOf(std::vector<double> times) {
    std::ranges::sort(times);
    return times.at(times.size() / 2);
}

double encoderAt1024(const cv::Mat3b& image) {
    const cv::Mat3b pixels = resized(image, {1024, 1024});
    const nn::Picture picture{pixels.data, pixels.cols, pixels.rows};
    std::vector<double> times(5);
    readSamWeights(
        samFolder(), [&](const nn::Weights& weights, const nn::HieraShape& shape, const std::string&) {
            const nn::SamEncoder encoder(nn::cpuOperators(), weights, shape, nn::Precision::Integer);
            for (double& time : times)
                time = bestOf(1, [&] { encoder.embed(picture, encoder.stagesOf(picture)); });
        });
    return medianOf(times);
}

struct WindowTimes {
    std::vector<double> firstMask;
    std::vector<double> finishedMask;
    std::vector<double> highlight;
    std::vector<double> furtherClick;
};

void timeWindow(const Path& path, const LabelledImage& image, WindowTimes& times) {
    Sitting sitting(path, "default");
    std::filesystem::remove(sitting.next);
    Workspace& workspace = sitting.main.workspace();
    sitting.awaitEncoder();
    const Stopwatch opening;
    sitting.open();
    Editor& editor = *workspace.editor();
    editor.prompt(image.given[0][0]);
    std::optional<double> first;
    const QObject context;
    QObject::connect(&workspace, &Workspace::solved, &context, [&](const Answer& answer) {
        sitting.canvas->repaint();
        if (!first && answer.makeshift != Makeshift::StandIn) first = opening.milliseconds();
    });
    sitting.finish();
    times.firstMask.push_back(*first);
    times.finishedMask.push_back(opening.milliseconds());
    workspace.disconnect(&context);

    editor.removeAll();
    const cv::Mat1b truth = anyClassAsObject(image.classes);
    const cv::Point middle = correctingClick(cv::Mat1b(truth.size(), 0), truth)->points[0];
    QTest::qWait(30);
    for (int step = 0; step < 5; ++step) {
        times.highlight.push_back(bestOf(1, [&] {
            sitting.send(QEvent::MouseMove, middle + cv::Point(step, 0), Qt::NoButton);
            while (sitting.main.highlighter().busy())
                QApplication::processEvents(QEventLoop::WaitForMoreEvents);
            sitting.canvas->repaint();
        }));
    }
    for (int clicks = 0; clicks < 4; ++clicks) {
        const cv::Mat1b mask =
            clicks == 0 ? cv::Mat1b(truth.size(), 0) : editor.current()->mask.pixels(editor.bounds());
        const std::optional<Stroke> click = correctingClick(mask, truth);
        if (!click) break;
        QTest::qWait(30);
        const double time = bestOf(1, [&] {
            editor.prompt(*click);
            sitting.finish();
            sitting.canvas->repaint();
        });
        if (clicks > 0) times.furtherClick.push_back(time);
    }
}

}  // namespace

void network(const Path& data) {
    const Path set = data / "grabcut50";
    Problems problems;
    const Dataset dataset({.source = set}, {.shapes = set / "boxes"}, problems);
    throwIfAny(problems);
    QStringList arguments = {TAPCUT_BENCH_SOURCE "/sam_peer.py", toQString(samFolder()),
                             TAPCUT_BENCH_BUILD "/onnx"};
    for (int index = 0; index < dataset.size(); index += kEveryNthImage)
        arguments << toQString(dataset.catalog().entries[index].image);
    const Json peer = Json::parse(outputOf(qEnvironmentVariable("PYTHON", "python3"), arguments));

    compare("The encoder at 1024x1024", encoderAt1024(dataset.load(0).image), kPeer, peer["encoder"]);
    const QTemporaryDir masks;
    const double folder = bestOf(1, [&] {
        outputOf(TAPCUT_PROGRAM, {"segment", toQString(set / "images"), "--shapes", toQString(set / "boxes"),
                                  "-o", masks.path(), "--model", "default"});
    });
    compare("A folder with a box per image, each", folder / dataset.size(), kPeer, peer["first_mask"]);
    EmbeddingShelf().clear();
    WindowTimes times;
    for (int index = 0; index < dataset.size(); index += kEveryNthImage)
        timeWindow(dataset.catalog().entries[index].image, dataset.load(index), times);
    compare("From opening to the network's first mask", medianOf(times.firstMask), kPeer, peer["first_mask"]);
    compare("From opening to the finished mask", medianOf(times.finishedMask), kPeer, peer["first_mask"]);
    compare("A further click to the repainted overlay", medianOf(times.furtherClick), "its decoder",
            peer["decoder"]);
    report("  the mean, with the clicks that need a close-up", cv::mean(times.furtherClick)[0]);
    compare("The highlight under the pointer, repainted", medianOf(times.highlight), "its decoder",
            peer["decoder"]);
}

void precision(const Path& data) {
    Problems problems;
    const Dataset dataset({.source = data / "grabcut50"}, {.shapes = data / "grabcut50/boxes"}, problems);
    throwIfAny(problems);
    readSamWeights(
        samFolder(), [&](const nn::Weights& weights, const nn::HieraShape& shape, const std::string& digest) {
            for (const auto& [name, precision] :
                 {std::pair{"Floats", nn::Precision::Float}, {"Integers", nn::Precision::Integer}}) {
                const SolveSettings settings{readModel("default")->with(
                    std::make_shared<Sam>(weights, shape, digest, nullptr, precision))};
                std::vector<Scores> scores;
                scores.reserve(dataset.size());
                for (int index = 0; index < dataset.size(); ++index)
                    scores.push_back(evaluateImage(dataset.load(index), {}, settings, 0)->scores);
                const Scores mean = meanOf(scores);
                report(text(name, ": a box to a mask and a map"), mean.milliseconds,
                       text("IoU ", fixed(mean.iou, 4)));
            }
        });
}

}  // namespace tapcut::bench
