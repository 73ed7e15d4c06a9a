#include <dlib/svm_threaded.h>

#include <numeric>

#include "bench/bench.h"
#include "core/base/parallel.h"
#include "core/io/datasets/dataset.h"
#include "core/learn/objectives/energy_training.h"
#include "core/learn/predictors/blueprints.h"

namespace tapcut::bench {
namespace {

constexpr int kImages = 12;
constexpr double kC = 1000;

using Features = dlib::matrix<double, 0, 1>;
using PeerGraph = dlib::graph<Features, Features>::kernel_1a;

/// The same features and loss, divided by the object's area as tapcut divides them.
void addToPeer(const FeaturePlanes& planes, PeerGraph& graph, std::vector<bool>& labels,
               std::vector<double>& losses) {
    const auto area = static_cast<double>(std::ranges::count(planes.truth, kObject));
    graph.set_number_of_nodes(planes.truth.size());
    for (size_t i = 0; i < planes.truth.size(); ++i) {
        Features& features = graph.node(i).data = Features(std::ssize(planes.unary));
        for (long index = 0; index < features.size(); ++index)
            features(index) = planes.unary[index][i] / area;
        labels.push_back(planes.truth[i] == kObject);
        losses.push_back(planes.truth[i] == kUnmarked ? 0 : 1 / area);
    }
    // Node by node: dlib's oracle takes its copy of the graph to list neighbours in the same order.
    for (int i = 0; i < static_cast<int>(planes.truth.size()); ++i) {
        for (int d = 0; d < 4; ++d) {
            const int x = i % planes.truth.width() + kDirections[d].dx;
            const int y = i / planes.truth.width() + kDirections[d].dy;
            if (!planes.truth.contains(x, y)) continue;
            const int j = y * planes.truth.width() + x;
            graph.add_edge(i, j);
            Features& features = dlib::edge(graph, i, j) = Features(std::ssize(planes.pairwise));
            for (long index = 0; index < features.size(); ++index)
                features(index) = planes.pairwise[index][d].empty() ? 0 : planes.pairwise[index][d][i] / area;
        }
    }
}

double marginObjective(const std::vector<FeaturePlanes>& images, const Eigen::VectorXd& weights) {
    double slack = 0;
    for (const FeaturePlanes& planes : images) {
        const Rival worst = BinaryInstance(planes).lowest(weights, 1);
        slack += worst.hamming - worst.gap.dot(weights);
    }
    return weights.squaredNorm() / 2 + kC * slack / static_cast<double>(images.size());
}

}  // namespace

void learning(const Path& data) {
    Problems problems;
    const Dataset dataset({.source = data / "berkeley/train"},
                          {.shapes = data / "berkeley/train/polygons-12"}, problems);
    throwIfAny(problems);
    std::vector<LabelledImage> images(kImages);
    for (int index = 0; index < kImages; ++index) images[index] = dataset.load(index);
    const Recipe recipe = blueprint(FeatureSet::Paper, PromptKind::Outline);
    std::vector<FeaturePlanes> planes;
    for (const Example& example : givenExamples(images, PromptKind::Outline))
        planes.push_back(finalFeatures(recipe, example));
    const auto unary = static_cast<int>(recipe.energy.unary.size());

    Eigen::VectorXd weights;
    const double ours = bestOf(1, [&] {
        std::vector<std::unique_ptr<Instance>> instances;
        instances.reserve(planes.size());
        for (const FeaturePlanes& image : planes)
            instances.push_back(std::make_unique<BinaryInstance>(image));
        std::vector<int> all(planes.size());
        std::iota(all.begin(), all.end(), 0);
        weights =
            StructuredSvm(std::move(instances))
                .fit(all, Eigen::VectorXd::Zero(planes[0].dimensions()), {.c = kC, .firstPairwise = unary})
                .weights;
    });
    const double ourObjective = marginObjective(planes, weights);

    dlib::array<PeerGraph> graphs(planes.size());
    std::vector<std::vector<bool>> labels(planes.size());
    std::vector<std::vector<double>> losses(planes.size());
    for (size_t index = 0; index < planes.size(); ++index)
        addToPeer(planes[index], graphs[index], labels[index], losses[index]);
    dlib::structural_graph_labeling_trainer<Features> trainer;
    trainer.set_c(kC);
    trainer.set_num_threads(threadCount());
    trainer.set_epsilon(0.01 * ourObjective /
                        kC);  // It stops on the gap in the mean slack: 1% of the objective.
    const double theirs = bestOf(1, [&] {
        const dlib::graph_labeler<Features> labeler = trainer.train(graphs, labels, losses);
        std::copy(
            labeler.get_edge_weights().begin(), labeler.get_edge_weights().end(),
            std::copy(labeler.get_node_weights().begin(), labeler.get_node_weights().end(), weights.begin()));
    });
    compare(text("margin, ", kImages, " images, objective ", fixed(ourObjective, 2)), ours,
            text("dlib, objective ", fixed(marginObjective(planes, weights), 2)), theirs);
}

}  // namespace tapcut::bench
