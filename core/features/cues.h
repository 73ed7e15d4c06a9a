// Unary features: named planes of numbers over a view. Where a sign has a meaning, positive favours the
// object. Stored models refer to features by name, so a name's meaning never changes.
#pragma once

#include <any>
#include <map>
#include <string>
#include <typeindex>

#include "core/features/plane_math.h"
#include "core/features/view.h"

namespace tapcut {

class Cues;

/// Features that are computed together.
struct CueGroup {
    std::vector<std::string> names;
    bool readsEstimate;
    Planes (*compute)(Cues&);
};

const std::vector<CueGroup>& cueGroups();
bool isCue(const std::string& name);

/// Computes each feature when it is first asked for. Not for use from several threads.
class Cues {
public:
    explicit Cues(View view, Estimate estimate = {})
        : view_(std::move(view)), estimate_(std::move(estimate)) {}

    const View& view() const { return view_; }
    const Estimate& estimate() const { return estimate_; }

    /// Drops the features that read the old estimate.
    void setEstimate(Estimate estimate);

    const cv::Mat1f& operator[](const std::string& name);

    /// Work that several groups need and that does not depend on the estimate, built once as T(*this).
    template <class T>
    const T& shared() {
        std::any& slot = shared_[typeid(T)];
        if (!slot.has_value()) slot = T(*this);
        return *std::any_cast<T>(&slot);
    }

private:
    View view_;
    Estimate estimate_;
    std::map<std::string, cv::Mat1f> planes_;
    std::map<std::type_index, std::any> shared_;
};

}  // namespace tapcut
