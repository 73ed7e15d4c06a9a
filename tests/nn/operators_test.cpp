#include <cmath>
#include <opencv2/core.hpp>

#include "core/base/parallel.h"
#include "core/nn/cpu/cpu_operators.h"
#include "core/nn/token_grid.h"
#include "tests/support/suite.h"

using namespace tapcut;

class OperatorsTest : public QObject {
    Q_OBJECT

    cv::Mat1f noise(int rows, int width, double spread = 1) {
        cv::Mat1f values(rows, width);
        random_.fill(values, cv::RNG::NORMAL, 0, spread);
        return values;
    }
    nn::Tensor up(const cv::Mat1f& values) const {
        return operators_.upload(values.rows, values.cols, values[0]);
    }
    cv::Mat1f down(const nn::Tensor& tensor) const {
        return cv::Mat1f(operators_.download(tensor), true).reshape(1, tensor.rows);
    }

    /// One head, as the papers write it.
    static cv::Mat1f literalAttention(const cv::Mat1f& queries, const cv::Mat1f& keys,
                                      const cv::Mat1f& values) {
        cv::Mat1f weights = queries * keys.t() / std::sqrt(queries.cols);
        for (int row = 0; row < weights.rows; ++row) {
            cv::Mat1f own = weights.row(row);
            cv::exp(own - std::ranges::max(own), own);
            own /= cv::sum(own)[0];
        }
        return weights * values;
    }

    const nn::Operators& operators_ = nn::cpuOperators();
    cv::RNG random_{1};

private slots:
    void productsMatchTheLiteralOnes() {
        for (int round = 0; round < 20; ++round) {
            const int inputs = random_.uniform(1, 200);
            const int outputs = random_.uniform(1, 100);
            const int parts = random_.uniform(1, 4);
            const cv::Mat1f input = noise(random_.uniform(1, 200), parts * inputs) + 1;
            const cv::Mat1f weights = noise(outputs, inputs, 1 / std::sqrt(inputs));
            const cv::Mat1f biases = noise(1, outputs);
            const cv::Mat1f expected = input.reshape(1, parts * input.rows) * weights.t() +
                                       cv::repeat(biases, parts * input.rows, 1);
            for (const auto& [precision, bound] :
                 {std::pair{nn::Precision::Float, 1e-4}, {nn::Precision::Integer, 0.15}}) {
                const nn::Linear linear =
                    operators_.pack({outputs, inputs, weights[0], biases[0]}, precision, round % 2 == 0);
                TAPCUT_BELOW(cv::norm(down(operators_.apply(up(input), {linear})),
                                      expected.reshape(1, input.rows), cv::NORM_INF),
                             bound);
            }
        }
    }

    void theLargestBytesDoNotSaturate() {
        cv::Mat1f input(3, 256, 1.0F);
        input.col(0) = 0;
        const cv::Mat1f weights(16, 256, 1.0F);
        const nn::Linear linear =
            operators_.pack({16, 256, weights[0], weights[0]}, nn::Precision::Integer, false);
        TAPCUT_BELOW(cv::norm(down(operators_.apply(up(input), {linear})) - 256, cv::NORM_INF), 1e-2);
    }

    void geluStaysWithinItsBound() {
        cv::Mat1f input(1, 4001);
        for (int i = 0; i < input.cols; ++i) input(i) = static_cast<float>(i - 2000) / 100;
        const cv::Mat1f output = down(operators_.apply(up(input), {nn::Activation::Gelu}));
        for (int i = 0; i < input.cols; ++i)
            TAPCUT_BELOW(std::abs(output(i) - input(i) * std::erfc(-input(i) / std::sqrt(2)) / 2), 1e-4);
    }

    void theOtherStepsMatchTheLiteralOnes() {
        for (const int width : {4, 37, 96}) {
            const cv::Mat1f input = noise(72, 2 * width, 3) + 5;
            const cv::Mat1f term = noise(72, width);
            const cv::Mat1f scale = noise(1, width);
            const cv::Mat1f shift = noise(1, width);
            const cv::Mat1f vectors = noise(3, width);
            cv::Mat1f parts = cv::Mat(input + cv::repeat(term, 1, 2)).reshape(1, 144);
            for (int row = 0; row < parts.rows; ++row) {
                cv::Scalar mean;
                cv::Scalar spread;
                cv::meanStdDev(parts.row(row), mean, spread);
                parts.row(row) =
                    cv::max(cv::Mat((parts.row(row) - mean[0]) / spread[0]).mul(scale) + shift, 0);
            }
            const cv::Mat1f expected = cv::Mat(parts * vectors.t()).reshape(1, 72);
            const nn::Tensor output =
                operators_.apply(up(input), {nn::Add{up(term)}, nn::Norm{up(scale), up(shift), 0},
                                             nn::Activation::Relu, nn::Dot{up(vectors)}});
            TAPCUT_BELOW(cv::norm(down(output), expected, cv::NORM_INF), 1e-3);
            cv::Mat1f largest;
            cv::reduce(expected(cv::Rect(1, 8, 4, 4)), largest, 0, cv::REDUCE_MAX);
            TAPCUT_BELOW(cv::norm(down(operators_.pool(output.columns(1, 4))).row(2), largest, cv::NORM_INF),
                         1e-3);
        }
    }

    void attentionMatchesTheLiteralOneAtAnyThreadCount() {
        for (int round = 0; round < 20; ++round) {
            const int depth = 4 * random_.uniform(1, 20);
            const cv::Mat1f queries = noise(random_.uniform(1, 300), 2 * depth, round);
            const cv::Mat1f keys = noise(random_.uniform(1, 300), 2 * depth);
            const cv::Mat1f values = noise(keys.rows, 2 * depth);
            const nn::Attention attention{up(queries), up(keys), up(values), 2};
            const cv::Mat1f output = down(operators_.attend(attention));
            for (const cv::Range head : {cv::Range(0, depth), {depth, 2 * depth}})
                TAPCUT_BELOW(cv::norm(output.colRange(head),
                                      literalAttention(queries.colRange(head), keys.colRange(head),
                                                       values.colRange(head)),
                                      cv::NORM_INF),
                             2e-4);
            const ThreadLimit limit(1);
            QCOMPARE(cv::norm(down(operators_.attend(attention)), output, cv::NORM_INF), 0);
        }
    }

    void aWindowSeesItsOwnSquareAndItsPadding() {
        constexpr int kSide = 14;
        const nn::TokenGrid grid{9, 8, 2};
        const cv::Mat1f tokens = noise(grid.tokens(), 8);
        const cv::Mat1f padding = noise(1, 8);
        const std::vector<nn::Window> windows = grid.windows(kSide, false);
        const cv::Mat1f output = down(
            operators_.attend({up(tokens), up(tokens), up(tokens), 1, &windows, up(padding), up(padding)}));
        for (int token = 0; token < grid.tokens(); token += 7) {
            cv::Mat1f seen = cv::repeat(padding, kSide * kSide, 1);
            for (int other = 0; other < grid.tokens(); ++other) {
                const nn::TokenGrid::Place own = grid.placeOf(token);
                const nn::TokenGrid::Place place = grid.placeOf(other);
                if (own.x / kSide == place.x / kSide && own.y / kSide == place.y / kSide)
                    tokens.row(other).copyTo(seen.row(place.y % kSide * kSide + place.x % kSide));
            }
            TAPCUT_BELOW(
                cv::norm(output.row(token), literalAttention(tokens.row(token), seen, seen), cv::NORM_INF),
                1e-4);
        }
    }
};

TAPCUT_SUITE(OperatorsTest)
#include "operators_test.moc"
