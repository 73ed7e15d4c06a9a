// Remedies point to settings, and each front end has its own names for those.
#pragma once

#include <array>
#include <string>

namespace tapcut {

enum class Setting { Method, Device, Page, Overwrite, Labels, Images, IgnoredValue, RoughMask };

using SettingNames = std::array<std::string, 8>;

/// In the order of Setting. A front end may replace them before it starts any work.
inline SettingNames& settingNames() {
    static SettingNames names = {"the method",         "the device",       "a page number",
                                 "leave to overwrite", "a list of labels", "a folder of images",
                                 "an ignored value",   "a mask prompt"};
    return names;
}

inline const std::string& nameOf(Setting setting) {
    return settingNames()[static_cast<size_t>(setting)];
}

}  // namespace tapcut
