#include "core/io/models/npy.h"

#include <QRegularExpression>
#include <QtEndian>

#include "core/base/mat_view.h"
#include "core/base/parallel.h"

namespace tapcut {
namespace {

constexpr double kLargestCost = 1e30;  // Leaves room to add costs up in floats.

/// A float32 or float64 array of two or three dimensions, in either memory order.
class Array {
public:
    Array(const Path& path, size_t dimensions, const char* shapeName) : path_(path), bytes_(readFile(path)) {
        const QString header = readHeader();
        const auto value = [&](const char* pattern) {
            const QRegularExpressionMatch match = QRegularExpression(pattern).match(header);
            if (!match.hasMatch()) throwDamaged();
            return match.captured(1);
        };
        const QString type = value("'descr': *'?([^',]*)");
        if (type != "<f4" && type != "<f8")
            throw FileError(path, "holds numbers of type ", type.toStdString(),
                            ". Save it as float32 or float64.");
        doubles_ = type == "<f8";
        for (const QString& length :
             value("'shape': *[(]([0-9, ]*)[)]").remove(' ').split(',', Qt::SkipEmptyParts))
            shape_.push_back(length.toInt());
        if (shape_.size() != dimensions || std::ranges::count(shape_, 0) > 0) throwShape(shapeName);
        const size_t height = shape_[0];
        const size_t width = shape_[1];
        const size_t depth = dimensions == 3 ? shape_[2] : 1;
        const double needed =
            (doubles_ ? 8.0 : 4.0) * static_cast<double>(height * width) * static_cast<double>(depth);
        if (needed > static_cast<double>(std::ssize(bytes_) - start_)) throwDamaged();
        strides_ = {width * depth, depth, 1};
        if (value("'fortran_order': *(True|False)") == "True") strides_ = {1, height, height * width};
    }

    int size(int axis) const { return shape_[axis]; }

    double operator()(int y, int x, int k = 0) const {
        const size_t index = y * strides_[0] + x * strides_[1] + k * strides_[2];
        const char* numbers = bytes_.data() + start_;
        const double value = doubles_ ? qFromLittleEndian<double>(numbers + 8 * index)
                                      : qFromLittleEndian<float>(numbers + 4 * index);
        if (std::abs(value) <= kLargestCost) return value;
        throw FileError(path_, "holds ", std::isnan(value) ? "NaN" : text(value), " at [", y, ", ", x,
                        shape_.size() == 3 ? text(", ", k) : "",
                        "]. Every cost must be finite; use a large one, such as 1e6, to forbid a label.");
    }

    [[noreturn]] void throwShape(const std::string& wanted) const {
        std::string shape;
        for (const int length : shape_) shape += text(shape.empty() ? "" : ", ", length);
        throw FileError(path_, "has the shape (", shape, "). It must be ", wanted, ".");
    }

private:
    [[noreturn]] void throwDamaged() const {
        throw FileError(path_, "is damaged, cut short or not a .npy file. Save it again with numpy.save.");
    }

    /// After the magic word come a version, and the header's length in two bytes, or four from version 2.
    QString readHeader() {
        if (!bytes_.starts_with("\x93NUMPY") || bytes_.size() < 12) throwDamaged();
        const char* field = bytes_.data() + 8;
        const bool wide = bytes_.at(6) > 1;
        const qsizetype length = wide ? qFromLittleEndian<quint32>(field) : qFromLittleEndian<quint16>(field);
        start_ = (wide ? 12 : 10) + length;
        if (start_ > std::ssize(bytes_)) throwDamaged();
        return QString::fromLatin1(bytes_.data() + start_ - length, length);
    }

