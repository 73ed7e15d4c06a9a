#include "core/annotate/classes.h"

#include <algorithm>
#include <array>
#include <random>

#include "core/base/error.h"

namespace tapcut {
namespace {

// Okabe and Ito's colours, then Paul Tol's.
constexpr std::array<uint32_t, 12> kClassColours = {0xcc79a7, 0x009e73, 0x56b4e9, 0xf0e442,
                                                    0xe69f00, 0x0072b2, 0xd55e00, 0x882255,
                                                    0x44aa99, 0x999933, 0x332288, 0xdddddd};

std::string freshClassId() {
    std::random_device source;
    const uint64_t bits = std::uniform_int_distribution<uint64_t>(0, (1ULL << 48U) - 1)(source);
    return text(std::hex, std::setfill('0'), std::setw(12), bits);
}

}  // namespace

ObjectClass newClass(const std::string& name, const Classes& existing, size_t most) {
    if (existing.size() >= most)
        throw Error(text("There are more than ", most, " classes, which is the limit. Merge some."));
    const auto uses = [&](uint32_t colour) {
        return std::ranges::count(existing, colour, &ObjectClass::colour);
    };
    return {freshClassId(), name, std::ranges::min(kClassColours, {}, uses)};
}

ObjectClass& classNamed(const std::string& name, Classes& classes, size_t most) {
    const auto found = std::ranges::find(classes, name, &ObjectClass::name);
    return found != classes.end() ? *found : classes.emplace_back(newClass(name, classes, most));
}

const ObjectClass& classOf(const std::string& id, const Classes& classes) {
    static const ObjectClass background{kBackgroundClass, "background", 0x606060};
    static const ObjectClass ignored{kIgnoredClass, "ignored", 0xe0e0c0};
    const auto found = std::ranges::find(classes, id, &ObjectClass::id);
    if (found != classes.end()) return *found;
    return id == kBackgroundClass ? background : ignored;
}

bool listsClass(const Classes& classes, const std::string& id) {
    return std::ranges::count(classes, id, &ObjectClass::id) > 0;
}

Classes withChanges(Classes classes, const Classes& before, const Classes& after) {
    std::erase_if(classes, [&](const ObjectClass& one) {
        return listsClass(before, one.id) && !listsClass(after, one.id);
    });
    for (const ObjectClass& one : after) {
        if (std::ranges::count(before, one) > 0) continue;
        if (const auto own = std::ranges::find(classes, one.id, &ObjectClass::id); own != classes.end()) {
            *own = one;
        } else if (classes.size() < kMostClasses &&
                   std::ranges::count(classes, one.name, &ObjectClass::name) == 0) {
            classes.push_back(one);
        }
    }
    return classes;
}

}  // namespace tapcut
