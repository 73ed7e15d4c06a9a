#include "core/io/images/image_names.h"

#include <QStringList>

#include "core/base/parallel.h"
#include "core/io/images/tiff_file.h"

namespace tapcut {
namespace {

constexpr std::array kSuffixes = {"", "_mask", "_gt", "_label"};

/// A stem, and the ".page-3" at its end if it has one.
std::pair<QString, QString> splitStem(const Path& image) {
    const QString stem = QString::fromStdString(image.stem());
    const QString page = QString::fromStdString(pageSuffixOf(image));
    return {stem.chopped(page.size()), page};
}

}  // namespace

const std::vector<std::string>& imageExtensions() {
    static const std::vector<std::string> all = {".jpg",  ".jpeg", ".png", ".tif", ".tiff", ".bmp",
                                                 ".webp", ".gif",  ".ppm", ".pgm", ".pbm"};
    return all;
}

std::vector<Path> imagesInFile(const Path& file) {
    const size_t count = lowerExtension(file).starts_with(".tif") ? tiffPages(file)->size() : 1;
    if (count <= 1) return {file};
    std::vector<Path> pages;
    for (size_t page = 1; page <= count; ++page)
        pages.push_back(Path(file).replace_extension(text(".page-", page, file.extension().string())));
    return pages;
}

std::vector<Path> listImages(const Path& folder) {
    const std::vector<Path> files = listFiles(folder, imageExtensions());
    std::vector<std::vector<Path>> perFile(files.size());
    parallelFor(static_cast<int>(files.size()), [&](int index) {
        perFile[index] = imagesInFile(files[index]);
        // A real file of a page's name stands in for that page.
        if (perFile[index].size() > 1) std::erase_if(perFile[index], isThere);
    });
    std::vector<Path> images;
    for (std::vector<Path>& own : perFile) std::ranges::move(own, std::back_inserter(images));
    return images;
}

Companions::Companions(Path folder, const std::vector<Path>& files) : folder_(std::move(folder)) {
    for (const Path& file : files)
        byStem_.emplace(QString::fromStdString(file.stem()).toLower().toStdString(), file);
}

bool Companions::hasSuffix(const Path& file) {
    return std::any_of(kSuffixes.begin() + 1, kSuffixes.end(), [&](const char* suffix) {
        return splitStem(file).first.endsWith(suffix, Qt::CaseInsensitive);
    });
}

Path Companions::find(const Path& image) const {
    const auto [stem, page] = splitStem(image);
    QStringList names;
    for (const char* suffix : kSuffixes) names << stem + page + suffix << stem + suffix + page;
    for (const QString& name : names) {
        std::vector<Path> found;
        for (auto [entry, end] = byStem_.equal_range(name.toLower().toStdString()); entry != end; ++entry) {
            if (resolved(entry->second) != resolved(image)) found.push_back(entry->second);
        }
        if (found.size() > 1)
            std::erase_if(found, [&, &own = stem](const Path& file) {
                return !QString::fromStdString(file.stem()).startsWith(own);
            });
        if (found.size() == 1) return found[0];
        if (found.size() > 1)
            throw FileError(image, "both ", found[0].string(), " and ", found[1].string(),
                            " go with it. Remove one.");
    }
    return {};
}

Path Companions::require(const Path& image) const {
    Path found = find(image);
    if (!found.empty()) return found;
    const StoredImage stored = whereStored(image);
    if (stored.page > 0)
        throw FileError(stored.file, "no stack of the same name in ", folder_.string(), " has a page ",
                        stored.page, ". Add one with as many pages.");
    throw FileError(image, "no file of the same name is in ", folder_.string(),
                    ". Add one, or move the image away.");
}

}  // namespace tapcut
