#pragma once

#include <QWidget>

namespace tapcut {

/// What an empty window shows: a button for each action.
QWidget* makeWelcomePage(const QList<QAction*>& actions);

}  // namespace tapcut
