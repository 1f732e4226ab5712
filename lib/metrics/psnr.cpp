#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "image/row_stream.h"
#include "texbake/error.h"
#include "texbake/metrics.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// One row of an image as R, G, B and A planes.
class RgbaRow {
 public:
  explicit RgbaRow(const Image& image) : image_(image), stride_(padded_width(image.width())), values_(5 * stride_) {
    std::fill_n(values_.data() + 4 * stride_, stride_, 1.0f);
  }

  void load(int y) { unpack_row(image_, y, {}, image_.channels(), values_.data()); }

  const float* plane(int channel) {
    const int alpha = image_.has_alpha_channel() ? image_.channels() - 1 : 4;
    const int color = image_.is_grey() ? 0 : channel;
    return values_.data() + (channel == 3 ? alpha : color) * stride_;
  }

 private:
  const Image& image_;
  size_t stride_;
  FloatArray values_;
};

void add_plane(const float* a, const float* b, int width, double& squared_sum, double& largest) {
  // A fixed number of partial sums lets the compiler vectorise without changing the order of additions.
  std::array<float, 16> sums = {};
  std::array<float, 16> peaks = {};
  for (size_t x = 0; x < padded_width(width); x += sums.size()) {
    for (size_t i = 0; i < sums.size(); ++i) {
      const float difference = static_cast<int>(x + i) < width ? a[x + i] - b[x + i] : 0.0f;
      sums[i] += difference * difference;
      peaks[i] = std::max(peaks[i], std::abs(difference));
    }
  }
  for (size_t i = 0; i < sums.size(); ++i) {
    squared_sum += sums[i];
    largest = std::max<double>(largest, peaks[i]);
  }
}

}  // namespace

void ErrorStats::add(const ErrorStats& other) {
  for (size_t c = 0; c < 4; ++c) {
    squared_sum[c] += other.squared_sum[c];
    largest[c] = std::max(largest[c], other.largest[c]);
  }
  pixels += other.pixels;
}

double ErrorStats::mean_squared(ChannelMask channels) const {
  double sum = 0;
  for (size_t c = 0; c < 4; ++c) sum += (channels >> c & 1) != 0 ? squared_sum[c] : 0;
  return sum / static_cast<double>(pixels * std::popcount(channels));
}

double ErrorStats::psnr(ChannelMask channels) const {
  const double error = mean_squared(channels);
  return error > 0 ? std::min(kMaxPsnr, -10 * std::log10(error)) : kMaxPsnr;
}

ErrorStats measure_error(const Image& reference, const Image& other) {
  if (reference.extent() != other.extent()) {
    throw Error(fmt::format("a {}x{} image cannot be compared with a {}x{} one; choose another --level or resize one",
                            reference.width(), reference.height(), other.width(), other.height()));
  }
  std::vector<ErrorStats> rows(reference.height(), {.pixels = static_cast<size_t>(reference.width())});
  parallel_rows(reference.width(), reference.height(), [&](int first, int end) {
    RgbaRow a(reference);
    RgbaRow b(other);
    for (int y = first; y < end; ++y) {
      a.load(y);
      b.load(y);
      for (int c = 0; c < 4; ++c) {
        add_plane(a.plane(c), b.plane(c), reference.width(), rows[y].squared_sum[c], rows[y].largest[c]);
      }
    }
  });
  ErrorStats total;
  for (const ErrorStats& row : rows) total.add(row);
  return total;
}

ChannelMask scored_channels(const Texture& texture) {
  const ChannelMask stored = texture.codec().channels;
  return texture.labels().opaque && stored != kAlpha ? stored & kRgb : stored;
}

double texture_psnr(const Prepared& prepared, const Texture& texture) {
  const std::vector<SurfaceIndex> indices = surfaces_of(texture.shape());
  ErrorStats total;
  for (int i = 0; i < texture.shape().surfaces_in_level(0); ++i) {
    total.add(measure_error(prepared.surfaces.at(i), texture.decode(indices[i])));
  }
  return total.psnr(scored_channels(texture));
}

}  // namespace texbake
