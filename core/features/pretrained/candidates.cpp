#include "core/features/pretrained/candidates.h"

#include <map>
#include <opencv2/imgproc.hpp>

#include "core/base/error.h"
#include "core/base/mat_view.h"
#include "core/base/parallel.h"

namespace tapcut {
namespace {

static_assert(kReadings == nn::SamAnswer::kMasks);

using Traits = std::map<std::string, float>;

float areaOf(const cv::Mat1b& mask) {
    return static_cast<float>(cv::countNonZero(mask));
}

/// How much of `part` lies in `whole`.
float shareWithin(const cv::Mat1b& part, const cv::Mat1b& whole) {
    return areaOf(part & whole) / std::max(areaOf(part), 1.0F);
}

/// The shares of the sight's four sides that the mask covers, summed over those that lie on the image's
/// border, or over the others.
float contactOf(const cv::Mat1b& mask, const Evidence& evidence, bool atBorder) {
    const cv::Rect frame = evidence.sight.frame;
    const std::array<std::pair<cv::Mat1b, bool>, 4> sides = {
        {{mask.row(0), frame.y == 0},
         {mask.col(0), frame.x == 0},
         {mask.row(mask.rows - 1), frame.br().y == evidence.imageSize.height},
         {mask.col(mask.cols - 1), frame.br().x == evidence.imageSize.width}}};
    float contact = 0;
    for (const auto& [side, isBorder] : sides)
        contact += isBorder == atBorder ? areaOf(side) / static_cast<float>(side.total()) : 0;
    return contact;
}

cv::Point pixelAt(cv::Point2f place, const cv::Mat& plane) {
    return {cvFloor(place.x * static_cast<float>(plane.cols)),
            cvFloor(place.y * static_cast<float>(plane.rows))};
}

void describeShape(const Candidate& own, const Evidence& evidence, Traits& traits) {
    const cv::Rect part = grown(cv::boundingRect(own.mask), 2) & bounds(own.mask);
    const cv::Mat1b mask = own.mask(part).clone();
    const float area = areaOf(mask) + 1;
    const float rim = area - areaOf(eroded(mask, 1));
    const float sure = areaOf(own.logOdds > 1.5);
    const float possible = areaOf(own.logOdds > -1.5) + 1;
    const double sightShare = evidence.sight.frame.area() / static_cast<double>(evidence.imageSize.area());
    traits["stability"] = sure / possible;
    traits["blur"] = std::log((possible - sure) / rim + 0.1F);
    traits["raggedness"] = std::log(rim / std::sqrt(area));
    traits["area.sight"] = std::log(area / static_cast<float>(own.mask.total()));
    traits["area.image"] = traits["area.sight"] + static_cast<float>(std::log(sightShare));
    traits["contact.border"] = std::sqrt(contactOf(own.mask, evidence, true));
    traits["contact.sight"] = std::sqrt(contactOf(own.mask, evidence, false));

    // People aim at the middle of what they mean.
    cv::Mat1b outside;
    cv::copyMakeBorder(~mask, outside, 1, 1, 1, 1, cv::BORDER_CONSTANT, 255);
    const cv::Mat1f depth = distanceTo(outside);
    double deepest = 0;
    double deepestMark = 0;
    cv::minMaxLoc(depth, nullptr, &deepest);
    cv::minMaxLoc(depth(grown(bounds(depth), -1)), nullptr, &deepestMark, nullptr, nullptr,
                  evidence.objectMarks(part));
    traits["centrality"] = static_cast<float>(deepestMark / std::max(deepest, 1.0));
}

void describeObedience(const Candidate& own, const Evidence& evidence, Traits& traits) {
    const cv::Mat1b estimated = evidence.score > 0;
    const cv::Rect extent = cv::boundingRect(own.mask);
    const cv::Rect region(pixelAt(evidence.region.tl(), own.mask),
                          pixelAt(evidence.region.br(), own.mask) + cv::Point(1, 1));
    traits["estimate.overlap"] = overlapOf(own.mask, estimated);
    traits["estimate.covered"] = shareWithin(estimated, own.mask);
    traits["estimate.within"] = shareWithin(own.mask, estimated);
    traits["outline.overlap"] = overlapOf(own.mask, evidence.outline);
    traits["outline.covered"] = shareWithin(evidence.outline, own.mask);
    traits["region.overlap"] = evidence.region.empty() ? 0
                                                       : static_cast<float>((extent & region).area()) /
                                                             static_cast<float>((extent | region).area());
    traits["marks.missed"] = std::sqrt(shareWithin(evidence.objectMarks, ~own.mask));
    traits["marks.crossed"] = std::sqrt(shareWithin(evidence.backgroundMarks, own.mask));
    traits["marks.count"] = std::log(1 + static_cast<float>(evidence.marks.size()));
    traits["marks.newest"] = evidence.marks.empty()
                                 ? 0
                                 : std::tanh(own.logOdds(pixelAt(evidence.marks[0].place, own.mask)) *
                                             (evidence.marks[0].isObject ? 0.3F : -0.3F));
}

void describeStanding(const Candidate& own, const std::vector<Candidate>& all, Traits& traits) {
    float highest = 0;
    float largest = 0;
    float agreement = 0;
    float weights = 1e-6F;
    float surpassed = 0;
    for (const Candidate& other : all) {
        highest = std::max(highest, other.expectedIou);
        largest = std::max(largest, areaOf(other.mask));
        if (&other == &own) continue;
        const float overlap = overlapOf(own.mask, other.mask);
        const float weight = other.expectedIou * other.expectedIou;
        agreement += weight * overlap;
        weights += weight;
        // How plausible it is that this is only a part of another.
        surpassed = std::max(surpassed, other.expectedIou * shareWithin(own.mask, other.mask) *
                                            std::min(3 * (1 - overlap), 1.0F));
    }
    traits["expected"] = own.expectedIou;
    traits["expected.gap"] = highest - own.expectedIou;
    traits["area.largest"] = std::sqrt(areaOf(own.mask) / (largest + 1));
    traits["agreement"] = agreement / weights;
    traits["surpassed"] = surpassed;
    traits[text("question.", own.question + 1)] = 1;
    traits[text("reading.", own.reading)] = 1;
}

}  // namespace

float overlapOf(const cv::Mat1b& a, const cv::Mat1b& b) {
    return areaOf(a & b) / std::max(areaOf(a | b), 1.0F);
}

bool Candidates::overflow() const {
    constexpr float kGrazing = 0.06F;
    return contactOf(std::ranges::max_element(all, {}, &Candidate::expectedIou)->mask, evidence, false) >
           kGrazing;
}

Candidates ask(const Sam& sam, const nn::SamEmbedding& embedding, const std::vector<std::string>& questions,
               Evidence evidence) {
    std::vector<Candidate> all(questions.size() * kReadings);
    parallelFor(static_cast<int>(questions.size()), [&](int question) {
        const nn::SamAnswer answer = sam.decoder().answer(embedding, phrased(questions[question], evidence));
        for (int index = 0; index < kReadings; ++index) {
            cv::Mat1f logOdds =
                cv::Mat1f(answer.logOdds[index], true).reshape(1, evidence.sight.maskSize().height);
            if (evidence.sight.mirrored) cv::flip(logOdds, logOdds, 1);
            all[question * kReadings + index] = {logOdds, logOdds > 0, answer.expectedIou[index], question,
                                                 index + 1};
        }
    });
    return {std::move(evidence), std::move(all)};
}

const std::vector<std::string>& traitNames() {
    static const std::vector<std::string> names = {
        "expected",        "expected.gap",     "stability",        "blur",
        "raggedness",      "area.sight",       "area.image",       "area.largest",
        "contact.border",  "contact.sight",    "centrality",       "agreement",
        "surpassed",       "estimate.overlap", "estimate.covered", "estimate.within",
        "outline.overlap", "outline.covered",  "region.overlap",   "marks.missed",
        "marks.crossed",   "marks.count",      "marks.newest",     "question.1",
        "question.2",      "question.3",       "question.4",       "reading.1",
        "reading.2",       "reading.3",        "reading.4"};
    return names;
}

Planes traitsOf(const Candidates& candidates, const std::vector<std::string>& names) {
    cv::Mat1f table(static_cast<int>(names.size()), static_cast<int>(candidates.all.size()));
    parallelFor(table.cols, [&](int column) {
        const Candidate& own = candidates.all[column];
        Traits traits;
        describeShape(own, candidates.evidence, traits);
        describeObedience(own, candidates.evidence, traits);
        describeStanding(own, candidates.all, traits);
        for (int row = 0; row < table.rows; ++row) table(row, column) = traits[names[row]];
    });
    Planes planes;
    for (int row = 0; row < table.rows; ++row) planes.push_back(table.row(row));
    return planes;
}

}  // namespace tapcut
