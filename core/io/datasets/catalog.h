// What every data set format is read into and written from.
#pragma once

#include <functional>
#include <set>

#include "core/annotate/annotation.h"
#include "core/base/problems.h"
#include "core/io/files/files.h"
#include "core/io/images/decode.h"

namespace tapcut {

inline constexpr size_t kMostPolygonPoints = 1'000'000;
inline constexpr size_t kMostListedClasses = 10'000;  ///< For the formats that hold no label images.

inline constexpr std::array<std::string_view, 3> kSplits = {"train", "val", "test"};

/// Csv is only written, and Tapcut is only read.
enum class DatasetFormat { Masks, Voc, Coco, Yolo, Labelme, Csv, Tapcut };
inline constexpr std::array kExportFormatNames = {"masks", "voc", "coco", "yolo", "labelme", "csv"};

inline const char* nameOf(DatasetFormat format) {
    return format == DatasetFormat::Tapcut ? "tapcut" : kExportFormatNames[static_cast<int>(format)];
}

struct DatasetPaths {
    Path source;  ///< A folder, or a COCO file.
    Path images;  ///< These three are empty unless they lie elsewhere than the format says.
    Path masks;
    Path labels;
    std::optional<int> ignored;  ///< A mask value.
    bool instances = false;      ///< The masks number the objects of one class.
    bool rough = false;          ///< Its outlines cannot teach where an edge lies.

    /// Which of a tapcut folder's annotations count. Strokes in a scene count as finished, as far as they go.
    enum class Progress { Finished, Started, Proposed };
    Progress least = Progress::Started;
    bool isTapcutFolder = false;  ///< Whatever else it holds.
    bool mayLackMasks = false;    ///< Images without a mask are left out, and are no problem.
};

struct CatalogEntry {
    Path image;
    std::vector<Path> files;  ///< What its annotation is read from.

    /// Takes the image's size and the catalog's classes. Safe to call from several threads.
    std::function<Annotation(cv::Size, const Classes&)> annotate;

    /// The image's file, for a format that can hold it; else null.
    std::function<Bytes()> embeddedImage;

    std::string split;  ///< One of kSplits; empty in a data set that is not divided.
};

struct Catalog {
    std::string backgroundName = "background";
    Classes classes;
    std::vector<CatalogEntry> entries;
    std::vector<Path> files;   ///< Those that no one entry owns.
    bool knowsObjects = true;  ///< False where objects are only the connected parts of a class.

    DatasetFormat format = DatasetFormat::Tapcut;
    std::string record;              ///< See Annotation::record.
    std::vector<std::string> notes;  ///< What was left out or guessed, for the person to know.

    /// Notes these files, if there are any, as left out for a reason such as "has no image".
    void noteLeftOut(const std::vector<Path>& leftOut, const char* reason);

    /// From index 0.
    std::vector<std::string> classNames() const;

    /// Takes names from index 0, as labels.txt has them.
    void nameClasses(const std::vector<std::string>& names);

    /// The id of the class of this name, which is added if it is new.
    std::string classId(const std::string& name);

    /// Throws if there are more classes than a label image can tell apart.
    void requireFewClasses() const;
};

/// Throws, naming the file, unless it was made for an image of this size. An empty size is unknown.
void requireImageSize(const Path& path, cv::Size stated, cv::Size image);

/// The file that an annotation names, in the first of the folders that has it, or else in the first.
/// With `byNameAlone`, the folders that the annotation names need not be there.
Path findIn(const std::vector<Path>& folders, const std::string& written, bool byNameAlone = true);

/// One of kSplits if a folder on this path is named so, and else empty.
std::string splitOf(const Path& relative);

struct AnnotatedImage {
    Path path;
    std::string stem;  ///< Unique within its data set, and safe as a file's name.
    ImageFile file;
    bool embedded = false;  ///< The file lay within the annotation, and the path only names it.
    std::string split;
    Annotation annotation;
};

class DatasetWriter {
public:
    virtual ~DatasetWriter() = default;

    /// Called at most once for each index of the catalog, from any thread.
    virtual void add(int index, const AnnotatedImage& image) = 0;
    virtual void finish() = 0;
};

}  // namespace tapcut
