#pragma once

// The first box mipmap of an 8-bit image reads three quarters of all the pixels that a chain does. In 16-bit lanes it
// takes half the work of unpacking them to floats.

#include "image/rows.h"

namespace texbake {

bool can_halve_bytes(SampleType type, const Meaning& meaning);

/// As unpack_row, for the image at half its size, in which a pixel is the mean of four. Both sides must be even.
void halve_bytes(const Image& image, int y, const Meaning& meaning, int planes, float* row);

}  // namespace texbake
