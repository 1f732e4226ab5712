#pragma once

// A sky as a quadtree on each face, in which any cell can stand for all its texels as one point of light.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lighting/directions.h"
#include "lighting/radiance.h"
#include "texbake/buffer.h"

namespace texbake::lighting {

struct Light {
  Vector3 direction;
  float solid_angle = 0;
  /// Radiance times solid angle.
  Rgb power = {};
};

struct Cell {
  /// Its direction is the middle of the cell, however the power lies within it.
  Light light;
  /// The root mean square of its texels' distances from the middle.
  float spread = 0;
  /// Its power times how far off the middle that lies, added over the channels.
  float imbalance = 0;
  /// The magnitudes of its power, added over the channels.
  float brightness = 0;
  /// The first of four, or for a leaf its number by face, row and column. A child past the edge is all zero.
  uint32_t children = 0;
  bool is_leaf = false;
};

class LightTree {
 public:
  static constexpr int kLargestLeaf = 8;

  /// The faces are linear RGB floats. A leaf is a square of texels with `leaf_side` on a side.
  LightTree(std::span<const Image> faces, int leaf_side);

  /// A bound on what the cells take.
  static uint64_t bytes_for(int face_size, int leaf_side);

  std::span<const Cell> roots() const { return cells_.first(faces_.size()); }
  std::span<const Cell, 4> children_of(const Cell& cell) const { return cells_.subspan(cell.children).first<4>(); }
  /// Adds a light for each of the leaf's texels.
  void add_texels(const Cell& leaf, std::vector<Light>& lights) const;

 private:
  /// The cells of one depth. Siblings lie together.
  struct Tier {
    /// Cells along a face's side.
    int side;
    size_t first;

    size_t groups_per_side() const { return (side + 1) / 2; }
    size_t count() const { return side == 1 ? 6 : 6 * 4 * groups_per_side() * groups_per_side(); }
    size_t index(int face, int x, int y) const;
  };

  /// From the roots to the leaves.
  static std::vector<Tier> tiers_for(int face_size, int leaf_side);
  void clear_overhang(const Tier& tier);
  void make_leaves(const Tier& tier, int y);
  void make_parents(const Tier& tier, const Tier& finer, int y);

  std::span<const Image> faces_;
  int size_;
  int leaf_side_;
  Buffer storage_;
  std::span<Cell> cells_;
};

}  // namespace texbake::lighting
