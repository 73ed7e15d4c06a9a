#include "app/segment_job.h"

#include <QCryptographicHash>
#include <QDataStream>
#include <QIODevice>

#include "app/console.h"
#include "app/saved_energy.h"
#include "core/base/mat_view.h"
#include "core/base/parallel.h"
#include "core/io/class_list.h"
#include "core/io/images.h"
#include "core/io/model_file.h"
#include "core/segment/cutout.h"
#include "core/segment/scene.h"

namespace tapcut {
namespace {

constexpr auto kHash = QCryptographicHash::Blake2b_160;

/// Everything but the files that decides a result.
QByteArray describeSettings(const Arguments& arguments, const std::vector<std::string>& classNames) {
    QByteArray bytes;
    QDataStream stream(&bytes, QIODevice::WriteOnly);
    const SolverOptions solver = arguments.solverAt(0);
    const Prompts& literal = arguments.prompts.literal;
    const cv::Rect box = literal.box.value_or(cv::Rect());
    stream << TAPCUT_VERSION << modelDigest(arguments.model) << solver.method << solver.temperature
           << solver.iterations << solver.tolerance << solver.seed << arguments.instances << arguments.page
           << box.x << box.y << box.width << box.height << arguments.prompts.scribbles.empty()
           << arguments.prompts.mask.empty();
    for (const cv::Point2f point : literal.polygon) stream << point.x << point.y;
    for (const Click& click : literal.clicks) stream << click.at.x << click.at.y << click.label;
    for (const std::string& name : classNames) stream << name.c_str();
    return bytes;
}

/// For a page, only its own pixels: reading the whole stack for each would take far longer.
QByteArray contentOf(const Path& path) {
    if (whereStored(path).page == 0) return readFile(path);
    const cv::Mat3b pixels = readImage(path);
    return {pixels.ptr<char>(), static_cast<qsizetype>(3 * pixels.total())};
}

}  // namespace

SegmentJobs::SegmentJobs(const Arguments& arguments)
    : arguments_(arguments), model_(loadModel(arguments.model)), prompts_(arguments.prompts) {
    if (!arguments.labels.empty()) {
        classNames_ = readClassList(arguments.labels).names;
    } else if (model_->automatic) {
        classNames_ = model_->automatic->classes;
    } else if (!arguments.prompts.shapes.empty()) {
        classNames_ = prompts_.labels();
        std::erase(classNames_, "_background_");
        classNames_.insert(classNames_.begin(), "_background_");
    }
    if (arguments.prompts.empty() && !model_->automatic) {
        throw UsageError(
            "Say what to segment with --box, --polygon, --click, --scribbles, --shapes or --mask, or name a "
            "--model that was trained with no prompt.");
    }
    settings_ = describeSettings(arguments, classNames_);
}

std::vector<Path> SegmentJobs::inputsOf(const Path& image) const {
    std::vector<Path> inputs = prompts_.filesFor(image);
    inputs.insert(inputs.end(), {whereStored(image).file, arguments_.model, arguments_.labels});
    return inputs;
}

QString SegmentJobs::fingerprint(const Path& image) const {
    QCryptographicHash hash(kHash);
    hash.addData(settings_);
    hash.addData(contentOf(image));
    for (const Path& file : prompts_.filesFor(image)) hash.addData(contentOf(file));
    return hash.result().toHex();
}

std::vector<ObjectPrompts> SegmentJobs::objectsOf(const Path& image, cv::Size size) const {
    std::vector<ObjectPrompts> objects;
    for (const LabelledPrompts& shape : prompts_.read(image, size)) {
        ptrdiff_t label = shape.object;
        if (!arguments_.instances && !arguments_.prompts.shapes.empty()) {
            label = std::ranges::find(classNames_, shape.label) - classNames_.begin();
            if (label == std::ssize(classNames_))
                throw FileError(
                    image, "has a shape of the class \"", shape.label,
                    "\", which the model or the list of labels lacks. Name all classes with --labels.");
        }
        if (label >= kUnmarked)
            throw FileError(image, "has more than 254 ", arguments_.instances ? "objects" : "classes",
                            ", which a palette PNG cannot hold. Split its shapes over several files.");
        objects.push_back({shape.prompts, static_cast<uint8_t>(label)});
    }
    return objects;
}

bool SegmentJobs::hasSeveralClasses(const std::vector<ObjectPrompts>& objects) const {
    return arguments_.instances || classNames_.size() > 2 ||
           (objects.size() == 1 && hasFurtherClasses(objects[0].prompts.marks));
}

std::vector<std::pair<uint8_t, Path>> SegmentJobs::probabilityMaps(
    const Path& named, const std::vector<ObjectPrompts>& objects) const {
    if (named.empty() || lowerExtension(named) == ".npy") return {};
    if (!hasSeveralClasses(objects)) return {{kObject, named}};
    std::set<uint8_t> labels;
    if (usesAutomaticRecipe(*model_, objects)) {
        for (size_t label = 0; label < model_->automatic->classes.size(); ++label) labels.insert(label);
    } else if (objects.size() == 1 && hasFurtherClasses(objects[0].prompts.marks)) {
        labels.insert(objects[0].prompts.marks.begin(), objects[0].prompts.marks.end());
        labels.erase(kUnmarked);
    } else {
        labels.insert(kBackground);
        for (const ObjectPrompts& object : objects) labels.insert(object.label);
    }
    std::vector<std::pair<uint8_t, Path>> maps;
    for (const uint8_t label : labels) {
        // A class's name must not be able to lead out of the folder.
        QString name = QString::fromStdString(
            !arguments_.instances && label < classNames_.size() ? classNames_[label] : text(int{label}));
        name.replace('%', "%25").replace('/', "%2F").replace(QChar(0), "%00");
        maps.emplace_back(label,
                          named.parent_path() / text(named.stem().string(), ".", name.toStdString(), ".png"));
    }
    return maps;
}

void SegmentJobs::writeProbabilityArray(const Path& path, const Labelling& labelling) const {
    const size_t named = arguments_.instances ? 0 : classNames_.size();
    std::vector<Plane<float>> planes(
        std::max({named, size_t{2}, labelling.probability.rbegin()->first + size_t{1}}),
        {labelling.labels.cols, labelling.labels.rows});
    for (const auto& [label, plane] : labelling.probability) plane.copyTo(asMat(planes[label]));
    writePlanes(path, planes);
}

Json SegmentJobs::run(const Path& image, const SegmentOutputs& outputs, bool mayKeep) const {
    Json json{{"image", image.string()}, {"mask", outputs.mask.string()}, {"kept", false}};
    const QString source = fingerprint(image);
    const auto upToDate = [&](const Path& output) { return output.empty() || sourceOf(output) == source; };
    mayKeep = mayKeep && outputs.energy.empty() && upToDate(outputs.mask) && upToDate(outputs.cutout);
    json["kept"] = mayKeep && upToDate(outputs.probability);
    if (json["kept"]) return json;

    const cv::Mat3b pixels = readImage(image, arguments_.page);
    const std::vector<ObjectPrompts> objects = objectsOf(image, pixels.size());
    const auto maps = probabilityMaps(outputs.probability, objects);
    json["kept"] =
        mayKeep && std::ranges::all_of(maps, [&](const auto& map) { return upToDate(map.second); });
    if (json["kept"]) return json;
    for (const auto& [label, path] : maps)
        requireDistinct({path, outputs.mask, outputs.cutout}, inputsOf(image));
    if (!outputs.energy.empty() && usesAutomaticRecipe(*model_, objects)) {
        throw UsageError(
            "An automatic model has two pair terms, and infer takes one. Use --save-energy with a prompted "
            "model.");
    }
    if (!outputs.energy.empty() && objects.size() != 1) {
        throw FileError(image, "has ", objects.size(),
                        " shapes, and each has its own energy. Use --save-energy with one shape.");
    }

    const Stopwatch watch;
    const Request request{.solver = arguments_.solverAt(1),
                          .temperature = arguments_.temperature,
                          .probability = !outputs.probability.empty()};
    const Labelling result =
        naming(image, [&] { return labelImage(pixels, model_, objects, request, !outputs.energy.empty()); });
    json.update(toJson(result.summary));
    json.update({{"solve_ms", watch.milliseconds()},
                 {"width", pixels.cols},
                 {"height", pixels.rows},
                 {"object_pixels", cv::countNonZero(result.labels)}});

    std::vector<std::function<void()>> writes = {[&] {
        writePng(outputs.mask,
                 hasSeveralClasses(objects) ? classImage(result.labels) : maskImage(result.labels), source);
    }};
    for (const auto& map : maps) {
        writes.emplace_back([&] {
            const auto plane = result.probability.find(map.first);
            writePng(map.second,
                     probabilityImage(plane != result.probability.end() ? plane->second
                                                                        : cv::Mat1f(pixels.size(), 0.0F)),
                     source);
        });
    }
    if (lowerExtension(outputs.probability) == ".npy")
        writes.emplace_back([&] { writeProbabilityArray(outputs.probability, result); });
    if (!outputs.cutout.empty())
        writes.emplace_back(
            [&] { writePng(outputs.cutout, transparentImage(cutout(pixels, result.labels)), source); });
    // Compressing a large PNG takes about as long as solving.
    parallelFor(static_cast<int>(writes.size()), [&](int index) { writes[index](); });
    if (!outputs.energy.empty())
        json["infer_command"] =
            saveEnergy(outputs.energy, *result.energy, arguments_.solverAt(result.temperature));
    return json;
}

}  // namespace tapcut
