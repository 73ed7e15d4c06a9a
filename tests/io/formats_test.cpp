#include <opencv2/imgproc.hpp>

#include "core/annotate/rings.h"
#include "core/base/mat_view.h"
#include "core/edit/labelling.h"
#include "core/io/datasets/annotation_file.h"
#include "core/io/datasets/dataset.h"
#include "core/io/datasets/formats/coco_masks.h"
#include "core/io/files/json_file.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/models/model_file.h"
#include "core/learn/evaluate/metrics.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class FormatsTest : public QObject {
    Q_OBJECT

    static constexpr const char* kAwkwardName = "=犬, \"é\": <b>";

    /// Two objects that touch, with holes, several parts and a stray pixel.
    static Annotation awkwardAnnotation(int seed, const std::vector<ObjectClass>& classes) {
        const cv::Size size(97, 71);
        cv::Mat1b first = randomRegions(size, seed);
        first(seed, 96) = 255;
        return {size,
                classes,
                {{classes[0].id, "", RunMask(first)},
                 {classes[1].id, "", RunMask(randomRegions(size, seed + 99) & ~first)}},
                true};
    }

    static Bytes replaced(const Bytes& whole, const char* old, const char* part) {
        return QByteArray::fromStdString(whole).replace(old, part).toStdString();
    }

    static void annotate(const Path& image, const Annotation& annotation) {
        writePng(image, rasterOf(cv::Mat1b(annotation.size, 9)));
        writeFile(annotationPathOf(image), encodeAnnotation(annotation));
    }

