// The masks that the network offers, and what a judge needs to know to choose among them.
#pragma once

#include "core/features/plane_math.h"
#include "core/features/pretrained/questions.h"

namespace tapcut {

struct Candidate {
    cv::Mat1f logOdds;  ///< Over the sight's frame, and not mirrored.
    cv::Mat1b mask;
    float expectedIou;  ///< The network's own opinion.
    int question;
    int reading;  ///< From 1 to kReadings.
};

struct Candidates {
    Evidence evidence;
    std::vector<Candidate> all;

    /// Whether the one that the network likes best runs out of the sight, where the image goes on.
    bool overflow() const;
};

Candidates ask(const Sam& sam, const nn::SamEmbedding& embedding, const std::vector<std::string>& questions,
               Evidence evidence);

inline constexpr size_t kMostQuestions = 4;

/// Stored judges refer to these, so a name's meaning never changes.
const std::vector<std::string>& traitNames();

/// A plane of one row for each of the names, with a column for each candidate.
Planes traitsOf(const Candidates& candidates, const std::vector<std::string>& names);

/// Intersection over union; 0 if both are empty.
float overlapOf(const cv::Mat1b& a, const cv::Mat1b& b);

}  // namespace tapcut
