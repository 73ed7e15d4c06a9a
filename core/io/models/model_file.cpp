#include "core/io/models/model_file.h"

#include <QRegularExpression>
#include <charconv>

#include "core/features/colour/boundary_cues.h"
#include "core/features/cues.h"
#include "core/features/pretrained/candidates.h"
#include "core/io/files/json_file.h"
#include "core/io/models/version1.h"
#include "core/segment/automatic.h"

namespace tapcut {
namespace {

constexpr const char* kFormat = "tapcut-model";
constexpr const char* kModelRemedy = "Copy it again, or make a new one with tapcut train.";
constexpr int kMostWorkingPixels = 4'000'000;

/// Calls visit(place, index) for each weight, with its place in the file as a JSON pointer.
template <class Visit>
void forEachSceneWeight(SceneWeights at, Visit visit) {
    constexpr std::array kGradientNames = {"colour-edges", "texture-edges"};
    constexpr std::array kDirectionNames = {"east", "south", "south-east", "south-west"};
    visit("/trees", SceneWeights::kTrees);
    visit("/own-colours", SceneWeights::kColour);
    for (int label = 0; label < at.classes; ++label) visit(text("/priors/", label), at.prior(label));
    for (int gradient = 0; gradient < SceneWeights::kGradients; ++gradient) {
        visit(text("/", kGradientNames[gradient], "/any"), at.potts(gradient));
        for (int index = 0; at.hasPairs() && index < 4 * at.classes * at.classes; ++index) {
            const auto [d, pair] = std::div(index, at.classes * at.classes);
            const auto [own, other] = std::div(pair, at.classes);
            if (own != other)
                visit(text("/", kGradientNames[gradient], "/", kDirectionNames[d], "/", own, " to ", other),
                      at.pair(gradient, d, own, other));
        }
    }
}

class Reader {
public:
    explicit Reader(Path path) : path_(std::move(path)) {}

    Model model(const Json& json) {
        require(json.is_object() && json.value("format", "") == kFormat, "it does not say that it is one");
        version_ = json.at("version").get<int>();
        if (version_ > kModelVersion) {
            throw FileError(path_, "is a model of version ", json["version"],
                            ", and this tapcut reads up to ", kModelVersion, ". Update tapcut.");
        }
        Model result;
        // Version 1 knew only the model that is now called classic.
        const std::string base = json.value("builds_on", "classic");
        require(base == "classic" || base == "default", "it builds on an unknown model");
        result.buildsOnDefault = base == "default";
        if (json.contains("automatic")) result.automatic = automatic(json["automatic"]);
        for (const PromptKind kind : {PromptKind::Marks, PromptKind::Box, PromptKind::Outline,
                                      PromptKind::Clicks, PromptKind::FurtherMark}) {
            if (json.at("recipes").contains(nameOf(kind)))
                result.recipes[kind] = recipe(json["recipes"][nameOf(kind)]);
        }
        require(result.recipes.size() == json["recipes"].size(), "a recipe has an unknown name");
        return result;
    }

private:
    void require(bool condition, const std::string& cause) const {
        if (!condition)
            throw FileError(path_, "is damaged or is not a tapcut model (", cause, "). ", kModelRemedy);
    }

    Network network(const Json& json) const {
        Network result{json.at("inputs").get<std::vector<std::string>>(), {}};
        size_t inputs = result.inputs.size();
        for (const Json& entry : json.at("layers")) {
            const Layer& layer = result.layers.emplace_back(
                Layer{static_cast<int>(inputs), entry.at("weights").get<std::vector<float>>(),
                      entry.at("biases").get<std::vector<float>>()});
            require(!layer.weights.empty() && layer.weights.size() == inputs * layer.biases.size(),
                    "a layer has the wrong size");
            const auto sane = [](float value) { return std::abs(value) < 1e6F; };
            require(std::ranges::all_of(layer.weights, sane) && std::ranges::all_of(layer.biases, sane),
                    "a layer holds a huge number");
            inputs = layer.biases.size();
        }
        require(!result.empty() && inputs == 1, "a network must end in one output");
        return result;
    }