    Path path_;
    Bytes bytes_;
    qsizetype start_ = 0;
    bool doubles_ = false;
    std::vector<int> shape_;
    std::array<size_t, 3> strides_{};
};

/// Each pixel's lowest cost goes into the offset, so that a large common part costs no precision.
void readUnary(const Path& path, Energy& energy) {
    const Array costs(path, 3, "(height, width, labels)");
    if (costs.size(2) > kMaxLabels)
        costs.throwShape(text("(height, width, labels) with at most ", kMaxLabels, " labels"));
    energy.unary.assign(costs.size(2), {costs.size(1), costs.size(0)});
    std::vector<double> values(costs.size(2));
    for (int y = 0; y < costs.size(0); ++y) {
        for (int x = 0; x < costs.size(1); ++x) {
            for (int k = 0; k < costs.size(2); ++k) values[k] = costs(y, x, k);
            const double lowest = std::ranges::min(values);
            energy.offset += lowest;
            for (int k = 0; k < costs.size(2); ++k)
                energy.unary[k](x, y) = static_cast<float>(values[k] - lowest);
        }
    }
}

/// Padded so that the numbers start on a multiple of 64 bytes.
Bytes headerOf(const char* type, const std::vector<int>& shape) {
    std::string fields = text("{'descr': '", type, "', 'fortran_order': False, 'shape': (");
    for (const int length : shape) fields += text(length, ", ");
    fields += ")}";
    constexpr size_t kLength = 118;
    fields.resize(kLength - 1, ' ');
    return Bytes("\x93NUMPY\x01\x00", 8) + static_cast<char>(kLength) + '\0' + fields + '\n';
}

template <class T>
void writeArray(const Path& path, const char* type, const std::vector<T>& values,
                const std::vector<int>& shape) {
    writeFile(path, headerOf(type, shape)
                        .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
}

}  // namespace

Energy readEnergy(const EnergyFiles& files) {
    Energy energy;
    readUnary(files.unary, energy);
    const int width = energy.width();
    const int height = energy.height();
    const std::string edgeShape =
        text("(", height, ", ", width, ", 2 or 4), to match ", files.unary.string());
    const Array edges(files.edges, 3, edgeShape.c_str());
    if (edges.size(0) != height || edges.size(1) != width || (edges.size(2) != 2 && edges.size(2) != 4))
        edges.throwShape(edgeShape);
    PairTerm& term = energy.terms.emplace_back();
    term.weights.assign(edges.size(2), {width, height});
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            for (int d = 0; d < edges.size(2); ++d) {
                if (term.weights[d].contains(x + kDirections[d].dx, y + kDirections[d].dy))
                    term.weights[d](x, y) = static_cast<float>(edges(y, x, d));
            }
        }
    }
    const int labels = energy.labels();
    std::vector<float> table = truncatedLinearTable(labels, 1);
    if (!files.pairs.empty()) {
        const std::string pairShape = text("(", labels, ", ", labels, "), to match ", files.unary.string());
        const Array pairs(files.pairs, 2, pairShape.c_str());
        if (pairs.size(0) != labels || pairs.size(1) != labels) pairs.throwShape(pairShape);
        for (int pair = 0; pair < labels * labels; ++pair)
            table[pair] = static_cast<float>(pairs(pair / labels, pair % labels));
    }
    term.tables.assign(edges.size(2), table);
    return energy;
}

void writeEnergy(const EnergyFiles& files, const Energy& energy) {
    writePlanes(files.unary, energy.unary);
    writePlanes(files.edges, energy.terms.front().weights);
    if (!files.pairs.empty())
        writeArray(files.pairs, "<f4", energy.terms.front().tables.front(),
                   {energy.labels(), energy.labels()});
}

void writePlanes(const Path& path, const std::vector<Plane<float>>& planes) {
    writePlanes(path, asMat(planes[0]).size(), static_cast<int>(planes.size()),
                [&](int plane, cv::Rect band) { return asMat(planes[plane])(band); });
}

void writePlanes(const Path& path, cv::Size size, int count,
                 const std::function<cv::Mat1f(int plane, cv::Rect band)>& bandOf) {
    constexpr double kBandValues = 2e6;
    const int rows = cvCeil(kBandValues / size.width / count);
    writeFileInPieces(path, [&](const ByteSink& sink) {
        sink(headerOf("<f4", {size.height, size.width, count}));
        for (int top = 0; top < size.height; top += rows) {
            const cv::Rect band(0, top, size.width, std::min(rows, size.height - top));
            cv::Mat1f byPlane(count, band.area());
            parallelFor(count, [&](int plane) {
                bandOf(plane, band).copyTo(byPlane.row(plane).reshape(1, band.height));
            });
            const cv::Mat1f byPixel = byPlane.t();
            sink({byPixel.ptr<char>(), byPixel.total() * sizeof(float)});
        }
    });
}

void writeLabels(const Path& path, const Plane<Label>& labels) {
    writeArray(path, "<i4", std::vector<int32_t>(labels.begin(), labels.end()),
               {labels.height(), labels.width()});
}

}  // namespace tapcut
