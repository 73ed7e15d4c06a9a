#include "core/learn/predictors/boosting.h"

#include <xgboost/c_api.h>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/features/scene_cues.h"

namespace tapcut {
namespace {

void checkXgboost(int status) {
    if (status != 0) throw Error(text("XGBoost failed: ", XGBGetLastError()));
}

/// Copies the subtree at `node` to `slot` of the forest's last tree. An early leaf is repeated below itself.
void copySubtree(const nlohmann::json& tree, int node, int slot, Forest& forest) {
    const size_t index = forest.trees() - 1;
    const auto value = tree["split_conditions"][node].get<float>();
    if (slot >= Forest::kSplits) {
        forest.leaves[index * Forest::kLeaves + slot - Forest::kSplits] = value;
        return;
    }
    const bool isLeaf = tree["left_children"][node] < 0;
    if (!isLeaf) {
        forest.features[index * Forest::kSplits + slot] = tree["split_indices"][node];
        forest.thresholds[index * Forest::kSplits + slot] = value;
    }
    copySubtree(tree, isLeaf ? node : tree["left_children"][node].get<int>(), 2 * slot + 1, forest);
    copySubtree(tree, isLeaf ? node : tree["right_children"][node].get<int>(), 2 * slot + 2, forest);
}

Forest extractForest(BoosterHandle booster, int outputs) {
    bst_ulong length = 0;
    const char* bytes = nullptr;
    checkXgboost(XGBoosterSaveModelToBuffer(booster, R"({"format": "json"})", &length, &bytes));
    const nlohmann::json model = nlohmann::json::parse(bytes, bytes + length);
    Forest forest{outputs};
    for (const nlohmann::json& tree : model["learner"]["gradient_booster"]["model"]["trees"]) {
        forest.features.resize(forest.features.size() + Forest::kSplits);
        forest.thresholds.resize(forest.features.size());
        forest.leaves.resize(forest.leaves.size() + Forest::kLeaves);
        copySubtree(tree, 0, 0, forest);
    }
    return forest;
}

}  // namespace

void LabelledRows::append(const LabelledRows& other) {
    features.push_back(other.features);
    labels.insert(labels.end(), other.labels.begin(), other.labels.end());
    importance.insert(importance.end(), other.importance.begin(), other.importance.end());
}

Forest boost(const LabelledRows& rows, int classes, int rounds, Cancel cancel,
             const std::function<void(double)>& onRound) {
    const int outputs = classes == 2 ? 1 : classes;
    if (rows.labels.empty()) return {outputs};
    DMatrixHandle matrix = nullptr;
    checkXgboost(XGDMatrixCreateFromMat_omp(rows.features[0], rows.features.rows, rows.features.cols, NAN,
                                            &matrix, 1));
    const std::unique_ptr<void, int (*)(void*)> matrixOwner(matrix, XGDMatrixFree);
    checkXgboost(XGDMatrixSetFloatInfo(matrix, "label", rows.labels.data(), rows.labels.size()));
    checkXgboost(XGDMatrixSetFloatInfo(matrix, "weight", rows.importance.data(), rows.importance.size()));
    BoosterHandle booster = nullptr;
    checkXgboost(XGBoosterCreate(&matrix, 1, &booster));
    const std::unique_ptr<void, int (*)(void*)> boosterOwner(booster, XGBoosterFree);
    std::map<std::string, std::string> settings = {
        {"objective", classes == 2 ? "binary:logistic" : "multi:softprob"},
        {"base_score", "0.5"},
        {"tree_method", "hist"},
        {"max_bin", "64"},
        {"max_depth", text(Forest::kDepth)},
        {"eta", text(10.0 / rounds)},
        {"colsample_bytree", "0.5"},
        {"min_child_weight", text(static_cast<double>(rows.labels.size()) / 5000)},
        {"nthread", "1"},
        {"verbosity", "0"}};
    if (classes > 2) settings["num_class"] = text(classes);
    for (const auto& [name, value] : settings)
        checkXgboost(XGBoosterSetParam(booster, name.c_str(), value.c_str()));
    for (int round = 0; round < rounds && (round == 0 || !cancel.requested()); ++round) {
        checkXgboost(XGBoosterUpdateOneIter(booster, round, matrix));
        if (onRound) onRound((round + 1.0) / rounds);
    }
    return extractForest(booster, outputs);
}

double logLoss(const Forest& forest, const LabelledRows& rows) {
    if (rows.labels.empty()) return 0;
    const cv::Mat1f columns = rows.features.t();
    Planes planes;
    for (int feature = 0; feature < columns.rows; ++feature) planes.push_back(columns.row(feature));
    const Planes logs = logProbabilities(forest.apply(planes));
    double loss = 0;
    for (int row = 0; row < columns.cols; ++row)
        loss -= rows.importance[row] * logs[cvRound(rows.labels[row])](0, row);
    return loss / cv::sum(rows.importance)[0];
}

}  // namespace tapcut
