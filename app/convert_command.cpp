#include "app/console.h"

namespace tapcut {

int runConvert(const Arguments& arguments) {
    DatasetPaths paths = arguments.dataset;
    paths.source = arguments.inputs[0];
    Problems problems;
    const Dataset dataset(paths, {}, problems);
    throwIfAny(problems);
    printNotes(dataset.catalog());
    std::optional<ProgressBar> bar(std::in_place);
    const int64_t objects = dataset.exportTo(
        arguments.output, arguments.format, arguments.scale,
        {[&](const std::string& step, double share) { bar->show(step, share); }}, arguments.overwrite);
    bar.reset();
    printResult(arguments,
                {{"images", dataset.size()},
                 {"objects", objects},
                 {"from", nameOf(dataset.catalog().format)},
                 {"notes", dataset.catalog().notes},
                 {"classes", dataset.catalog().classNames()},
                 {"output", arguments.output.string()}},
                text("Wrote ", counted(objects, "object"), " in ", counted(dataset.size(), "image"), " from ",
                     nameOf(dataset.catalog().format), " to ", arguments.output.string(), "."));
    return 0;
}

}  // namespace tapcut
