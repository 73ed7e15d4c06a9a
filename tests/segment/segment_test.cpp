#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/edit/labelling.h"
#include "core/features/pretrained/verdict.h"
#include "core/infer/solve.h"
#include "core/io/models/named_models.h"
#include "core/learn/evaluate/metrics.h"
#include "core/learn/simulate/examples.h"
#include "core/segment/cutout.h"
#include "tests/support/pictures.h"
#include "tests/support/random_energy.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class SegmentTest : public QObject {
    Q_OBJECT

    static cv::Mat1b maskOf(const cv::Mat3b& image, const Prompts& prompts, const char* model = "classic") {
        return labelled(image, prompts, model).labels * 255;
    }

private slots:
    void everyPromptFindsTheObject() {
        const Picture picture = creature(1, {300, 220});
        cv::RNG random(1);
        for (const Gesture gesture :
             {Gesture::Scribbles, Gesture::Clicks, Gesture::Box, Gesture::Polygon, Gesture::RoughMask}) {
            const Prompts prompts = simulate(picture.truth, {gesture, 12}, random);
            for (const char* model : {"default", "classic"})
                TAPCUT_BELOW(0.93, iou(maskOf(picture.image, prompts, model), picture.truth));
            if (gesture != Gesture::Clicks)
                TAPCUT_BELOW(0.9, iou(maskOf(picture.image, prompts, "grabcut"), picture.truth));
        }
    }

    void theMaskIsTheMinimumOfTheSavedEnergy() {
        for (const cv::Size size : {cv::Size(200, 150), {1000, 800}}) {
            const Picture picture = creature(2, size);
            for (const char* model : {"default", "classic", "grabcut"}) {
                for (const Prompts& prompts :
                     {Prompts{picture.box}, Prompts{picture.box, clickAt(picture.centre, kBackground)}}) {
                    const Labelling result = labelled(picture.image, prompts, model, {.energy = true});
                    QVERIFY(same(cv::Mat1b(asMat(solve(*result.energy, {}, false).labels)), result.labels));
                    QCOMPARE(result.labels(picture.centre), 2 - prompts.size());
                }
            }
        }
    }

    void aSmallObjectsFrameHasSureBackgroundRoundIt() {
        const Image image(creature(1).image);
        const Recipe& recipe = loadModel("classic")->recipes.at(PromptKind::Marks);
        // A weak score, which edges outweigh: with a free border, filling the frame would be the minimum.
        Estimate estimate{{20, 20, 30, 30}, {}, cv::Mat1f(90, 90, -0.05F), std::make_shared<Verdict>()};
        estimate.score(cv::Rect(30, 30, 30, 30)) = kCertain;
        Level level = levelOf(
            recipe, refine(recipe, estimate, firstView(image, {clickAt({35, 35})}, recipe, estimate)));
        GridCut solver;
        const int area = cv::countNonZero(cut(level, recipe, solver));
        QVERIFY2(area >= 90 && area < 150, text(area).c_str());
    }

    void anyLabellingCanBeHeld() {
        for (int seed = 0; seed < 20; ++seed) {
            BinaryEnergy energy = randomBinaryEnergy(23, 17, 4, 3, seed);
            for (Plane<float>& weights : energy.weights)
                std::ranges::transform(weights, weights.begin(),
                                       [](float weight) { return std::abs(weight); });
            const cv::Mat1b labels = randomRegions({23, 17}, seed) / 255;
            hold(energy, labels, 1);
            QVERIFY(same(asMat(GridCut().solve(energy)), labels));
        }
    }

    void grabCutMarksCost450() {
        const Picture picture = creature(3);
        const BinaryEnergy energy = foldToBinary(
            *labelled(picture.image, {picture.box, clickAt(picture.centre)}, "grabcut", {.energy = true})
                 .energy);
        QCOMPARE(energy.bias(picture.centre.x, picture.centre.y), 450);
        QCOMPARE(energy.bias(0, 0), -450);
    }

    void theMaskDependsOnNeitherHistoryNorThreadsNorExtras() {
        const Picture picture = creature(4, {400, 300});
        for (const char* model : {"default", "classic", "grabcut"}) {
            Segmenter used(std::make_shared<Image>(picture.image), loadModel(model));
            used.segment({clickAt({9, 9})}, {.map = Request::Map::Live});
            used.segment({cv::Rect(5, 5, 90, 90)}, {.draft = true});
            const RunMask mask = used.segment({picture.box}, {.map = Request::Map::Exact}).mask;
            const ThreadLimit limit(1);
            QVERIFY(mask == RunMask(maskOf(picture.image, {picture.box}, model)));
        }
    }

    void aCorrectionTakesEffectAndLeavesDistantPartsAlone() {
        Picture picture = creature(5, {400, 300});
        cv::addWeighted(picture.image, 0.25, creature(6, {400, 300}).image, 0.2, 60, picture.image);
        const cv::Mat1b before = maskOf(picture.image, {picture.box});
        const cv::Point click = picture.box.tl() + cv::Point(8, 8);
        QCOMPARE(before(click), 0);
        const cv::Mat1b after = maskOf(picture.image, {picture.box, clickAt(click)});
        QCOMPARE(after(click), 255);
        cv::Mat1b changed = before != after;
        cv::circle(changed, click, 130, 0, cv::FILLED);
        TAPCUT_BELOW(cv::countNonZero(changed), 10);
    }

    void withNothingToSeeThePromptsShapeStands() {
        const cv::Mat3b flat(120, 160, cv::Vec3b(90, 90, 90));
        const std::vector<cv::Point2f> polygon = {{30, 20}, {130, 30}, {120, 100}, {40, 90}};
        cv::Mat1b shape(flat.size(), 0);
        fillPolygon(shape, bounds(shape), polygon, 1);
        for (const char* model : {"default", "classic", "grabcut"}) {
            TAPCUT_BELOW(0.7, iou(maskOf(flat, {polygon}, model), shape));
            TAPCUT_BELOW(0.3 * 80 * 60, cv::countNonZero(maskOf(flat, {cv::Rect(40, 30, 80, 60)}, model)));
        }
    }

    void degenerateInputsGiveMasks() {
        const Picture picture = creature(7);
        for (const char* model : {"default", "classic", "grabcut"}) {
            TAPCUT_BELOW(0.9, iou(maskOf(picture.image, {bounds(picture.image)}, model), picture.truth));
            QCOMPARE(cv::countNonZero(maskOf(picture.image, {clickAt(picture.centre, kBackground)}, model)),
                     0);
            for (const cv::Size size : {cv::Size(1, 1), {2, 2}, {300, 1}, {3, 400}, {1, 70000}, {70000, 2}}) {
                const cv::Mat3b sliver(size, cv::Vec3b(1, 2, 3));
                QCOMPARE(maskOf(sliver, {clickAt({0, 0})}, model)(0, 0), 255);
                QVERIFY(maskOf(sliver, {cv::Rect(0, 0, 1, 1)}, model).size() == size);
                QVERIFY(maskOf(sliver, {Vertices{{0, 0}, {1, 0}, {1, 1}}}, model).size() == size);
            }
        }
    }

    void aBoxOnAVeryLongImageGivesAMask() {
        cv::Mat3b column(1'000'000, 1, cv::Vec3b(30, 30, 30));
        column.rowRange(400'000, 600'000) = cv::Vec3b(40, 90, 220);
        for (const char* model : {"default", "classic", "grabcut"}) {
            const cv::Rect found =
                cv::boundingRect(maskOf(column, {cv::Rect(0, 350'000, 1, 300'000)}, model));
            QVERIFY(found.y >= 350'000 && found.y <= 400'000 && found.br().y >= 600'000 &&
                    found.br().y <= 650'000);
        }
    }

    void promptsThatDoNotFitAreRefused() {
        const cv::Mat3b image = creature(1).image;
        TAPCUT_CONTAINS(errorOf([&] { maskOf(image, {cv::Rect(300, 0, 9, 9)}); }),
                        "outside the 200x150 image");
        TAPCUT_CONTAINS(errorOf([&] { maskOf(image, {Vertices{{-9, 0}, {-5, 0}, {-5, 5}}}); }), "outside");
    }

    void aLargeImageKeepsItsBoundaryAndAMarkedWire() {
        Picture picture = creature(8, {2400, 1800});

        const cv::Point tip(picture.centre.x, 20);
        cv::line(picture.image, picture.centre, tip, {50, 70, 180}, 3);
        cv::line(picture.truth, picture.centre, tip, 1, 3);
        const Stroke wire{.points = {picture.centre, tip}};
        const cv::Mat1b mask = maskOf(picture.image, {picture.box, wire});
        TAPCUT_BELOW(0.93, boundaryAccuracy(mask, picture.truth));
        QVERIFY(wire.pixels(mask.size()).without(RunMask(mask)).empty());
    }

    void grabCutEnlargesItsCutToTheTrueBoundary() {
        const Picture picture = creature(8, {2400, 1800});
        const Labelling result = labelled(picture.image, {picture.box}, "grabcut", {.energy = true});
        TAPCUT_BELOW(0.98, boundaryAccuracy(result.labels, picture.truth));
        QVERIFY(same(cv::Mat1b(asMat(solve(*result.energy, {}, false).labels)), result.labels));
    }

    void whatNoClassClaimsGoesToTheNearest() {
        cv::Mat3b image(120, 300, cv::Vec3b(128, 128, 128));
        cv::Mat1b marks(image.size(), kUnmarked);
        for (const uint8_t label : {1, 2, 3}) {
            const cv::Point centre(100 * label - 50, 60);
            cv::circle(image, centre, 12, cv::Scalar(label == 1, label == 2, label == 3) * 255, cv::FILLED);
            cv::circle(marks, centre, 4, label, cv::FILLED);
        }
        const cv::Mat1b labels = labelled(image, {Marks::of(marks)}).labels;
        for (const int label : {1, 2, 3}) QCOMPARE(labels(5, 100 * label - 50), label);
    }

    void severalClassesCompete() {
        for (const auto& [size, model] : {std::pair{cv::Size(200, 150), "default"},
                                          {{1100, 800}, "default"},
                                          {{1100, 800}, "classic"},
                                          {{1100, 800}, "grabcut"}}) {
            Picture picture = creature(9, size);
            const cv::Rect sky(0, 0, size.width, size.height / 9);
            picture.image(sky) = cv::Vec3b(230, 180, 140);
            picture.truth(sky) = 5;
            cv::Mat1b marks(size, kUnmarked);
            for (const int y : {sky.height / 2, picture.centre.y, size.height - 6}) {
                const cv::Rect stroke(picture.centre.x - size.width / 8, y, size.width / 4, 3);
                picture.truth(stroke).copyTo(marks(stroke));
            }
            const Labelling result =
                labelled(picture.image, {Marks::of(marks)}, model, {.map = Request::Map::Exact});
            TAPCUT_BELOW(0.97, pixelAccuracy(result.labels, picture.truth));
            TAPCUT_BELOW(cv::norm(result.probability.over(0, bounds(marks)) +
                                      result.probability.over(1, bounds(marks)) +
                                      result.probability.over(5, bounds(marks)) - 1,
                                  cv::NORM_INF),
                         1e-3);
        }
    }

    void aCutoutHasSoftEdgesAndNoFringe() {
        cv::Mat1f alpha(90, 90, 0.0F);
        cv::circle(alpha, {45, 45}, 28, 1, cv::FILLED);
        cv::GaussianBlur(alpha, alpha, {5, 5}, 0.8);
        cv::Mat3b image;
        cv::blendLinear(cv::Mat3b(90, 90, cv::Vec3b(20, 20, 220)), cv::Mat3b(90, 90, cv::Vec3b(20, 220, 20)),
                        alpha, 1 - alpha, image);
        const cv::Mat4b result = cutout(image, alpha > 0.5);
        for (int i = 0; i < 90 * 90; ++i) {
            TAPCUT_BELOW(std::abs(result[0][i][3] / 255.0 - alpha[0][i]), 0.12);
            if (result[0][i][3] > 25) TAPCUT_BELOW(result[0][i][1], 40);
        }
    }
};

TAPCUT_SUITE(SegmentTest)
#include "segment_test.moc"
