#pragma once

#include <QWidget>

namespace tapcut {

/// Shows where the weights and the embeddings lie, and lets the person bound or clear the embeddings.
void showCacheDialog(QWidget* parent);

}  // namespace tapcut
