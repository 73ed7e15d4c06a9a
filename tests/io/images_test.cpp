#include <opencv2/imgproc.hpp>

#include "core/annotate/prompts.h"
#include "core/io/datasets/mask_coding.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/images/tiff_file.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class ImagesTest : public QObject {
    Q_OBJECT

    cv::Mat1b classesOf(const std::vector<Raster>& folder, const MaskHints& hints = {}) const {
        MaskCoding coding;
        for (const Raster& mask : folder) {
            writePng(scratch_ / "mask.png", mask);
            coding.observe(readRawLabels(scratch_ / "mask.png"));
        }
        coding.settle(hints);
        return coding.classesOf(readRawLabels(scratch_ / "mask.png"));
    }

    static cv::Mat1b row(std::initializer_list<uint8_t> values) {
        return cv::Mat1b(std::vector(values), true).t();
    }

    Scratch scratch_;

private slots:
    void exifOrientationIsApplied() {
        cv::Mat3b stored(16, 32, cv::Vec3b(0, 0, 0));
        stored(cv::Rect(0, 0, 8, 8)) = cv::Vec3b(255, 255, 255);
        const std::array<cv::Point, 8> brightCorner = {
            {{0, 0}, {31, 0}, {31, 15}, {0, 15}, {0, 0}, {15, 0}, {15, 31}, {0, 31}}};
        for (int orientation = 1; orientation <= 8; ++orientation) {
            const QByteArray exif =
                QByteArray::fromHex("ffe100224578696600004d4d002a00000008000101120003000000010" +
                                    QByteArray::number(orientation).rightJustified(3, '0') + "000000000000");
            writeFile(scratch_ / "é 写真.JPG",
                      encode(rasterOf(stored), "jpeg").insert(2, exif.toStdString()));
            const cv::Mat3b upright = readImage(scratch_ / "é 写真.JPG");
            QCOMPARE(upright.cols, orientation <= 4 ? 32 : 16);
            QVERIFY(ImageFile(scratch_ / "é 写真.JPG").size() == upright.size());
            TAPCUT_BELOW(200, upright(brightCorner[orientation - 1])[0]);
        }
    }

    void deepImagesUseTheirRealRange() {
        const cv::Mat1w narrow = (cv::Mat1w(1, 3) << 300, 700, 2300);
        writePng(scratch_ / "a.png", rasterOf(narrow));
        writeTiff(scratch_ / "b.tif", {narrow});
        writeTiff(scratch_ / "c.tif", {cv::Mat1f(narrow) / 1e4}, "wl");
        for (const char* name : {"a.png", "b.tif", "c.tif"})
            QVERIFY(same(readImage(scratch_ / name).reshape(1), row({0, 0, 0, 51, 51, 51, 255, 255, 255})));
    }

    void tiffSamplesOfAnyTypeAndLayout() {
        // tifffile wrote them, 20 by 18 pixels. Channel c of pixel (x, y) is 300 + x + 20 y + 1000 c.
        for (const auto& [name, channels] : {std::pair{"float16", 1},
                                             {"int64", 1},
                                             {"uint32", 1},
                                             {"packed-12", 1},
                                             {"tiled-zlib", 1},
                                             {"turned", 1},
                                             {"with-alpha", 1},
                                             {"two-channels", 2},
                                             {"planar-rgb", 3},
                                             {"float-rgb", 3},
                                             {"five-channels", 3}}) {
            cv::Mat values;
            decode(Path(TAPCUT_FIXTURES) / "tiff" / text(name, ".tif")).samples.convertTo(values, CV_32S);
            cv::Mat3i expected(18, 20, cv::Vec3i());
            for (int index = 0; index < 360 * channels; ++index)
                expected(index % 360)[2 - index / 360] = 300 + index % 360 + 1000 * (index / 360);
            cv::Mat red;
            cv::extractChannel(expected, red, 2);
            QVERIFY2(same(values, channels == 1 ? red : expected), name);
        }
    }

    void eachPageOfAStackIsAnImage() {
        const Path stack = scratch_ / "stacks/a.b.TIF";

        writeTiff(scratch_ / "stacks/a.b_mask.tif", {cv::Mat1b(4, 4, 1), cv::Mat1b(4, 4, 2)});
        writeTiff(stack, {cv::Mat1b(4, 4, 10), cv::Mat1b(4, 4, 20)});
        const std::vector<Path> images = listImages(stack.parent_path());
        QCOMPARE(images.size(), 4);
        QCOMPARE(images[1].filename(), "a.b.page-2.TIF");
        QCOMPARE(readImage(images[1])(0, 0)[0], 20);
        QCOMPARE(Companions(stack.parent_path(), images).find(images[1]).filename(), "a.b_mask.page-2.tif");
        const Bytes whole = readFile(stack);
        writeFile(stack, whole.substr(0, whole.size() - 60));
        TAPCUT_CONTAINS(errorOf([&] { readImage(imagesInFile(stack).at(1)); }), "a.b.TIF: is damaged");
    }

    void anyPageOfAnyKindOfStackIsReached() {
        std::vector<cv::Mat> pages(30);
        for (int index = 0; index < 30; ++index) pages[index] = cv::Mat1b(3, 2 + index, index);
        for (const char* mode : {"wb", "wl", "wb8", "wl8"}) {
            writeTiff(scratch_ / "long.tif", pages, mode);
            for (const int index : {29, 0, 13})
                QVERIFY2(same(decode(scratch_ / "long.tif", index + 1).samples, pages[index]), mode);
            // Walking the stack again for each page would take quadratic time.
            QVERIFY(tiffPages(scratch_ / "long.tif") == tiffPages(scratch_ / "long.tif"));
        }
    }

    void aStacksPageMustBeChosen() {
        writeTiff(scratch_ / "stack.tif", {cv::Mat1b(4, 4, 10), cv::Mat1b(4, 4, 20)});
        TAPCUT_CONTAINS(errorOf([&] { readImage(scratch_ / "stack.tif"); }), "has 2 pages");
        QCOMPARE(readImage(scratch_ / "stack.tif", 2)(0, 0)[0], 20);
    }

    void damagedImagesAreErrors() {
        for (const char* format : {"jpeg", "png", "tiff", "bmp", "webp", "ppm"}) {
            const Bytes whole = encode(rasterOf(creature(1).image), format);
            writeFile(scratch_ / "cut", whole.substr(0, whole.size() * 2 / 3));
            TAPCUT_CONTAINS(errorOf([&] { readImage(scratch_ / "cut"); }), "cut: is damaged");
        }
        TAPCUT_CONTAINS(errorOf([&] { readImage(scratch_ / "absent.png"); }), "no such file");
        writeFile(scratch_ / "huge.pgm", "P5 30000 30000 255\n");
        TAPCUT_CONTAINS(errorOf([&] { readImage(scratch_ / "huge.pgm"); }), "30000x30000");
    }

    void scribblesInEveryForm() {
        const cv::Mat1b marks = row({0, 1, 255});
        const cv::Mat4b layer = (cv::Mat4b(1, 3) << cv::Vec4b(0, 0, 0, 255), cv::Vec4b(255, 255, 255, 255),
                                 cv::Vec4b(9, 9, 9, 0));
        Raster edited = classImage(row({2, 0, 1}));
        edited.palette = {0xffffffff, 0, 0xff000000};
        for (const Raster& image : {classImage(marks), rasterOf(marks), transparentImage(layer), edited}) {
            writePng(scratch_ / "s.png", image);
            QVERIFY(same(readScribbles(scratch_ / "s.png"), marks));
        }
        writePng(scratch_ / "s.png", maskImage(row({0, 1})));
        TAPCUT_CONTAINS(errorOf([&] { readScribbles(scratch_ / "s.png"); }), "For a rough mask");
    }

    void masksAreJudgedOverTheFolder() {
        QVERIFY(same(classesOf({rasterOf(row({0, 255}))}), row({0, 1})));
        QVERIFY(same(classesOf({rasterOf(row({0, 3})), rasterOf(row({0, 255}))}), row({0, 255})));
        QVERIFY(same(classesOf({classImage(row({0, 7, 255}))}), row({0, 7, 255})));
        QVERIFY(same(classesOf({rasterOf((cv::Mat1w(1, 3) << 0, 300, 301))}), row({0, 1, 1})));
        const cv::Mat3b colours =
            (cv::Mat3b(1, 3) << cv::Vec3b(0, 0, 200), cv::Vec3b(0, 0, 0), cv::Vec3b(200, 0, 0));
        QVERIFY(same(classesOf({rasterOf(colours)}), row({2, 0, 1})));
        TAPCUT_CONTAINS(errorOf([&] { classesOf({rasterOf(row({0, 128, 255}))}); }), "0, 128, 255");
        QVERIFY(same(classesOf({rasterOf(row({0, 128, 255}))}, {.ignored = 128}), row({0, 255, 1})));
        const cv::Mat1b truth = creature(1).truth;
        QVERIFY(same(classesOf({ImageFile("", encode(maskImage(truth), "jpeg")).decode()}), truth));
    }

    void masksAsEditorsAndScriptsSaveThem() {
        QVERIFY(same(classesOf({rasterOf(row({0, 128, 255}))}, {{{"none", "a", "b"}}}), row({0, 1, 2})));
        QVERIFY(same(classesOf({rasterOf(row({0, 7, 255}))}, {.instances = true}), row({0, 1, 1})));
        QVERIFY(same(classesOf({rasterOf((cv::Mat1w(1, 3) << 0, 2, 65535))}), row({0, 2, 255})));
        for (const uint8_t ink : {0, 255}) {
            const cv::Mat4b layer = (cv::Mat4b(1, 2) << cv::Vec4b(9, 9, 9, 0), cv::Vec4b(ink, ink, ink, 255));
            QVERIFY(same(classesOf({transparentImage(layer)}), row({0, 1})));
        }
        cv::Mat1b square(30, 40, uint8_t{0});
        square(cv::Rect(9, 9, 15, 10)) = 255;
        cv::Mat1b soft;
        cv::blur(square, soft, {3, 3});
        QVERIFY(same(classesOf({rasterOf(soft)}), (soft > 127) / 255));
        cv::Mat1b cells(80, 80, uint8_t{0});
        for (int cell = 0; cell < 255; ++cell) cells(cv::Rect(cell % 16 * 5, cell / 16 * 5, 3, 3)) = cell + 1;
        QVERIFY(same(classesOf({rasterOf(cells)}), (cells > 0) / 255));
    }

    void masksThatAreShownInvertedMeanWhatTheyStore() {
        // Both hold the square from (2, 1) to (5, 4), and call their highest value black.
        for (const char* name : {"booleans.tif", "inverting-lut.tif"}) {
            const cv::Mat1b mask = readRoughMask(Path(TAPCUT_FIXTURES) / "tiff" / name);
            QVERIFY2(cv::boundingRect(mask) == cv::Rect(2, 1, 3, 3), name);
        }
    }

    void foldersAreListedNaturally() {
        for (const char* name : {"10.png", "2.PNG", ".hidden.png", "notes.txt", "2_MASK.png"})
            writeFile(scratch_ / "list" / name, "");
        QVERIFY(
            listFiles(scratch_ / "list", imageExtensions()) ==
            (std::vector{scratch_ / "list/2.PNG", scratch_ / "list/2_MASK.png", scratch_ / "list/10.png"}));
        QVERIFY(Companions(scratch_ / "list", listImages(scratch_ / "list")).find(scratch_ / "list/2.PNG") ==
                scratch_ / "list/2_MASK.png");
    }
};

TAPCUT_SUITE(ImagesTest)
#include "images_test.moc"
