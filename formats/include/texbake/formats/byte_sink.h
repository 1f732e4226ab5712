#pragma once

#include <functional>

#include "texbake/buffer.h"

namespace texbake {

/// Receives a file piece by piece, so that writing needs no second copy of its content.
using ByteSink = std::function<void(Bytes)>;

}  // namespace texbake
