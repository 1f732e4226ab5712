#include "bands.h"

#include <algorithm>
#include <numeric>

#include "surfaces.h"
#include "texbake/streaming.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

struct Band {
  size_t surface;
  int first;
  int end;
  /// How much of the source must have arrived: from 0 to 1, and more for levels that are made from all of it.
  double position;
};

/// Splits a surface evenly, at whole rows of blocks and of the dither pattern.
void add_bands(const LazyImage& pixels, size_t surface, int level, Extent block, std::vector<Band>& bands) {
  constexpr int kFirstLateLevel = 3;
  const int unit = std::lcm(block.height, 4);
  const size_t units = (pixels.height() + unit - 1) / unit;
  const size_t count = std::min(units, pixels.extent().area() / kBandPixels);
  const auto row = [&](size_t band) {
    return std::min(pixels.height(), static_cast<int>(units * band / count) * unit);
  };
  for (size_t band = 0; band < count; ++band) {
    const double reached = 1.0 * row(band + 1) / pixels.height();
    bands.push_back({surface, row(band), row(band + 1), reached + (level >= kFirstLateLevel ? 1 : 0)});
  }
}

}  // namespace

void encode_in_bands(const Prepared& prepared, MutableBytes blocks, const ProgressCallback& progress) {
  const TextureInfo& texture = prepared.output.texture;
  const Codec& codec = texture.codec();
  const std::vector<SurfaceIndex> indices = surfaces_of(texture.shape());
  std::vector<MutableBytes> surfaces;
  for (const SurfaceIndex& index : indices) {
    surfaces.push_back(blocks.first(codec.surface_bytes(texture.shape().level_extent(index.level))));
    blocks = blocks.subspan(surfaces.back().size());
  }
  // With rate-distortion optimisation, each block leans on those before it.
  const bool takes_bands = has_local_blocks(codec) && prepared.output.encoding.rdo == 0;
  std::vector<Band> bands;
  std::vector<size_t> unbanded;
  for (size_t i = 0; i < indices.size(); ++i) {
    const size_t before = bands.size();
    if (takes_bands) add_bands(prepared.surfaces.at(i), i, indices[i].level, codec.block, bands);
    if (bands.size() == before) unbanded.push_back(i);
  }
  std::stable_sort(bands.begin(), bands.end(), [](const Band& a, const Band& b) { return a.position < b.position; });

  const auto encode_band = [&](const Band& band) {
    const Image rows = prepared.surfaces[band.surface].rows(band.first, band.end);
    const size_t offset = band.first == 0 ? 0 : codec.surface_bytes({rows.width(), band.first});
    const SurfaceIndex& index = indices[band.surface];
    const SurfaceJob job = {rows, surfaces[band.surface].subspan(offset, codec.surface_bytes(rows.extent())),
                            index.level};
    encode_surfaces(prepared.output, {&job, 1}, progress);
  };
  const auto encode_the_rest = [&] {
    std::vector<SurfaceJob> jobs;
    jobs.reserve(unbanded.size());
    for (const size_t i : unbanded) jobs.push_back({prepared.surfaces.at(i).whole(), surfaces[i], indices[i].level});
    encode_surfaces(prepared.output, jobs, progress);
  };
  parallel_in_order(bands.size() + 1, [&](size_t i) { i < bands.size() ? encode_band(bands[i]) : encode_the_rest(); });
}

}  // namespace texbake
