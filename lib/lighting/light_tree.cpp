#include "lighting/light_tree.h"

#include <algorithm>

#include "texbake/threads.h"

namespace texbake::lighting {
namespace {

/// For each channel, the sum of power times its offset from a cell's middle.
struct Moments {
  std::array<Vector3, 3> of_channel = {};

  void add(size_t channel, float power, Vector3 offset) { of_channel[channel] = of_channel[channel] + offset * power; }
  float imbalance() const { return length(of_channel[0]) + length(of_channel[1]) + length(of_channel[2]); }
};

/// Where a leaf's texels lie, which is the same on every face.
struct LeafShape {
  LeafShape(int first_column, int first_row, int side, int face_size)
      : left(first_column), top(first_row), extent{std::min(side, face_size - left), std::min(side, face_size - top)} {
    Vector3 sum;
    for (int y = 0; y < extent.height; ++y) {
      for (int x = 0; x < extent.width; ++x) {
        const FaceTexel texel = face_texel(left + x, top + y, face_size);
        texels[y * extent.width + x] = {texel.direction.x, texel.direction.y, texel.direction.z, texel.solid_angle};
        sum = sum + texel.direction * texel.solid_angle;
        solid_angle += texel.solid_angle;
      }
    }
    middle = normalized(sum);
    float squares = 0;
    for (Texel& texel : std::span(texels).first(extent.area())) {
      const Vector3 offset = Vector3{texel[0], texel[1], texel[2]} - middle;
      const float weight = texel[3];
      squares += dot(offset, offset) * weight;
      texel = {offset.x * weight, offset.y * weight, offset.z * weight, weight};
    }
    spread = std::sqrt(squares / solid_angle);
  }

