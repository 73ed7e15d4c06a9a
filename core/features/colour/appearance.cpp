#include "core/features/colour/appearance.h"

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"

namespace tapcut {

Appearance::Appearance(Cues& cues) : smooth(4) {
    cv::Mat3f values;
    cues.view().image.convertTo(values, CV_32F);
    Planes bgr;
    cv::split(values, bgr);
    // Chroma counts for more than brightness, which shading changes within one object.
    colour = {mapPlanes([](float b, float g, float r) { return 0.2F * b + 0.5F * g + 0.3F * r; }, bgr[0],
                        bgr[1], bgr[2]),
              mapPlanes([](float g, float r) { return 1.6F * (r - g); }, bgr[1], bgr[2]),
              mapPlanes([](float b, float g, float r) { return 1.2F * ((r + g) / 2 - b); }, bgr[0], bgr[1],
                        bgr[2])};
    parallelFor(4, [&](int index) {
        if (index > 0) {
            smooth[index - 1] = blurred(colour[index - 1], 1.5);
            return;
        }
        edges = squaredGradient(colour);
        // Opening removes lone contours and keeps the areas that are busy throughout.
        cv::Mat1f busy = logOf(edges, 4);
        cv::morphologyEx(blurred(busy, 0.8), busy, cv::MORPH_OPEN, cv::Mat1b(5, 5, 1));
        smooth[3] = blurred(busy, 1.5) * 20;
    });
}

Planes imageCues(Cues& cues) {
    const Appearance& appearance = cues.shared<Appearance>();
    return {logOf(appearance.edges, 4), appearance.smooth[3]};
}

}  // namespace tapcut
