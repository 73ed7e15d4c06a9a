// Features of where a pixel lies among the prompts. None depends on which way is up.
#pragma once

#include "core/features/cues.h"

namespace tapcut {

Planes constantCue(Cues& cues);

/// The signed distance to the outline, or else to the box, over the square root of its area.
Planes regionDistanceCue(Cues& cues);

/// Which side of the region, how coarsely it was drawn, and the place within its bounds.
Planes regionShapeCues(Cues& cues);

/// Log distances to the nearest mark of each kind, and to the view's border.
Planes nearnessCues(Cues& cues);

/// How far each kind of mark extends; the signed distance to the convex hull of all marks; and how far a
/// pixel lies from the object's marks, beside how far the background's marks do.
Planes markLayoutCues(Cues& cues);

}  // namespace tapcut
