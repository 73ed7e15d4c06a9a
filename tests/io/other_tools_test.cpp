// Data sets as other tools and people lay them out.
#include "core/io/files/json_file.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class OtherToolsTest : public QObject {
    Q_OBJECT

    static void writeBlank(const Path& path, uint8_t level = 9) {
        writePng(path, rasterOf(cv::Mat1b(10, 10, level)));
    }

    static Json square(int left, int side) {
        return {left, left, left + side, left, left + side, left + side, left, left + side};
    }

    static QString notesOf(const Dataset& dataset) {
        return QString::fromStdString(dumped(dataset.catalog().notes));
    }

private slots:
    void cocoAsItIsPublished() {
        const Scratch scratch;
        cv::Mat3b ids(3, 4, cv::Vec3b(0, 0, 0));
        ids.row(0) = cv::Vec3b(1, 2, 3);
        ids(2, 1) = cv::Vec3b(0, 0, 9);
        writePng(scratch / "val/a.png", rasterOf(cv::Mat1b(3, 4, 9)));
        writePng(scratch / "annotations/panoptic_val/a.png", rasterOf(ids));
        const Json segments = {{{"id", 66051}, {"category_id", 7}, {"iscrowd", 1}},
                               {{"id", 9}, {"category_id", 3}}};
        const Json file{
            {"images", {{{"id", 5}, {"file_name", "a.png"}}}},
            {"categories", {{{"id", 7}, {"name", "sky"}}, {{"id", 3}, {"name", "cat"}}}},
            {"annotations", {{{"image_id", 5}, {"file_name", "a.png"}, {"segments_info", segments}}}}};
        writeFile(scratch / "annotations/panoptic_val.json", dumped(file).c_str());
        exportDataset(opened(scratch.path()), scratch / "out", DatasetFormat::Coco);
        const Annotation annotation = opened(scratch / "out").read(0).annotation;
        QVERIFY(same(classPlane(annotation), cv::Mat1b({3, 4}, {2, 2, 2, 2, 0, 0, 0, 0, 0, 1, 0, 0})));
        QVERIFY(annotation.objects[0].crowd && !annotation.objects[1].crowd);
    }

    void labelmeFindsARenamedImage() {
        const Scratch scratch;
        writePng(scratch / "images/new.png", rasterOf(cv::Mat1b(10, 10, 9)));
        const Json box{{"label", "a"}, {"shape_type", "rectangle"}, {"points", {{5, 6}, {2, 3}}}};
        writeFile(scratch / "new.json", dumped({{"imagePath", "..\\x\\old.png"}, {"shapes", {box}}}).c_str());
        QVERIFY(opened(scratch / "new.json").read(0).annotation.objects[0].mask.bounds() ==
                cv::Rect(2, 3, 4, 4));
    }

    void onlyLabelImagesAreLimitedTo254Classes() {
        const Scratch scratch;
        writePng(scratch / "images/a.png", rasterOf(cv::Mat1b(10, 10, 9)));
        writeFile(scratch / "data.yaml", "names: {1202: zucchini}");
        writeFile(scratch / "labels/a.txt", "1202 0.2 0.2 0.6 0.2 0.6 0.5");
        Path source = scratch.path();
        Problems problems;
        for (const DatasetFormat format :
             {DatasetFormat::Coco, DatasetFormat::Labelme, DatasetFormat::Yolo}) {
            const Dataset dataset({.source = source}, {}, problems);
            source = scratch / "out" / kExportFormatNames[static_cast<int>(format)];
            exportDataset(dataset, source, format);
            TAPCUT_CONTAINS(errorOf([&] { exportDataset(dataset, scratch / "no", DatasetFormat::Voc); }),
                            "1203 classes");
        }
        QVERIFY(readFile(source / "labels/a.txt").starts_with("1202 "));
    }

    void aStackWithAStackOfMasksIsADataset() {
        const Scratch scratch;
        const cv::Mat1w page = cv::Mat1w({1, 3}, {300, 700, 2300});
        writeTiff(scratch / "images/a.tif", {page, page + 1});
        writeTiff(scratch / "masks/a.tif", {cv::Mat1f({1, 3}, {0, 2, 1}), cv::Mat1f({1, 3}, {1, 0, 0})});
        exportDataset(opened(scratch.path()), scratch / "out", DatasetFormat::Masks);
        QVERIFY(same(readPlane(scratch / "out/masks/a.page-2.png"), cv::Mat1b({1, 3}, {1, 0, 0})));
        QVERIFY(same(decode(scratch / "out/images/a.page-2.png").samples, page + 1));
    }

    void untidyCocoLosesNothingInSilence() {
        const Scratch scratch;
        writeBlank(scratch / "a.png");
        const auto object = [](const Json& image, const Json& segmentation) {
            return Json{{"image_id", image}, {"category_id", "1"}, {"segmentation", segmentation}};
        };
        Json file{{"images", {{{"id", 5}, {"file_name", "x/a.png"}}}},
                  {"categories", {{{"id", 1}, {"name", "cat"}}}},
                  {"annotations",
                   {object("5", square(3, 2)), object(5, Json::array({square(1, 6)})),
                    object(6, square(1, 1)), object(5, {{1, 1, 2, 2}})}}};
        writeFile(scratch / "c.json", dumped(file).c_str());
        const Dataset dataset = opened(scratch.path());
        TAPCUT_CONTAINS(notesOf(dataset), "1 annotation of fewer than three points");
        TAPCUT_CONTAINS(notesOf(dataset), "1 annotation whose image_id");
        exportDataset(dataset, scratch / "voc", DatasetFormat::Voc);
        const std::vector<AnnotatedObject> objects = opened(scratch / "voc").read(0).annotation.objects;
        QCOMPARE(objects.size(), 2);
        QCOMPARE(objects[1].mask.area(), 4);
        file["images"].push_back({{"id", 6}, {"file_name", "y/a.png"}});
        writeFile(scratch / "c.json", dumped(file).c_str());
        TAPCUT_CONTAINS(errorOf([&] { opened(scratch / "c.json"); }), "y/a.png: there is no such file");
    }

    void splitsSurviveFromFormatToFormat() {
        const Scratch scratch;
        for (const Path split : {"train", "valid", "old"}) {
            writeBlank(scratch / "set" / split / "images/a.png");
            writeFile(scratch / "set" / split / "labels/a.txt", "0 0.2 0.2 0.6 0.2 0.6 0.5");
        }
        writeFile(scratch / "set/mine.yaml",
                  "train: ../train/images\nval: [../valid/images]\ntest: gone\nnames: [cat]");
        exportDataset(opened(scratch / "set"), scratch / "voc", DatasetFormat::Voc);
        QCOMPARE(readFile(scratch / "voc/ImageSets/Segmentation/val.txt"), "a-2\n");
        exportDataset(opened(scratch / "voc"), scratch / "yolo", DatasetFormat::Yolo);
        QVERIFY(
            readFile(scratch / "yolo/data.yaml").starts_with("train: images/train\nval: images/val\nnames"));
        QCOMPARE(opened(scratch / "yolo").read(1).annotation.objects.size(), 1);
        exportDataset(opened(scratch / "set"), scratch / "set/alone.json", DatasetFormat::Coco);
        QCOMPARE(opened(scratch / "set/alone.json").read(1).path, scratch / "set/valid/images/a.png");
        std::filesystem::rename(scratch / "yolo/labels/val", scratch / "yolo/labels/valid");
        TAPCUT_CONTAINS(notesOf(opened(scratch / "yolo")), "valid/a-2.txt: has no image");

        writeBlank(scratch / "masked/images/val/b.png");
        writeBlank(scratch / "masked/masks/val/b.png", 255);
        QCOMPARE(opened(scratch / "masked").read(0).annotation.objects[0].mask.area(), 100);
    }

    void anExportSpoilsNoOtherData() {
        const Scratch scratch;
        for (const char* name : {"cat", "dog"}) {
            writeBlank(scratch / name / "images" / text(name, ".png"));
            writeBlank(scratch / name / "masks" / text(name, ".png"), 255);
            writeFile(scratch / name / "labels.txt", name);
        }
        const auto exporting = [&](const char* name, const Path& output, bool overwrite = false) {
            return errorOf([&] {
                exportDataset(opened(scratch / name), scratch / output, DatasetFormat::Yolo,
                              {.overwrite = overwrite});
            });
        };
        QCOMPARE(exporting("cat", "out"), "");
        writeBlank(scratch / "cat/images/cat.png", 10);
        QCOMPARE(exporting("cat", "out"), "");
        TAPCUT_CONTAINS(exporting("dog", "out"), "holds an export of");
        TAPCUT_CONTAINS(exporting("dog", "dog"), "holds a data set as masks");
        exportDataset(opened(scratch / "dog"), scratch / "dog", DatasetFormat::Coco);
        QCOMPARE(opened(scratch / "dog/annotations.json").size(), 1);
        writeBlank(scratch / "album/images/dog.png", 77);
        TAPCUT_CONTAINS(exporting("dog", "album"), "is not from an export of this data set");
        QCOMPARE(readPlane(scratch / "album/images/dog.png")(0, 0), 77);
        QVERIFY(!isThere(scratch / "album/labels"));
        QCOMPARE(exporting("dog", "album", true), "");
    }

    void coloursGetTheirOwnNames() {
        const Scratch scratch;
        const auto namesIn = [&](const std::vector<cv::Vec3b>& colours) {
            writePng(scratch / "images/a.png", rasterOf(cv::Mat1b(2, 1, 9)));
            writePng(scratch / "masks/a.png", rasterOf(cv::Mat3b(colours)));
            const Dataset dataset = opened(scratch.path());
            const cv::Mat1b classes = dataset.load(0).classes;
            return dataset.catalog().classNames()[classes(0)] + " " +
                   dataset.catalog().classNames()[classes(1)];
        };
        writeFile(scratch / "labelmap.txt",
                  "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncat:250,50,83::\ndog:51,221,255::\n");
        QCOMPARE(namesIn({{83, 50, 250}, {255, 221, 51}}), "cat dog");
        TAPCUT_CONTAINS(errorOf([&] { namesIn({{83, 50, 250}, {0, 0, 255}}); }), "#ff0000");
        writeFile(scratch / "labels.txt", "background\ncat\ndog\n");
        QCOMPARE(namesIn({{0, 0, 128}, {0, 128, 0}}), "cat dog");
        QCOMPARE(namesIn({{83, 50, 250}, {255, 221, 51}}), "#fa3253 #33ddff");
    }
};

TAPCUT_SUITE(OtherToolsTest)
#include "other_tools_test.moc"