    std::vector<Term> terms(const Json& stage, const char* key, bool (*exists)(const std::string&),
                            double lowest) const {
        std::vector<Term> result;
        for (const auto& [feature, weight] : stage.at(key).items()) {
            require(exists(feature), text("no ", key, " feature is named \"", feature, "\""));
            result.push_back({feature, weight.get<double>()});
            require(result.back().weight >= lowest && result.back().weight < 1e9,
                    text("the ", key, " weight of \"", feature, "\" is out of range"));
        }
        return result;
    }

    int workingPixels(const Json& json) const {
        const int pixels = json.at("working_pixels").get<int>();
        require(pixels > 0 && pixels <= kMostWorkingPixels, "working_pixels is out of range");
        return pixels;
    }

    Inquiry inquiry(const Json& json) const {
        Inquiry result{json.at("questions").get<std::vector<std::string>>(), json.at("close_up").get<bool>(),
                       workingPixels(json), network(json.at("judge"))};
        require(!result.questions.empty() && result.questions.size() <= kMostQuestions &&
                    std::ranges::all_of(result.questions, isQuestion),
                "an inquiry has unknown questions");
        for (const std::string& input : result.judge.inputs)
            require(std::ranges::count(traitNames(), input) > 0, text("no trait is named \"", input, "\""));
        return result;
    }

    Stage stage(const Json& json) const {
        Stage result{.unary = terms(json, "unary", isCue, -1e9),
                     .pairwise = terms(json, "pairwise", isEdgeFeature, 0),
                     .markCost = json.at("mark_cost").get<double>(),
                     .zoom = json.at("zoom").get<bool>()};
        if (json.contains("inquiry")) result.inquiry = inquiry(json["inquiry"]);
        if (json.contains("network")) result.network = network(json["network"]);
        for (const std::string& input : result.network.inputs)
            require(isCue(input), text("no feature is named \"", input, "\""));
        return result;
    }

    Recipe recipe(const Json& json) const {
        Recipe result{.workingPixels = workingPixels(json),
                      .energy = stage(json.at("energy")),
                      .temperature = json.at("temperature").get<float>()};

        require(result.temperature > 0 && result.energy.markCost > 0 && result.energy.markCost < 1e15,
                "the temperature and mark_cost must be positive");
        for (const Json& entry : json.at("stages")) result.stages.push_back(stage(entry));
        if (json.contains("boundary")) {
            result.boundary = network(json["boundary"]);
            require(result.boundary.inputs == BoundaryCues::names(),
                    "the boundary network has unknown inputs");
        }
        return result;
    }

    Forest forest(const Json& json, int outputs, bool usesPosition, int scores) const {
        Forest result{outputs, json.at("features").get<std::vector<int>>(),
                      json.at("thresholds").get<std::vector<float>>(),
                      json.at("leaves").get<std::vector<float>>()};
        result.inputs = version_ == 1 ? version1TreeInputs(usesPosition, scores)
                                      : json.at("inputs").get<std::vector<std::string>>();
        const std::vector<std::string> known = SceneCues::names(usesPosition, scores);
        for (const std::string& input : result.inputs)
            require(std::ranges::count(known, input) > 0, text("no feature is named \"", input, "\""));
        require(!result.inputs.empty(), "the trees have no inputs");
        require(result.features.size() == result.thresholds.size() &&
                    std::ssize(result.features) == int64_t{result.trees()} * Forest::kSplits,
                "the trees have the wrong size");
        require(std::ranges::all_of(
                    result.features,
                    [&](int feature) { return feature >= 0 && feature < std::ssize(result.inputs); }),
                "a tree uses an unknown feature");
        require(std::ranges::all_of(result.leaves, [](float leaf) { return std::abs(leaf) < 1e6F; }),
                "a leaf holds a huge number");
        return result;
    }

