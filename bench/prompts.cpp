#include <opencv2/imgproc.hpp>

#include "bench/bench.h"
#include "core/io/dataset.h"
#include "core/io/html_page.h"
#include "core/io/images.h"
#include "core/io/model_file.h"
#include "core/learn/metrics.h"
#include "core/segment/segmenter.h"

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
        double stroke = 0;
        double iou = 0;
    };
    std::map<std::string, Totals> ours = {{"default", {}}, {"grabcut", {}}};
    Totals theirs;
    const double share = 1.0 / dataset.size();
    for (int index = 0; index < dataset.size(); ++index) {
        const LabelledImage image = dataset.load(index);
        const Prompts box = normalised(image.given[0], image.image.size());
        cv::Mat1b mask;
        theirs.box += share * bestOf(1, [&] { mask = peerMask(image.image, *box.box); });
        theirs.iou += share * iou(mask, image.classes);
        for (auto& [name, totals] : ours) {
            const std::shared_ptr<const Model> model = loadModel(name);
            const Stopwatch watch;
            Segmenter segmenter(std::make_shared<Pyramid>(image.image), model);
            mask = segmenter.update(box, {}).wholeMask();
            totals.box += share * watch.milliseconds();
            totals.iou += share * iou(mask, image.classes);

            Prompts correction;
            addCorrectingClick(correction, mask, image.classes, 0);
            const uint8_t label = boundsOf(correction.marks, kObject).empty() ? kBackground : kObject;
            totals.stroke +=
                share * strokeToScreen(dataset.catalog().entries[index].image, name.c_str(), *box.box,
                                       {boundsOf(correction.marks, label).tl(), label});
        }
    }
    for (const auto& [name, totals] : ours) {
        compare(text(name, ": a box to a mask, IoU ", fixed(totals.iou, 4)), totals.box,
                text("cv::grabCut, IoU ", fixed(theirs.iou, 4)), theirs.box);
        compare(text(name, ": a further stroke to the overlay"), totals.stroke, "that same call", theirs.box);
    }
}

void largeImages(const Path& data) {
    for (const Path& path : listImages(data / "formats/large")) {
        const cv::Mat3b image = readImage(path);
        const cv::Rect box(image.cols / 5, image.rows / 5, image.cols * 3 / 5, image.rows * 3 / 5);
        const double ours = bestOf(2, [&] {
            Segmenter(std::make_shared<Pyramid>(image), loadModel("default"))
                .update({.box = box}, {})
                .wholeMask();
        });
        compare(text(path.filename().string(), ": a box to a full-size mask"), ours, "cv::grabCut",
                bestOf(1, [&] { peerMask(image, box); }));
    }
}

}  // namespace tapcut::bench
