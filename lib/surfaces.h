#pragma once

// Gives a texture's surfaces to its codec.

#include <span>

#include "texbake/plan.h"

namespace texbake {

/// One surface, and where its blocks go.
struct SurfaceJob {
  Image pixels;
  MutableBytes blocks;
  int level;
};

/// Encodes any of an output's surfaces on the thread pool. Small ones are encoded together, which fills the encoder's
/// lanes and gives the same bytes. Levels that were made to keep their coverage keep it as decoded.
void encode_surfaces(const Output& output, std::span<const SurfaceJob> jobs, const ProgressCallback& progress);

}  // namespace texbake
