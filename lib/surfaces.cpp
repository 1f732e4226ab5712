#include "surfaces.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "image/alpha.h"
#include "tiles/tiles.h"

namespace texbake {
namespace {

/// Surfaces that are encoded in one call: a large one, or small ones with the same kind of pixel.
using Bundle = std::vector<const SurfaceJob*>;

/// PVRTC's blocks overlap, and with rate-distortion optimisation each leans on those before it.
bool has_independent_blocks(const Codec& codec, const EncodeSettings& settings) {
  return codec.is_compressed() && has_local_blocks(codec) && settings.rdo == 0;
}

std::vector<Bundle> bundles_of(std::span<const SurfaceJob> jobs, size_t most_bytes) {
  std::vector<Bundle> bundles;
  size_t bytes = 0;
  for (const SurfaceJob& job : jobs) {
    const Image& last = bundles.empty() ? job.pixels : bundles.back().back()->pixels;
    const bool is_alike = last.channels() == job.pixels.channels() && last.type() == job.pixels.type();
    bytes += job.blocks.size();
    if (bundles.empty() || !is_alike || bytes > most_bytes) {
      bundles.emplace_back();
      bytes = job.blocks.size();
    }
    bundles.back().push_back(&job);
  }
  return bundles;
}

/// Lays all blocks in one row.
void encode_together(const Codec& codec, const Bundle& bundle, EncodeSettings settings) {
  int count = 0;
  size_t pixels = 0;
  for (const SurfaceJob* job : bundle) {
    count += static_cast<int>(job->blocks.size() / codec.block_bytes);
    pixels += job->pixels.extent().area();
  }
  const Image& first = bundle.front()->pixels;
  Image strip({count * codec.block.width, codec.block.height}, first.channels(), first.type());
  uint8_t* place = strip.mutable_row(0);
  for (const SurfaceJob* job : bundle) {
    const Extent grid = codec.block_grid(job->pixels.extent());
    const Tile surface = {job->pixels, codec.block, codec.block_bytes, grid.width, 0, static_cast<int>(grid.area())};
    for (int block = 0; block < surface.count; ++block, place += codec.block.width * strip.pixel_bytes())
      surface.copy_block(block, place, strip.pitch());
  }
  const ProgressCallback progress = std::exchange(settings.progress, nullptr);
  std::vector<uint8_t> blocks(static_cast<size_t>(count) * codec.block_bytes);
  codec.encode(strip, settings, blocks);
  const uint8_t* next = blocks.data();
  for (const SurfaceJob* job : bundle) {
    std::copy_n(next, job->blocks.size(), job->blocks.begin());
    next += job->blocks.size();
  }
  if (progress) progress(pixels);
}

/// In larger levels, the texels that an encoder moves across the cutoff cancel out.
constexpr size_t kLargestCheckedArea = size_t{128} * 128;

bool must_keep_coverage(const Output& output, const SurfaceJob& job) {
  const Preparation& steps = output.preparation;
  return steps.coverage_cutoff && !steps.hole_cutoff && job.level >= steps.supplied_levels &&
         job.pixels.has_alpha_channel() && job.pixels.extent().area() <= kLargestCheckedArea &&
         output.texture.codec().is_compressed() && output.texture.codec().has_alpha();
}

/// Encodes a level again, with alpha ever farther from the cutoff and with more or less coverage than it should have,
/// until it decodes with the right amount.
void correct_coverage(const Codec& codec, const SurfaceJob& job, EncodeSettings settings, float cutoff) {
  constexpr int kMostTries = 16;
  settings.progress = nullptr;
  const Image& pixels = job.pixels;
  const double tolerance = std::max(0.015, 0.5 / static_cast<double>(pixels.extent().area()));
  const double wanted = alpha_coverage(pixels, cutoff);
  const auto excess_of = [&](Bytes blocks) {
    // Decoders differ by a step.
    const Image decoded = codec.decode(blocks, pixels.extent(), settings.srgb);
    const double most = alpha_coverage(decoded, std::max(cutoff - 1.f / 255, std::min(cutoff, 1.f / 255))) - wanted;
    const double fewest = alpha_coverage(decoded, std::min(cutoff + 1.f / 255, 1.f)) - wanted;
    return most > -fewest ? most : fewest;
  };
  double least = std::abs(excess_of(job.blocks));
  double asked = wanted;
  std::vector<uint8_t> blocks(job.blocks.size());
  for (int attempt = 1; attempt <= kMostTries && least > tolerance; ++attempt) {
    Image bent = convert(convert(pixels, pixels.channels(), SampleType::U8), pixels.channels(), SampleType::U16);
    match_coverage(bent, cutoff, asked, static_cast<float>(2 * attempt) / 255);
    codec.encode(convert(bent, pixels.channels(), pixels.type()), settings, blocks);
    const double excess = excess_of(blocks);
    if (std::abs(excess) < least) std::copy(blocks.begin(), blocks.end(), job.blocks.begin());
    least = std::min(least, std::abs(excess));
    // Only half the way, because a block's texels often cross the cutoff together.
    asked = std::clamp(asked - excess / 2, 0.0, 1.0);
  }
}

}  // namespace

void encode_surfaces(const Output& output, std::span<const SurfaceJob> jobs, const ProgressCallback& progress) {
  const Codec& codec = output.texture.codec();
  EncodeSettings settings = output.encoding;
  settings.progress = progress;
  const size_t tile_bytes = static_cast<size_t>(kTileBlocks) * codec.block_bytes;
  const std::vector<Bundle> bundles =
      bundles_of(jobs, has_independent_blocks(codec, settings) ? 3 * tile_bytes / 2 : 0);
  const auto encode_bundle = [&](size_t i) {
    const Bundle& bundle = bundles[i];
    if (bundle.size() == 1) {
      codec.encode(bundle[0]->pixels, settings, bundle[0]->blocks);
    } else {
      encode_together(codec, bundle, settings);
    }
    for (const SurfaceJob* job : bundle) {
      if (must_keep_coverage(output, *job))
        correct_coverage(codec, *job, settings, *output.preparation.coverage_cutoff);
    }
  };
  // Starting the pool takes longer than encoding an icon and its mipmaps.
  constexpr size_t kTinyTextureBytes = 2048;
  if (output.texture.byte_size() <= kTinyTextureBytes) {
    for (size_t i = 0; i < bundles.size(); ++i) encode_bundle(i);
  } else {
    parallel_for(bundles.size(), encode_bundle);
  }
}

}  // namespace texbake
