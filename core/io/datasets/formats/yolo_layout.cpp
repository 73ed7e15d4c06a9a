#include "core/io/datasets/formats/yolo_layout.h"

#include <yaml-cpp/yaml.h>
#include <QString>

#include "core/base/setting_names.h"
#include "core/io/datasets/class_list.h"
#include "core/io/images/image_names.h"

namespace tapcut {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestSearch = 3;

std::vector<std::string> namesIn(const YAML::Node& yaml) {
    const YAML::Node names = yaml["names"];
    if (names.IsSequence()) return names.as<std::vector<std::string>>();
    std::vector<std::string> list;
    for (const auto& [index, name] : names.as<std::map<unsigned, std::string>>()) {
        while (list.size() < std::min<size_t>(index, kMostListedClasses))
            list.push_back(text("class ", list.size()));
        list.push_back(name);
    }
    return list;
}

/// Roboflow writes ../train/images for a folder that lies beside the file.
Path locate(const std::vector<Path>& bases, const std::string& written) {
    for (const Path& base : bases) {
        for (const std::string& name : {written, written.starts_with("../") ? written.substr(3) : written}) {
            if (isThere(base / portablePath(name))) return (base / portablePath(name)).lexically_normal();
        }
    }
    return {};
}

/// The images of a folder and its subfolders, or of a text file that lists them.
std::vector<Path> imagesAt(const Path& place) {
    std::vector<Path> images;
    if (fs::is_directory(place)) {
        for (const Path& folder : foldersUnder(place, kDeepestSearch))
            std::ranges::copy(listImages(folder), std::back_inserter(images));
        return images;
    }
    for (const std::string& line : linesOf(readFile(place))) {
        const std::string name = QString::fromStdString(line).trimmed().toStdString();
        if (!name.empty()) images.push_back(locate({place.parent_path()}, name));
    }
    return images;
}

/// What train, val and test name. Empty if that is not all there, as after a move to another machine.
std::vector<YoloImage> listedImages(const YAML::Node& yaml, const Path& root) {
    const std::vector<Path> bases = {root / portablePath(yaml["path"].as<std::string>("")), root};
    std::vector<YoloImage> images;
    std::set<Path> seen;
    for (const std::string_view name : kSplits) {
        const std::string split(name);
        const YAML::Node node = yaml[split];
        if (!node || node.IsNull()) continue;
        for (const std::string& written :
             node.IsSequence() ? node.as<std::vector<std::string>>() : std::vector{node.as<std::string>()}) {
            const Path place = locate(bases, written);
            if (place.empty() && split != "test") return {};
            for (const Path& image : place.empty() ? std::vector<Path>() : imagesAt(place)) {
                if (image.empty()) return {};
                if (seen.insert(image).second) images.push_back({image, {}, split});
            }
        }
    }
    return images;
}

/// With the last "images" replaced by "labels"; the folder itself if it has none.
Path labelFolderOf(const Path& images) {
    Path below;
    for (Path above = images; above.has_filename(); above = above.parent_path()) {
        if (above.filename() == "images") return above.parent_path() / "labels" / below;
        below = above.filename() / below;
    }
    return images;
}

bool liesUnder(const Path& relative, const char* name) {
    return std::find(relative.begin(), relative.end(), name) != relative.end();
}

std::vector<YoloImage> foundImages(const Path& root) {
    std::vector<YoloImage> images;
    for (const Path& folder : foldersUnder(root, kDeepestSearch)) {
        const Path relative = folder.lexically_relative(root);
        if (!liesUnder(relative, "images")) continue;
        for (const Path& image : listImages(folder)) images.push_back({image, {}, splitOf(relative)});
    }
    return images;
}

/// `common`, if not empty, is the one folder of all labels.
void matchLabels(const Path& root, const Path& common, YoloLayout& layout) {
    std::map<Path, std::map<Path, Path>> byFolder;
    const auto filesIn = [&](const Path& folder) -> const std::map<Path, Path>& {
        const auto [entry, isNew] = byFolder.try_emplace(resolved(folder));
        for (const Path& file :
             isNew&& fs::is_directory(folder) ? listFiles(folder, {".txt"}) : std::vector<Path>())
            entry->second[file.stem()] = file.lexically_normal();
        return entry->second;
    };
    std::set<Path> used;
    for (YoloImage& entry : layout.images) {
        const auto& files = filesIn(common.empty() ? labelFolderOf(entry.image.parent_path()) : common);
        if (files.contains(entry.image.stem())) used.insert(entry.labels = files.at(entry.image.stem()));
    }
    for (const Path& folder : foldersUnder(root, kDeepestSearch)) {
        if (!liesUnder(folder.lexically_relative(root), "labels")) continue;
        for (const auto& [stem, file] : filesIn(folder)) {
            if (!used.contains(file) && stem != "classes") layout.unusedLabels.push_back(file);
        }
    }
}

}  // namespace

Path findDataYaml(const Path& folder) {
    if (isThere(folder / "data.yaml")) return folder / "data.yaml";
    const std::vector<Path> files = listFiles(folder, {".yaml", ".yml"});
    return files.size() == 1 && contains(readFile(files[0]), "names") ? files[0] : Path();
}

YoloLayout readYoloLayout(const DatasetPaths& paths) {
    const bool isFolder = fs::is_directory(paths.source);
    const Path root = isFolder ? paths.source : (paths.source.parent_path() / ".").lexically_normal();
    const Path yamlFile = isFolder ? findDataYaml(root) : paths.source;
    YoloLayout layout{paths.labels};
    // The last is for one split of a Roboflow export.
    for (const Path& candidate :
         {yamlFile, root / "classes.txt", root / "labels/classes.txt", root / "../data.yaml"}) {
        if (layout.namesFile.empty() && isThere(candidate)) layout.namesFile = candidate;
    }
    if (layout.namesFile.empty())
        throw FileError(root, "has no data.yaml to name its classes. Add one, or name a list with ",
                        nameOf(Setting::Labels), ".");
    std::map<Path, YAML::Node> parsed;
    const auto readYaml = [&](const Path& path, auto read) {
        try {
            if (!parsed.contains(path)) {
                std::string unified;
                for (const std::string& line : linesOf(readFile(path))) unified += line + '\n';
                parsed.emplace(path, YAML::Load(unified));
            }
            return read(parsed.at(path));
        } catch (const YAML::Exception& error) {
            throw FileError(path, "is not a YOLO data file (",
                            error.mark.is_null() ? "" : text("line ", error.mark.line + 1, ": "), error.msg,
                            "). List the classes under \"names\", and indent with spaces.");
        }
    };
    layout.names = lowerExtension(layout.namesFile) == ".txt" ? readClassList(layout.namesFile).names
                                                              : readYaml(layout.namesFile, namesIn);
    // A list that the person names counts from the background, which YOLO's own lists leave out.
    if (paths.labels.empty()) layout.names.insert(layout.names.begin(), Catalog().backgroundName);
    if (!yamlFile.empty())
        layout.images = readYaml(yamlFile, [&](const YAML::Node& yaml) { return listedImages(yaml, root); });
    if (layout.images.empty()) layout.images = foundImages(root);
    const bool elsewhere = layout.images.empty() && !paths.images.empty();
    for (const Path& image : elsewhere ? listImages(paths.images) : std::vector<Path>())
        layout.images.push_back({image});
    if (layout.images.empty())
        throw FileError(paths.source,
                        "has no images, in images/ or where train and val say. Name their folder with ",
                        nameOf(Setting::Images), ".");
    matchLabels(root, elsewhere ? root / "labels" : Path(), layout);
    return layout;
}

}  // namespace tapcut
