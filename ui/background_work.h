#pragma once

#include <QWidget>

#include "core/learn/weight_fit.h"

namespace tapcut {

/// Runs `work` on another thread behind a progress dialog that can cancel it, and rethrows what it throws.
/// Returns false if it was cancelled.
bool runWithProgress(QWidget* parent, const QString& title, const std::function<void(const Watchers&)>& work);

}  // namespace tapcut
