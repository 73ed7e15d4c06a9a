#include "core/io/models/version1.h"

#include "core/base/error.h"

namespace tapcut {

std::vector<std::string> version1TreeInputs(bool usesPosition, int scores) {
    std::vector<std::string> names;
    const auto add = [&](const std::string& before, const char* words, const std::string& after = "") {
        std::istringstream stream(words);
        for (std::string word; stream >> word;) names.push_back(text(before, word, after));
    };
    for (const std::string channel : {"brightness", "red-green", "yellow-blue"}) {
        names.push_back(channel);
        add(channel, channel == "brightness" ? ".smooth .wide .detail .relative"
                                             : ".smooth .wide .detail .relative .shadeless");
    }
    add("", "edges busy busy.wide");
    for (const char* scale : {".fine", ".middle", ".coarse"}) add("", "blob ridge bend", scale);
    add("", "brightness.above brightness.below busy.above busy.below");
    for (const char* scale : {".fine", ".middle", ".coarse"})
        add("", usesPosition ? "lines upright converging" : "lines upright slanted", scale);
    if (usesPosition) {
        add("position.", "across down off-centre");
        add("prompt-", "colour.near colour.far texture.near texture.far chroma.far");
        add("path-to-core.", "strong-edges texture colour");
        add("path-to-surround.", "edges strong-edges texture colour");
        add("barrier.", "object surround");
    }
    for (int score = 0; score < scores; ++score) {
        add(text(score, "/"),
            "score smooth.near smooth.far spread.edges spread.texture colour.far texture.middle "
            "near.above near.below middle.above middle.below");
    }
    if (scores == 1) {
        add("0/",
            "smooth.middle smooth.area spread.strong-edges spread.colour colour.near colour.middle "
            "colour.elsewhere "
            "texture.far texture.elsewhere chroma.middle chroma.far path-ratio.edges path-ratio.texture "
            "path-ratio.colour "
            "far.above far.below near.either-side middle.both-sides extent.across extent.down");
    }
    return names;
}

}  // namespace tapcut
