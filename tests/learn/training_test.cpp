#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/edit/labelling.h"
#include "core/io/datasets/annotation_file.h"
#include "core/io/images/encode.h"
#include "core/io/models/named_models.h"
#include "core/learn/evaluate/evaluation.h"
#include "core/learn/evaluate/metrics.h"
#include "core/learn/predictors/boosting.h"
#include "core/learn/train.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class TrainingTest : public QObject {
    Q_OBJECT

    static std::vector<LabelledImage> creatures(int count, int firstSeed = 0) {
        std::vector<LabelledImage> images;
        for (int seed = firstSeed; seed < firstSeed + count; ++seed)
            images.push_back({"", creature(seed, {120, 90}).image, creature(seed, {120, 90}).truth});
        return images;
    }

    /// Through the file format, as a user's model goes.
    static std::shared_ptr<const Model> stored(const Trained& trained) {
        return completed(decodeModel("model", encodeModel(trained.model)));
    }

    static Scores scoresOf(const std::shared_ptr<const Model>& model, std::optional<Simulation> simulation) {
        return evaluateImage(creatures(1, 50)[0], simulation, {model}, 1)->scores;
    }

    /// The IoU of the very polygon that scoresOf draws.
    static double polygonAlone() {
        const cv::Mat1b truth = creatures(1, 50)[0].classes;
        cv::RNG random = randomStream(1, 0);
        cv::Mat1b mask(truth.size(), 0);
        fillPolygon(mask, {{}, truth.size()},
                    *simulate(truth, {Gesture::Polygon, 8}, random).find<Vertices>(), 1);
        return iou(mask, truth);
    }

