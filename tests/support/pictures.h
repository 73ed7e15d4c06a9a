// Seeded pictures with known masks, and a scratch folder to keep them in.
#pragma once

#include <QTemporaryDir>
#include <opencv2/core.hpp>

#include "core/base/random.h"
#include "core/edit/labelling.h"
#include "core/io/datasets/export.h"
#include "ui/qt_bridge.h"

namespace tapcut::test {

struct Picture {
    cv::Mat3b image;
    cv::Mat1b truth;  ///< 0 and 1.
    cv::Point centre;
    cv::Rect box;  ///< A little loose.
};

/// A reddish four-legged shape on a mottled green ground, in a place that depends on the seed.
Picture creature(int seed, cv::Size size = {200, 150});

/// One that is so faint among others like it that prompts go wrong, and need correcting.
Picture camouflaged(int seed, cv::Size size = {200, 150});

/// Smooth random regions: several parts, with holes. 0 and 255.
cv::Mat1b randomRegions(cv::Size size, int seed);

class Scratch {
public:
    Path operator/(const Path& name) const { return path() / name; }
    Path path() const { return folder_.path().toStdString(); }

    /// images/ and masks/ under `name`.
    Path dataset(const Path& name, int count, int firstSeed = 0) const;

private:
    QTemporaryDir folder_;
};

inline Raster rasterOf(const cv::Mat& samples) {
    return {samples};
}

/// What `segment` makes of one object's prompts.
Labelling labelled(const cv::Mat3b& image, const Prompts& prompts, const std::string& model = "classic",
                   const JobRunner::Extras& extras = {});

/// Throws all that is wrong with it.
Dataset opened(const Path& source);

/// Grey pages of unsigned or float samples. `mode` is libtiff's.
void writeTiff(const Path& path, const std::vector<cv::Mat>& pages, const char* mode = "wb");

/// A PNG's values or palette indices.
cv::Mat1b readPlane(const Path& path);

bool same(const cv::Mat& a, const cv::Mat& b);

}  // namespace tapcut::test
