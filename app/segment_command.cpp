#include "app/console.h"
#include "app/saved_energy.h"
#include "app/segment_job.h"
#include "core/base/problems.h"
#include "core/io/images.h"

namespace tapcut {
namespace {

namespace fs = std::filesystem;

std::vector<Path> filesOf(const SegmentOutputs& outputs) {
    std::vector<Path> files = savedEnergyFiles(outputs.energy);
    files.insert(files.end(), {outputs.mask, outputs.probability, outputs.cutout});
    return files;
}

Path inFolder(const Path& folder, const Path& image, const char* extension = ".png") {
    return folder.empty() ? Path() : folder / (image.stem().string() + extension);
}

std::string legend(const Arguments& arguments, const SegmentJobs& jobs) {
    std::string words;
    if (arguments.instances || jobs.classNames().size() <= 2) return words;
    for (int index = 0; const std::string& name : jobs.classNames())
        words += text(words.empty() ? "Classes: " : ", ", index++, " ", name);
    return words + "\n";
}

int segmentImage(const Arguments& arguments, const SegmentJobs& jobs) {
    const Path& image = arguments.inputs[0];
    const auto named = [&](const Path& path) {
        return fs::is_directory(path) || (!path.empty() && !path.has_filename()) ? inFolder(path, image)
                                                                                 : path;
    };
    const SegmentOutputs outputs{named(arguments.output), named(arguments.probability),
                                 named(arguments.cutout), arguments.savedEnergy};
    requireDistinct(filesOf(outputs), jobs.inputsOf(image));
    requirePngName(outputs.mask);
    if (!outputs.cutout.empty()) requirePngName(outputs.cutout);
    if (!outputs.probability.empty() && lowerExtension(outputs.probability) != ".npy")
        requirePngName(outputs.probability);
    Json json = jobs.run(image, outputs, false);
    json["classes"] = jobs.classNames();
    printResult(
        arguments, json,
        legend(arguments, jobs) + json.value("infer_command", text("Wrote ", outputs.mask.string(), ".")));
    return 0;
}

int segmentFolder(const Arguments& arguments, const SegmentJobs& jobs) {
    const std::vector<Path> all = arguments.page > 0 ? listFiles(arguments.inputs[0], imageExtensions())
                                                     : listImages(arguments.inputs[0]);
    if (all.empty())
        throw FileError(arguments.inputs[0], "holds no images. Name the folder that they are in.");
    const auto outputsOf = [&](const Path& image) {
        return SegmentOutputs{inFolder(arguments.output, image), inFolder(arguments.probability, image),
                              inFolder(arguments.cutout, image), inFolder(arguments.savedEnergy, image, "")};
    };
    // Results among the inputs would overwrite them, or be taken for inputs by the next run.
    requireDistinct({arguments.output, arguments.probability, arguments.cutout},
                    {arguments.inputs[0], arguments.prompts.scribbles, arguments.prompts.mask});
    requireWritable(outputsOf(all[0]).mask);
    std::map<Path, int> stems;
    std::vector<Path> images;
    for (size_t index = 0; index < all.size(); ++index) {
        ++stems[all[index].stem()];
        if (static_cast<int>(index % arguments.shards) == arguments.shard) images.push_back(all[index]);
    }

    std::vector<Json> results(images.size());
    Problems problems;
    std::optional<ProgressBar> bar(std::in_place);
    std::atomic<int> done = 0;
    collectInParallel(static_cast<int>(images.size()), problems, [&](int index) {
        const Path& image = images[index];
        const int before = done++;
        bar->show(text(before + 1, " of ", images.size()), before / static_cast<double>(images.size()));
        if (stems.at(image.stem()) > 1)
            throw FileError(image,
                            "another image has the same stem, so their masks would collide. Rename one.");
        requireDistinct(filesOf(outputsOf(image)), jobs.inputsOf(image));
        results[index] = jobs.run(image, outputsOf(image), !arguments.overwrite);
    });
    bar.reset();

    std::erase(results, Json());
    const auto kept =
        std::ranges::count_if(results, [](const Json& result) { return result["kept"].get<bool>(); });
    const auto written = std::ssize(results) - kept;
    printResult(
        arguments,
        {{"written", written},
         {"kept", kept},
         {"failures", problems},
         {"classes", jobs.classNames()},
         {"images", results}},
        text(legend(arguments, jobs), "Wrote ", counted(written, "mask"), " to ", arguments.output.string(),
             kept > 0 ? text("; ", kept, " already up to date") : "", "."));
    throwIfAny(problems);
    return 0;
}

}  // namespace

int runSegment(const Arguments& arguments) {
    const bool isFolder = fs::is_directory(arguments.inputs[0]);
    if (!isFolder) requireFile(whereStored(arguments.inputs[0]).file);
    if (arguments.instances && arguments.prompts.shapes.empty())
        throw UsageError("--instances numbers the objects of --shapes. Give that too.");
    const SegmentJobs jobs(arguments);
    return isFolder ? segmentFolder(arguments, jobs) : segmentImage(arguments, jobs);
}

}  // namespace tapcut
