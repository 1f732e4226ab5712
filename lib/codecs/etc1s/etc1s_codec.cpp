#include "codecs/etc1s/basislz.h"

namespace texbake::etc1s {
namespace {

/// Transcoders take alpha from green.
BlockPixels<uint8_t, 4> block_pixels(const uint8_t* bytes) {
  BlockPixels<uint8_t, 4> pixels = etc::color_pixels(bytes, etc::ColorKind::Etc1);
  const BlockPixels<uint8_t, 4> alpha = etc::color_pixels(bytes + kHalfBytes, etc::ColorKind::Etc1);
  for (size_t i = 0; i < 16; ++i) pixels[i][3] = alpha[i][1];
  return pixels;
}

Texture encode_texture(const TextureInfo& info, std::span<const Image> surfaces, const EncodeSettings& settings) {
  const size_t halves = slices_per_surface(info);
  const IndexedTexture indexed = quantize(surfaces, halves == 2, settings);
  Supercompressed stream = write_basislz(indexed, info);
  Texture texture(info);
  const BlockWriter writer(indexed.codebooks);
  const std::vector<SurfaceIndex> places = surfaces_of(info.shape());
  for (size_t i = 0; i < indexed.slices.size(); ++i)
    writer.write(indexed.slices[i].blocks, i % halves, texture.surface(places[i / halves]).data());
  texture.set_supercompressed(std::move(stream));
  return texture;
}

/// A surface by itself gets codebooks of its own.
void encode_surface(const Image& image, const EncodeSettings& settings, MutableBytes blocks) {
  const IndexedTexture indexed = quantize({&image, 1}, image.has_alpha_channel(), settings);
  const BlockWriter writer(indexed.codebooks);
  for (size_t half = 0; half < indexed.slices.size(); ++half)
    writer.write(indexed.slices[half].blocks, half, blocks.data());
}

void keep_color(Bytes blocks, MutableBytes etc_blocks) {
  for (size_t i = 0; i < blocks.size() / kBlockBytes; ++i)
    std::copy_n(&blocks[i * kBlockBytes], kHalfBytes, &etc_blocks[i * kHalfBytes]);
}

}  // namespace

Codec codec() {
  return {.name = "etc1s",
          .summary = "Basis Universal at the size of a JPEG: becomes ETC, BC or ASTC on loading",
          .block_bytes = kBlockBytes,
          .channels = kRgba,
          .has_srgb = true,
          .has_rdo = true,
          .default_rdo = 3,
          .encode = encode_surface,
          .decode = [](Bytes blocks, Extent extent,
                       bool /*srgb*/) { return decode_blocks(blocks, kBlockBytes, extent, block_pixels); },
          .whole_texture =
              WholeTextureStage{
                  .encode = encode_texture,
                  .compress = [](const Texture& texture) { return write_basislz(index_blocks(texture), texture); },
                  .expand = read_basislz},
          .lossless_targets = {{"etc1", keep_color}, {"etc2", keep_color}}};
}

}  // namespace texbake::etc1s
