#include "app/chosen_model.h"

#include <utility>

#include "app/console.h"
#include "core/io/weights/sam_weights.h"

namespace tapcut {

void showingDownload(const std::function<void(const Watchers&)>& work) {
    ProgressBar bar;
    bool announced = false;
    work({[&](const std::string& step, double share) {
        if (share > 0 && !std::exchange(announced, true))
            printNotes({text("Downloading the weights of SAM 2.1 (156 MB, once) to ", samFolder().string(),
                             ". Ctrl+C cancels.")});
        bar.show(step, share);
    }});
}

bool asksForObjects(const PromptPaths& prompts, const Model& model) {
    const bool hasRegions =
        !prompts.shapes.empty() || !prompts.mask.empty() || prompts.literal.kind() != PromptKind::Marks;
    return model.automatic ? hasRegions : !prompts.empty();
}

ChosenModel chooseModel(const std::string& name, const std::function<bool(const Model&)>& needsSam) {
    ChosenModel chosen{name.empty() ? "default" : name};
    chosen.model = readModel(chosen.name);
    try {
        if (needsSam(*chosen.model))
            showingDownload(
                [&](const Watchers& watchers) { chosen.model = withSam(chosen.model, watchers); });
    } catch (const WeightsMissing& error) {
        if (!name.empty()) throw;
        printNotes({text("The classic model answers, which is less accurate. ", error.what())});
        chosen = {"classic", readModel("classic")};
    }
    return chosen;
}

}  // namespace tapcut
