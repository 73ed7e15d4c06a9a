#include <hwy/targets.h>

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/features/colour/colour_mixture.h"
#include "core/features/colour/edge_features.h"
#include "core/features/colour/geodesic_cues.h"
#include "core/infer/solve.h"
#include "core/segment/predictors/network.h"
#include "core/stereo/guided_filter.h"
#include "core/stereo/stereo_energy.h"
#include "tests/support/pictures.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class FeaturesTest : public QObject {
    Q_OBJECT

    static double literalLogDensity(const Mixture& mixture, const cv::Vec3d& colour) {
        long double density = 0;
        for (const Gaussian& part : mixture) {
            const std::array<float, 6>& l = part.whitening;
            const cv::Vec3d white = cv::Matx33d(l[0], 0, 0, l[1], l[2], 0, l[3], l[4], l[5]) *
                                    (colour - cv::Vec3d(part.mean[0], part.mean[1], part.mean[2]));
            density += std::exp(static_cast<long double>(part.logScale - white.dot(white)));
        }
        return static_cast<double>(std::log(density));
    }

    static void onEveryTarget(const std::function<void()>& check) {
        for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
            hwy::SetSupportedTargetsForTest(target);
            check();
        }
        hwy::SetSupportedTargetsForTest(0);
    }

private slots:
    void edgeWeightsAreGrabCuts() {
        const cv::Mat3b image = creature(1, {37, 29}).image;
        const auto square = [&](size_t i, size_t j) {
            return cv::norm(cv::Vec3d(image[0][i]) - cv::Vec3d(image[0][j]), cv::NORM_L2SQR);
        };
        double sum = 0;
        double edges = 0;
        for (int d = 0; d < 4; ++d) {
            forEachEdge(37, 29, d, [&](size_t i, size_t j) {
                sum += square(i, j);
                ++edges;
            });
        }
        const std::vector<Plane<float>> weights = edgeWeights(image, {{"contrast", 50}});
        for (int d = 0; d < 4; ++d) {
            forEachEdge(37, 29, d, [&](size_t i, size_t j) {
                TAPCUT_BELOW(std::abs(weights[d][i] - 50 * std::exp(-square(i, j) * edges / (2 * sum)) /
                                                          (d < 2 ? 1 : std::numbers::sqrt2)),
                             1e-4);
            });
        }
    }

    void mixturesAreDensitiesOnEveryTarget() {
        const Picture picture = creature(2, {131, 45});
        const Mixture object = fitMixture(picture.image, picture.truth);
        const Mixture background = fitMixture(picture.image, picture.truth == 0);
        double mass = 0;
        for (int index = 0; index < 64 * 64 * 64; ++index)
            mass += 64 * std::exp(literalLogDensity(
                             object, 4 * cv::Vec3i(index % 64, index / 64 % 64, index / 4096)));
        TAPCUT_BELOW(std::abs(mass - 1), 0.02);
        onEveryTarget([&] {
            const cv::Mat1f ratio = mixtureLogRatio(picture.image, object, background);
            for (size_t i = 0; i < ratio.total(); ++i) {
                TAPCUT_BELOW(std::abs(ratio[0][i] - literalLogDensity(object, picture.image[0][i]) +
                                      literalLogDensity(background, picture.image[0][i])),
                             2e-3);
            }
        });
    }

    void networkMatchesItsDefinitionOnEveryTarget() {
        cv::RNG random(3);
        const auto noise = [&](int rows, int columns) {
            cv::Mat1f values(rows, columns);
            random.fill(values, cv::RNG::NORMAL, 0, 1);
            return values;
        };
        const cv::Mat1f inputs = noise(5, 2003);
        Network network;
        cv::Mat1f expected = inputs.clone();
        for (const int outputs : {7, 4, 1}) {
            const cv::Mat1f weights = noise(outputs, expected.rows);
            const cv::Mat1f biases = noise(outputs, 1);
            network.layers.push_back(
                {expected.rows, {weights.begin(), weights.end()}, {biases.begin(), biases.end()}});
            expected = cv::Mat1f(weights * expected + cv::repeat(biases, 1, inputs.cols));
            if (outputs > 1) expected = cv::max(expected, 0);
        }
        onEveryTarget([&] {
            TAPCUT_BELOW(cv::norm(network.apply({inputs.row(0), inputs.row(1), inputs.row(2), inputs.row(3),
                                                 inputs.row(4)}),
                                  expected, cv::NORM_INF),
                         1e-4);
        });
    }

    void pathLengthsAreNearlyTheShortest() {
        QuadPlane cost(23, 17, Quad::Zero());
        cv::RNG random(4);
        for (Quad& step : cost) step = random.uniform(1.0F, 2.0F);
        cv::Mat1b seeds(17, 23, uint8_t{0});
        seeds(8, 5) = seeds(2, 20) = 1;
        cv::Mat1d expected(17, 23, 1e9);
        expected.setTo(0, seeds);
        for (int visit = 0; visit < 40 * 23 * 17 * 9; ++visit) {
            const cv::Point at(visit / 9 % 23, visit / 9 / 23 % 17);
            const cv::Point step(visit % 3 - 1, visit / 3 % 3 - 1);
            if (bounds(seeds).contains(at + step))
                expected(at) =
                    std::min(expected(at), expected(at + step) + cv::norm(step) * cost(at.x, at.y)[0]);
        }
        const cv::Mat1d lengths = separate(pathLengths(cost, seeds))[2];
        QVERIFY(cv::checkRange(lengths - expected, true, nullptr, -1e-3, 1));
        TAPCUT_BELOW(cv::mean(lengths - expected)[0], 0.05);
    }

    void polygonsCoverThePixelsWhoseCentresTheyHold() {
        const std::vector<cv::Point2f> polygon = {
            {-3.2F, 4.1F}, {25.7F, 1.3F}, {11.4F, 9.9F}, {33.1F, 27.6F}, {2.2F, 18.3F}};
        cv::Mat1b canvas(22, 30, uint8_t{0});
        fillPolygon(canvas, bounds(canvas), polygon, 1);
        for (int i = 0; i < 22 * 30; ++i)
            QCOMPARE(
                canvas[0][i] == 1,
                cv::pointPolygonTest(
                    polygon, cv::Point2f(cv::Point(i % 30, i / 30)) + cv::Point2f(0.5F, 0.5F), false) > 0);
    }

    void theGuidedFilterAveragesEachWindowsRidgeRegression() {
        cv::Mat3b guide(7, 12);
        cv::RNG random(2);
        random.fill(guide, cv::RNG::UNIFORM, 100, 130);
        std::vector<Plane<float>> planes(5, {12, 7});
        for (const Plane<float>& plane : planes) random.fill(asMat(plane), cv::RNG::UNIFORM, 0, 1);
        const std::vector<Plane<float>> given = planes;
        GuidedFilter(guide, 2, 6.5F).apply(planes);
        const auto around = [&](cv::Point centre, auto visit) {
            const cv::Rect window = grown({centre, cv::Size(1, 1)}, 2) & bounds(guide);
            for (int i = 0; i < window.area(); ++i)
                visit(window.tl() + cv::Point(i % window.width, i / window.width), 1.0 / window.area());
        };
        const auto inputs = [&](cv::Point at) {
            return cv::Vec4d(guide(at)[0], guide(at)[1], guide(at)[2], 1);
        };
        for (int index = 0; index < 5 * 84; ++index) {
            const cv::Point pixel(index % 12, index / 12 % 7);
            double expected = 0;
            around(pixel, [&](cv::Point centre, double share) {
                cv::Matx44d normal = cv::Matx44d::diag({6.5, 6.5, 6.5, 0});
                cv::Vec4d target;
                around(centre, [&](cv::Point at, double weight) {
                    normal += weight * inputs(at) * inputs(at).t();
                    target += weight * given[index / 84](at.x, at.y) * inputs(at);
                });
                expected += share * normal.solve(target, cv::DECOMP_LU).dot(inputs(pixel));
            });
            TAPCUT_BELOW(std::abs(planes[index / 84](pixel.x, pixel.y) - expected), 1e-4);
        }
    }

    void theStoreComputesOnceAndForgetsTheOldest() {
        FeatureStore store(20);
        std::string computed;
        for (const char key : std::string("abacab")) {
            const auto value = store.get({key}, [&] {
                computed += key;
                return FeatureStore::Stored{std::make_shared<char>(key), 10};
            });
            QCOMPARE(*static_cast<const char*>(value.get()), key);
        }
        QCOMPARE(computed, "abcb");
    }

    void stereoFindsPlantedDisparities() {
        cv::Mat3b right(80, 150);
        cv::RNG(5).fill(right, cv::RNG::UNIFORM, 0, 256);
        cv::GaussianBlur(right, right, {3, 3}, 0.7);
        cv::Mat1w truth(right.size(), 3);
        truth(cv::Rect(60, 20, 50, 40)) = 9;
        cv::Mat3b left(right.size());
        for (int i = 0; i < 80 * 150; ++i) left[0][i] = right(i / 150, std::max(i % 150 - truth[0][i], 0));
        const int disparities = estimateDisparities(left, right);
        QVERIFY(disparities >= 10 && disparities <= 16);
        for (const auto make : {paperStereoEnergy, filteredStereoEnergy}) {
            const StereoEnergy problem = make(left, right, disparities);
            for (const Method method : {Method::Cut, Method::Tap2, Method::BeliefPropagation}) {
                const Solution solution =
                    solve(problem.energy,
                          {.method = method, .temperature = problem.temperature, .iterations = 20}, false);
                TAPCUT_BELOW(cv::mean(asMat(solution.labels) != truth)[0] / 255, 0.05);
            }
        }
    }
};

TAPCUT_SUITE(FeaturesTest)
#include "features_test.moc"
