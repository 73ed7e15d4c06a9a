#include "core/io/datasets/export_record.h"

#include "core/base/problems.h"
#include "core/io/files/json_file.h"

namespace tapcut {
namespace {

constexpr const char* kRecordName = ".tapcut-export";
constexpr int kRecordVersion = 1;

}  // namespace

ExportRecord ExportRecord::of(const Path& folder) {
    ExportRecord record;
    Problems ignored;  // Without a record every file counts as someone else's, which is safe.
    collect(ignored, [&] {
        record = readJson(folder, readFile(folder / kRecordName), "", "", [](const Json& json) {
            if (json.at("version") != kRecordVersion) return ExportRecord();
            return ExportRecord{json.at("source").get<std::vector<std::string>>(),
                                json.at("classes").get<std::vector<std::string>>(),
                                json.at("complete").get<bool>(),
                                json.at("files").get<std::map<std::string, Files>>()};
        });
    });
    return record;
}

void ExportRecord::write(const Path& folder) const {
    Json json{{"format", "tapcut-export"}, {"version", kRecordVersion}, {"source", source},
              {"classes", classes},        {"complete", complete},      {"files", Json::object()}};
    for (const auto& [format, files] : byFormat) {
        Json& list = json["files"][format] = Json::array();
        for (const auto& [name, digest] : files) list.push_back(Json::array({name, digest}));
    }
    writeFile(folder / kRecordName, dumped(json) + "\n");
}

bool ExportRecord::isOf(const std::vector<std::string>& otherSource) const {
    return std::ranges::find_first_of(source, otherSource) != source.end();
}

bool ExportRecord::lists(const std::string& name, const std::string& digest) const {
    return std::ranges::any_of(byFormat, [&](const auto& entry) {
        return entry.second.contains({name, digest});
    });
}

}  // namespace tapcut
