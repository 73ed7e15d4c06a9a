#include "app/console.h"
#include "app/interruption.h"
#include "app/options.h"
#include "core/io/datasets/export.h"

namespace tapcut {
namespace {

class ConvertCommand final : public Command {
public:
    void addOptions(CLI::App* app) override {
        addPath(app, "DATASET", paths_.source, kDatasetHelp)->required();
        addPath(app, "-o,--output", output_, "A folder; a file for csv, and for coco without the images")
            ->required();
        std::vector<std::pair<std::string, DatasetFormat>> formats;
        for (int index = 0; const char* name : kExportFormatNames)
            formats.emplace_back(name, static_cast<DatasetFormat>(index++));
        addChoice(app, "--to", format_, formats, "csv holds each object's measurements")->required();
        Scale& scale = options_.scale;
        CLI::Option* size =
            app->add_option("--pixel-size", scale.pixelSize, "For csv: a pixel's side in physical units")
                ->check(within(1e-15, 1e15));
        size->each([&scale](const std::string&) {
            if (scale.unit == Scale().unit) scale.unit.clear();
        });
        app->add_option("--unit", scale.unit, "The name of that unit")->needs(size);
        app->add_flag("--overwrite", options_.overwrite, "Write even into a folder that holds other data");
        addDataset(app, paths_);
    }

    void run() override {
        Problems problems;
        const Dataset dataset(paths_, {}, problems);
        throwIfAny(problems);
        printNotes(dataset.catalog().notes);
        std::optional<ProgressBar> bar(std::in_place);
        options_.watchers.progress = [&](const std::string& step, double share) { bar->show(step, share); };
        options_.watchers.cancel = cancelOnInterruption();
        auto [objects, notes, written] = exportDataset(dataset, output_, format_, options_);
        bar.reset();
        if (!written) throw FileError(output_, "is as it was, because the export was interrupted.");
        printNotes(notes);
        notes.insert(notes.begin(), dataset.catalog().notes.begin(), dataset.catalog().notes.end());
        print({{"images", dataset.size()},
               {"objects", objects},
               {"from", nameOf(dataset.catalog().format)},
               {"notes", notes},
               {"classes", dataset.catalog().classNames()},
               {"output", output_.string()}},
              text("Wrote ", counted(objects, "object"), " in ", counted(dataset.size(), "image"), " from ",
                   nameOf(dataset.catalog().format), " to ", output_.string(), "."));
    }

private:
    DatasetPaths paths_;
    Path output_;
    DatasetFormat format_ = DatasetFormat::Masks;
    ExportOptions options_;
};

}  // namespace

std::unique_ptr<Command> convertCommand() {
    return std::make_unique<ConvertCommand>();
}

}  // namespace tapcut
