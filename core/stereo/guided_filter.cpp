#include "core/stereo/guided_filter.h"

#include <Eigen/LU>
#include <functional>

#include "core/base/parallel.h"

namespace tapcut {
namespace {

/// Four quantities of four planes: a column is one SIMD vector.
using Lanes = Eigen::Matrix4f;

/// Means over squares, row by row, so that only a few rows are ever held.
class RunningMeans {
public:
    /// `fill` is asked for each row once, in order.
    RunningMeans(int width, int height, int radius, std::function<void(int, Lanes*)> fill)
        : height_(height),
          radius_(radius),
          fill_(std::move(fill)),
          recent_(width, 2 * radius + 2, Lanes::Zero()),
          columns_(width + 2 * radius + 1, Lanes::Zero()),
          means_(width) {
        for (int y = 0; y < radius; ++y) advanceTo(y);
    }

    const Lanes* nextRow() {
        advanceTo(y_ + radius_);
        const int width = recent_.width();
        const int rows = covered(y_++, height_);
        Lanes sum = Lanes::Zero();
        for (int x = 0; x <= 2 * radius_; ++x) sum += columns_[x];
        for (int x = 0; x < width; ++x) {
            means_[x] = sum * (1 / static_cast<float>(rows * covered(x, width)));
            sum += columns_[x + 2 * radius_ + 1] - columns_[x];
        }
        return means_.data();
    }

private:
    int covered(int centre, int length) const {
        return std::min(centre + radius_ + 1, length) - std::max(centre - radius_, 0);
    }

    void advanceTo(int y) {
        Lanes* entering = recent_.row(y % recent_.height());
        const Lanes* leaving = recent_.row((y + 1) % recent_.height());
        if (y < height_) {
            fill_(y, entering);
        } else {
            std::fill_n(entering, recent_.width(), Lanes::Zero());
        }
        for (int x = 0; x < recent_.width(); ++x) columns_[x + radius_] += entering[x] - leaving[x];
    }

    int height_;
    int radius_;
    int y_ = 0;
    std::function<void(int, Lanes*)> fill_;
    Plane<Lanes> recent_;
    std::vector<Lanes> columns_;
    std::vector<Lanes> means_;
};

}  // namespace

GuidedFilter::GuidedFilter(const cv::Mat3b& guide, int radius, float epsilon)
    : radius_(radius),
      colours_(guide.cols, guide.rows, Eigen::Vector4f::Zero()),
      windows_(guide.cols, guide.rows, {Eigen::Vector3f::Zero(), Eigen::Matrix3f::Zero()}) {
    std::transform(guide.begin(), guide.end(), colours_.begin(), [](const cv::Vec3f& bgr) {
        return Eigen::Vector4f(bgr[0] - 128, bgr[1] - 128, bgr[2] - 128, 1);
    });
    RunningMeans moments(guide.cols, guide.rows, radius, [&](int y, Lanes* row) {
        for (int x = 0; x < guide.cols; ++x) row[x].noalias() = colours_(x, y) * colours_(x, y).transpose();
    });
    for (int y = 0; y < guide.rows; ++y) {
        const Lanes* row = moments.nextRow();
        for (int x = 0; x < guide.cols; ++x) {
            const Eigen::Vector3f mean = row[x].col(3).head<3>();
            const Eigen::Matrix3f covariance = row[x].topLeftCorner<3, 3>() - mean * mean.transpose();
            windows_(x, y) = {mean, (covariance + epsilon * Eigen::Matrix3f::Identity()).inverse()};
        }
    }
}

void GuidedFilter::apply(std::span<Plane<float>> planes) const {
    parallelFor(static_cast<int>((planes.size() + 3) / 4), [&](int group) {
        const std::span rest = planes.subspan(4 * group);
        applyToFour(rest.first(std::min<size_t>(rest.size(), 4)));
    });
}

void GuidedFilter::applyToFour(std::span<Plane<float>> planes) const {
    const int width = colours_.width();
    const int height = colours_.height();
    // With fewer than four planes, the last fills the spare lanes.
    const auto rowsAt = [&](int y) {
        const auto row = [&](size_t lane) { return planes[std::min(lane, planes.size() - 1)].row(y); };
        return std::array{row(0), row(1), row(2), row(3)};
    };
    RunningMeans products(width, height, radius_, [&](int y, Lanes* row) {
        const auto in = rowsAt(y);
        for (int x = 0; x < width; ++x)
            row[x].noalias() =
                Eigen::Vector4f(in[0][x], in[1][x], in[2][x], in[3][x]) * colours_(x, y).transpose();
    });
    RunningMeans fits(width, height, radius_, [&](int y, Lanes* row) {
        const Lanes* means = products.nextRow();
        for (int x = 0; x < width; ++x) {
            const Statistics& window = windows_(x, y);
            const Eigen::Matrix<float, 4, 3> covariances =
                means[x].leftCols<3>() - means[x].col(3).lazyProduct(window.mean.transpose());
            const Eigen::Matrix<float, 4, 3> slopes = covariances * window.inverseCovariance;
            row[x].leftCols<3>() = slopes;
            row[x].col(3) = means[x].col(3) - slopes * window.mean;
        }
    });
    for (int y = 0; y < height; ++y) {
        const Lanes* means = fits.nextRow();
        const auto out = rowsAt(y);
        for (int x = 0; x < width; ++x) {
            const Eigen::Vector4f values = means[x] * colours_(x, y);
            for (int lane = 0; lane < 4; ++lane) out[lane][x] = values[lane];
        }
    }
}

}  // namespace tapcut
