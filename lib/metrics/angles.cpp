#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <numbers>

#include "image/prepare.h"
#include "metrics/image_pair.h"
#include "texbake/bake.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// Counts angles in bins a twentieth of a percent wide, so that memory does not grow with the maps, and the result does
/// not depend on the order of the rows. A bin is the top bits of a float: the square of half the chord between two
/// vectors. Unlike the dot product, that keeps small angles precise.
class AngleTally {
 public:
  /// Takes maps in the form that unpack_normals gives.
  void add(const Image& reference, const Image& other) {
    uint32_t largest = largest_;
    for (int y = 0; y < reference.height(); ++y) {
      const auto* a = reference.row<std::array<float, 3>>(y);
      const auto* b = other.row<std::array<float, 3>>(y);
      for (int x = 0, width = reference.width(); x < width; ++x) {
        float squared = 0;
        for (size_t c = 0; c < 3; ++c) squared += (a[x][c] - b[x][c]) * (a[x][c] - b[x][c]);
        const uint32_t bits = std::clamp(std::bit_cast<uint32_t>(squared), kSmallest, kLargest);
        largest = std::max(largest, bits);
        ++counts_[(bits - kSmallest) >> kBinShift];
      }
    }
    largest_ = largest;
    total_ += reference.extent().area();
  }

  void add(const AngleTally& other) {
    for (size_t bin = 0; bin < kBins; ++bin) counts_[bin] += other.counts_[bin];
    largest_ = std::max(largest_, other.largest_);
    total_ += other.total_;
  }

  AngularError result() const {
    AngularError error = {.worst = degrees_of(largest_)};
    uint64_t below = 0;
    for (uint32_t bin = 0; bin < kBins; ++bin) {
      if (counts_[bin] == 0) continue;
      const double angle = degrees_of(std::min(largest_, kSmallest + ((2 * bin + 1) << (kBinShift - 1))));
      error.mean += angle * static_cast<double>(counts_[bin]) / static_cast<double>(total_);
      if (below <= (total_ - 1) * 99 / 100) error.percentile_99 = angle;
      below += counts_[bin];
    }
    return error;
  }

 private:
  static constexpr uint32_t kSmallest = std::bit_cast<uint32_t>(0x1p-36f), kLargest = std::bit_cast<uint32_t>(1.0f);
  static constexpr int kBinShift = 13;
  static constexpr size_t kBins = ((kLargest - kSmallest) >> kBinShift) + 1;

  static double degrees_of(uint32_t bits) {
    if (bits < kSmallest + (1U << kBinShift)) return 0;
    return std::asin(std::sqrt(double{std::bit_cast<float>(bits)})) * 360 / std::numbers::pi;
  }

  std::vector<uint64_t> counts_ = std::vector<uint64_t>(kBins);
  uint64_t total_ = 0;
  uint32_t largest_ = 0;
};

/// Spreads the rows of two images over threads. One row at a time, what `count` makes of them stays in the cache.
void tally_rows(const Image& a, const Image& b, AngleTally& total,
                const std::function<void(const Image& row_a, const Image& row_b, AngleTally&)>& count) {
  check_same_size(a, b);
  std::mutex mutex;
  parallel_rows(a.width(), a.height(), [&](int first, int end) {
    AngleTally tally;
    for (int y = first; y < end; ++y) count(a.crop(0, y, {a.width(), 1}), b.crop(0, y, {b.width(), 1}), tally);
    const std::scoped_lock lock(mutex);
    total.add(tally);
  });
}

}  // namespace

AngularError measure_angles(const std::vector<std::array<Image, 2>>& pairs) {
  AngleTally total;
  for (const std::array<Image, 2>& pair : pairs) {
    tally_rows(pair[0], pair[1], total, [](const Image& a, const Image& b, AngleTally& tally) { tally.add(a, b); });
  }
  return total.result();
}

AngularError texture_angles(const Source& source, const Plan& plan, const Texture& texture) {
  const Preparation& stored = plan.outputs.front().preparation;
  const NormalLayout layout = *stored.normal;
  Preparation exact = stored;
  exact.shape.levels = exact.supplied_levels = 1;
  exact.samples = std::max(exact.samples, SampleType::U16);
  exact.normal = layout == NormalLayout::Pair ? layout : NormalLayout::Rgb;
  exact.normal_z = NormalZ::Exact;
  const std::vector<Image> references = prepare_surfaces(source, exact);
  const std::vector<SurfaceIndex> indices = surfaces_of(exact.shape);
  const auto count = [&](const Image& wanted, const Image& decoded, AngleTally& tally) {
    for (int map = 0; map < (layout == NormalLayout::Pair ? 2 : 1); ++map) {
      tally.add(unpack_normals(wanted, *exact.normal, NormalZ::Exact, map),
                unpack_normals(decoded, layout, stored.normal_z, map));
    }
  };
  AngleTally total;
  for (size_t i = 0; i < indices.size(); ++i) tally_rows(references[i], texture.decode(indices[i]), total, count);
  return total.result();
}

}  // namespace texbake