  int left;
  int top;
  Extent extent;
  /// The offset from the middle times the solid angle, and then the solid angle.
  using Texel = std::array<float, 4>;
  std::array<Texel, size_t{LightTree::kLargestLeaf} * LightTree::kLargestLeaf> texels;
  Vector3 middle;
  float solid_angle = 0;
  float spread = 0;
};

Cell leaf_of(const Image& face, const FaceFrame& to_cube, const LeafShape& shape) {
  std::array<LeafShape::Texel, 3> sums = {};
  const LeafShape::Texel* texel = shape.texels.data();
  for (int row = 0; row < shape.extent.height; ++row) {
    const Rgb* radiance = face.row<Rgb>(shape.top + row) + shape.left;
    for (int column = 0; column < shape.extent.width; ++column, ++texel) {
      for (size_t c = 0; c < 3; ++c) {
        const float value = bounded(radiance[column][c]);
        for (size_t i = 0; i < 4; ++i) sums[c][i] += value * (*texel)[i];
      }
    }
  }
  Moments moments;
  for (size_t c = 0; c < 3; ++c) moments.of_channel[c] = {sums[c][0], sums[c][1], sums[c][2]};
  const Rgb power = {sums[0][3], sums[1][3], sums[2][3]};
  return {.light = {to_cube(shape.middle), shape.solid_angle, power},
          .spread = shape.spread,
          .imbalance = moments.imbalance(),
          .brightness = brightness_of(power),
          .is_leaf = true};
}

Cell merged(std::span<const Cell, 4> children) {
  Cell cell;
  Light& whole = cell.light;
  for (const Cell& child : children) {
    whole.direction = whole.direction + child.light.direction * child.light.solid_angle;
    whole.solid_angle += child.light.solid_angle;
    for (size_t c = 0; c < 3; ++c) whole.power[c] += child.light.power[c];
    cell.brightness += child.brightness;
  }
  whole.direction = normalized(whole.direction);
  Moments moments;
  float spreads = 0;
  float imbalances = 0;
  for (const Cell& child : children) {
    const Vector3 offset = child.light.direction - whole.direction;
    for (size_t c = 0; c < 3; ++c) moments.add(c, child.light.power[c], offset);
    spreads += (dot(offset, offset) + child.spread * child.spread) * child.light.solid_angle;
    imbalances += child.imbalance * child.imbalance;
  }
  cell.spread = std::sqrt(spreads / whole.solid_angle);
  // The children's own imbalances point any way, so they add as noise does.
  cell.imbalance = std::sqrt(moments.imbalance() * moments.imbalance() + imbalances);
  return cell;
}

}  // namespace

size_t LightTree::Tier::index(int face, int x, int y) const {
  if (side == 1) return first + face;
  const size_t group = (face * groups_per_side() + y / 2) * groups_per_side() + x / 2;
  return first + 4 * group + y % 2 * 2 + x % 2;
}

std::vector<LightTree::Tier> LightTree::tiers_for(int face_size, int leaf_side) {
  std::vector<Tier> tiers = {{(face_size + leaf_side - 1) / leaf_side, 0}};
  while (tiers.front().side > 1) tiers.insert(tiers.begin(), {(tiers.front().side + 1) / 2, 0});
  for (size_t i = 1; i < tiers.size(); ++i) tiers[i].first = tiers[i - 1].first + tiers[i - 1].count();
  return tiers;
}

uint64_t LightTree::bytes_for(int face_size, int leaf_side) {
  const Tier leaves = tiers_for(face_size, leaf_side).back();
  return (leaves.first + leaves.count()) * sizeof(Cell);
}

LightTree::LightTree(std::span<const Image> faces, int leaf_side)
    : faces_(faces),
      size_(faces.front().width()),
      leaf_side_(leaf_side),
      storage_(bytes_for(size_, leaf_side)),
      cells_(reinterpret_cast<Cell*>(storage_.data()), storage_.size() / sizeof(Cell)) {
  const std::vector<Tier> tiers = tiers_for(size_, leaf_side);
  for (const Tier& tier : tiers) clear_overhang(tier);
  const Tier& leaves = tiers.back();
  parallel_rows(6 * size_ * leaf_side, leaves.side, [&](int first, int end) {
    for (int y = first; y < end; ++y) make_leaves(leaves, y);
  });
  for (size_t i = tiers.size() - 1; i-- > 0;) {
    parallel_rows(6 * 4 * tiers[i].side, tiers[i].side, [&](int first, int end) {
      for (int y = first; y < end; ++y) make_parents(tiers[i], tiers[i + 1], y);
    });
  }
}

void LightTree::clear_overhang(const Tier& tier) {
  if (tier.side == 1 || tier.side % 2 == 0) return;
  for (int face = 0; face < 6; ++face) {
    for (int i = 0; i <= tier.side; ++i)
      cells_[tier.index(face, tier.side, i)] = cells_[tier.index(face, i, tier.side)] = {};
  }
}

void LightTree::make_leaves(const Tier& tier, int y) {
  std::vector<LeafShape> shapes;
  shapes.reserve(tier.side);
  for (int x = 0; x < tier.side; ++x) shapes.emplace_back(x * leaf_side_, y * leaf_side_, leaf_side_, size_);
  // One face at a time, since the processor cannot prefetch the rows of all six at once.
  for (int face = 0; face < 6; ++face) {
    for (int x = 0; x < tier.side; ++x) {
      Cell& leaf = cells_[tier.index(face, x, y)] = leaf_of(faces_[face], FaceFrame(face), shapes[x]);
      leaf.children = (static_cast<uint32_t>(face) * tier.side + y) * tier.side + x;
    }
  }
}

void LightTree::make_parents(const Tier& tier, const Tier& finer, int y) {
  for (int face = 0; face < 6; ++face) {
    for (int x = 0; x < tier.side; ++x) {
      const size_t children = finer.index(face, 2 * x, 2 * y);
      Cell& parent = cells_[tier.index(face, x, y)] = merged(cells_.subspan(children).first<4>());
      parent.children = static_cast<uint32_t>(children);
    }
  }
}

void LightTree::add_texels(const Cell& leaf, std::vector<Light>& lights) const {
  const uint32_t side = (size_ + leaf_side_ - 1) / leaf_side_;
  const int face = static_cast<int>(leaf.children / side / side);
  const int top = static_cast<int>(leaf.children / side % side) * leaf_side_;
  const int left = static_cast<int>(leaf.children % side) * leaf_side_;
  const FaceFrame to_cube(face);
  for (int y = top; y < std::min(top + leaf_side_, size_); ++y) {
    for (int x = left; x < std::min(left + leaf_side_, size_); ++x) {
      const auto [direction, solid_angle] = face_texel(x, y, size_);
      Rgb power = faces_[face].row<Rgb>(y)[x];
      for (float& channel : power) channel = bounded(channel) * solid_angle;
      lights.push_back({to_cube(direction), solid_angle, power});
    }
  }
}

}  // namespace texbake::lighting
