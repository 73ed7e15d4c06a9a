#include <QProcess>
#include <csignal>

#include "core/base/mat_view.h"
#include "core/io/files/json_file.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/models/model_file.h"
#include "core/io/models/npy.h"
#include "core/learn/evaluate/metrics.h"
#include "tests/support/pictures.h"
#include "tests/support/random_energy.h"
#include "tests/support/suite.h"
#include "tests/ui/driver.h"

using namespace tapcut;
using namespace tapcut::test;

class CommandsTest : public QObject {
    Q_OBJECT

    struct Outcome {
        int status;
        QByteArray output;
        QString errors;

        Json json() const { return Json::parse(output.toStdString(), nullptr, false); }
    };

    void start(QProcess& process, const QString& line) const {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char* name : {"QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"}) environment.remove(name);
        environment.insert("PATH",
                           toQString(Path(TAPCUT_PROGRAM).parent_path()) + ":" + environment.value("PATH"));
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(toQString(scratch_->path()));
        process.start("bash", {"-c", line});
    }

    Outcome shell(const QString& line) const {
        QProcess process;
        start(process, line);
        process.waitForFinished(-1);
        return {process.exitCode(), process.readAllStandardOutput(),
                QString::fromUtf8(process.readAllStandardError())};
    }

    Path at(const char* name) const { return *scratch_ / name; }

    void writeBoxes(const char* name, const std::vector<std::pair<std::string, cv::Rect>>& boxes) const {
        Json shapes = Json::array();
        for (const auto& [label, box] : boxes)
            shapes.push_back({{"label", label},
                              {"shape_type", "rectangle"},
                              {"points", {{box.br().x, box.br().y}, {box.x, box.y}}}});
        writeFile(at(name), dumped({{"shapes", shapes}}).c_str());
    }

    std::optional<Scratch> scratch_;

