#include "app/saved_energy.h"

#include <QRegularExpression>
#include <iomanip>

namespace tapcut {
namespace {

std::string shellWord(const Path& path) {
    static const QRegularExpression plain(R"(^[\w./+-]+$)");
    QString word = QString::fromStdString(path);
    return plain.match(word).hasMatch() ? path.string()
                                        : text("'", word.replace("'", R"('\'')").toStdString(), "'");
}

}  // namespace

std::vector<Path> savedEnergyFiles(const Path& folder) {
    if (folder.empty()) return {};
    return {folder / "unary.npy", folder / "edges.npy", folder / "pairs.npy"};
}

std::string saveEnergy(const Path& folder, const Energy& energy, const SolverOptions& options) {
    const std::vector<Path> names = savedEnergyFiles(folder);
    const bool potts = energy.terms.front().tables.front() == truncatedLinearTable(energy.labels(), 1);
    const EnergyFiles files{names[0], names[1], potts ? Path() : names[2]};
    writeEnergy(files, energy);
    std::string command =
        text("tapcut infer --unary ", shellWord(files.unary), " --edges ", shellWord(files.edges));
    if (!potts) command += text(" --pairs ", shellWord(files.pairs));
    command += text(" --temperature ", std::setprecision(9), options.temperature);
    const SolverOptions defaults;
    if (options.method != defaults.method) command += text(" --method ", nameOf(options.method).option);
    if (options.iterations != defaults.iterations) command += text(" --iterations ", options.iterations);
    if (options.tolerance != defaults.tolerance) command += text(" --tolerance ", options.tolerance);
    if (options.seed != defaults.seed) command += text(" --seed ", options.seed);
    return command + text(" -o ", shellWord(folder / "labels.npy"));
}

}  // namespace tapcut
