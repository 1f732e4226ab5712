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

void tally_rows(const LazyImage& a, const LazyImage& b, AngleTally& total) {
  check_same_size(a, b);
  std::mutex mutex;
  // Each band has a tally to clear and to add up, so bands are made tall.
  parallel_rows(a.width() / 8, a.height(), [&](int first, int end) {
    AngleTally tally;
    constexpr int kRowsAtOnce = 4;
    for (int y = first; y < end; y += kRowsAtOnce)
      tally.add(a.rows(y, std::min(end, y + kRowsAtOnce)), b.rows(y, std::min(end, y + kRowsAtOnce)));
    const std::scoped_lock lock(mutex);
    total.add(tally);
  });
}

}  // namespace

AngularError measure_angles(const std::vector<std::array<LazyImage, 2>>& pairs) {
  AngleTally total;
  for (const auto& [reference, other] : pairs) tally_rows(reference, other, total);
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
  const std::vector<LazyImage> references = prepare_surfaces(source, exact);
  const std::vector<SurfaceIndex> indices = surfaces_of(exact.shape);
  std::vector<std::array<LazyImage, 2>> pairs;
  for (size_t i = 0; i < indices.size(); ++i) {
    const LazyImage decoded = texture.decode_lazily(indices[i]);
    for (int map = 0; map < (layout == NormalLayout::Pair ? 2 : 1); ++map) {
      pairs.push_back({unpack_normals(references[i], *exact.normal, NormalZ::Exact, map),
                       unpack_normals(decoded, layout, stored.normal_z, map)});
    }
  }
  return measure_angles(pairs);
}

}  // namespace texbake
