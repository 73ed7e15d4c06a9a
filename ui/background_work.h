#pragma once

#include <QWidget>

#include "core/base/progress.h"

namespace tapcut {

/// Keeps the window alive, but takes no input for it, until `ready` holds. A long wait shows a dialog that
/// can cancel it, with `share` if that is given. Returns false if it was cancelled.
bool waitWithProgress(QWidget* parent, const QString& title, const std::function<bool()>& ready,
                      const std::function<double()>& share = {});

/// Runs `work` on another thread behind a progress dialog that can cancel it, and rethrows what it throws.
/// Returns false if it was cancelled.
bool runWithProgress(QWidget* parent, const QString& title, const std::function<void(const Watchers&)>& work);

}  // namespace tapcut
