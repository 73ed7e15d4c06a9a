#include "app/segment_job.h"

#include <QString>

#include "app/console.h"
#include "app/saved_energy.h"
#include "core/base/digest.h"
#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/io/datasets/class_list.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/segment/cascade.h"
#include "core/segment/cutout.h"

namespace tapcut {
namespace {

/// Everything but the files that decides a result.
std::string describeSettings(const SegmentOptions& options, const ChosenModel& chosen,
                             const SolverOptions& solver, const std::vector<std::string>& classNames) {
    Json json = {TAPCUT_VERSION,
                 modelDigest(chosen.name, *chosen.model),
                 solver.method,
                 solver.temperature,
                 solver.iterations,
                 solver.tolerance,
                 solver.seed,
                 options.instances,
                 options.prompts.scribbles.empty(),
                 options.prompts.mask.empty(),
                 classNames};
    const Prompts& literal = options.prompts.literal;
    for (size_t index = 0; index < literal.size(); ++index) {
        if (const auto* box = std::get_if<BoundingBox>(&literal[index])) json.push_back(text(*box));
        if (const auto* polygon = std::get_if<Vertices>(&literal[index])) json.push_back(text(*polygon));
        if (const auto* click = std::get_if<Stroke>(&literal[index]))
            json.push_back(text(click->points, int{click->label}));
    }
    return dumped(json);
}

/// What the objects' maps take together. Where nothing bounds an object, its map is taken to be small.
double mapBytes(const std::vector<ObjectPrompts>& objects, cv::Size size) {
    double pixels = 0;
    for (const ObjectPrompts& object : objects)
        pixels += object.prompts.kind() == PromptKind::Marks ? 0 : promptFrame(object.prompts, size).area();
    return sizeof(float) * pixels;
}

struct PngOutput {
    Path path;
    std::string source;
    std::function<Raster(const Labelling&)> draw;
};

}  // namespace

SegmentJobs::SegmentJobs(const SegmentOptions& options, const SolverChoice& solver)
    : options_(options),
      solver_(solver),
      chosen_(chooseModel(options.model,
                          [&](const Model& model) { return asksForObjects(options.prompts, model); })),
      prompts_(options.prompts) {
    if (!options.labels.empty()) {
        classNames_ = readClassList(options.labels).names;
    } else if (model_->automatic) {
        classNames_ = model_->automatic->classes;
    } else if (!options.prompts.shapes.empty()) {
        classNames_ = prompts_.labels();
        std::erase(classNames_, "_background_");
        classNames_.insert(classNames_.begin(), "_background_");
    }
    if (options.prompts.empty() && !model_->automatic) {
        throw UsageError(
            "Say what to segment with --box, --polygon, --click, --scribbles, --shapes or --mask, or name a "
            "--model that was trained with no prompt.");
    }
    settings_ = describeSettings(options, chosen_, solver.at(0), classNames_);
}

std::vector<Path> SegmentJobs::inputsOf(const Path& image) const {
    std::vector<Path> inputs = prompts_.filesFor(image);
    inputs.insert(inputs.end(), {image, options_.model, options_.labels});
    return inputs;
}

/// A page counts by its own pixels, so that no stack is read whole for each of them. Those go into `pixels`.
std::string SegmentJobs::fingerprint(const Path& image, const ImageFile& file, cv::Mat3b& pixels) const {
    if (file.bytes().empty()) pixels = toBgr(file.decode());
    std::string parts = settings_ + (pixels.empty() ? digestOf(file.bytes()) : digestOf(pixels));
    for (const Path& prompt : prompts_.filesFor(image))
        parts += whereStored(prompt).page > 0 ? digestOf(decode(prompt).samples) : digestOf(readFile(prompt));
    return digestOf(parts);
}

std::vector<ObjectPrompts> SegmentJobs::objectsOf(const Path& image, cv::Size size) const {
    std::vector<ObjectPrompts> objects;
    for (const LabelledPrompts& shape : prompts_.read(image, size)) {
        ptrdiff_t label = shape.object;
        if (!options_.instances && !options_.prompts.shapes.empty()) {
            label = std::ranges::find(classNames_, shape.label) - classNames_.begin();
            if (label == std::ssize(classNames_))
                throw FileError(
                    image, "has a shape of the class \"", shape.label,
                    "\", which the model or the list of labels lacks. Name all classes with --labels.");
        }
        if (label >= kUnmarked)
            throw FileError(image, "has more than 254 ", options_.instances ? "objects" : "classes",
                            ", which a palette PNG cannot hold. Split its shapes over several files.");
        objects.push_back({shape.prompts, static_cast<uint8_t>(label)});
    }
    return objects;
}

bool SegmentJobs::hasSeveralClasses(const std::vector<ObjectPrompts>& objects) const {
    return options_.instances || classNames_.size() > 2 || hasCompetingStrokes(objects);
}

std::vector<std::pair<uint8_t, Path>> SegmentJobs::probabilityMaps(
    const Path& named, const std::vector<ObjectPrompts>& objects) const {
    if (named.empty() || lowerExtension(named) == ".npy") return {};
    if (!hasSeveralClasses(objects)) return {{kObject, named}};
    std::vector<std::pair<uint8_t, Path>> maps;
    for (const uint8_t label : labelsOf(*model_, objects)) {
        // A class's name must not be able to lead out of the folder.
        QString name = QString::fromStdString(
            !options_.instances && label < classNames_.size() ? classNames_[label] : text(int{label}));
        name.replace('%', "%25").replace('/', "%2F").replace(QChar(0), "%00");
        maps.emplace_back(label,
                          named.parent_path() / text(named.stem().string(), ".", name.toStdString(), ".png"));
    }
    return maps;
}

int SegmentJobs::arrayDepth(const std::vector<ObjectPrompts>& objects) const {
    return std::max({options_.instances ? 0 : static_cast<int>(classNames_.size()), 2,
                     *labelsOf(*model_, objects).rbegin() + 1});
}

/// Refuses before the work what could only fail after it.
void SegmentJobs::requirePossible(const Path& image, cv::Size size, const SegmentOutputs& outputs,
                                  const std::vector<ObjectPrompts>& objects) const {
    if (lowerExtension(outputs.probability) == ".npy")
        requireRoom(outputs.probability, 1.0 * sizeof(float) * size.area() * arrayDepth(objects));
    if (!outputs.probability.empty())
        requireMemory(mapBytes(objects, size), "Keeping the objects' probabilities",
                      "Split the shapes over several files.");
    if (!outputs.energy.empty() && usesAutomaticRecipe(*model_, objects)) {
        throw UsageError(
            "An automatic model has two pair terms, and infer takes one. Use --save-energy with a prompted "
            "model.");
    }
    if (!outputs.energy.empty() && objects.size() != 1) {
        throw FileError(image, "has ", objects.size(),
                        " shapes, and each has its own energy. Use --save-energy with one shape.");
    }
}

Json SegmentJobs::run(const Path& image, const SegmentOutputs& outputs) const {
    const MemoryShare share = shareMemoryFor(image, kBytesToSegment);
    const ImageFile file(image, options_.page);
    cv::Mat3b pixels;
    const std::string source = fingerprint(image, file, pixels);
    const cv::Rect whole({}, file.size());
    const std::vector<ObjectPrompts> objects = objectsOf(image, whole.size());
    requirePossible(image, whole.size(), outputs, objects);

    std::vector<PngOutput> pngs = {{outputs.mask, source + " mask", [&](const Labelling& result) {
                                        return hasSeveralClasses(objects) ? classImage(result.labels)
                                                                          : maskImage(result.labels);
                                    }}};
    if (!outputs.cutout.empty())
        pngs.push_back({outputs.cutout, source + " cutout", [&](const Labelling& result) {
                            return transparentImage(cutout(pixels, result.labels));
                        }});
    std::vector<Path> written = {outputs.mask, outputs.cutout};
    for (const auto& map : probabilityMaps(outputs.probability, objects)) {
        written.push_back(map.second);
        pngs.push_back({map.second, source + " probability", [&, label = map.first](const Labelling& result) {
                            return probabilityImage(result.probability.over(label, whole));
                        }});
    }
    if (written.size() > 2) requireDistinct(written, inputsOf(image));
    Json json{{"image", image.string()},
              {"model", chosen_.name},
              {"mask", outputs.mask.string()},
              {"spared", Json::array()}};
    std::erase_if(pngs, [&](const PngOutput& png) {
        if (outputs.overwrite || outputs.named.contains(png.path)) return false;
        const Path& rival =
            png.path == outputs.mask && !outputs.rivalMask.empty() ? outputs.rivalMask : png.path;
        const Standing standing = standingOf(rival, png.source);
        if (standing == Standing::Foreign) json["spared"].push_back(rival.string());
        return standing == Standing::Foreign || (standing == Standing::Current && !outputs.redo);
    });
    const bool wantsArray = lowerExtension(outputs.probability) == ".npy";
    json["wrote_mask"] = !pngs.empty() && pngs[0].path == outputs.mask;
    json["kept"] = pngs.empty() && outputs.energy.empty() && !wantsArray;
    if (json["kept"]) return json;

    if (pixels.empty()) pixels = toBgr(file.decode());
    const Stopwatch watch;
    const Labelling result = labelImage(
        pixels, {chosen_.model, {.solver = solver_.at(1), .temperature = solver_.temperature}}, objects,
        {.map = outputs.probability.empty() ? Request::Map::None : Request::Map::Exact,
         .energy = !outputs.energy.empty()});
    json.update(toJson(result.summary));
    json.update({{"solve_ms", watch.milliseconds()},
                 {"width", pixels.cols},
                 {"height", pixels.rows},
                 {"object_pixels", cv::countNonZero(result.labels)}});

    // Compressing a large PNG takes about as long as solving. Each holds a whole plane, so only a few go at
    // once.
    const int lanes = std::min(static_cast<int>(pngs.size()), 4);
    parallelFor(lanes, [&](int lane) {
        for (size_t index = lane; index < pngs.size(); index += lanes)
            writePng(pngs[index].path, pngs[index].draw(result), pngs[index].source);
    });
    if (wantsArray)
        writePlanes(outputs.probability, whole.size(), arrayDepth(objects),
                    [&](int label, cv::Rect band) { return result.probability.over(label, band); });
    if (!outputs.energy.empty())
        json["infer_command"] = saveEnergy(outputs.energy, *result.energy, solver_.at(result.temperature));
    return json;
}

}  // namespace tapcut
