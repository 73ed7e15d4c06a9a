#include "tests/support/pictures.h"

#include <tiffio.h>

#include <opencv2/imgproc.hpp>

#include "core/base/mat_view.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/models/named_models.h"

namespace tapcut::test {
namespace {

cv::Mat3b mottled(cv::Size size, const cv::Scalar& colour, cv::RNG& random) {
    cv::Mat3f patches(6, 8);
    random.fill(patches, cv::RNG::NORMAL, colour, cv::Scalar::all(12));
    cv::resize(patches, patches, size, 0, 0, cv::INTER_CUBIC);
    cv::Mat3f grain(size);
    random.fill(grain, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(5));
    return cv::Mat3f(patches + grain);
}

}  // namespace

Picture creature(int seed, cv::Size size) {
    cv::RNG random = randomStream(1, seed);
    Picture picture{
        mottled(size, {70, 140, 80}, random),
        cv::Mat1b(size, 0),
        {cvRound(size.width * random.uniform(0.35, 0.65)), cvRound(size.height * random.uniform(0.35, 0.5))}};
    const cv::Size body(size.width / 5, size.height / 6);
    cv::ellipse(picture.truth, picture.centre, body, random.uniform(-15, 15), 0, 360, 1, cv::FILLED);
    for (const int leg : {-3, -1, 1, 3}) {
        const cv::Point hip = picture.centre + cv::Point(leg * body.width / 4, 0);
        cv::line(picture.truth, hip, hip + cv::Point(leg * 2, 2 * body.height), 1, size.width / 28);
    }
    mottled(size, {50, 70, 180}, random).copyTo(picture.image, picture.truth);
    picture.box = grown(cv::boundingRect(picture.truth), size.width / 30) & bounds(picture.truth);
    return picture;
}

Picture camouflaged(int seed, cv::Size size) {
    Picture picture = creature(seed, size);
    cv::Mat3b other;
    cv::flip(creature(seed + 1, size).image, other, -1);
    cv::addWeighted(picture.image, 0.25, other, 0.2, 60, picture.image);
    return picture;
}

cv::Mat1b randomRegions(cv::Size size, int seed) {
    cv::Mat1f field(7, 9);
    randomStream(2, seed).fill(field, cv::RNG::UNIFORM, 0, 1);
    cv::resize(field, field, size, 0, 0, cv::INTER_CUBIC);
    return field > 0.45;
}

Path Scratch::dataset(const Path& name, int count, int firstSeed) const {
    for (int seed = firstSeed; seed < firstSeed + count; ++seed) {
        const Picture picture = creature(seed);
        writePng(*this / name / "images" / text(seed, ".png"), rasterOf(picture.image));
        writePng(*this / name / "masks" / text(seed, ".png"), maskImage(picture.truth));
    }
    return *this / name;
}

Labelling labelled(const cv::Mat3b& image, const Prompts& prompts, const std::string& model,
                   const JobRunner::Extras& extras) {
    return labelImage(image, {loadModel(model)}, {{prompts}}, extras);
}

Dataset opened(const Path& source) {
    Problems problems;
    Dataset dataset({.source = source}, {}, problems);
    dataset.check(problems);
    throwIfAny(problems);
    return dataset;
}

void writeTiff(const Path& path, const std::vector<cv::Mat>& pages, const char* mode) {
    std::filesystem::create_directories(path.parent_path());
    TIFF* tiff = TIFFOpen(path.c_str(), mode);
    for (const cv::Mat& page : pages) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.cols);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.rows);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * page.elemSize()));
        TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                     page.depth() == CV_32F ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        for (int y = 0; y < page.rows; ++y) TIFFWriteScanline(tiff, page.row(y).clone().data, y);
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
}

cv::Mat1b readPlane(const Path& path) {
    const Raster raster = isThere(path) ? decode(path) : Raster();
    return raster.samples.type() == CV_8U ? raster.samples.clone() : cv::Mat();
}

bool same(const cv::Mat& a, const cv::Mat& b) {
    return !a.empty() && a.size() == b.size() && a.type() == b.type() && cv::norm(a, b, cv::NORM_INF) == 0;
}

}  // namespace tapcut::test
