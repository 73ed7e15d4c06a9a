#include "core/learn/predictors/network_fit.h"

#include <array>
#include <numbers>

#include "core/base/parallel.h"

namespace tapcut {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr int kParts = 2;  // Of a batch, for threads. Fixed, so that the result does not depend on them.
constexpr int kPartSize = 256;
constexpr int kReportedSteps = 200;
constexpr float kWeightDecay = 0.03F;

/// Each layer's weights, with its biases as a last column.
using Parameters = std::vector<Eigen::MatrixXf>;

struct Pixel {
    const PixelSamples* image;
    Eigen::Index column;
};

struct Standardiser {
    Eigen::ArrayXf mean;
    Eigen::ArrayXf spread;
};

Standardiser measureInputs(const std::vector<Pixel>& pixels) {
    Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(pixels[0].image->features.rows());
    Eigen::ArrayXd squares = sum;
    for (const Pixel& pixel : pixels) {
        sum += pixel.image->features.col(pixel.column).array().cast<double>();
        squares += pixel.image->features.col(pixel.column).array().cast<double>().square();
    }
    const auto count = static_cast<double>(pixels.size());
    return {(sum / count).cast<float>(),
            (squares / count - (sum / count).square()).max(0.01).sqrt().cast<float>()};
}

Parameters randomParameters(Eigen::Index inputs, std::vector<int> widths, cv::RNG& random) {
    widths.push_back(1);
    Parameters parameters;
    for (const int outputs : widths) {
        Eigen::MatrixXf& layer = parameters.emplace_back(Eigen::MatrixXf::Zero(outputs, inputs + 1));
        for (float& weight : layer.leftCols(inputs).reshaped())
            weight = static_cast<float>(random.gaussian(1 / std::sqrt(inputs)));
        inputs = outputs;
    }
    return parameters;
}

/// A stored network takes raw inputs; training is better conditioned on standardised ones.
Parameters unpack(const Network& network, const Standardiser& inputs) {
    Parameters parameters;
    for (const Layer& layer : network.layers) {
        const auto outputs = static_cast<Eigen::Index>(layer.biases.size());
        parameters.emplace_back(outputs, layer.inputs + 1)
            << Eigen::Map<const RowMajor>(layer.weights.data(), outputs, layer.inputs),
            Eigen::Map<const Eigen::VectorXf>(layer.biases.data(), outputs);
    }
    auto first = parameters[0].leftCols(inputs.mean.size());
    parameters[0].rightCols(1) += first * inputs.mean.matrix();
    first *= inputs.spread.matrix().asDiagonal();
    return parameters;
}

std::vector<Layer> pack(Parameters parameters, const Standardiser& inputs) {
    auto first = parameters[0].leftCols(inputs.mean.size());
    first *= inputs.spread.inverse().matrix().asDiagonal();
    parameters[0].rightCols(1) -= first * inputs.mean.matrix();
    std::vector<Layer> layers;
    for (const Eigen::MatrixXf& matrix : parameters) {
        const RowMajor weights = matrix.leftCols(matrix.cols() - 1);
        const Eigen::VectorXf biases = matrix.rightCols(1);
        layers.push_back({static_cast<int>(weights.cols()),
                          {weights.data(), weights.data() + weights.size()},
                          {biases.begin(), biases.end()}});
    }
    return layers;
}

Parameters gradientOver(const Parameters& parameters, const std::array<Pixel, kPartSize>& batch,
                        const Standardiser& inputs, double& errorSum) {
    // A row per pixel, and a last column of ones for the biases.
    std::vector<Eigen::MatrixXf> activations;
    for (const Eigen::MatrixXf& layer : parameters)
        activations.emplace_back(Eigen::MatrixXf::Ones(kPartSize, layer.cols()));
    for (int row = 0; row < kPartSize; ++row) {
        activations[0].row(row).head(inputs.mean.size()) =
            (batch[row].image->features.col(batch[row].column).array() - inputs.mean) / inputs.spread;
    }
    for (size_t layer = 0; layer + 1 < parameters.size(); ++layer) {
        activations[layer + 1].leftCols(parameters[layer].rows()) =
            (activations[layer] * parameters[layer].transpose()).cwiseMax(0);
    }
    Eigen::MatrixXf error = activations.back() * parameters.back().transpose();
    for (int row = 0; row < kPartSize; ++row) {
        const auto [image, column] = batch[row];
        const float miss = 1 / (1 + std::exp(-std::clamp(error(row), -20.0F, 20.0F))) - image->labels[column];
        error(row) = image->importance[column] * miss * (1 - image->leniency * std::abs(miss));
    }
    errorSum += error.cwiseAbs().sum();
    Parameters gradient(parameters.size());
    for (size_t layer = parameters.size(); layer-- > 0;) {
        gradient[layer] = error.transpose() * activations[layer];
        if (layer == 0) break;
        const Eigen::Index width = parameters[layer].cols() - 1;
        error = (error * parameters[layer].leftCols(width))
                    .cwiseProduct((activations[layer].leftCols(width) * 1e30F).cwiseMin(1))
                    .eval();
    }
    return gradient;
}

}  // namespace

