#include "ui/document/folder_jobs.h"

#include <mutex>

#include "core/base/parallel.h"
#include "core/io/images.h"
#include "core/io/model_file.h"
#include "core/segment/labelling.h"
#include "ui/document/annotation_store.h"

namespace tapcut {
namespace {

constexpr size_t kMostHeldOut = 20;
constexpr int kExamplesPerImage = 12;

Scores scoreOn(const std::vector<LabelledImage>& images, const std::optional<Simulation>& simulation,
               const std::shared_ptr<const Model>& model, Cancel cancel) {
    std::vector<std::optional<Evaluation>> results(images.size());
    parallelFor(static_cast<int>(images.size()), [&](int index) {
        if (!cancel.requested()) results[index] = evaluateImage(images[index], simulation, model, {}, index);
    });
    std::vector<Scores> all;
    for (const std::optional<Evaluation>& result : results) {
        if (result) all.push_back(result->scores);
    }
    return meanOf(all);
}

bool isUntouched(const Path& image) {
    if (!isThere(newestAnnotationOf(image))) return true;
    const std::optional<Annotation> annotation = AnnotationStore::peek(image);
    return annotation && (annotation->doubt || (annotation->objects.empty() && !annotation->done));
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
        const bool untouched = isUntouched(image);
        if (untouched) collect(problems, [&] { annotation = make(image); });
        const std::lock_guard lock(mutex);  // The folder has one list of classes.
        if (annotation) {
            collect(problems, [&] {
                AnnotationStore store(image);
                std::vector<ObjectClass> classes = store.load(annotation->size).classes;
                shareClasses(*annotation, classes);
                if (!store.save(*annotation)) throw Error(store.notice().toStdString());
                ++outcome.written;
            });
        }
        outcome.passedOver += untouched ? 0 : 1;
        outcome.problems.insert(outcome.problems.end(), problems.begin(), problems.end());
        watchers.progress("annotating", static_cast<double>(++done) / static_cast<double>(images.size()));
    });
    return outcome;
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
    for (LabelledImage& image : loadForTraining(datasets, false)) {
        const bool fifth = (images.size() + heldOut.size()) % 5 == 4 && heldOut.size() < kMostHeldOut;
        (fifth ? heldOut : images).push_back(std::move(image));
    }
    const std::shared_ptr<const Model> standard = loadModel("default");
    Training training{.start = standard.get(), .watchers = watchers};
    training.examples = std::min(training.examples, kExamplesPerImage * static_cast<int>(images.size()));
    if (plan.simulation) training.simulations = {*plan.simulation};
    TrainingOutcome outcome{train(images, datasets[0].catalog().classNames(), training).model,
                            static_cast<int>(images.size()), static_cast<int>(heldOut.size())};
    if (watchers.cancel.requested()) return outcome;
    watchers.progress("scoring", 0.98);
    outcome.scores = scoreOn(heldOut, plan.simulation, completed(outcome.model), watchers.cancel);
    outcome.defaultScores =
        scoreOn(heldOut, plan.simulation.value_or(Simulation{Gesture::Box}), standard, watchers.cancel);
    return outcome;
}

FolderOutcome proposeMasks(const std::vector<Path>& images, const std::shared_ptr<const Model>& model,
                           bool asScene, const Watchers& watchers) {
    const std::vector<std::string>& names = model->automatic->classes;
    std::vector<ObjectClass> classes;
    for (size_t index = 1; index < names.size(); ++index) classes.push_back(newClass(names[index], classes));
    return annotateUntouched(images, watchers, [&](const Path& image) {
        const Labelling result =
            labelImage(readImage(image), model, {{}},
                       {.solver = {.iterations = 30, .tolerance = 1e-2F}, .probability = true}, false);
        Annotation annotation{result.labels.size(), classes,
                              objectsOfPlane(result.labels, classes, !asScene)};
        int64_t largest = 0;
        for (AnnotatedObject& object : annotation.objects) {
            object.inScene = asScene;
            largest = std::max(largest, object.mask.area());
        }
        // Specks would each have to be deleted by hand.
        std::erase_if(annotation.objects, [&](const AnnotatedObject& object) {
            return !asScene && object.mask.area() * 50 < largest;
        });
        cv::Mat1f likeliest(result.labels.size(), 0.0F);
        for (const auto& [label, plane] : result.probability) likeliest = cv::max(likeliest, plane);
        // The expected wrong pixels, beside those that are not background: about 1 - IoU.
        const double wrong = static_cast<double>(likeliest.total()) - cv::sum(likeliest)[0];
        annotation.doubt = wrong / (wrong + cv::countNonZero(result.labels) + 1);
        return annotation;
    });
}

FolderOutcome importAnnotations(const std::vector<Path>& images, const Path& source,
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
    FolderOutcome outcome =
        annotateUntouched(images, watchers, [&](const Path& image) -> std::optional<Annotation> {
            const auto entry = byStem.find(image.stem());
            if (entry == byStem.end()) return {};
            return entry->second->annotate(decode(image).size(), catalog.classes);
        });
    outcome.problems.insert(outcome.problems.end(), problems.begin(), problems.end());
    outcome.problems.insert(outcome.problems.end(), catalog.notes.begin(), catalog.notes.end());
    return outcome;
}

}  // namespace tapcut
