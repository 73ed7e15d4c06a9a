#include "core/features/colour/colour_cues.h"

#include <array>

#include "core/base/parallel.h"
#include "core/features/colour/appearance.h"
#include "core/features/colour/colour_tree.h"
#include "core/features/shape/seeds.h"

namespace tapcut {
namespace {

// Stored models were trained on these very numbers. To change one, add a cue under a new name.
constexpr int kCells = 48;    // Few enough that one stroke gives counts to the cells that it crosses.
constexpr int kSpacing = 12;  // Pixels between the places where counts are kept.
constexpr size_t kTreeSamples = 1500;   // About thirty for each cell.
constexpr size_t kSampleStride = 7919;  // A prime, so that the samples do not line up with the rows.
constexpr int kPalettes = 3;
constexpr float kMarkWeight = 3;  // Marks are few beside a region's pixels, but they are certain.
// What is left of a count after each step between places.
constexpr float kNearDecay = 0.2F;
constexpr float kPromptDecay = 0.5F;
constexpr float kMiddleDecay = 0.55F;

/// Every pixel's cell in three partitions: by colour, by smoothed colour and texture, and mostly by chroma.
struct Palettes {
    static constexpr size_t kStoredBytesPerPixel = kPalettes;

    explicit Palettes(Cues& cues) {
        const Appearance& look = cues.shared<Appearance>();
        const cv::Mat1f none(look.edges.size(), 0.0F);
        parallelFor(kPalettes, [&](int index) {
            QuadPlane values = interleave(
                index == 1 ? look.smooth : Planes{look.colour[0], look.colour[1], look.colour[2], none});
            if (index == 2) {
                // Dividing by the brightness makes shade and light alike; the offsets tame the noise in the
                // dark.
                for (Quad& value : values)
                    value *= Quad(15 / (value[0] + 80) * 2, 160 / (value[0] + 50), 160 / (value[0] + 50), 0);
            }
            std::vector<Quad> samples;
            for (size_t sample = 0; sample < kTreeSamples; ++sample)
                samples.push_back(values[sample * kSampleStride % values.size()]);
            const ColourTree tree(samples, kCells);
            cells[index].create(none.size());
            std::transform(values.begin(), values.end(), cells[index][0],
                           [&](const Quad& value) { return tree.cellOf(value); });
        });
    }

