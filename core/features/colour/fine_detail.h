// Things that are too thin or too small to be seen at the working size, looked for at full size.
#pragma once

#include "core/features/view.h"

namespace tapcut {

/// The specks under the object's marks, if each stands out from a plain ground. Else empty.
Estimate specksUnder(const Image& image, const Prompts& prompts);

/// The thin, open lines that span the box, if they stand out from a plain ground. Else empty.
Estimate linesIn(const Image& image, cv::Rect box, int workingPixels);

/// Those parts of a mask that are nowhere a few working pixels thick.
RunMask fineParts(const RunMask& mask, int workingPixels);

}  // namespace tapcut
