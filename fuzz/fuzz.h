#pragma once

#include <cstddef>
#include <cstdint>

#include "texbake/buffer.h"
#include "texbake/error.h"

namespace texbake::fuzz {

/// Each fuzzer defines this. It may refuse its input with an Error; anything else is a finding.
void consume(Bytes input);

/// Larger images are legal, but would only slow the search.
inline constexpr size_t kMostPixels = 1 << 18;

}  // namespace texbake::fuzz
