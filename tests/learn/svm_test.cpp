#include <numeric>

#include "core/base/mat_view.h"
#include "core/learn/objectives/pseudolikelihood.h"
#include "core/learn/objectives/scene_instance.h"
#include "tests/support/literal.h"
#include "tests/support/pictures.h"
#include "tests/support/random_energy.h"
#include "tests/support/suite.h"

using namespace tapcut;
using namespace tapcut::test;

class SvmTest : public QObject {
    Q_OBJECT

    static constexpr int kUnary = 2;

    static BinaryEnergy energyOf(const FeaturePlanes& planes, const Eigen::Vector4d& w) {
        BinaryEnergy energy{toPlane(cv::Mat1f(w[0] * asMat(planes.unary[0]) + w[1] * asMat(planes.unary[1]))),
                            {}};
        for (int d = 0; d < 4; ++d)
            energy.weights.push_back(toPlane(
                cv::Mat1f(w[2] * asMat(planes.pairwise[0][d]) + w[3] * asMat(planes.pairwise[1][d]))));
        return energy;
    }

    /// The truth is the minimum under weights that the learner does not know.
    static std::vector<FeaturePlanes> planted(int count, int width, int height) {
        std::vector<FeaturePlanes> images;
        for (int index = 0; index < count; ++index) {
            const BinaryEnergy first = randomBinaryEnergy(width, height, 4, 1, 2 * index);
            const BinaryEnergy second = randomBinaryEnergy(width, height, 4, 1, 2 * index + 1);
            FeaturePlanes& planes = images.emplace_back(FeaturePlanes{
                {first.bias, second.bias}, {first.weights, second.weights}, {}, {width, height, kUnmarked}});
            planes.truth = GridCut().solve(energyOf(planes, {1, -0.6, 0.25, 0.05}));
        }
        return images;
    }

    static SvmResult fit(const std::vector<FeaturePlanes>& images, const SvmOptions& options) {
        std::vector<std::unique_ptr<Instance>> instances;
        for (const FeaturePlanes& planes : images)
            instances.push_back(std::make_unique<BinaryInstance>(planes));
        std::vector<int> all(images.size());
        std::iota(all.begin(), all.end(), 0);
        return StructuredSvm(std::move(instances)).fit(all, Eigen::Vector4d::Constant(0.1), options);
    }

    struct Constraint {
        Eigen::Vector4d gap;
        double margin;
    };

    /// Every labelling but the truth, with its gap taken from energies rather than from feature sums.
    static std::vector<Constraint> allConstraints(const FeaturePlanes& planes, Objective objective) {
        const double area =
            std::max<double>(static_cast<double>(std::ranges::count(planes.truth, kObject)), 1);
        std::vector<Constraint> constraints;
        forEachLabelling(planes.truth.width(), planes.truth.height(), 2, [&](const Plane<Label>& wide) {
            const Plane<uint8_t> labels = toPlane(cv::Mat1b(asMat(wide)));
            const int wrong = cv::countNonZero(asMat(labels) != asMat(planes.truth));
            if (wrong == 0) return;
            Constraint& constraint = constraints.emplace_back(
                Constraint{Eigen::Vector4d::Zero(), objective == Objective::Margin ? wrong / area : 1});
            for (int axis = 0; axis < 4; ++axis) {
                const BinaryEnergy unit = energyOf(planes, Eigen::Vector4d::Unit(axis));
                constraint.gap[axis] = (evaluate(unit, labels) - evaluate(unit, planes.truth)) / area;
            }
        });
        return constraints;
    }

