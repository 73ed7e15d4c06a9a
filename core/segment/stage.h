// Turns a stage's features and weights into the terms of an energy.
#pragma once

#include "core/features/cues.h"
#include "core/segment/model.h"

namespace tapcut {

Planes networkInputs(const Network& network, Cues& cues);

/// What the background costs more than the object, before the marks and the box are imposed.
cv::Mat1f stageBias(const Stage& stage, Cues& cues);

/// Sets marked pixels to +-cost, and the others outside the box to -cost.
void imposePrompts(cv::Mat1f bias, const View& view, double cost);

/// The estimate's score over the view, sharpened near its boundary by the network.
cv::Mat1f enlargedScore(const Network& boundary, const Estimate& estimate, const View& view);

}  // namespace tapcut
