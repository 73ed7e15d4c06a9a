#include "core/features/guided_filter.h"

#include <Eigen/LU>
#include <opencv2/imgproc.hpp>

namespace tapcut {
namespace {

Eigen::Map<Eigen::Vector4f> at(const cv::Mat4f& plane, size_t index) {
    return Eigen::Map<Eigen::Vector4f>(const_cast<float*>(plane[0][index].val));
}

}  // namespace

GuidedFilter::GuidedFilter(const cv::Mat3b& guide, int radius, float epsilon)
    : radius_(radius), colours_(guide.size()), inverses_(guide.total(), Eigen::Matrix4f::Zero()) {
    std::transform(guide.begin(), guide.end(), colours_[0], [](const cv::Vec3f& bgr) {
        return cv::Vec4f(bgr[0] - 128, bgr[1] - 128, bgr[2] - 128, 1);
    });
    means_ = mean(colours_);
    for (int channel = 0; channel < 3; ++channel) {
        cv::Mat4f products(guide.size());
        for (size_t i = 0; i < guide.total(); ++i)
            at(products, i) = at(colours_, i) * at(colours_, i)[channel];
        products = mean(products);
        for (size_t i = 0; i < guide.total(); ++i)
            inverses_[i].col(channel) = at(products, i) - at(means_, i) * at(means_, i)[channel];
    }
    for (Eigen::Matrix4f& matrix : inverses_) {
        const Eigen::Matrix3f inverse =
            (matrix.topLeftCorner<3, 3>() + epsilon * Eigen::Matrix3f::Identity()).inverse();
        matrix.setZero();
        matrix.topLeftCorner<3, 3>() = inverse;
    }
}

cv::Mat4f GuidedFilter::mean(const cv::Mat4f& plane) const {
    cv::Mat4f result;
    cv::blur(plane, result, {2 * radius_ + 1, 2 * radius_ + 1});
    return result;
}

cv::Mat1f GuidedFilter::operator()(const cv::Mat1f& plane) const {
    cv::Mat4f work(plane.size());
    for (size_t i = 0; i < plane.total(); ++i) at(work, i) = at(colours_, i) * plane[0][i];
    work = mean(work);
    for (size_t i = 0; i < plane.total(); ++i) {
        const float average = at(work, i)[3];
        const Eigen::Vector4f slope = inverses_[i] * (at(work, i) - at(means_, i) * average);
        at(work, i) = slope + Eigen::Vector4f(0, 0, 0, average - slope.dot(at(means_, i)));
    }
    work = mean(work);
    cv::Mat1f result(plane.size());
    for (size_t i = 0; i < plane.total(); ++i) result[0][i] = at(work, i).dot(at(colours_, i));
    return result;
}

}  // namespace tapcut