private slots:
    void init() { scratch_.emplace().dataset("set", 5); }

    void theSavedEnergyRepeatsTheSolve() {
        const Outcome made = shell(
            "tapcut segment set/images/0.png --box 5,5,190,140 -o m.png --probability p.npy --cutout c.png "
            "--save-energy 'an energy' --json");
        TAPCUT_BELOW(0.95, iou(readPlane(at("m.png")), creature(0).truth));
        QVERIFY(QImage(toQString(at("c.png"))).hasAlphaChannel());
        const Json again =
            shell(QString::fromStdString(made.json()["infer_command"]) + " --probability q.npy --json")
                .json();
        for (const char* key : {"energy", "iterations", "converged", "device", "solve_ms"})
            QVERIFY2(again.contains(key), key);
        QCOMPARE(readFile(at("q.npy")), readFile(at("p.npy")));
        writeLabels(at("m.npy"), toPlane(cv::Mat1w(readPlane(at("m.png")) / 255)));
        QCOMPARE(readFile(at("an energy/labels.npy")), readFile(at("m.npy")));
    }

    void badInputNamesTheFileAndTheCause() {
        writeFile(at("bad.png"), "not an image");
        writePng(at("small.png"), classImage(cv::Mat1b(9, 9, 255)));
        Energy energy = randomEnergy(4, 3, 2, 3, Tables::Potts, 1, 1);
        writeEnergy({at("u.npy"), at("w.npy"), {}}, energy);
        energy.unary[1](2, 0) = NAN;
        writePlanes(at("nan.npy"), energy.unary);
        const QString segment = "segment set/images/0.png -o m.png ";
        for (const auto& [line, status, words] : std::vector<std::tuple<QString, int, QString>>{
                 {"segment gone.png --box 1,1,5,5 -o m.png", 1, "gone.png: there is no such file"},
                 {"segment bad.png --box 1,1,5,5 -o m.png", 1, "bad.png: is damaged"},
                 {segment + "--scribbles small.png", 1,
                  "small.png: is for 9x9 pixels, but its image is 200x150"},
                 {segment + "--box 500,500,9,9", 1, "0.png: The box 500,500,9,9 lies outside"},
                 {segment + "--click -1,0", 1, "0.png: The click -1,0 lies outside"},
                 {segment + "--box 1,1,5,5 --model bad.png", 1, "bad.png: is damaged"},
                 {"segment set/images/0.png --box 1,1,5,5 -o set/../set/images/0.png", 1, "is an input"},
                 {"segment set/images --box 1,1,5,5 -o set/images/", 1, "is an input"},
                 {"segment set/images/0.png --box 1,1,5,5 -o bad.png/m.png", 1, "cannot be written"},
                 {"infer --unary nan.npy --edges w.npy", 1, "nan.npy: holds NaN at [0, 2, 1]"},
                 {"infer --unary u.npy --edges u.npy", 1, "u.npy: has the shape (3, 4, 3)"},
                 {"infer --unary u.npy --edges w.npy --method tap3", 2, "Use --method tap2"},
                 {segment + "--box 1,2,3", 2, "X,Y,W,H"},
                 {segment + "--box 1,1,5,5 --temperature 0", 2, "--temperature"},
                 {segment, 2, "Say what to segment"},
                 {"segmnet", 2, "no such image, folder or subcommand"}}) {
            const Outcome outcome = shell("tapcut " + line);
            TAPCUT_CONTAINS(outcome.errors, words);
            QCOMPARE(outcome.status, status);
            QVERIFY(!isThere(at("m.png")));
        }
    }

    void shapesGiveClassesOrInstances() {
        writeBoxes("shapes/0.json", {{"zebra", creature(0).box}, {"zebra", {0, 0, 20, 20}}});
        for (const char* name : {"shapes/1.json", "shapes/2.json", "shapes/3.json", "shapes/4.json"})
            writeBoxes(name, {{"../ant", creature(1).box}});
        QCOMPARE(shell("tapcut segment set/images --shapes shapes -o out --probability maps").status, 0);
        QCOMPARE(readPlane(at("out/0.png"))(creature(0).centre), 2);
        QCOMPARE(readPlane(at("out/1.png"))(creature(1).centre), 1);
        QVERIFY(isThere(at("maps/1...%2Fant.png")) && isThere(at("maps/0.zebra.png")));
        QCOMPARE(shell("tapcut segment set/images --shapes shapes -o out --instances").status, 0);
        QCOMPARE(readPlane(at("out/0.png"))(creature(0).centre), 1);
        QVERIFY(!boundsOf(readPlane(at("out/0.png")), 2).empty());
    }

    void aFolderGoesOnPastBadFilesAndKeepsOnlyCurrentResults() {
        writeFile(at("set/images/2.png"), "broken");
        const QString line = "tapcut segment set/images --box 5,5,190,140 -o out --json ";
        const Outcome first = shell(line);
        QCOMPARE(first.status, 1);
        TAPCUT_CONTAINS(first.errors, "2.png: is damaged");
        QVERIFY(first.json()["written"] == 4);
        writePng(at("set/images/2.png"), rasterOf(creature(2).image));
        writePng(at("set/images/3.png"), rasterOf(creature(9).image));
        QVERIFY(shell(line).json()["written"] == 2);
        QVERIFY(shell(line).json()["kept"] == 5);
        QVERIFY(shell(line + "--overwrite").json()["written"] == 5);
        QVERIFY(shell(line + "--model grabcut").json()["written"] == 5);
    }

    void aFolderOfResultsKeepsWhatPeopleMade() {
        const QString line = "tapcut segment set/images -o out --json --box ";
        QCOMPARE(shell(line + "5,5,190,140").status, 0);
        writePng(at("out/1.png"), maskImage(creature(7).truth));
        // As an image editor would: other pixels, and the same texts.
        QImage corrected(toQString(at("out/2.png")));
        corrected.setPixelColor(0, 0, Qt::white);
        QVERIFY(corrected.save(toQString(at("out/2.png"))));
        const Bytes before = readFile(at("out/1.png")) + readFile(at("out/2.png"));
        const Outcome again = shell(line + "6,6,188,138");
        QVERIFY(again.json()["written"] == 3 && again.json()["spared"].size() == 2);
        TAPCUT_CONTAINS(again.errors, "out/2.png: is not as this version of tapcut wrote it");
        TAPCUT_CONTAINS(shell("tapcut segment set/images/1.png -o out --box 5,5,99,99").errors, "out/1.png");
        QCOMPARE(readFile(at("out/1.png")) + readFile(at("out/2.png")), before);
        shell("mv out/1.png out/1_mask.png");
        TAPCUT_CONTAINS(shell(line + "6,6,188,138").errors, "out/1_mask.png");
        QVERIFY(!isThere(at("out/1.png")));
        QVERIFY(shell(line + "6,6,188,138 --overwrite").json()["written"] == 5);
        TAPCUT_BELOW(0.95, iou(readPlane(at("out/1.png")), creature(1).truth));
    }

    void anImageThatDoesNotFitInMemoryFailsAlone() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        QSKIP("A sanitizer cannot start under a limit on the address space.");
