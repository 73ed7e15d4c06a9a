#pragma once

#include "ui/tools/tool.h"

namespace tapcut {

/// Reopens the topmost object under the pointer.
class SelectTool final : public Tool {
public:
    void press(const Pointer& pointer) override {
        const AnnotatedObject* found = nullptr;
        for (const auto& item : pointer.editor.objects()) {
            const bool covered = item->inScene && found != nullptr;
            if (!covered && !item->hidden &&
                pointer.editor.shownMask(*item).contains(pointer.viewport.pixelAt(pointer.at)))
                found = item.get();
        }
        pointer.editor.select(found != nullptr ? found->id : 0);
    }

    Qt::CursorShape cursor() const override { return Qt::ArrowCursor; }
    QString hint(const Editor& /*editor*/) const override {
        return QObject::tr("Click an object to reopen it.");
    }
};

}  // namespace tapcut