    AutomaticRecipe automatic(const Json& json) const {
        AutomaticRecipe result{json.at("classes").get<std::vector<std::string>>(),
                               json.at("working_pixels").get<int>(),
                               json.at("uses_position").get<bool>(),
                               {},
                               {},
                               json.at("temperature").get<float>()};
        const SceneWeights at{static_cast<int>(result.classes.size())};
        require(at.classes >= 2 && at.classes <= kUnmarked, "the number of classes is out of range");
        require(
            result.workingPixels > 0 && result.workingPixels <= kMostWorkingPixels && result.temperature > 0,
            "working_pixels or the temperature is out of range");
        const int outputs = at.classes == 2 ? 1 : at.classes;
        for (const Json& entry : json.at("forests")) {
            result.forests.push_back(
                forest(entry, outputs, result.usesPosition, result.forests.empty() ? 0 : outputs));
        }
        require(!result.forests.empty(), "it has no trees");
        result.weights.resize(at.size());
        forEachSceneWeight(at, [&](const std::string& place, int index) {
            const double weight = result.weights[index] =
                json.at("weights").at(Json::json_pointer(place)).get<double>();
            require(std::abs(weight) < 1e9 && (index < at.potts(0) || weight >= 0),
                    text("the weight ", place, " is out of range"));
        });
        return result;
    }

    Path path_;
    int version_ = 0;
};

/// As few digits as give the same float back.
Json shortest(const std::vector<float>& values) {
    Json array = Json::array();
    for (const float value : values) {
        std::array<char, 32> digits{};
        double rounded = 0;
        std::from_chars(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr,
                        rounded);
        array.push_back(rounded);
    }
    return array;
}

Json toJson(const Network& network) {
    Json json{{"inputs", network.inputs}};
    for (const Layer& layer : network.layers)
        json["layers"].push_back({{"weights", shortest(layer.weights)}, {"biases", shortest(layer.biases)}});
    return json;
}

Json toJson(const Stage& stage) {
    Json json{{"unary", Json::object()},
              {"pairwise", Json::object()},
              {"mark_cost", stage.markCost},
              {"zoom", stage.zoom}};
    for (const Term& term : stage.unary) json["unary"][term.feature] = term.weight;
    for (const Term& term : stage.pairwise) json["pairwise"][term.feature] = term.weight;
    if (const auto& inquiry = stage.inquiry)
        json["inquiry"] = {{"questions", inquiry->questions},
                           {"close_up", inquiry->closeUp},
                           {"working_pixels", inquiry->workingPixels},
                           {"judge", toJson(inquiry->judge)}};
    if (!stage.network.empty()) json["network"] = toJson(stage.network);
    return json;
}

Json toJson(const AutomaticRecipe& recipe) {
    Json json{{"classes", recipe.classes},
              {"temperature", shortest({recipe.temperature})[0]},
              {"working_pixels", recipe.workingPixels},
              {"uses_position", recipe.usesPosition}};
    forEachSceneWeight({static_cast<int>(recipe.classes.size())}, [&](const std::string& place, int index) {
        json["weights"][Json::json_pointer(place)] = recipe.weights[index];
    });
    for (const Forest& forest : recipe.forests) {
        json["forests"].push_back({{"inputs", forest.inputs},
                                   {"features", forest.features},
                                   {"thresholds", shortest(forest.thresholds)},
                                   {"leaves", shortest(forest.leaves)}});
    }
    return json;
}

}  // namespace

Bytes encodeModel(const Model& model) {
    Json json{{"format", kFormat},
              {"version", kModelVersion},
              {"builds_on", model.buildsOnDefault ? "default" : "classic"},
              {"recipes", Json::object()}};
    for (const auto& [kind, recipe] : model.recipes) {
        Json& entry = json["recipes"][nameOf(kind)] = {{"energy", toJson(recipe.energy)},
                                                       {"temperature", shortest({recipe.temperature})[0]},
                                                       {"working_pixels", recipe.workingPixels},
                                                       {"stages", Json::array()}};
        for (const Stage& stage : recipe.stages) entry["stages"].push_back(toJson(stage));
        if (!recipe.boundary.empty()) entry["boundary"] = toJson(recipe.boundary);
    }
    if (model.automatic) json["automatic"] = toJson(*model.automatic);
    // A network's numbers stay on one line, so that the weights with names are easy to find.
    static const QRegularExpression beforeNumber(R"(\n +(?=-?\d))");
    return QString::fromStdString(dumped(json, 2) + "\n").remove(beforeNumber).toStdString();
}

Model decodeModel(const Path& path, const Bytes& bytes) {
    return readJson(path, bytes, "a tapcut model", kModelRemedy,
                    [&](const Json& json) { return Reader(path).model(json); });
}

const char* nameOf(PromptKind kind) {
    return std::array{"marks", "box", "outline", "clicks", "further-mark"}[static_cast<int>(kind)];
}

}  // namespace tapcut