PixelSamples drawPixels(const Planes& planes, const cv::Mat1b& isObject, const cv::Mat1f& interest, int count,
                        float total, cv::RNG& random) {
    const double step = cv::sum(interest)[0] / count;
    std::vector<int> drawn;
    double credit = random.uniform(0.0, step);
    for (int i = 0; step > 0 && i < static_cast<int>(interest.total()); ++i) {
        for (credit += interest[0][i]; credit >= step; credit -= step) drawn.push_back(i);
    }
    const auto size = static_cast<Eigen::Index>(drawn.size());
    PixelSamples samples{Eigen::MatrixXf(planes.size(), size), Eigen::ArrayXf(size), Eigen::ArrayXf(size)};
    for (Eigen::Index column = 0; column < size; ++column) {
        const int i = drawn[column];
        for (int row = 0; const cv::Mat1f& plane : planes) samples.features(row++, column) = plane[0][i];
        samples.labels[column] = isObject[0][i] != 0 ? 1 : 0;
        samples.importance[column] = 1 / interest[0][i];
    }
    if (size > 0) samples.importance *= total / samples.importance.sum();
    return samples;
}

void fitNetwork(Network& network, const std::vector<int>& hidden, const std::vector<PixelSamples>& images,
                cv::RNG& random, const Watchers& watchers) {
    std::vector<Pixel> pixels;
    for (const PixelSamples& image : images) {
        for (Eigen::Index column = 0; column < image.labels.size(); ++column)
            pixels.push_back({&image, column});
    }
    if (pixels.empty()) return;
    const Standardiser inputs = measureInputs(pixels);
    const bool fresh = network.empty();
    Parameters parameters =
        fresh ? randomParameters(inputs.mean.size(), hidden, random) : unpack(network, inputs);
    const int steps = fresh ? static_cast<int>(std::max<size_t>(pixels.size() / 80, 2000)) : 1000;
    const float peakRate = fresh ? 6e-3F : 7e-4F;

    Parameters momentum = parameters;
    for (Eigen::MatrixXf& layer : momentum) layer.setZero();
    Parameters variance = momentum;
    std::array<double, kParts> errorSums{};
    for (int step = 1; step <= steps; ++step) {
        if (watchers.cancel.requested()) return;
        std::array<std::array<Pixel, kPartSize>, kParts> batch{};
        for (auto& part : batch) {
            for (Pixel& pixel : part) pixel = pixels[random.uniform(0, static_cast<int>(pixels.size()))];
        }
        std::array<Parameters, kParts> gradients;
        parallelFor(kParts, [&](int part) {
            gradients[part] = gradientOver(parameters, batch[part], inputs, errorSums[part]);
        });
        if (step % kReportedSteps == 0 && watchers.onLoss) {
            watchers.onLoss("networks",
                            (errorSums[0] + errorSums[1]) / (kReportedSteps * kParts * kPartSize));
            errorSums = {};
        }
        const auto time = static_cast<float>(step);
        const float rate = peakRate * std::min(time / 100, 1.0F) *
                           (1 + std::cos(std::numbers::pi_v<float> * time / static_cast<float>(steps))) / 2;
        for (size_t layer = 0; layer < parameters.size(); ++layer) {
            // The tiny offset keeps the moments of dead units out of the slow denormal range.
            const Eigen::ArrayXXf gradient = (gradients[0][layer] + gradients[1][layer]).array() + 1e-15F;
            momentum[layer] = 0.9F * momentum[layer].array() + 0.1F * gradient;
            variance[layer] = 0.99F * variance[layer].array() + 0.01F * gradient.square();
            parameters[layer].array() -=
                rate * (momentum[layer].array() / (variance[layer].array().sqrt() + 1e-8F) +
                        kWeightDecay * parameters[layer].array());
        }
    }
    network.layers = pack(parameters, inputs);
}

}  // namespace tapcut
