#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/learn/evaluate/metrics.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class FineDetailTest : public QObject {
    Q_OBJECT

    static cv::Mat3b picture(const cv::Mat1b& truth, int ground, int figure, double noise) {
        cv::Mat1f grey(truth.size());
        cv::RNG(1).fill(grey, cv::RNG::NORMAL, ground, noise);
        cv::add(grey, figure - ground, grey, truth);
        cv::Mat3b image;
        cv::cvtColor(cv::Mat1b(grey), image, cv::COLOR_GRAY2BGR);
        return image;
    }

    static void addModelsAndNoise() {
        QTest::addColumn<QString>("model");
        QTest::addColumn<double>("noise");
        for (const char* model : {"classic", "default"}) {
            for (const double noise : {0, 6}) QTest::addRow("%s, noise %g", model, noise) << model << noise;
        }
    }

private slots:
    void aBoxFindsAThinCurve_data() { addModelsAndNoise(); }
    void aBoxFindsAThinCurve() {
        QFETCH(const QString, model);
        QFETCH(const double, noise);
        for (const auto& [side, width] : {std::pair{400, 3}, {3000, 8}}) {
            std::vector<cv::Point> points;
            for (int x = side / 10; x < side * 9 / 10; ++x)
                points.emplace_back(x, cvRound(side * (0.5 + 0.3 * std::sin(9.0 * x / side))));
            cv::Mat1b truth(side, side, uint8_t{0});
            cv::polylines(truth, points, false, 1, width - 1);
            const cv::Rect box = grown(cv::boundingRect(truth), side / 40);
            TAPCUT_BELOW(
                0.85,
                iou(labelled(picture(truth, 220, 40, noise), {box}, model.toStdString()).labels, truth));
        }
    }

    void aClickFindsASpeck_data() { addModelsAndNoise(); }
    void aClickFindsASpeck() {
        QFETCH(const QString, model);
        QFETCH(const double, noise);
        for (const auto& [side, radius] : {std::pair{4000, 10}, {1200, 5}, {3000, 40}}) {
            cv::Mat1b truth(side, side, uint8_t{0});
            const cv::Point centre(side / 3, side / 2);
            cv::circle(truth, centre, radius, 1, cv::FILLED);
            cv::Mat1b spots = truth.clone();
            cv::circle(spots, centre + cv::Point(5 * radius, radius), radius, 1, cv::FILLED);
            TAPCUT_BELOW(
                0.85,
                iou(labelled(picture(spots, 20, 200, noise), {clickAt(centre)}, model.toStdString()).labels,
                    truth));
        }
    }

    void aMaskOfManySpecksKeepsThemAll_data() { addModelsAndNoise(); }
    void aMaskOfManySpecksKeepsThemAll() {
        QFETCH(const QString, model);
        QFETCH(const double, noise);
        for (const bool withLargeOne : {false, true}) {
            cv::Mat1b truth(2048, 2048, uint8_t{0});
            for (int spot = 0; spot < 100; ++spot)
                cv::circle(truth, {100 + spot % 10 * 200, 100 + spot / 10 * 200}, 5, 1, cv::FILLED);
            const RunMask specks(truth);
            if (withLargeOne) cv::circle(truth, {1000, 1000}, 110, 1, cv::FILLED);
            const cv::Mat1b found =
                labelled(picture(truth, 20, 200, noise), {RoughMask{RunMask(truth)}}, model.toStdString())
                    .labels;
            QVERIFY(specks.partsUnder(RunMask(found)) == specks);
            TAPCUT_BELOW(0.85, iou(found, truth));
        }
    }

    void aShapeThatIsOnlyGuessedIsNotCertain() {
        const cv::Mat3b flat(120, 160, cv::Vec3b(90, 90, 90));
        for (const char* model : {"classic", "default", "grabcut"}) {
            const Labelling result =
                labelled(flat, {cv::Rect(40, 30, 80, 60)}, model, {.map = Request::Map::Exact});
            TAPCUT_BELOW(std::ranges::max(result.probability.over(kObject, bounds(flat))), 0.99);
        }
    }
};

TAPCUT_SUITE(FineDetailTest)
#include "fine_detail_test.moc"
