// Unary features: named planes of numbers over a view. Where a sign has a meaning, positive favours the
// object. Stored models refer to features by name, so a name's meaning never changes.
#pragma once

#include <map>
#include <string>
#include <typeindex>

#include "core/features/feature_store.h"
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

    /// Work that several groups need and that does not depend on the estimate, built once as T(*this). A T
    /// that states its kStoredBytesPerPixel reads no prompt either, and is kept in the FeatureStore.
    template <class T>
    const T& shared() {
        std::shared_ptr<const void>& slot = shared_[typeid(T)];
        const auto build = [this] { return std::make_shared<const T>(*this); };
        if constexpr (requires { T::kStoredBytesPerPixel; }) {
            if (!slot)
                slot = FeatureStore::shared().get(storeKey(typeid(T)), [&] {
                    return FeatureStore::Stored{build(), T::kStoredBytesPerPixel * view_.image.total()};
                });
        }
        if (!slot) slot = build();
        return *static_cast<const T*>(slot.get());
    }

private:
    std::string storeKey(std::type_index type) const;

    View view_;
    Estimate estimate_;
    std::map<std::string, cv::Mat1f> planes_;
    std::map<std::type_index, std::shared_ptr<const void>> shared_;
};

}  // namespace tapcut
