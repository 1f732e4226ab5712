#pragma once

#include <vector>

#include "lighting/gather.h"

namespace texbake::lighting {

/// Chooses the cells of a tree that stand for the whole sky, for one patch of directions after another.
class LightCut {
 public:
  /// `tolerance` is the error that one cell may add, as a share of the darkest result in a patch.
  LightCut(const LightTree& tree, Lobe lobe, float tolerance) : tree_(tree), lobe_(lobe), tolerance_(tolerance) {}

  /// `probes` are a few directions that span the patch, with its corners. The result lasts until the next call.
  std::span<const Light> lights_for(Receivers& probes);

 private:
  /// A cell, and how near any part of it comes to the patch.
  struct Seen {
    const Cell* cell;
    float gap;
  };

  void aim_at(const Receivers& probes);
  void add_if_above_horizon(std::span<const Cell> cells, std::vector<Seen>& list) const;
  void cut_by_size();
  float error_of(const Seen& seen, float sharpness, float result) const;
  /// Lights the probes with the cut as it is, and opens the cells whose error may be too large beside that result.
  void refine(Receivers& probes, float tolerance);

  const LightTree& tree_;
  Lobe lobe_;
  float tolerance_;
  Vector3 middle_;
  float radius_ = 0;
  /// A queue, which grows as it is walked.
  std::vector<Seen> pending_;
  std::vector<Seen> cut_;
  /// The texels of opened leaves, and then the cut's cells.
  std::vector<Light> lights_;
  size_t texel_count_ = 0;
};

}  // namespace texbake::lighting