    /// The ellipsoid method, which needs nothing but the convex objective and its subgradient.
    static double optimumOverAllLabellings(const std::vector<FeaturePlanes>& images, Objective objective,
                                           double c) {
        std::vector<std::vector<Constraint>> all;
        for (const FeaturePlanes& planes : images) all.push_back(allConstraints(planes, objective));
        Eigen::Vector4d w = Eigen::Vector4d::Zero();
        Eigen::Matrix4d shape = 1e4 * Eigen::Matrix4d::Identity();
        double lowest = HUGE_VAL;
        for (int step = 0; step < 600; ++step) {
            double value = w.squaredNorm() / 2;
            Eigen::Vector4d slope = w;
            for (const std::vector<Constraint>& own : all) {
                const Constraint worst = std::ranges::max(
                    own, {}, [&](const Constraint& one) { return one.margin - one.gap.dot(w); });
                if (worst.margin <= worst.gap.dot(w)) continue;
                value += c / static_cast<double>(all.size()) * (worst.margin - worst.gap.dot(w));
                slope -= c / static_cast<double>(all.size()) * worst.gap;
            }
            if (w[2] < 0 || w[3] < 0) {
                slope = -Eigen::Vector4d::Unit(w[2] < 0 ? 2 : 3);
            } else {
                lowest = std::min(lowest, value);
            }
            const Eigen::Vector4d move = shape * slope / std::sqrt(slope.dot(shape * slope));
            w -= move / 5;
            shape = 16.0 / 15 * (shape - 0.4 * move * move.transpose());
        }
        return lowest;
    }

private slots:
    void reachesTheOptimumOverAllLabellings() {
        const std::vector<FeaturePlanes> images = planted(5, 3, 3);
        for (const Objective objective : {Objective::Margin, Objective::ZeroOne}) {
            for (const double c : {3.0, 300.0}) {
                const SvmResult result = fit(images, {.objective = objective,
                                                      .c = c,
                                                      .firstPairwise = kUnary,
                                                      .tolerance = 1e-5,
                                                      .rounds = 200});
                TAPCUT_BELOW(std::abs(result.objective / optimumOverAllLabellings(images, objective, c) - 1),
                             1e-3);
                QVERIFY(result.weights.tail(2).minCoeff() >= 0);
            }
        }
    }

    void everyObjectiveReproducesPlantedLabellings() {
        const std::vector<FeaturePlanes> images = planted(10, 7, 6);
        const auto wrongShare = [&](const Eigen::VectorXd& weights) {
            int wrong = 0;
            for (const FeaturePlanes& planes : images)
                wrong += cv::countNonZero(asMat(GridCut().solve(energyOf(planes, weights))) !=
                                          asMat(planes.truth));
            return wrong / 420.0;
        };
        for (const Objective objective : {Objective::Margin, Objective::Slack, Objective::ZeroOne,
                                          Objective::MarginLoss, Objective::SlackLoss}) {
            TAPCUT_BELOW(
                wrongShare(fit(images, {.objective = objective, .c = 1e8, .firstPairwise = kUnary}).weights),
                0.005);
        }
        TAPCUT_BELOW(wrongShare(fitPseudolikelihood(images, true)), 0.03);
        const Eigen::VectorXd unaryOnly = fitPseudolikelihood(images, false);
        QCOMPARE(unaryOnly.tail(2).norm(), 0);
        TAPCUT_BELOW(wrongShare(unaryOnly), 0.15);
    }

    void ignoredPixelsCountForNothing() {
        const Picture picture = creature(1, {40, 30});
        cv::Mat1b truth = picture.truth.clone();
        truth.rowRange(10, 14) = kUnmarked;
        const Image image(picture.image);
        Cues cues(View(image, {image.bounds()}, image.bounds(), image.size()));
        const BinaryInstance instance(featurePlanes({.unary = {{"histogram"}}, .pairwise = {{"contrast"}}},
                                                    cues, truth, image.bounds()));
        cv::Mat1b labels = picture.truth.clone();
        labels.rowRange(10, 14) = 1 - labels.rowRange(10, 14);
        const Rival rival = instance.describe(toPlane(labels));
        QCOMPARE(rival.hamming, 0);
        QCOMPARE(rival.gap.norm(), 0);
    }

    void sceneFeatureSumsAreItsEnergy() {
        SceneCues cues(Image(creature(1, {40, 30}).image), 1200, false);
        cv::RNG random(1);
        Planes scores(3);
        for (cv::Mat1f& plane : scores) random.fill(plane = cv::Mat1f(30, 40), cv::RNG::NORMAL, 0, 2);
        const SceneFeatures features(cues, scores);
        cv::Mat1w truth(30, 40);
        cv::Mat1w rival(30, 40);
        for (cv::Mat1w* labels : {&truth, &rival}) random.fill(*labels, cv::RNG::UNIFORM, 0, 3);
        std::vector<double> weights(SceneWeights{3}.size());
        for (double& weight : weights) weight = random.uniform(0.0, 1.0);
        const Energy energy = features.energy(weights);
        const double gap = SceneInstance(features, truth)
                               .describe(toPlane(rival))
                               .gap.dot(Eigen::VectorXd::Map(weights.data(), std::ssize(weights)));
        TAPCUT_BELOW(
            std::abs(1200 * gap - evaluate(energy, toPlane(rival)) + evaluate(energy, toPlane(truth))), 0.01);
    }
};

TAPCUT_SUITE(SvmTest)
#include "svm_test.moc"