    std::array<cv::Mat1b, kPalettes> cells;
};

using Histogram = Eigen::Array<float, kCells, 1>;
using Histograms = Plane<Histogram>;

Histograms countAround(const cv::Mat1b& cells, const cv::Mat1f& weight) {
    Histograms counts(cells.cols / kSpacing + 2, cells.rows / kSpacing + 2, Histogram::Zero());
    for (int y = 0; y < cells.rows; ++y) {
        Histogram* row = counts.row((y + kSpacing / 2) / kSpacing);
        const uint8_t* cell = cells[y];
        const float* amount = weight[y];
        for (int x = 0; x < cells.cols; ++x) row[(x + kSpacing / 2) / kSpacing][cell[x]] += amount[x];
    }
    return counts;
}

/// Adds every other place's counts, times `decay` for each step along x or y.
Histograms spreadOut(Histograms counts, float decay) {
    const auto along = [decay](Histogram* first, int count, ptrdiff_t stride) {
        for (int i = 1; i < count; ++i) first[i * stride] += decay * first[(i - 1) * stride];
        first[(count - 1) * stride] /= 1 - decay * decay;
        for (int i = count - 2; i >= 0; --i) first[i * stride] += decay * first[(i + 1) * stride];
    };
    for (int y = 0; y < counts.height(); ++y) along(counts.row(y), counts.width(), 1);
    for (int x = 0; x < counts.width(); ++x) along(&counts(x, 0), counts.height(), counts.width());
    return counts;
}

Histogram totalOf(const Histograms& counts) {
    Histogram total = Histogram::Zero();
    for (const Histogram& histogram : counts) total += histogram;
    return total;
}

/// Compares two histograms as distributions. One with few counts says little.
Histogram logRatio(const Histogram& object, const Histogram& background) {
    const auto share = [](const Histogram& counts) -> Histogram {
        // Every cell gets 2% of an even share, so that a colour that one side lacks is not infinitely
        // telling.
        const float floor = 0.02F + counts.sum() * (0.02F / kCells);
        return (counts + floor) / (counts.sum() + floor * kCells);
    };
    return (share(object) / share(background)).log();
}

/// Four planes from four tables per place, interpolated between the places.
template <class Tables>
Planes lookUp(const cv::Mat1b& cells, const Histograms& places, Tables tablesAt) {
    std::vector<Quad> table(places.size() * kCells);
    for (size_t place = 0; place < places.size(); ++place) {
        const std::array<Histogram, 4> four = tablesAt(place);
        for (int cell = 0; cell < kCells; ++cell) {
            table[place * kCells + cell] = {four[0][cell], four[1][cell], four[2][cell], four[3][cell]};
        }
    }
    QuadPlane result(cells.cols, cells.rows, Quad::Zero());
    const ptrdiff_t down = static_cast<ptrdiff_t>(places.width()) * kCells;
    for (int y = 0; y < cells.rows; ++y) {
        const float v = static_cast<float>(y % kSpacing) / kSpacing;
        const uint8_t* cell = cells[y];
        Quad* out = result.row(y);
        const Quad* corner = table.data() + y / kSpacing * down;
        for (int start = 0; start < cells.cols; start += kSpacing, corner += kCells) {
            for (int x = start; x < std::min(start + kSpacing, cells.cols); ++x) {
                const Quad* at = corner + cell[x];
                const Quad left = at[0] + (at[down] - at[0]) * v;
                const Quad right = at[kCells] + (at[down + kCells] - at[kCells]) * v;
                out[x] = left + (right - left) * (static_cast<float>(x - start) * (1.0F / kSpacing));
            }
        }
    }
    return separate(result);
}

template <class Compute>
Planes forEachPalette(Cues& cues, size_t planesEach, Compute compute) {
    const Palettes& palettes = cues.shared<Palettes>();
    Planes planes(kPalettes * planesEach);
    parallelFor(kPalettes, [&](int index) {
        std::copy_n(compute(palettes.cells[index]).begin(), planesEach, &planes[index * planesEach]);
    });
    return planes;
}

}  // namespace

Planes histogramCue(Cues& cues) {
    constexpr int kBins = 32;
    const cv::Mat3b& image = cues.view().image;
    const auto binOf = [](const cv::Vec3b& colour) {
        return (colour[0] / 8 * kBins + colour[1] / 8) * kBins + colour[2] / 8;
    };
    const auto density = [&](const cv::Mat1b& samples) {
        Eigen::ArrayXf counts = Eigen::ArrayXf::Zero(Eigen::Index{kBins} * kBins * kBins);
        for (int y = 0; y < image.rows; ++y) {
            for (int x = 0; x < image.cols; ++x) counts[binOf(image(y, x))] += samples(y, x) != 0 ? 1 : 0;
        }
        // Neighbouring bins lend to each other, because a few samples leave most bins empty.
        for (const int stride : {1, kBins, kBins * kBins}) {
            const Eigen::ArrayXf before = counts;
            for (int bin = 0; bin < counts.size(); ++bin) {
                const int position = bin / stride % kBins;
                counts[bin] += 0.3F * ((position > 0 ? before[bin - stride] : 0) +
                                       (position + 1 < kBins ? before[bin + stride] : 0));
            }
        }
        return Eigen::ArrayXf(counts / (counts.sum() + 1) + 1e-5F);
    };
    const Seeds& seeds = cues.shared<Seeds>();
    const Eigen::ArrayXf ratio = (density(seeds.objectSamples) / density(seeds.backgroundSamples)).log();
    cv::Mat1f result(image.size());
    std::transform(image.begin(), image.end(), result[0],
                   [&](const cv::Vec3b& colour) { return ratio[binOf(colour)]; });
    return {result};
}

Planes promptColourCues(Cues& cues) {
    const Seeds& seeds = cues.shared<Seeds>();
    const cv::Mat1f objectWeight =
        indicator(seeds.objectSamples) + indicator(seeds.core) + kMarkWeight * indicator(seeds.object);
    const cv::Mat1f backgroundWeight =
        indicator(seeds.backgroundSamples) + kMarkWeight * indicator(seeds.background);
    const cv::Mat1f surroundWeight = indicator(seeds.surround);
    return forEachPalette(cues, 3, [&](const cv::Mat1b& cells) {
        const Histograms object = countAround(cells, objectWeight);
        const Histograms background = countAround(cells, backgroundWeight);
        const Histograms objectNear = spreadOut(object, kPromptDecay);
        const Histograms backgroundNear = spreadOut(background, kPromptDecay);
        const Histogram far = logRatio(totalOf(object), totalOf(background));
        const Histogram surround = logRatio(totalOf(countAround(cells, cv::Mat1f(cells.size(), 1.0F))),
                                            totalOf(countAround(cells, surroundWeight)));
        return lookUp(cells, object, [&](size_t place) {
            return std::array<Histogram, 4>{logRatio(objectNear[place], backgroundNear[place]), far, surround,
                                            far};
        });
    });
}

Planes estimateColourCues(Cues& cues) {
    const cv::Mat1f probability = sigmoid(cues["score"]);
    // Squared, so that doubtful pixels teach neither side much.
    const cv::Mat1f objectWeight = mapPlanes([](float p) { return p * p; }, probability);
    const cv::Mat1f backgroundWeight = mapPlanes([](float p) { return (1 - p) * (1 - p); }, probability);
    return forEachPalette(cues, 4, [&](const cv::Mat1b& cells) {
        const Histograms object = countAround(cells, objectWeight);
        const Histograms background = countAround(cells, backgroundWeight);
        const std::array spread = {spreadOut(object, kNearDecay), spreadOut(background, kNearDecay),
                                   spreadOut(object, kMiddleDecay), spreadOut(background, kMiddleDecay)};
        const Histogram allObject = totalOf(object);
        const Histogram allBackground = totalOf(background);
        const Histogram far = logRatio(allObject, allBackground);
        return lookUp(cells, object, [&](size_t place) {
            // A wrong patch supports itself nearby; what the rest of the view says exposes it.
            const Histogram elsewhere = logRatio((allObject - 0.5F * spread[2][place]).max(0),
                                                 (allBackground - 0.5F * spread[3][place]).max(0));
            return std::array<Histogram, 4>{((spread[0][place] + 0.3F) / (spread[1][place] + 0.3F)).log(),
                                            logRatio(spread[2][place], spread[3][place]), far, elsewhere};
        });
    });
}

}  // namespace tapcut
