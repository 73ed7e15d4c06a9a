#include "core/io/models/named_models.h"

#include <QResource>

#include "core/base/digest.h"
#include "core/io/weights/sam_weights.h"

namespace tapcut {
namespace {

Bytes builtInBytes(const std::string& name) {
    return QResource(QString::fromStdString(":/models/" + name + ".json")).uncompressedData().toStdString();
}

const std::shared_ptr<const Model>& classicModel() {
    static const auto model = std::make_shared<const Model>(decodeModel("classic", builtInBytes("classic")));
    return model;
}

const std::shared_ptr<const Model>& defaultModel() {
    static const auto model = [] {
        Model decoded = decodeModel("default", builtInBytes("default"));
        decoded.standIn = classicModel();
        return std::make_shared<const Model>(std::move(decoded));
    }();
    return model;
}

}  // namespace

std::shared_ptr<const Model> readModel(const std::string& name) {
    if (name == "default") return defaultModel();
    if (name == "classic") return classicModel();
    if (name == "grabcut") return std::make_shared<Model>(grabCutModel());
    return completed(decodeModel(name, readFile(name)));
}

std::shared_ptr<const Model> completed(Model model) {
    const Model& base = model.buildsOnDefault ? *defaultModel() : *classicModel();
    model.recipes.insert(base.recipes.begin(), base.recipes.end());
    if (model.asksSam()) model.standIn = classicModel();
    return std::make_shared<Model>(std::move(model));
}

std::shared_ptr<const Model> withSam(const std::shared_ptr<const Model>& model, const Watchers& watchers) {
    return model->asksSam() ? model->with(sharedSam(watchers)) : model;
}

std::string modelDigest(const std::string& name, const Model& loaded) {
    if (name == "grabcut") return digestOf(encodeModel(grabCutModel()));
    const bool builtIn = name == "default" || name == "classic";
    return digestOf(builtInBytes("classic") + (loaded.asksSam() ? builtInBytes("default") : "") +
                    (builtIn ? name : readFile(name)) +
                    (loaded.sam() != nullptr ? loaded.sam()->digest() : ""));
}

}  // namespace tapcut