private slots:
    void metricsMatchHandCounts() {
        const cv::Mat1b truth = (cv::Mat1b(1, 6) << 1, 1, 1, 0, 0, 255);
        const cv::Mat1b mask = (cv::Mat1b(1, 6) << 0, 1, 1, 1, 0, 1);
        QCOMPARE(iou(mask, truth), 0.5);
        QCOMPARE(pixelAccuracy(mask, truth), 0.6);
        QCOMPARE(brierScore(cv::Mat1f(1, 6, 0.25F), truth), (3 * 0.5625 + 2 * 0.0625) / 5);
    }

    void theClickUserClicksTheDeepestError() {
        cv::Mat1b truth(60, 80, kBackground);
        truth(cv::Rect(10, 10, 21, 21)) = kObject;
        cv::Mat1b mask(truth.size(), 0);
        mask(cv::Rect(60, 40, 5, 5)) = 1;
        QVERIFY(correctingClick(mask, truth)->pixels(truth.size()).bounds() == cv::Rect(15, 15, 11, 11));
        QVERIFY(correctingClick(mask | truth, truth) == clickAt({62, 42}, kBackground, 2));
        QVERIFY(!correctingClick(truth, truth));
    }

    void simulatedPromptsTellTheTruth() {
        for (int seed = 0; seed < 30; ++seed) {
            const cv::Mat1b truth = randomRegions({90, 70}, seed) / 255;
            cv::RNG random = randomStream(0, seed);
            const cv::Mat1b marks =
                simulate(truth, {Gesture::Scribbles}, random).find<Marks>()->plane({{}, truth.size()});
            QCOMPARE(cv::countNonZero((marks != truth) & (marks != kUnmarked)), 0);
            QVERIFY(!boundsOf(marks, kObject).empty());
            QCOMPARE(cv::countNonZero(truth(*simulate(truth, {Gesture::Box}, random).box(truth.size()))),
                     cv::countNonZero(truth));
            QCOMPARE(simulate(truth, {Gesture::Polygon, 5}, random).find<Vertices>()->size(), 5);
        }
    }

    void exportedTreesComputeWhatWasLearned() {
        LabelledRows rows{cv::Mat1f(3000, 4), {}, std::vector<float>(3000, 1)};
        cv::RNG(1).fill(rows.features, cv::RNG::UNIFORM, -1, 1);
        for (int row = 0; row < 3000; ++row)
            rows.labels.push_back(static_cast<float>((rows.features(row, 1) > 0.2F ? 1 : 0) +
                                                     (rows.features(row, 3) > -0.4F ? 1 : 0)));
        TAPCUT_BELOW(logLoss(boost(rows, 3, 30, {}, {}), rows), 0.1);
    }

    void everyFeatureSetLearnsPolygons() {
        for (const FeatureSet features : {FeatureSet::Basic, FeatureSet::Paper, FeatureSet::All}) {
            const Trained trained = train(creatures(8), {},
                                          {.features = features,
                                           .simulations = {{Gesture::Polygon, 8}},
                                           .examples = 16,
                                           .start = loadModel("classic").get()});
            TAPCUT_BELOW(polygonAlone() + 0.1,
                         scoresOf(stored(trained), Simulation{Gesture::Polygon, 8}).iou);
        }
    }

    void tuningLearnsACueThatTheModelLacks() {
        Model start = *loadModel("classic");
        Recipe& recipe = start.recipes.at(PromptKind::Box);
        const std::string cue = recipe.stages[0].network.inputs.back();
        recipe.stages[0].network.inputs.back() = "constant";
        const Picture picture = creature(1);
        const auto scoreOf = [&](const Recipe& one) {
            return predict(Image(picture.image), {picture.box}, one).score;
        };
        QVERIFY(
            same(scoreOf(withNewCues(recipe, blueprint(FeatureSet::All, PromptKind::Box))), scoreOf(recipe)));
        const Trained trained =
            train(creatures(3), {}, {.simulations = {{Gesture::Box}}, .examples = 4, .start = &start});
        const Network& tuned = trained.model.recipes.at(PromptKind::Box).stages[0].network;
        QCOMPARE(tuned.inputs.back(), cue);
        QVERIFY(tuned.layers[0].weights.back() != 0);
    }

    void undrawnObjectsOfUnfinishedImagesAreNotBackground() {
        const Scratch scratch;
        const ObjectClass kind = newClass("creature", {});
        const auto pair = [](int seed) {
            Picture both;
            cv::hconcat(creature(seed, {80, 60}).image, creature(seed + 20, {80, 60}).image, both.image);
            cv::hconcat(creature(seed, {80, 60}).truth, creature(seed + 20, {80, 60}).truth, both.truth);
            return both;
        };
        for (int seed = 0; seed < 8; ++seed) {
            const bool done = seed == 0;
            const RunMask drawn(pair(seed).truth.colRange(0, done ? 160 : 80));
            writePng(scratch / text(seed, ".png"), {pair(seed).image});
            writeFile(scratch / text(seed, ".png.tapcut"),
                      encodeAnnotation({{160, 60}, {kind}, {{kind.id, "", drawn}}, done}));
        }
        const Dataset dataset = opened(scratch.path());
        QCOMPARE(dataset.catalog().notes.at(0), "Included, but not marked done: 7 images.");
        const LabelledImage half = dataset.load(1);
        QCOMPARE(cv::countNonZero(half.classes == kBackground), 0);
        QVERIFY(same(truthsOf(half).at(0), (half.classes == kObject) / 255));
        const Trained trained = train(loadForTraining({dataset}, false), dataset.catalog().classNames(), {});
        TAPCUT_BELOW(0.9, iou(labelImage(pair(9).image, {stored(trained)}, {{}}).labels, pair(9).truth));
    }

    void networksLearnFromScratch() {
        const Trained trained = train(creatures(6), {}, {.simulations = {{Gesture::Box}}, .examples = 12});
        TAPCUT_BELOW(0.9, scoresOf(stored(trained), Simulation{Gesture::Box}).iou);
    }

    void anAutomaticModelNeedsNoPromptAndTakesStrokes() {
        std::vector<LabelledImage> images = creatures(7);
        for (LabelledImage& image : images) {
            image.image.rowRange(0, 9) = cv::Vec3b(230, 180, 140);
            image.classes.rowRange(0, 9) = 2;
        }
        const LabelledImage unseen = images.back();
        images.pop_back();
        const std::shared_ptr<const Model> model =
            stored(train(images, {"ground", "creature", "sky"}, {.energy = {.c = 1000}}));
        TAPCUT_BELOW(0.98, evaluateImage(unseen, {}, {model}, 0)->scores.accuracy);
        const cv::Mat1b labels = labelImage(unseen.image, {model},
                                            {{{Marks{.further = {{2, clickAt({8, 82}).pixels({120, 90})}}}}}})
                                     .labels;
        QCOMPARE(labels(82, 8), 2);
        QCOMPARE(labels(82, 110), 0);
    }

    void aFewStrokesOnGreyImagesAreEnough() {
        std::vector<LabelledImage> images = creatures(3);
        for (LabelledImage& image : images) {
            cv::transform(image.image, image.image, cv::Matx33f(0, 0, 1, 0, 0, 1, 0, 0, 1));
        }
        const LabelledImage unseen = images.back();
        images.pop_back();
        for (LabelledImage& image : images) {
            for (int y = 0; y < 90; ++y) image.classes.row(y) |= y % 14 == 0 ? 0 : 255;
        }
        const Trained trained = train(images, {"background", "object"}, {});
        QVERIFY(!trained.model.automatic->usesPosition);
        TAPCUT_BELOW(0.85, evaluateImage(unseen, {}, {stored(trained)}, 0)->scores.iou);
        const ThreadLimit limit(1);
        QCOMPARE(encodeModel(train(images, {"background", "object"}, {}).model), encodeModel(trained.model));
    }

    void cancellingKeepsAWorkingModel() {
        std::atomic<bool> flag = false;
        const Watchers watchers{
            [&](const std::string& step, double) { flag = flag || step == "weights"; }, {}, Cancel(flag)};
        const Trained trained = train(
            creatures(8), {},
            {.features = FeatureSet::Paper, .simulations = {{Gesture::Polygon, 8}}, .watchers = watchers});
        QCOMPARE(trained.reports.at(PromptKind::Outline).rounds, 1);
        TAPCUT_BELOW(polygonAlone(), scoresOf(stored(trained), Simulation{Gesture::Polygon, 8}).iou);
    }
};

TAPCUT_SUITE(TrainingTest)
#include "training_test.moc"