private slots:
    void runMasksBehaveLikePixels() {
        for (int seed = 0; seed < 20; ++seed) {
            const cv::Mat1b a = randomRegions({61, 43}, seed);
            const cv::Mat1b b = randomRegions({61, 43}, seed + 50);
            QVERIFY(RunMask(a).united(RunMask(b)) == RunMask(a | b));
            QVERIFY(same(RunMask(a).without(RunMask(b)).pixels(bounds(a)), a & ~b));
            QVERIFY(RunMask(a).within(RunMask(b)) == RunMask(a & b));
            cv::Mat1b flooded = a.clone();
            const cv::Point start(seed, 2 * seed);
            if (a(start) != 0) cv::floodFill(flooded, start, 1, nullptr, {}, {}, 8);
            QVERIFY(RunMask(a).partsUnder(RunMask(cv::Rect(start, cv::Size(1, 1)))) == RunMask(flooded == 1));
            QCOMPARE(RunMask(a).area(), cv::countNonZero(a));
            QVERIFY(maskOfRunLengths(expandRunLengths(compressRunLengths(runLengthsOf(RunMask(a), a.size()))),
                                     a.size()) == RunMask(a));
        }
    }

    void ringsKeepEvenSpeckledMasks() {
        cv::Mat1b noise(15, 19);
        for (int seed = 0; seed < 30; ++seed) {
            randomStream(0, seed).fill(noise, cv::RNG::UNIFORM, 0, 2);
            const RunMask mask(noise, {3, 2});
            QVERIFY(maskOfRing(ringsOf(mask, RingStyle::Corners, true)[0], RingStyle::Corners,
                               {0, 0, 99, 99}) == mask);
        }
    }

    void everyFormatRoundTrips() {
        const Scratch scratch;
        const std::vector classes = {newClass("cat", {}), newClass(kAwkwardName, {})};
        for (int seed = 0; seed < 8; ++seed)
            annotate(scratch / "own" / text(seed, " é.png"), awkwardAnnotation(seed, classes));
        for (const DatasetFormat format : {DatasetFormat::Masks, DatasetFormat::Voc, DatasetFormat::Coco,
                                           DatasetFormat::Yolo, DatasetFormat::Labelme}) {
            const Path output = scratch / kExportFormatNames[static_cast<int>(format)];
            QCOMPARE(exportDataset(opened(scratch / "own"), output, format).objects, 16);
            const Dataset back = opened(output);
            QCOMPARE(back.size(), 8);
            QCOMPARE(back.catalog().classNames()[2], kAwkwardName);
            const bool polygons = format == DatasetFormat::Yolo || format == DatasetFormat::Labelme;
            for (int seed = 0; seed < 8; ++seed) {
                const Annotation annotation = back.read(seed).annotation;
                if (format != DatasetFormat::Masks) QCOMPARE(annotation.objects.size(), 2);
                for (const uint8_t label : {1, 2}) {
                    TAPCUT_BELOW(polygons ? 0.99 : 0.99999,
                                 iou(classPlane(annotation) == label,
                                     oneAgainstTheRest(classPlane(awkwardAnnotation(seed, classes)), label)));
                }
            }
        }
    }

    void measurementsAreRightAndNamesStayText() {
        const Scratch scratch;
        const ObjectClass kind = newClass(kAwkwardName, {});
        cv::Mat1b disc(120, 120, uint8_t{0});
        cv::circle(disc, {60, 60}, 50, 1, cv::FILLED);
        annotate(scratch / "a.png",
                 {{120, 120},
                  {kind},
                  {{kind.id, "", RunMask(cv::Mat1b(10, 20, 1), {4, 6})}, {kind.id, "", RunMask(disc)}}});
        exportDataset(opened(scratch.path()), scratch / "out.csv", DatasetFormat::Csv, {{0.5, "µm"}});
        const QStringList lines = QString::fromStdString(readFile(scratch / "out.csv")).split("\r\n");
        QCOMPARE(lines[1], "\"a.png\",1,\"'=犬, \"\"é\"\": <b>\",\"\",50,30,7,5.5,2,3,10,5,\"µm\"");
        TAPCUT_BELOW(std::abs(lines[2].section(',', -8, -8).toDouble() / (50 * CV_PI) - 1), 0.02);
    }

    void textAsWindowsSavesItReadsTheSame() {
        const Scratch scratch;
        writePng(scratch / "images/a.PNG", rasterOf(cv::Mat1b(10, 10, 9)));
        writeFile(scratch / "classes.txt",
                  "\xef\xbb\xbf"
                  "cat\r\n\r\ndog\r\n");
        writeFile(scratch / "labels/a.TXT", "\xef\xbb\xbf\r\n1 0.2 0.2\t0.6 0.2 0.6 0.5 0.2 0.5 \r\n\r\n");
        const Annotation annotation = opened(scratch.path()).read(0).annotation;
        QCOMPARE(annotation.classes[1].name, "dog");
        QVERIFY(boundsOf(classPlane(annotation), 2) == cv::Rect(2, 2, 4, 3));
        writeFile(scratch / "labels/a.TXT", "\n0 0,2 0,2 0,6 0,2 0,6 0,5");
        TAPCUT_CONTAINS(errorOf([&] { opened(scratch.path()); }), "a.TXT: line 2");
    }

    void exportsStayInTheirFolderAndSpareTheInputs() {
        const Scratch scratch;
        writePng(scratch / "a.png", rasterOf(cv::Mat1b(4, 4, 9)));
        writeFile(scratch / "in/c.json",
                  "{\"categories\": [], \"annotations\": [], \"images\": [{\"id\": 1, \"file_name\": "
                  "\"../a.png\"}]}");
        exportDataset(opened(scratch / "in/c.json"), scratch / "deep/out", DatasetFormat::Masks);
        QVERIFY(isThere(scratch / "deep/out/images/a.png") && !isThere(scratch / "deep/out/a.png"));
        TAPCUT_CONTAINS(errorOf([&] {
                            exportDataset(opened(scratch / "in/c.json"), scratch / "in/c.json",
                                          DatasetFormat::Coco);
                        }),
                        "is an input");
        writeFile(scratch / "in/c.json", Bytes(100000, '['));
        TAPCUT_CONTAINS(errorOf([&] { opened(scratch / "in/c.json"); }), "nest more than 64");
    }

    void version1FilesOpenWhole() {
        const Path fixtures = TAPCUT_FIXTURES;
        const Bytes bytes = readFile(fixtures / "version-1.tapcut");
        const Annotation annotation = decodeAnnotation("", bytes);
        QCOMPARE(annotation.objects[0].mask.area(), 7);
        const Json written = Json::parse(encodeAnnotation(annotation))["objects"];
        const Json stored = Json::parse(bytes)["objects"];
        for (size_t index = 0; index < stored.size(); ++index) {
            for (const auto& [key, value] : stored[index].items())
                QVERIFY2(written[index][key] == value, key.c_str());
        }
        const Picture picture = creature(50, {120, 90});
        for (const Prompts& prompts : {Prompts(), Prompts{picture.box}})
            TAPCUT_BELOW(0.9,
                         iou(labelled(picture.image, prompts, fixtures / "version-1.tapcut-model").labels,
                             picture.truth));
    }

    void damagedAndNewerFilesAreRefused() {
        const Bytes model = encodeModel(grabCutModel());
        TAPCUT_CONTAINS(errorOf([&] { decodeModel("m", model.substr(0, 200)); }), "m: is damaged");
        TAPCUT_CONTAINS(errorOf([&] { decodeModel("m", replaced(model, ": 50.0", ": -1")); }),
                        "\"contrast\" is out of range");
        TAPCUT_CONTAINS(
            errorOf([&] { decodeModel("m", replaced(model, "\"version\": 2", "\"version\": 3")); }),
            "Update tapcut");
        const Bytes annotation = readFile(Path(TAPCUT_FIXTURES) / "version-1.tapcut");
        TAPCUT_CONTAINS(
            errorOf([&] { decodeAnnotation("a", replaced(annotation, "\"top\": 1", "\"top\": 7")); }),
            "leaves the image");
    }
};

TAPCUT_SUITE(FormatsTest)
#include "formats_test.moc"
