#include "core/base/digest.h"
#include "core/io/images/encode.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class ExportTest : public QObject {
    Q_OBJECT

    using Contents = std::map<Path, Bytes>;

    static Contents contentsOf(const Path& folder) {
        Contents contents;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
            contents[entry.path()] = entry.is_directory() ? "" : digestOf(readFile(entry.path()));
        return contents;
    }

    static QString exporting(const Path& source, const Path& output, DatasetFormat format,
                             const ExportOptions& options = {}) {
        return errorOf([&] { exportDataset(opened(source), output, format, options); });
    }

    static constexpr std::array kFormats = {DatasetFormat::Masks, DatasetFormat::Voc, DatasetFormat::Coco,
                                            DatasetFormat::Yolo, DatasetFormat::Labelme};

private slots:
    void someoneElsesDatasetIsLeftAsItWas() {
        for (const DatasetFormat format : kFormats) {
            const Scratch scratch;
            QCOMPARE(exporting(scratch.dataset("theirs", 2), scratch / "out", format), "");
            const Path sameNames = scratch.dataset("same names", 2);
            writePng(sameNames / "images/1.png", rasterOf(creature(9).image));
            const Path sameImages = scratch.dataset("same images", 2);
            writePng(sameImages / "masks/1.png", maskImage(creature(9).truth));
            // The second time round it is a folder that tapcut did not make.
            for (int round = 0; round < 2; ++round) {
                const Contents before = contentsOf(scratch / "out");
                for (const Path& source : {sameNames, sameImages, scratch.dataset("other names", 2, 5)}) {
                    TAPCUT_CONTAINS(exporting(source, scratch / "out", format), "Write somewhere else");
                    QVERIFY(contentsOf(scratch / "out") == before);
                }
                std::filesystem::remove(scratch / "out/.tapcut-export");
            }
            TAPCUT_CONTAINS(
                exporting(sameImages, scratch / "out",
                          format == DatasetFormat::Voc ? DatasetFormat::Masks : DatasetFormat::Voc),
                "another data set");
            QCOMPARE(exporting(sameNames, scratch / "out", format, {.overwrite = true}), "");
        }
    }

    void anExportFollowsItsSource() {
        for (const DatasetFormat format : kFormats) {
            const Scratch scratch;
            const Path source = scratch.dataset("set", 3);
            QCOMPARE(exporting(source, scratch / "out", format), "");
            writeFile(scratch / "out/notes.md", "mine");
            for (const char* name : {"images/0.png", "masks/0.png"}) std::filesystem::remove(source / name);
            writePng(source / "masks/1.png", maskImage(creature(9).truth));
            QCOMPARE(exporting(source, scratch / "out", format), "");
            for (const auto& [path, digest] : contentsOf(scratch / "out"))
                QVERIFY2(path.stem() != "0", path.c_str());
            TAPCUT_BELOW(cv::countNonZero(opened(scratch / "out").load(0).classes != creature(9).truth), 30);
            QCOMPARE(readFile(scratch / "out/notes.md"), "mine");
        }
    }

    void onlyTheVerySameSourceUpdatesAnExport() {
        const Scratch scratch;
        const Path first = scratch.dataset("first", 2);
        const auto exportFrom = [&](const Path& set, const char* output) {
            Problems problems;
            return errorOf([&] {
                exportDataset(Dataset({scratch.path(), set / "images", set / "masks"}, {}, problems),
                              scratch / output, DatasetFormat::Masks);
            });
        };
        QCOMPARE(exportFrom(first, "out"), "");
        TAPCUT_CONTAINS(exportFrom(scratch.dataset("second", 1), "out"), "an export of another data set");
        std::filesystem::create_directory(scratch / "moved");
        std::filesystem::rename(scratch / "out", scratch / "moved/out");
        QCOMPARE(exportFrom(first, "moved/out"), "");
        QCOMPARE(exporting(scratch / "moved/out", scratch / "moved/out", DatasetFormat::Coco), "");
        std::filesystem::remove_all(first);
        TAPCUT_CONTAINS(exportFrom(scratch.dataset("first", 2, 5), "moved/out"), "no image in common");
    }

    void anUpdateHarmsNothingThatWasAddedOrLinked() {
        const Scratch scratch;
        const Path source = scratch.dataset("set", 2);
        QCOMPARE(exporting(source, scratch / "out", DatasetFormat::Masks), "");
        std::filesystem::rename(scratch / "out/images", scratch / "originals");
        std::filesystem::create_directory_symlink(scratch / "originals", scratch / "out/images");
        for (const char* name : {"images/0.png", "masks/0.png"}) std::filesystem::remove(source / name);
        QCOMPARE(exporting(source, scratch / "out", DatasetFormat::Masks), "");
        QVERIFY(isThere(scratch / "originals/0.png"));
        scratch.dataset("out", 1, 7);
        writeFile(source / "labels.txt", "background\nrenamed\n");
        TAPCUT_CONTAINS(exporting(source, scratch / "out", DatasetFormat::Masks),
                        "whose classes would be renamed");
    }

    void aMaskThatWasCorrectedInAnExportStays() {
        const Scratch scratch;
        const Path source = scratch.dataset("set", 2);
        QCOMPARE(exporting(source, scratch / "out", DatasetFormat::Masks), "");
        writePng(scratch / "out/masks/0.png", maskImage(creature(9).truth));
        TAPCUT_CONTAINS(exporting(source, scratch / "out", DatasetFormat::Masks),
                        "0.png: was changed or added since");
        for (const char* name : {"images/0.png", "masks/0.png"}) std::filesystem::remove(source / name);
        QVERIFY(contains(exportDataset(opened(source), scratch / "out", DatasetFormat::Masks).notes.at(0),
                         "is kept"));
        QVERIFY(isThere(scratch / "out/images/0.png"));
        QVERIFY(same(readPlane(scratch / "out/masks/0.png") / 255, creature(9).truth));
    }

    void anInterruptedExportIsNeverReadAsAWholeOne() {
        const Scratch scratch;
        const Path source = scratch.dataset("set", 4);
        std::atomic<bool> stop = false;
        QString midway;
        const auto readMidway = [&](const std::string&, double) {
            if (!stop.exchange(true)) midway = errorOf([&] { opened(scratch / "out"); });
        };
        QCOMPARE(exporting(source, scratch / "out", DatasetFormat::Voc,
                           {.watchers = {readMidway, {}, Cancel(stop)}}),
                 "");
        TAPCUT_CONTAINS(midway, "holds no annotations");
        QVERIFY(!isThere(scratch / "out"));

        QCOMPARE(exporting(source, scratch / "out", DatasetFormat::Voc), "");
        ExportRecord record = ExportRecord::of(scratch / "out");
        record.complete = false;
        record.write(scratch / "out");
        TAPCUT_CONTAINS(errorOf([&] { opened(scratch / "out"); }), "interrupted");
        QCOMPARE(exporting(source, scratch / "out", DatasetFormat::Voc), "");
        QCOMPARE(opened(scratch / "out").catalog().classNames().at(1), "object");
    }
};

TAPCUT_SUITE(ExportTest)
#include "export_test.moc"
