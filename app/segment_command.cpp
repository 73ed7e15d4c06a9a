#include "app/console.h"
#include "app/options.h"
#include "app/saved_energy.h"
#include "app/segment_job.h"
#include "core/base/problems.h"
#include "core/io/images/decode.h"
#include "core/io/images/encode.h"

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

std::string sparedWords(const Json& file) {
    return text(
        file.get<std::string>(),
        ": is not as this version of tapcut wrote it, so it is kept. Give --overwrite to replace it.");
}

void noteSpared(const Json& files) {
    for (const Json& file : files) printNotes({sparedWords(file)});
}

class SegmentCommand final : public Command {
public:
    void addOptions(CLI::App* app) override {
        addPath(app, "IMAGE", input_, "An image, or a folder; prompt paths are then folders too")->required();
        addPath(app, "-o,--output", named_.mask, "The mask, as a PNG, or a folder for masks")->required();
        addPath(app, "--probability", named_.probability, "The probability map, as a 16-bit PNG or .npy");
        addPath(app, "--cutout", named_.cutout, "The object on a transparent ground, as a PNG");
        addPath(app, "--save-energy", named_.energy, "A folder for the arrays that tapcut infer takes");
        addPath(app, "--labels", options_.labels, "Class names, one per line, from index 0");
        app->add_flag("--instances", options_.instances,
                      "Number the objects of --shapes instead of giving their classes");
        app->add_flag("--overwrite", overwrite_,
                      "Replace every file in a folder of results, even a hand-drawn one");
        addNumbers(app, "--shard", "I/N", '/',
                   "Do the Ith of N shares of a folder, counting from 0 or from 1",
                   [this](const std::vector<double>& n) {
                       if (n.size() != 2 || n[1] < 1 || n[0] < 0 || n[0] > n[1]) return false;
                       shards_ = cvRound(n[1]);
                       shard_ = cvRound(n[0]) % shards_;
                       return true;
                   });
        addModel(app, options_.model);
        addPage(app, options_.page);
        addPrompts(app, options_.prompts);
        addSolver(app, solver);
    }

    void run() override {
        const bool isFolder = fs::is_directory(input_);
        if (!isFolder) requireFile(input_);
        if (options_.instances && options_.prompts.shapes.empty())
            throw UsageError("--instances numbers the objects of --shapes. Give that too.");
        const SegmentJobs jobs(options_, solver);
        if (!overwrite_ && fs::is_directory(named_.mask))
            masks_.emplace(named_.mask, listImages(named_.mask));
        isFolder ? segmentFolder(jobs) : segmentImage(jobs);
    }

private:
    /// A file that is named itself is replaced. One in a folder that is named may be someone else's.
    SegmentOutputs outputsOf(const Path& image, bool ofFolder) const {
        SegmentOutputs outputs{.energy = ofFolder ? inFolder(named_.energy, image, "") : named_.energy,
                               .overwrite = overwrite_,
                               .redo = !ofFolder};
        for (const auto output :
             {&SegmentOutputs::mask, &SegmentOutputs::probability, &SegmentOutputs::cutout}) {
            const Path& path = named_.*output;
            const bool isFolder = ofFolder || !path.has_filename() || fs::is_directory(path);
            outputs.*output = isFolder ? inFolder(path, image) : path;
            if (!isFolder) outputs.named.insert(path);
        }
        if (!masks_ || isThere(outputs.mask)) return outputs;
        if (const Path rival = masks_->find(image);
            !rival.empty() && standingOf(whereStored(rival).file, "") == Standing::Foreign)
            outputs.rivalMask = whereStored(rival).file;
        return outputs;
    }

    std::string legend(const SegmentJobs& jobs) const {
        std::string words;
        if (options_.instances || jobs.classNames().size() <= 2) return words;
        for (int index = 0; const std::string& name : jobs.classNames())
            words += text(words.empty() ? "Classes: " : ", ", index++, " ", name);
        return words + "\n";
    }

    void segmentImage(const SegmentJobs& jobs) const {
        const SegmentOutputs outputs = outputsOf(input_, false);
        requireDistinct(filesOf(outputs), jobs.inputsOf(input_));
        requirePngName(outputs.mask);
        if (!outputs.cutout.empty()) requirePngName(outputs.cutout);
        if (!outputs.probability.empty() && lowerExtension(outputs.probability) != ".npy")
            requirePngName(outputs.probability);
        Json result = naming(input_, [&] { return jobs.run(input_, outputs); });
        result["classes"] = jobs.classNames();
        if (!result["wrote_mask"].get<bool>()) throw Error(sparedWords(result["spared"][0]));
        noteSpared(result["spared"]);
        print(result,
              legend(jobs) + result.value("infer_command", text("Wrote ", outputs.mask.string(), ".")));
    }

    void segmentFolder(const SegmentJobs& jobs) const {
        const std::vector<Path> all =
            options_.page > 0 ? listFiles(input_, imageExtensions()) : listImages(input_);
        if (all.empty()) throw FileError(input_, "holds no images. Name the folder that they are in.");
        // Results among the inputs would overwrite them, or be taken for inputs by the next run.
        requireDistinct({named_.mask, named_.probability, named_.cutout},
                        {input_, options_.prompts.scribbles, options_.prompts.mask});
        requireWritable(inFolder(named_.mask, all[0]));

        std::map<Path, int> stems;
        std::vector<Path> images;
        for (size_t index = 0; index < all.size(); ++index) {
            ++stems[all[index].stem()];
            if (static_cast<int>(index % shards_) == shard_) images.push_back(all[index]);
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
            const SegmentOutputs outputs = outputsOf(image, true);
            requireDistinct(filesOf(outputs), jobs.inputsOf(image));
            results[index] = naming(image, [&] { return jobs.run(image, outputs); });
        });
        bar.reset();
        std::erase(results, Json());
        report(jobs, results, problems);
        throwIfAny(problems);
    }

    void report(const SegmentJobs& jobs, const std::vector<Json>& results, const Problems& problems) const {
        int written = 0;
        int kept = 0;
        Json spared = Json::array();
        for (const Json& result : results) {
            const Json& own = result["spared"];
            spared.insert(spared.end(), own.begin(), own.end());
            written += result["kept"].get<bool>() ? 0 : 1;
            kept += result["kept"].get<bool>() && own.empty() ? 1 : 0;
        }
        noteSpared(spared);
        print({{"model", jobs.modelName()},
               {"written", written},
               {"kept", kept},
               {"spared", spared},
               {"failures", problems},
               {"classes", jobs.classNames()},
               {"images", results}},
              text(legend(jobs), "Wrote ", counted(written, "mask"), " to ", named_.mask.string(),
                   kept > 0 ? text("; ", kept, " already up to date") : "",
                   spared.empty()
                       ? ""
                       : text("; kept ", counted(std::ssize(spared), "file"), " that may be someone's work"),
                   "."));
    }

    Path input_;
    SegmentOptions options_;
    SegmentOutputs named_;
    std::optional<Companions> masks_;  ///< Those that were in the folder of results before.
    bool overwrite_ = false;
    int shard_ = 0;
    int shards_ = 1;
};

}  // namespace

std::unique_ptr<Command> segmentCommand() {
    return std::make_unique<SegmentCommand>();
}

}  // namespace tapcut
