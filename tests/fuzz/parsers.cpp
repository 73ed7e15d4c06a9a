// libFuzzer's way into each reader; the variable PARSER names one. What a reader accepts is then used,
// because that is where a missing check does harm. Anything but a result or an Error is a fault.
#include <QCoreApplication>
#include <QTemporaryDir>
#include <fstream>
#include <numeric>

#include "core/edit/labelling.h"
#include "core/infer/solve.h"
#include "core/io/datasets/annotation_file.h"
#include "core/io/datasets/formats/formats.h"
#include "core/io/datasets/labelme.h"
#include "core/io/datasets/mask_coding.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"
#include "core/io/images/image_names.h"
#include "core/io/models/model_file.h"
#include "core/io/models/npy.h"
#include "core/io/weights/sam_weights.h"
#include "core/nn/safetensors.h"

namespace tapcut {
namespace {

const cv::Size kImageSize(40, 30);

Path scratchFile(const char* name, const Bytes& bytes) {
    static const QTemporaryDir folder;
    Path path = folder.filePath(name).toStdString();
    std::ofstream(path, std::ios::binary).write(bytes.data(), std::ssize(bytes));
    return path;
}

void useAnnotation(const Annotation& annotation) {
    for (const AnnotatedObject& object : annotation.objects) {
        if ((object.mask.bounds() & cv::Rect({}, annotation.size)) != object.mask.bounds()) std::abort();
    }
    classPlane(annotation);
}

void useDataset(Catalog (*read)(const DatasetPaths&, Problems&), const Bytes& bytes) {
    Problems problems;
    const Catalog catalog = read({.source = scratchFile("input.json", bytes)}, problems);
    for (const CatalogEntry& entry : catalog.entries)
        useAnnotation(entry.annotate(kImageSize, catalog.classes));
}

void fuzzCoco(const Bytes& bytes) {
    static const Path segmentIds = [] {
        const Path path = scratchFile("input.json", {}).parent_path() / "panoptic" / "a.png";
        writePng(path, {cv::Mat3b(kImageSize, cv::Vec3b(0, 0, 7))});
        return Path(path);
    }();
    useDataset(readCoco, bytes);
}

void fuzzLabelme(const Bytes& bytes) {
    useDataset(readLabelmeFolder, bytes);
    for (const Shape& shape : parseLabelme("", bytes).shapes)
        Prompts{promptOf(shape, kImageSize)}.ink(kImageSize);
}

void fuzzYolo(const Bytes& bytes) {
    readClassList(scratchFile("classes.txt", bytes));
    const std::vector<ObjectClass> classes = {{"a", "a"}, {"b", "b"}};
    useAnnotation({kImageSize, classes, parseYoloRows("", bytes, kImageSize, classes)});
}

void fuzzAnnotation(const Bytes& bytes) {
    const Annotation annotation = decodeAnnotation("", bytes);
    if (decodeAnnotation("", encodeAnnotation(annotation)) != annotation) std::abort();
    useAnnotation(annotation);
    vouchedPlane(annotation);
    Editor(annotation, {std::make_shared<Model>(grabCutModel())}).annotation();
}

void fuzzModel(const Bytes& bytes) {
    Model model = decodeModel("", bytes);
    if (model.asksSam()) return;  // An encoding for each input would leave few inputs tried.
    cv::Mat3b image(12, 16);
    cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 256);

    for (auto& [kind, recipe] : model.recipes) recipe.workingPixels = std::min(recipe.workingPixels, 400);
    if (model.automatic) model.automatic->workingPixels = std::min(model.automatic->workingPixels, 400);
    const bool hasBox = model.recipes.contains(PromptKind::Box);
    const Model plain = grabCutModel();
    model.recipes.insert(plain.recipes.begin(), plain.recipes.end());
    const SolveSettings settings{std::make_shared<const Model>(std::move(model)),
                                 {.solver = {.iterations = 3}}};
    if (hasBox) labelImage(image, settings, {{{cv::Rect(3, 3, 9, 6)}}}, {.map = Request::Map::Exact});
    if (settings.model->automatic) labelImage(image, settings, {{}}, {.map = Request::Map::Exact});
}

void fuzzImage(const Bytes& bytes) {
    const Path image = imagesInFile(scratchFile("input.tif", bytes)).back();
    readImage(image);
    readRoughMask(image);
    const RawLabels raw = readRawLabels(image);
    MaskCoding coding;
    coding.observe(raw);
    coding.settle({});
    coding.classesOf(raw);
    readScribbles(image);
}

void fuzzSafetensors(const Bytes& bytes) {
    const nn::Safetensors file(bytes);
    file.forEach([&](const std::string& name, const nn::Shape& shape) {
        Problems refused;
        collect(refused, [&] {
            const float* values = file.find(name, shape);
            const size_t count = std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
            const volatile float sum = std::accumulate(values, values + count, 0.0F);
            static_cast<void>(sum);
        });
    });
}

void fuzzSamConfig(const Bytes& bytes) {
    decodeHieraShape("", bytes);
}

void fuzzNpy(const Bytes& bytes) {
    const Path path = scratchFile("input.npy", bytes);
    solve(readEnergy({path, path}), {.iterations = 2}, true);
}

}  // namespace
}  // namespace tapcut

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    using namespace tapcut;
    static const std::map<Bytes, void (*)(const Bytes&)> parsers = {{"annotation", fuzzAnnotation},
                                                                    {"coco", fuzzCoco},
                                                                    {"image", fuzzImage},
                                                                    {"labelme", fuzzLabelme},
                                                                    {"model", fuzzModel},
                                                                    {"npy", fuzzNpy},
                                                                    {"safetensors", fuzzSafetensors},
                                                                    {"sam-config", fuzzSamConfig},
                                                                    {"yolo", fuzzYolo}};
    static int noArguments = 0;
    static const QCoreApplication application(noArguments, nullptr);
    try {
        parsers.at(qgetenv("PARSER").toStdString())({reinterpret_cast<const char*>(data), size});
    } catch (const Error&) {
        // Refusing is right.
    }
    return 0;
}
