#include <opencv2/imgproc.hpp>

#include "bench/bench.h"
#include "core/edit/labelling.h"
#include "core/io/datasets/dataset.h"
#include "core/io/images/decode.h"
#include "core/io/models/named_models.h"
#include "core/learn/evaluate/metrics.h"
#include "core/learn/simulate/simulate.h"

namespace tapcut::bench {
namespace {

cv::Mat1b peerMask(const cv::Mat3b& image, cv::Rect box) {
    cv::Mat1b mask;
    cv::Mat background;
    cv::Mat object;
    // It needs some background to learn from.
    if (box.size() == image.size()) box = {1, 1, box.width - 2, box.height - 2};
    cv::grabCut(image, mask, box, background, object, 5, cv::GC_INIT_WITH_RECT);
    return mask & 1;
}

}  // namespace

void prompts(const Path& data) {
    Problems problems;
    const Dataset dataset({.source = data / "grabcut50"}, {.shapes = data / "grabcut50/boxes"}, problems);
    throwIfAny(problems);
    struct Totals {
        double box = 0;
        std::vector<double> strokes;
        double iou = 0;
    };
    std::map<std::string, Totals> ours = {{"classic", {}}, {"grabcut", {}}};
    Totals theirs;
    const double share = 1.0 / dataset.size();
    for (int index = 0; index < dataset.size(); ++index) {
        const LabelledImage image = dataset.load(index);
        const Prompts box = image.given[0];
        cv::Mat1b mask;
        theirs.box += share * bestOf(1, [&] { mask = peerMask(image.image, *box.box(image.image.size())); });
        theirs.iou += share * iou(mask, image.classes);
        for (auto& [name, totals] : ours) {
            const std::shared_ptr<const Model> model = loadModel(name);
            const Stopwatch watch;
            mask = labelImage(image.image, {model}, {{box}}).labels;
            totals.box += share * watch.milliseconds();
            totals.iou += share * iou(mask, image.classes);

            const std::optional<Stroke> wrong = correctingClick(mask, image.classes);
            if (!wrong) continue;
            totals.strokes.push_back(strokeToScreen(dataset.catalog().entries[index].image, name.c_str(),
                                                    *box.box(image.image.size()),
                                                    clickAt(wrong->points[0], wrong->label, 4)));
        }
    }
    for (const auto& [name, totals] : ours) {
        compare(text(name, ": a box to a mask, IoU ", fixed(totals.iou, 4)), totals.box,
                text("cv::grabCut, IoU ", fixed(theirs.iou, 4)), theirs.box);
        compare(text(name, ": a further stroke to the overlay"), cv::mean(totals.strokes)[0],
                "that same call", theirs.box);
    }
}

void largeImages(const Path& data) {
    for (const Path& path : listImages(data / "formats/large")) {
        const cv::Mat3b image = readImage(path);
        const cv::Rect box(image.cols / 5, image.rows / 5, image.cols * 3 / 5, image.rows * 3 / 5);
        const double theirs = bestOf(1, [&] { peerMask(image, box); });
        for (const char* name : {"default", "classic"}) {
            const std::shared_ptr<const Model> model = loadModel(name);
            // Once only, because a second time would find the embeddings.
            compare(text(name, ", ", path.filename().string(), ": a box to a full-size mask"),
                    bestOf(1, [&] { labelImage(image, {model}, {{{box}}}); }), "cv::grabCut", theirs);
        }
    }
}

}  // namespace tapcut::bench
