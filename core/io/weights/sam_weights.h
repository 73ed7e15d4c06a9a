// Finds, fetches and loads the weights of SAM 2.1.
#pragma once

#include "core/features/pretrained/sam.h"
#include "core/io/weights/download.h"

namespace tapcut {

/// The folder that holds model.safetensors and config.json, or is to.
Path samFolder();

/// Downloads what is missing or damaged, and verifies the rest. Weights that the person chose are only
/// loaded.
void fetchSamWeights(const Watchers& watchers);

/// The process's one network, loaded by the first call. Unless TAPCUT_WEIGHTS is set, weights that are
/// missing or damaged are downloaded. Throws WeightsMissing if they cannot be had, and Error if the chosen
/// ones are bad.
std::shared_ptr<const Sam> sharedSam(const Watchers& watchers = {});

/// Calls use(weights, shape, digest) with the contents of such a folder.
void readSamWeights(
    const Path& folder,
    const std::function<void(const nn::Weights&, const nn::HieraShape&, const std::string&)>& use);

/// From a config.json. Throws Error if it describes a network that tapcut cannot run.
nn::HieraShape decodeHieraShape(const Path& path, const Bytes& bytes);

}  // namespace tapcut
