#include "core/segment/stage.h"

#include "core/base/parallel.h"
#include "core/features/colour/boundary_cues.h"

namespace tapcut {

Planes networkInputs(const Network& network, Cues& cues) {
    Planes planes;
    for (const std::string& name : network.inputs) planes.push_back(cues[name]);
    return planes;
}

cv::Mat1f stageBias(const Stage& stage, Cues& cues) {
    cv::Mat1f bias = stage.network.empty() ? cv::Mat1f(cues.view().size(), 0.0F)
                                           : stage.network.apply(networkInputs(stage.network, cues));
    for (const Term& term : stage.unary) {
        if (term.feature == "constant") {
            bias += term.weight;
        } else {
            cv::scaleAdd(cues[term.feature], term.weight, bias, bias);
        }
    }
    return bias;
}

void imposePrompts(cv::Mat1f bias, const View& view, double cost) {
    const auto certain = static_cast<float>(cost);
    const cv::Rect box = view.box;
    for (int y = 0; y < bias.rows; ++y) {
        float* __restrict row = bias[y];
        const uint8_t* marks = view.marks[y];
        const bool inside = y >= box.y && y < box.br().y;
        std::fill(row, row + (inside ? box.x : bias.cols), -certain);
        std::fill(row + box.br().x, row + bias.cols, -certain);
        for (int x = 0, width = bias.cols; x < width; ++x) {
            const float marked = marks[x] == kObject ? certain : -certain;
            row[x] = marks[x] == kUnmarked ? row[x] : marked;
        }
    }
}

cv::Mat1f enlargedScore(const Network& boundary, const Estimate& estimate, const View& view) {
    constexpr int kRows = 8;
    const BoundaryCues cues(estimate, view);
    cv::Mat1f score = cues.score().data == estimate.score.data ? cues.score().clone() : cues.score();
    parallelFor((score.rows + kRows - 1) / kRows, [&](int band) {
        const std::vector<cv::Point> pixels =
            cues.doubtfulPixels({band * kRows, std::min((band + 1) * kRows, score.rows)});
        if (pixels.empty()) return;
        const cv::Mat1f sharpened = boundary.apply(cues.at(pixels));
        for (int index = 0; index < sharpened.cols; ++index) {
            score(pixels[index]) = std::clamp(sharpened(0, index), -kCertain, kCertain);
        }
    });
    return score;
}

}  // namespace tapcut
