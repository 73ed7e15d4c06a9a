#pragma once

#include <QIcon>

namespace tapcut {

enum class Theme { System, Light, Dark };

void applyTheme(Theme theme);

/// Drawn in the text's colour at whatever size is asked for, so that it suits any theme and any screen.
QIcon lineIcon(const QString& name);

QIcon swatch(uint32_t colour);

}  // namespace tapcut
