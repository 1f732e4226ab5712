// What a bake holds in memory. Schedulers rely on it as a bound, so it errs on the high side: every image counts with
// four channels, and nothing as freed before the end.

#include "plan/memory.h"

#include <algorithm>

#include "lighting/prefilter.h"
#include "texbake/lazy_image.h"
#include "texbake/streaming.h"

namespace texbake {
namespace {

uint64_t image_bytes(uint64_t pixels, SampleType type) { return pixels * 4 * sample_bytes(type); }

/// In all surfaces, with those that only fill a block.
uint64_t pixels_of(const TextureInfo& texture) {
  return texture.byte_size() / texture.codec().block_bytes * texture.codec().block.area();
}

uint64_t pixels_of(const InputFacts& input) { return input.texture ? pixels_of(*input.texture) : input.extent.area(); }

/// An encoder's own tables for a surface that it takes whole.
uint64_t encoder_bytes_per_pixel(const Output& output) {
  const Codec& codec = output.texture.codec();
  if (codec.family == Family::Pvrtc) return 24;
  // Indices, tokens and proposals, for colour and for alpha.
  if (codec.whole_texture) return 4;
  return output.encoding.rdo > 0 ? 8 : 0;
}

/// Images that a step needs whole, so that they cannot pass through in bands.
uint64_t memory_to_prepare(const Output& output, uint64_t pixels, uint64_t source_bytes) {
  const Preparation& steps = output.preparation;
  // The source, its pyramid of averages, and the filled copy of each.
  uint64_t total = steps.bleeds ? 2 * source_bytes : 0;
  const bool makes_levels = steps.shape.levels > steps.supplied_levels;
  const bool filters_across = makes_levels && !steps.prefilter && (steps.shape.faces > 1 || steps.shape.depth > 1);
  if (filters_across) total += 2 * image_bytes(pixels, SampleType::F32);
  if (steps.coverage_cutoff || steps.roughness_channel) total += image_bytes(pixels, SampleType::F32) / 2;
  // Small levels are kept, unrounded too, and the surfaces of many layers add up.
  if (makes_levels) total += image_bytes(pixels, SampleType::F32) / 8;
  if (encoder_bytes_per_pixel(output) > 0 || steps.shape.extent.area() < kBandPixels)
    total += image_bytes(pixels, steps.samples);
  return total;
}

uint64_t memory_for_output(const Output& output, uint64_t source_bytes) {
  const uint64_t blocks = output.texture.byte_size();
  // The file, and an earlier one that it is compared with or a copy for the cache.
  uint64_t total = blocks + 2 * output.file_bytes;
  if (output.zstd_level > 0) total += memory_to_compress(blocks, output.zstd_level);
  if (output.copies_blocks) return total;
  const uint64_t pixels = pixels_of(output.texture);
  return total + memory_to_prepare(output, pixels, source_bytes) + pixels * encoder_bytes_per_pixel(output);
}

}  // namespace

uint64_t memory_to_compress(uint64_t bytes, int zstd_level) {
  constexpr int kFirstTreeLevel = 9;
  // With enough threads, every part is in a worker's tables at once.
  return bytes * (zstd_level >= kFirstTreeLevel ? 24 : 6);
}

uint64_t memory_to_read(const Facts& facts) {
  uint64_t decoded = 0;
  for (const auto* inputs : {&facts.inputs, &facts.named}) {
    for (const InputFacts& input : *inputs) decoded += image_bytes(pixels_of(input), input.type);
  }
  // The file, and the decoder's rows or coefficients, can each take as much again.
  return 3 * decoded;
}

uint64_t peak_memory_of(const Plan& plan, const Facts& facts) {
  const Assembly& assembly = plan.assembly;
  SampleType type = SampleType::U8;
  for (const InputFacts& input : facts.inputs) type = std::max(type, input.type);
  if (facts.pixels) type = facts.pixels->type;
  const uint64_t source_pixels = assembly.shape.extent.area() * assembly.shape.surfaces_in_level(0);
  const uint64_t source_bytes = image_bytes(source_pixels, type);
  // A band of floats in each of a few steps.
  uint64_t total =
      memory_to_read(facts) + 4 * image_bytes(std::min<uint64_t>(source_pixels, kBandPixels), SampleType::F32);
  if (assembly.cuts_cubes) total += 2 * source_bytes;
  for (const Output& output : plan.outputs) total += memory_for_output(output, source_bytes);
  if (const Preparation& steps = plan.outputs.front().preparation; steps.prefilter) {
    const int face_size = std::max(assembly.shape.extent.width, steps.picture.width);
    total += steps.shape.layers * lighting::memory_to_prefilter(face_size, steps);
  }
  return total;
}

uint64_t gpu_bytes_of(const Plan& plan) {
  uint64_t total = 0;
  for (const Output& output : plan.outputs) {
    // ETC1S blocks have room for alpha. Without any, they become ETC1 or BC1 blocks of half the size.
    const bool is_halved = output.texture.codec().whole_texture && output.texture.labels().opaque;
    total += output.texture.byte_size() / (is_halved ? 2 : 1);
  }
  return total;
}

}  // namespace texbake
