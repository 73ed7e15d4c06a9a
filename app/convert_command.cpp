#include "app/console.h"

namespace tapcut {

int runConvert(const Arguments& arguments) {
    DatasetPaths paths = arguments.dataset;
    paths.source = arguments.inputs[0];
    Problems problems;
    const Dataset dataset(paths, {}, problems);
    throwIfAny(problems);
    std::optional<ProgressBar> bar(std::in_place);
    const int64_t objects =
        dataset.exportTo(arguments.output, arguments.format, arguments.scale,
                         {[&](const std::string& step, double share) { bar->show(step, share); }});
    bar.reset();
    printResult(arguments,
                {{"images", dataset.size()},
                 {"objects", objects},
                 {"classes", dataset.catalog().classNames()},
                 {"output", arguments.output.string()}},
                text("Wrote ", counted(objects, "object"), " in ", counted(dataset.size(), "image"), " to ",
                     arguments.output.string(), "."));
    return 0;
}

}  // namespace tapcut
