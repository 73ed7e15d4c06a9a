#include "core/io/weights/sam_weights.h"

#include <QFile>

#include "core/base/digest.h"
#include "core/io/files/json_file.h"
#include "core/io/weights/embedding_shelf.h"
#include "core/nn/safetensors.h"

namespace tapcut {
namespace {

constexpr const char* kTinyName = "sam2.1-hiera-tiny";
constexpr const char* kTinyRepository = "facebook/sam2.1-hiera-tiny";
constexpr const char* kTinyRevision = "de431c4043854a71d8101e17995dfe596bf101a5";
const HubFile kTinyConfig{kTinyRepository, kTinyRevision, "config.json", 5695,
                          "860aff9751b139d83a4ad7df1e5535416fded533e0ead02625edbefcb9953cce"};
const HubFile kTinyWeights{kTinyRepository, kTinyRevision, "model.safetensors", 155'908'064,
                           "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"};
// What readSamWeights makes of those two. It is checked at every start, for which SHA-256 is too slow.
constexpr const char* kTinyDigest = "644c5fa4382d25c4c3d6e3967d581e6a";

Path chosenFolder() {
    return qgetenv("TAPCUT_WEIGHTS").toStdString();
}

bool isPublishedTiny(const Path& folder) {
    return folder.filename() == kTinyName;
}

std::shared_ptr<const Sam> load(const Path& folder) {
    std::shared_ptr<const Sam> sam;
    readSamWeights(
        folder, [&](const nn::Weights& weights, const nn::HieraShape& shape, const std::string& digest) {
            if (isPublishedTiny(folder) && digest != kTinyDigest)
                throw FileError(folder,
                                "does not hold the published weights of that name. Run tapcut weights to "
                                "mend it, or give the folder another name.");
            sam = std::make_shared<const Sam>(weights, shape, digest, std::make_shared<EmbeddingShelf>());
        });
    return sam;
}

std::shared_ptr<const Sam> loadOrMend(const Path& folder, const Watchers& watchers) {
    if (!chosenFolder().empty()) {
        if (!isThere(folder / kTinyWeights.name))
            throw WeightsMissing(text(chosenFolder().string(),
                                      ": TAPCUT_WEIGHTS names this folder, but it holds no ",
                                      kTinyWeights.name, ". Run tapcut weights to fill it."));
        return load(folder);
    }
    try {
        return load(folder);
    } catch (const FileError&) {
        fetchSamWeights(watchers);
        return load(folder);
    }
}

}  // namespace

Path samFolder() {
    const Path chosen = chosenFolder();
    if (chosen.empty()) return cacheFolder() / "weights" / kTinyName;
    if (isThere(chosen / kTinyWeights.name)) return resolved(chosen);
    // Of several sizes, nobody would keep a larger one here without wanting it.
    for (const char* size : {"large", "base-plus", "small"}) {
        if (Path larger = chosen / text("sam2.1-hiera-", size); isThere(larger / kTinyWeights.name))
            return larger;
    }
    return chosen / kTinyName;
}

void fetchSamWeights(const Watchers& watchers) {
    const Path folder = samFolder();
    if (!isPublishedTiny(folder)) return void(load(folder));
    download(kTinyConfig, folder / kTinyConfig.name, {.cancel = watchers.cancel});
    download(kTinyWeights, folder / kTinyWeights.name, watchers);
}

std::shared_ptr<const Sam> sharedSam(const Watchers& watchers) {
    // It lets one thread load while others wait, and keeps the newest.
    static FeatureStore loaded(1);
    const Path folder = samFolder();
    const auto sam = loaded.get(
        folder.string(),
        [&] {
            return FeatureStore::Stored{loadOrMend(folder, watchers), 1};
        },
        watchers.cancel);
    if (!sam) throw WeightsMissing("Loading the network was cancelled.");
    return std::static_pointer_cast<const Sam>(sam);
}

void readSamWeights(
    const Path& folder,
    const std::function<void(const nn::Weights&, const nn::HieraShape&, const std::string&)>& use) {
    const Bytes config = readFile(folder / kTinyConfig.name);
    const nn::HieraShape shape = decodeHieraShape(folder / kTinyConfig.name, config);
    const Path path = folder / kTinyWeights.name;
    requireFile(path);
    QFile file(path);
    const uchar* mapped = file.open(QIODevice::ReadOnly) ? file.map(0, file.size()) : nullptr;
    if (mapped == nullptr && file.size() > 0)
        throw FileError(path, "cannot be read (", file.errorString().toStdString(),
                        "). Check its permissions.");
    const std::string_view bytes(reinterpret_cast<const char*>(mapped), file.size());
    naming(path, [&] { use(nn::Safetensors(bytes), shape, digestOf(digestOf(bytes) + config)); });
}

nn::HieraShape decodeHieraShape(const Path& path, const Bytes& bytes) {
    constexpr const char* kRemedy = "Use the config.json that was published with the weights.";
    return readJson(path, bytes, "the configuration of SAM 2.1", kRemedy, [&](const Json& json) {
        const Json& own = json.at("vision_config").at("backbone_config");
        nn::HieraShape shape{own.at("blocks_per_stage"),
                             own.at("embed_dim_per_stage"),
                             own.at("num_attention_heads_per_stage"),
                             own.at("window_size_per_stage"),
                             own.at("global_attention_blocks"),
                             own.at("window_positional_embedding_background_size")};
        const auto within = [](int value, int most) { return value >= 1 && value <= most; };
        bool usable = within(shape.positionGrid[0], 64) && within(shape.positionGrid[1], 64);
        for (int stage = 0; stage < 4; ++stage) {
            usable = usable && within(shape.blocks[stage], 100) && within(shape.widths[stage], 4096) &&
                     within(shape.heads[stage], 64) && within(shape.windows[stage], 64) &&
                     shape.widths[stage] % (4 * shape.heads[stage]) == 0 &&
                     (stage == 3 || shape.windows[stage] % 2 == 0);
        }
        if (!usable) throw Error(text("describes a network that tapcut cannot run. ", kRemedy));
        return shape;
    });
}

}  // namespace tapcut
