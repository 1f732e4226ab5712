// Makes sense of the images that users bring as normal maps.

#include <algorithm>
#include <cmath>

#include "image/channels.h"
#include "image/float_range.h"
#include "image/normals.h"
#include "image/resample.h"
#include "image/row_reader.h"
#include "image/row_stream.h"
#include "texbake/error.h"

namespace texbake {
namespace {

/// Whether a channel has, in every pixel, the bytes that it has in the first. It mostly knows after a row or two.
bool is_constant(const LazyImage& image, int channel) {
  const size_t size = sample_bytes(image.type());
  const Image top = image.rows(0, 1);
  RowReader reader(image);
  for (int y = 0; y < image.height(); ++y) {
    const RowReader::Place place = reader.find(y);
    const uint8_t* row = place.rows.row(place.y) + channel * size;
    const size_t step = top.pixel_bytes();
    const size_t end = top.row_bytes();
    unsigned differences = 0;
    for (size_t byte = 0; byte < size; ++byte) {
      const uint8_t first = top.row(0)[channel * size + byte];
      for (size_t at = byte; at < end; at += step) differences |= row[at] ^ first;
    }
    if (differences != 0) return false;
  }
  return true;
}

/// The rise per pixel between a position's neighbours, or between it and its one neighbour at a clamped edge.
struct Slope {
  Slope(int at, int size, Wrap wrap)
      : before(wrap_position(at - 1, size, wrap)), after(wrap_position(at + 1, size, wrap)) {
    if (wrap == Wrap::Clamp && after - before < 2) per_pixel = 1;
  }

  int before;
  int after;
  float per_pixel = 0.5f;
};

}  // namespace

NormalCoding normal_coding_of(const LazyImage& image) {
  if (find_float_range(image).has_negative) return NormalCoding::Signed;
  // Tools that keep only X and Y fill blue with black or white. A single colour with white in blue is a plain vector.
  const float blue = image.rows(0, 1).pixel(0, 0)[2];
  const bool is_filler = (blue == 0 || blue == 1) && is_constant(image, 2) &&
                         (blue == 0 || !is_constant(image, 0) || !is_constant(image, 1));
  return is_filler ? NormalCoding::Xy : NormalCoding::Xyz;
}

StrayNormals find_stray_normals(const LazyImage& image) {
  constexpr int kSamplesPerSide = 48;
  const NormalCoding coding = normal_coding_of(image);
  const float bias = coding == NormalCoding::Signed ? 0 : 1;
  const Extent grid = {std::min(kSamplesPerSide, image.width()), std::min(kSamplesPerSide, image.height())};
  int count = 0;
  int backwards = 0;
  int far_from_unit = 0;
  Image row;
  for (int i = 0; i < static_cast<int>(grid.area()); ++i) {
    const int top = i / grid.width * image.height() / grid.height;
    if (i % grid.width == 0) row = image.rows(top, top + 1);
    const auto [r, g, b, alpha] = row.pixel(i % grid.width * image.width() / grid.width, 0);
    if (r == 0 && g == 0 && b == 0) continue;  // Bakers leave the unused parts of an atlas black.
    const float x = r + bias * (r - 1);
    const float y = g + bias * (g - 1);
    const float z = coding == NormalCoding::Xy ? std::sqrt(std::max(0.0f, 1 - x * x - y * y)) : b + bias * (b - 1);
    ++count;
    backwards += z < -0.1f ? 1 : 0;
    far_from_unit += std::abs(std::sqrt(x * x + y * y + z * z) - 1) > 0.4f ? 1 : 0;
  }
  const auto percent = [&](int part) { return part == 0 ? 0 : (100 * part + count - 1) / count; };
  return {percent(backwards), percent(far_from_unit)};
}

LazyImage as_normal_source(const LazyImage& image) {
  if (image.channels() == 1) {
    throw Error(Code::NotANormalMap, "a grey image is no normal map",
                phrase("if it holds heights, add {}", Option{"from-height", "SCALE"}));
  }
  if (image.channels() > 2) return image;
  return mapped(image, [](const Image& rows) {
    return select_channels(rows, 3, {Pick::Red, Pick::Alpha, Pick::Zero});
  });
}

LazyImage unit_normals(const LazyImage& source) {
  const LazyImage rgb = convert(as_normal_source(source), 3, source.type());
  return reinterpret_values(rgb, {.normal = normal_coding_of(rgb)}, {.normal = NormalCoding::Xyz}, SampleType::F32);
}

LazyImage normals_from_height(const LazyImage& heights, float scale, const std::array<Wrap, 3>& wrap) {
  const auto normal_rows = [grey = convert(heights, 1, heights.type()), scale, wrap](int first, int end) {
    const int width = grey.width();
    const size_t stride = padded_width(width);
    Image normals({width, end - first}, 3, SampleType::U16);
    RowReader reader(grey);
    RowCache rows(stride, 3, [&](int y, float* row) {
      const RowReader::Place place = reader.find(y);
      unpack_row(place.rows, place.y, {}, 1, row);
    });
    FloatArray vectors(3 * stride);
    float* const xs = vectors.data();
    float* const ys = xs + stride;
    std::fill_n(ys + stride, stride, 1.0f);
    for (int y = first; y < end; ++y) {
      const Slope down(y, grey.height(), wrap[1]);
      const float* above = rows.row(down.before);
      const float* here = rows.row(y);
      const float* below = rows.row(down.after);
      // A normal leans away from rising ground, and its Y points up the picture.
      for (int x = 0; x < width; ++x) ys[x] = (below[x] - above[x]) * (scale * down.per_pixel);
      for (int x = 1; x < width - 1; ++x) xs[x] = (here[x - 1] - here[x + 1]) * (scale * 0.5f);
      for (const int x : {0, width - 1}) {
        const Slope across(x, width, wrap[0]);
        xs[x] = (here[across.before] - here[across.after]) * (scale * across.per_pixel);
      }
      pack_row(xs, {.normal = NormalCoding::Xyz}, normals, y - first);
    }
    return normals;
  };
  return {heights.extent(), 3, SampleType::U16, normal_rows};
}

}  // namespace texbake
