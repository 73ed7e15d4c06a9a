#pragma once

#include "ui/tools/tool.h"

namespace tapcut {

/// Reopens the topmost object under the pointer.
class SelectTool final : public Tool {
public:
    void press(const Pointer& pointer) override {
        const Item* found = nullptr;
        for (const auto& item : pointer.document.items()) {
            const bool covered = item->object.inScene && found != nullptr;
            if (!covered && !item->object.hidden &&
                item->object.mask.contains(pointer.viewport.pixelAt(pointer.at)))
                found = item.get();
        }
        pointer.document.select(found != nullptr ? found->id : 0);
    }

    Qt::CursorShape cursor() const override { return Qt::ArrowCursor; }
    QString hint(const Document& /*document*/) const override {
        return QObject::tr("Click an object to reopen it.");
    }
};

}  // namespace tapcut
