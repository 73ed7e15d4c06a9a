#include "ui/document/folder_jobs.h"

#include <QDateTime>
#include <QStandardPaths>
#include <mutex>

#include "core/base/parallel.h"
#include "core/edit/proposal.h"
#include "core/io/datasets/annotation_store.h"
#include "core/io/images/decode.h"
#include "core/io/models/named_models.h"

namespace tapcut {
namespace {

constexpr size_t kMostHeldOut = 20;
constexpr int kExamplesPerImage = 12;

Scores scoreOn(const std::vector<LabelledImage>& images, const std::optional<Simulation>& simulation,
               const std::shared_ptr<const Model>& model, Cancel cancel) {
    std::vector<std::optional<Evaluation>> results(images.size());
    parallelFor(static_cast<int>(images.size()), [&](int index) {
        if (!cancel.requested()) results[index] = evaluateImage(images[index], simulation, {model}, index);
    });
    std::vector<Scores> all;
    for (const std::optional<Evaluation>& result : results) {
        if (result) all.push_back(result->scores);
    }
    return meanOf(all);
}

/// `make` returns nothing for an image that it has no annotation for.
FolderOutcome annotateUntouched(const std::vector<Path>& images, const Watchers& watchers,
                                const std::function<std::optional<Annotation>(const Path&)>& make) {
    FolderOutcome outcome;
    std::mutex mutex;
    std::atomic<int> done = 0;
    parallelFor(static_cast<int>(images.size()), [&](int index) {
        if (watchers.cancel.requested()) return;
        const Path& image = images[index];
        Problems problems;
        std::optional<Annotation> annotation;
        bool untouched = !AnnotationStore::holdsWork(image);
        if (untouched) {
            const MemoryShare share = shareMemoryFor(image, kBytesToSegment);
            collect(problems, [&] { annotation = naming(image, [&] { return make(image); }); });
        }
        const std::lock_guard lock(mutex);  // The folder has one list of classes.
        if (annotation) {
            collect(problems, [&] {
                untouched = AnnotationStore(image).offer(*annotation);
                outcome.written += untouched ? 1 : 0;
            });
        }
        outcome.passedOver += untouched ? 0 : 1;
        outcome.problems.insert(outcome.problems.end(), problems.begin(), problems.end());
        watchers.progress("annotating", static_cast<double>(++done) / static_cast<double>(images.size()));
    });
    return outcome;
}

/// The folder gains the data set's classes, used or not, and what its file says of them and of itself.
void adoptImportedClasses(const Path& folder, const Catalog& catalog, Problems& problems) {
    FolderClasses shared = readFolderClasses(folder);
    if (shared.record.empty()) shared.record = catalog.record;
    const bool allFit = shared.classes.size() + catalog.classes.size() <= kMostClasses;
    if (!allFit)
        problems.push_back(text("A folder holds up to ", kMostClasses,
                                " classes, so only those that its images use were added."));
    for (const ObjectClass& one : catalog.classes) {
        if (!allFit && std::ranges::count(shared.classes, one.name, &ObjectClass::name) == 0) continue;
        if (ObjectClass& own = classNamed(one.name, shared.classes); own.record.empty())
            own.record = one.record;
    }
    writeFolderClasses(folder, shared);
}

/// Beside the images if that can be written, and else in the user's own data folder.
Path saveModel(const Model& model, const Path& folder) {
    const std::string name =
        QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss'.tapcut-model'").toStdString();
    const Bytes bytes = encodeModel(model);
    Problems problems;
    if (!folder.empty()) collect(problems, [&] { writeFile(folder / name, bytes); });
    if (!folder.empty() && problems.empty()) return folder / name;
    Path path = Path(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString()) /
                "tapcut" / "models" / name;
    writeFile(path, bytes);
    return path;
}

}  // namespace

TrainingOutcome trainAndScore(const TrainingPlan& plan, const Watchers& watchers) {
    Problems problems;
    std::vector<Dataset> datasets;
    const auto least = plan.doneOnly ? DatasetPaths::Progress::Finished : DatasetPaths::Progress::Started;
    datasets
        .emplace_back(DatasetPaths{.source = plan.source, .least = least, .isTapcutFolder = plan.doneOnly},
                      PromptPaths(), problems)
        .check(problems);
    throwIfAny(problems);
    std::vector<LabelledImage> images;
    std::vector<LabelledImage> heldOut;
    int finished = 0;
    for (LabelledImage& image : loadForTraining(datasets, false)) {
        // An unfinished image cannot tell a wrong object from one that is not drawn yet.
        const bool fifth = !image.unfinished && ++finished % 5 == 0 && heldOut.size() < kMostHeldOut;
        (fifth ? heldOut : images).push_back(std::move(image));
    }
    const std::shared_ptr<const Model> standard = loadModel(plan.start, watchers);
    Training training{.start = standard.get(), .watchers = watchers};
    training.examples = std::min(training.examples, kExamplesPerImage * static_cast<int>(images.size()));
    if (plan.simulation) training.simulations = {*plan.simulation};
    TrainingOutcome outcome{train(images, datasets[0].catalog().classNames(), training).model,
                            static_cast<int>(images.size()), static_cast<int>(heldOut.size())};
    if (watchers.cancel.requested()) return outcome;
    outcome.file = saveModel(outcome.model, plan.home);
    watchers.progress("scoring", 0.98);
    outcome.scores = scoreOn(heldOut, plan.simulation, withSam(completed(outcome.model)), watchers.cancel);
    outcome.defaultScores =
        scoreOn(heldOut, plan.simulation.value_or(Simulation{Gesture::Box}), standard, watchers.cancel);
    return outcome;
}

FolderOutcome proposeMasks(const std::vector<Path>& images, const std::shared_ptr<const Model>& model,
                           bool asScene, const Watchers& watchers) {
    return annotateUntouched(images, watchers,
                             [&](const Path& image) { return propose(readImage(image), model, asScene); });
}

FolderOutcome importAnnotations(const std::vector<Path>& images, const Path& source, bool asScene,
                                const Watchers& watchers) {
    const Path folder = images.front().parent_path();
    Problems problems;
    const Catalog catalog = readCatalog({.source = source, .images = folder, .mayLackMasks = true}, problems);
    std::map<Path, const CatalogEntry*> byStem;
    for (const CatalogEntry& entry : catalog.entries) byStem[entry.image.stem()] = &entry;
    if (std::ranges::none_of(images, [&](const Path& image) { return byStem.contains(image.stem()); })) {
        throwIfAny(problems);
        throw FileError(source, "has no annotation for any image of ", folder.string(),
                        ". Open the folder of its own images first.");
    }
    collect(problems, [&] { adoptImportedClasses(folder, catalog, problems); });
    FolderOutcome outcome =
        annotateUntouched(images, watchers, [&](const Path& image) -> std::optional<Annotation> {
            const auto entry = byStem.find(image.stem());
            if (entry == byStem.end()) return {};
            Annotation annotation = entry->second->annotate(ImageFile(image).size(), catalog.classes);
            if (asScene && !catalog.knowsObjects) annotation.objects = joinedIntoScene(annotation.objects);
            return annotation;
        });
    outcome.problems.insert(outcome.problems.end(), problems.begin(), problems.end());
    outcome.problems.insert(outcome.problems.end(), catalog.notes.begin(), catalog.notes.end());
    return outcome;
}

}  // namespace tapcut