#endif
        QCOMPARE(shell("tapcut segment set/images --box 5,5,190,140 -o wanted").status, 0);
        writePng(at("set/images/2-large.png"), rasterOf(cv::Mat1b(14000, 14000, 9)));
        const Outcome outcome =
            shell("ulimit -v 1400000; tapcut segment set/images --box 5,5,190,140 -o out --threads 2");
        QCOMPARE(outcome.status, 1);
        TAPCUT_CONTAINS(outcome.errors, "2-large.png: Reading it needs");
        QCOMPARE(shell("diff -r wanted out").status, 0);
    }

    void clicksGiveTheWindowsAndTheEvaluatorsMask() {
        const Picture picture = camouflaged(3);
        writePng(at("one/images/a.png"), rasterOf(picture.image));
        writePng(at("one/masks/a.png"), maskImage(picture.truth));
        Driver driver(at("one/images/a.png"), "default");
        while (!driver.window.findChild<QLabel*>("brush size")->text().contains(" 5 px"))
            driver.key(Qt::Key_BracketRight);
        QString prompts;
        for (int click = 0; click < 5; ++click) {
            const cv::Point pixel = picture.centre + cv::Point(17 * click - 30, click % 2 * 31);
            driver.click(pixel, click % 3 == 2 ? Qt::RightButton : Qt::LeftButton);
            prompts +=
                text(click % 3 == 2 ? " --background-click " : " --click ", pixel.x, ",", pixel.y).c_str();
        }
        QCOMPARE(shell("tapcut segment one/images/a.png -o m.png" + prompts).status, 0);
        QVERIFY(same(readPlane(at("m.png")) / 255, driver.classes()));
        QCOMPARE(shell("tapcut evaluate one --json" + prompts).json()["iou"].get<double>(),
                 iou(driver.classes(), picture.truth));
    }

    void gnuParallelsShardsAddUpToTheFolder() {
        QCOMPARE(shell("parallel --will-cite tapcut segment set/images --box 5,5,190,140 -o shards --threads "
                       "1 --shard {}/3 ::: 1 2 3")
                     .status,
                 0);
        QCOMPARE(shell("tapcut segment set/images --box 5,5,190,140 -o whole && diff -r whole shards").status,
                 0);
        QVERIFY(shell("tapcut segment set/images --box 5,5,190,140 -o one --shard 0/3 --json")
                    .json()["written"] == 2);
    }

    void trainsEvaluatesAndReportsNamesAsText() {
        QCOMPARE(shell("tapcut train set -o model --simulate polygon:8 --features paper --objective margin")
                     .status,
                 0);
        QVERIFY(contains(readFile(at("model")), "\"chroma.diagonal\""));
        shell("mv set/images/1.png 'set/images/<b>.png' && mv set/masks/1.png 'set/masks/<b>.png'");
        const Json scores =
            shell("tapcut evaluate set --simulate polygon:8 --model model --report r.html --json").json();
        TAPCUT_BELOW(0.9, scores["iou"].get<double>());
        QVERIFY(contains(readFile(at("r.html")), "&lt;b&gt;.png") &&
                !contains(readFile(at("r.html")), "<b>"));
        TAPCUT_BELOW(
            shell("tapcut evaluate set --simulate clicks --json").json()["clicks_to_90"].get<double>(), 3);
    }

    void aDataSetsProblemsAreReportedTogether() {
        shell(
            "rm set/masks/0.png && echo no > set/images/1.png && echo no > model && mkdir -p empty/images "
            "empty/masks");
        writePng(at("set/masks/2.png"), maskImage(cv::Mat1b(9, 9, 1)));
        const Outcome outcome = shell("tapcut train set empty -o new --simulate box --model model");
        for (const char* words : {"0.png: no file of the same name", "1.png: is damaged", "2.png: is for 9x9",
                                  "model: is damaged", "empty/images: holds no images"}) {
            TAPCUT_CONTAINS(outcome.errors, words);
        }
        QCOMPARE(outcome.status, 1);
    }

    void anInterruptedTrainingKeepsItsModel() {
        scratch_->dataset("set", 12);
        QProcess process;
        // Later and later, in processor time, until the first trees exist.
        for (int wanted = 200; !isThere(at("model")) && wanted < 5000; wanted += wanted / 2) {
            start(process, "exec tapcut train set -o model --json");
            const auto ticks = [&] {
                return QString::fromStdString(readFile(text("/proc/", process.processId(), "/stat")))
                    .section(' ', 13, 13)
                    .toInt();
            };
            QTRY_VERIFY_WITH_TIMEOUT(ticks() > wanted, 120000);
            kill(static_cast<pid_t>(process.processId()), SIGINT);
            QVERIFY(process.waitForFinished(120000));
        }
        QVERIFY(process.readAllStandardOutput().contains("\"interrupted\":true"));
        QCOMPARE(shell("tapcut segment set/images/0.png --model model -o m.png").status, 0);
        TAPCUT_BELOW(0.85, iou(readPlane(at("m.png")), creature(0).truth));
    }

    void stereoAndCompareWriteTheirResults() {
        const cv::Mat3b scene = creature(1).image;
        writePng(at("l.png"), rasterOf(scene.colRange(0, 120)));
        writePng(at("r.png"), rasterOf(scene.colRange(5, 125)));
        QCOMPARE(
            shell("tapcut stereo l.png r.png -o d.png --confidence c.png --preview v.png --save-energy e")
                .status,
            0);
        TAPCUT_BELOW(0.95, cv::mean(readPlane(at("d.png")) == 5)[0] / 255);
        QCOMPARE(QImage(toQString(at("c.png"))).format(), QImage::Format_Grayscale16);
        writeEnergy({at("u.npy"), at("w.npy"), {}}, toEnergy(randomBinaryEnergy(30, 20, 4, 0.4F, 1)));
        const Json methods =
            shell("tapcut compare --unary u.npy --edges w.npy --report r.html --json").json()["methods"];
        TAPCUT_BELOW(methods["tap3"]["error"].get<double>(), methods["mf"]["error"].get<double>());
        QCOMPARE(QByteArray::fromStdString(readFile(at("r.html"))).count("data:image/png"), 11);
        QVERIFY(!contains(readFile(at("r.html")), "http"));
    }
};

TAPCUT_SUITE(CommandsTest)
#include "commands_test.moc"
