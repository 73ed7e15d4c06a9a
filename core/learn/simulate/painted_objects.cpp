#include "core/learn/simulate/painted_objects.h"

#include <opencv2/imgproc.hpp>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/features/plane_math.h"
#include "core/image/resample.h"

namespace tapcut {
namespace {

enum class Motif { Curve, Branches, Specks, Glow };

constexpr int kShift = 4;  // Of OpenCV's fixed-point coordinates.

cv::Point2d placeIn(cv::Size size, cv::RNG& random) {
    const double x = random.uniform(0.12, 0.88);
    return {x * size.width, random.uniform(0.12, 0.88) * size.height};
}

void paintCurve(cv::Mat1b& ink, cv::Point2d at, double heading, int width, int forks, cv::RNG& random) {
    const cv::Rect2d room(8, 8, ink.cols - 16, ink.rows - 16);
    double turn = 0;
    for (int steps = random.uniform(40, 160); steps > 0; --steps) {
        turn = 0.92 * turn + random.gaussian(0.02);
        heading += turn;
        const cv::Point2d next = at + 3 * cv::Point2d(std::cos(heading), std::sin(heading));
        if (!room.contains(next)) return;
        cv::line(ink, at * (1 << kShift), next * (1 << kShift), 255, width, cv::LINE_AA, kShift);
        at = next;
        if (forks > 0 && random.uniform(0, 35) == 0)
            paintCurve(ink, at, heading + random.uniform(-1.3, 1.3), std::max(width - 1, 1), forks - 1,
                       random);
    }
}

/// How much of each pixel one object covers, from 0 to 1.
cv::Mat1f paintOne(Motif motif, cv::Size size, double scale, cv::RNG& random) {
    cv::Mat1b ink(size, 0);
    const cv::Point2d at = placeIn(size, random);
    const double radius = 2.5 + 14 * scale * random.uniform(0.7, 1.3);
    if (motif == Motif::Curve || motif == Motif::Branches) {
        const double inwards = std::atan2(size.height / 2.0 - at.y, size.width / 2.0 - at.x);
        paintCurve(ink, at, inwards, 1 + cvRound(6 * scale), motif == Motif::Branches ? 2 : 0, random);
    } else {
        const cv::Size2d axes(2 * radius, 2 * radius * random.uniform(0.6, 1.0));
        cv::ellipse(ink, cv::RotatedRect(at, axes, random.uniform(0.0F, 180.0F)), 255, cv::FILLED,
                    cv::LINE_AA);
    }
    cv::Mat1f cover;
    ink.convertTo(cover, CV_32F, 1 / 255.0);
    cover =
        blurred(cover, motif == Motif::Glow ? radius * random.uniform(0.25, 0.7) : random.uniform(0.4, 0.8));
    cv::normalize(cover, cover, 1, 0, cv::NORM_INF);
    return cover;
}

cv::Scalar colourNear(double grey, double tint, cv::RNG& random) {
    return {grey + random.gaussian(tint), grey + random.gaussian(tint), grey + random.gaussian(tint)};
}

LabelledImage paintImage(Motif motif, const cv::Mat3b& host, cv::RNG& random) {
    const cv::Size size{random.uniform(300, 720), random.uniform(300, 720)};
    const double tint = random.uniform(0, 2) * 25.0;
    const double ground = motif == Motif::Glow ? random.uniform(5.0, 50.0) : random.uniform(20.0, 240.0);
    const double texture = motif == Motif::Glow || random.uniform(0, 2) == 0 ? random.uniform(0.0, 0.1)
                                                                             : random.uniform(0.3, 0.9);
    cv::Mat3f picture;
    resized(host, size).convertTo(picture, CV_32F, texture);
    picture += colourNear(ground, tint, random) - cv::mean(picture);
    const double contrast = random.uniform(60.0, 190.0);
    const cv::Scalar colour = colourNear(ground + (ground < 128 ? contrast : -contrast), 1.5 * tint, random);

    LabelledImage result{.name = "painted", .classes = cv::Mat1b(size, kBackground)};
    const double scale = std::pow(random.uniform(0.0, 1.0), 1.5);
    const bool isSpot = motif == Motif::Specks || motif == Motif::Glow;
    for (int count = isSpot ? random.uniform(1, 25) : 1; count > 0; --count) {
        const cv::Mat1f cover = paintOne(motif, size, scale, random);
        if (cv::countNonZero(result.classes & (cover > 0.1)) > 0) continue;
        cv::blendLinear(cv::Mat3f(size, cv::Vec3d(colour.val)), picture, cover, 1 - cover, picture);
        result.objects = {RunMask(cover > 0.5)};
        result.objects[0].paint(result.classes, kObject);
    }
    cv::Mat3f noise(size);
    random.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0),
                cv::Scalar::all(random.uniform(0, 3) * random.uniform(0.0, 5.0)));
    cv::Mat(picture + noise).convertTo(result.image, CV_8U);
    return result;
}

}  // namespace

std::vector<LabelledImage> paintedObjects(const std::vector<LabelledImage>& hosts, int count, uint64_t seed) {
    std::vector<LabelledImage> images(count);
    parallelFor(count, [&](int index) {
        cv::RNG random = randomStream(~seed, index);
        images[index] =
            paintImage(static_cast<Motif>(index % 4), hosts[index * hosts.size() / count].image, random);
    });
    return images;
}

}  // namespace tapcut
