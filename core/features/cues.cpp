#include "core/features/cues.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/features/colour/appearance.h"
#include "core/features/colour/colour_cues.h"
#include "core/features/colour/colour_mixture.h"
#include "core/features/colour/geodesic_cues.h"
#include "core/features/pretrained/verdict.h"
#include "core/features/shape/context_cues.h"
#include "core/features/shape/shape_cues.h"

namespace tapcut {
namespace {

std::vector<std::string> combine(std::initializer_list<const char*> heads,
                                 std::initializer_list<const char*> tails) {
    std::vector<std::string> names;
    for (const char* head : heads) {
        for (const char* tail : tails) names.push_back(text(head, ".", tail));
    }
    return names;
}

const CueGroup* groupOf(const std::string& name) {
    for (const CueGroup& group : cueGroups()) {
        if (std::ranges::find(group.names, name) != group.names.end()) return &group;
    }
    return nullptr;
}

}  // namespace

const std::vector<CueGroup>& cueGroups() {
    const std::initializer_list<const char*> metrics = {"edges", "strong-edges", "texture", "colour"};
    static const std::vector<CueGroup> groups = {
        {{"constant"}, false, constantCue},
        {{"distance"}, false, regionDistanceCue},
        {{"histogram"}, false, histogramCue},
        {{"mixture"}, true, mixtureCue},
        {{"score"}, true, scoreCue},
        {combine({"region"}, {"side", "roughness", "across", "along"}), false, regionShapeCues},
        {combine({"nearness"}, {"object", "background", "border"}), false, nearnessCues},
        {combine({"marks"}, {"object-span", "background-span", "enclosure", "beyond"}), false,
         markLayoutCues},
        {combine({"prompt-colour", "prompt-texture", "prompt-chroma"}, {"near", "far", "surround"}), false,
         promptColourCues},
        {combine({"path-to-object", "path-to-background", "path-to-core", "path-to-surround"}, metrics),
         false, promptPathCues},
        {combine({"barrier"}, {"object", "surround"}), false, barrierCues},
        {combine({"image"}, {"edges", "texture"}), false, imageCues},
        {combine({"colour", "texture", "chroma"}, {"near", "middle", "far", "elsewhere"}), true,
         estimateColourCues},
        {combine({"path-ratio"}, metrics), true, estimatePathCues},
        {combine({"connection"}, {"object", "background"}), true, connectionCues},
        {combine({"smooth"}, {"near", "middle", "far", "area"}), true, smoothCues},
        {combine({"spread"}, metrics), true, spreadCues},
        {combine({"reach"}, {"line", "gap"}), true, reachCues},
        {{"sam.best"}, true, bestAnswerCue},
        {combine({"sam"}, {"blend", "like-best", "earlier", "merit", "agreement"}), true, verdictCues},
        {combine({"sam.newest"}, {"distance", "label", "change", "depth", "disc", "near", "band", "colour"}),
         true, newestMarkCues},
    };
    return groups;
}

bool isCue(const std::string& name) {
    return groupOf(name) != nullptr;
}

std::string Cues::storeKey(std::type_index type) const {
    return text(view_.imageId, view_.frame, view_.size(), type.name());
}

void Cues::setEstimate(Estimate estimate) {
    estimate_ = std::move(estimate);
    std::erase_if(planes_, [](const auto& entry) { return groupOf(entry.first)->readsEstimate; });
}

const cv::Mat1f& Cues::operator[](const std::string& name) {
    if (!planes_.contains(name)) {
        const CueGroup* group = groupOf(name);
        if (group == nullptr) throw Error(text("There is no feature named \"", name, "\"."));
        const Planes planes = group->compute(*this);
        for (size_t index = 0; index < planes.size(); ++index) planes_[group->names[index]] = planes[index];
    }
    return planes_.at(name);
}

}  // namespace tapcut
