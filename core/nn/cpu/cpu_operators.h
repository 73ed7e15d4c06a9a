#pragma once

#include "core/nn/operators.h"

namespace tapcut::nn {

const Operators& cpuOperators();

}  // namespace tapcut::nn
