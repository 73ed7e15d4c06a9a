#include <opencv2/calib3d.hpp>

#include "bench/bench.h"
#include "bench/plain_loops.h"
#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/infer/expansion.h"
#include "core/infer/solve.h"
#include "core/io/files/html_page.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/images/image_names.h"
#include "core/io/images/masks.h"
#include "core/io/models/named_models.h"
#include "core/segment/segmenter.h"
#include "core/stereo/stereo_energy.h"

namespace tapcut::bench {
namespace {

constexpr int kSweeps = 100;
constexpr float kTemperature = 80;

BinaryEnergy scribbledEnergy(const Path& image, const Path& data) {
    const Marks marks =
        Marks::of(readScribbles(data / "grabcut50/scribbles-dense" / text(image.stem().string(), ".png")));
    return *Segmenter(std::make_shared<Image>(readImage(image)), loadModel("grabcut"))
                .segment({marks}, {.energy = true})
                .energy;
}

template <class AnyEnergy>
double timeSweeps(const AnyEnergy& energy, Method method, float temperature) {
    return bestOf(7, [&] {
        MarginalSolver().solve(
            energy, {.method = method, .temperature = temperature, .iterations = kSweeps, .tolerance = 0});
    });
}

double badPercent(const cv::Mat1f& disparity, const Path& folder, double greyPerPixel) {
    const cv::Mat1f truth = cv::Mat1f(readRawLabels(folder / "disparity.png").values) / greyPerPixel;
    return 100 *
           cv::mean(cv::abs(disparity - truth) > 1, readRawLabels(folder / "nonocc.png").values == 255)[0] /
           255;
}

}  // namespace

void sweeps(const Path& data) {
    const std::vector<Path> images = listImages(data / "grabcut50/images");
    const BinaryEnergy energy = scribbledEnergy(
        *std::ranges::find_if(images,
                              [](const Path& path) { return readImage(path).size() == cv::Size(640, 480); }),
        data);
    const StereoEnergy tsukuba = paperStereoEnergy(readImage(data / "stereo/tsukuba/left.png"),
                                                   readImage(data / "stereo/tsukuba/right.png"), 16);
    std::optional<ThreadLimit> oneThread(1);
    const auto versus = [](const std::string& what, double ours, const auto& problem, float temperature,
                           auto loop) {
        compare(what, ours, "plain loop",
                bestOf(2, [&] { (plainLoops().*loop)(problem, temperature, kSweeps); }));
        compare("", ours, "with -O3 -march=native -ffast-math",
                bestOf(2, [&] { (nativeLoops().*loop)(problem, temperature, kSweeps); }));
    };
    const double meanField = timeSweeps(energy, Method::MeanField, kTemperature);
    versus("100 sweeps, 640x480, one thread: mean field", meanField, energy, kTemperature, &Loops::meanField);
    for (const Method method : {Method::Tap2, Method::Tap3}) {
        const double own = timeSweeps(energy, method, kTemperature);
        report(nameOf(method).title, own, text(fixed(own / meanField, 2), " times mean field"));
    }
    versus("Belief propagation", timeSweeps(energy, Method::BeliefPropagation, kTemperature), energy,
           kTemperature, &Loops::beliefPropagation);
    versus("Gibbs sampling", timeSweeps(energy, Method::Gibbs, kTemperature), energy, kTemperature,
           &Loops::gibbs);
    versus("Tsukuba, 16 labels: mean field",
           timeSweeps(tsukuba.energy, Method::MeanField, tsukuba.temperature), tsukuba.energy,
           tsukuba.temperature, &Loops::labelMeanField);
    oneThread.reset();
    report("100 sweeps, 640x480, all threads: mean field",
           timeSweeps(energy, Method::MeanField, kTemperature));
}

void convergence(const Path& data) {
    std::vector<BinaryEnergy> energies;
    for (const Path& image : listImages(data / "grabcut50/images"))
        energies.push_back(scribbledEnergy(image, data));
    const auto count = static_cast<double>(energies.size());
    for (const auto& [method, temperature] : {std::pair{Method::MeanField, 80.0F},
                                              {Method::Tap2, 80.0F},
                                              {Method::Tap3, 80.0F},
                                              {Method::BeliefPropagation, 80.0F},
                                              {Method::Auto, 40.0F},
                                              {Method::Auto, 10.0F}}) {
        double milliseconds = 0;
        double worstMoving = 0;
        double meanMoving = 0;
        int converged = 0;
        for (const BinaryEnergy& energy : energies) {
            const Plane<uint8_t> cut = GridCut().solve(energy);
            const Plane<uint8_t>* guess = method == Method::Auto ? &cut : nullptr;
            MarginalSolver solver;
            const Stopwatch watch;
            const Marginals settled =
                solver.solve(energy, {.method = method, .temperature = temperature}, guess);
            milliseconds += watch.milliseconds();
            converged += settled.summary.stop == Stop::Converged ? 1 : 0;
            const Marginals next = solver.solve(
                energy, {.method = method, .temperature = temperature, .iterations = 1, .tolerance = 0},
                guess);
            const double moving =
                cv::mean(cv::abs(asMat(next.probability[0]) - asMat(settled.probability[0])) > 1e-3)[0] / 255;
            worstMoving = std::max(worstMoving, moving);
            meanMoving += moving / count;
        }
        report(text(nameOf(method).title, " to rest at T = ", temperature), milliseconds / count,
               text(converged, " of ", count, " converged; ", fixed(100 * meanMoving, 4), "% and at worst ",
                    fixed(100 * worstMoving, 4), "% of pixels move by 0.001 in one more sweep"));
    }
}

void stereo(const Path& data) {
    for (const auto& [name, greyPerPixel, range] : {std::tuple{"tsukuba", 16, 16}, {"teddy", 4, 64}}) {
        const Path folder = data / "stereo" / name;
        const cv::Mat3b left = readImage(folder / "left.png");
        const cv::Mat3b right = readImage(folder / "right.png");
        cv::Mat1f disparity;
        const double ours = bestOf(2, [&] {
            disparity =
                asMat(solve(filteredStereoEnergy(left, right, estimateDisparities(left, right)).energy,
                            {.iterations = kCyclesInTiles}, false)
                          .labels);
        });
        report(name, ours, text(fixed(badPercent(disparity, folder, greyPerPixel), 2), "% bad"));
        const cv::Ptr<cv::StereoSGBM> peer =
            cv::StereoSGBM::create(0, range, 3, 8 * 27, 32 * 27, 0, 0, 0, 0, 0, cv::StereoSGBM::MODE_HH);
        cv::Mat sixteenths;
        compare("", ours, "cv::StereoSGBM", bestOf(2, [&] { peer->compute(left, right, sixteenths); }));
    }
}

}  // namespace tapcut::bench
