#include <utility>

#include "codecs/families.h"
#include "codecs/s3tc/s3tc.h"

namespace texbake {
namespace {

using bc::ColorBlockKind;

bool uses_hole_index(Bytes blocks) {
  for (size_t at = 0; at < blocks.size(); at += 8) {
    if (bc::ColorBlock(&blocks[at]).uses_hole_index()) return true;
  }
  return false;
}

Codec bc1(ColorBlockKind kind) {
  const bool cutout = kind == ColorBlockKind::Cutout;
  return with_tile_encoder(
      {.name = cutout ? "bc1a" : "bc1",
       .aliases = {cutout ? "dxt1a" : "dxt1"},
       .summary = cutout ? "RGB with 1-bit alpha" : "RGB; keeps alpha that is only 0 or 255",
       .block_bytes = 8,
       .channels = cutout ? kRgba : kRgb,
       .one_bit_alpha = cutout,
       .has_srgb = true,
       .cutout_variant = cutout ? "" : "bc1a",
       .decode = [kind](Bytes blocks, Extent extent, bool /*srgb*/) { return bc::decode_bc1(blocks, extent, kind); },
       .detect_black_index = cutout ? nullptr : uses_hole_index},
      [kind](const Tile& tile, const EncodeSettings& settings) { bc::encode_color(tile, 0, kind, settings); });
}

Codec bc2() {
  return with_tile_encoder(
      {.name = "bc2",
       .aliases = {"dxt3"},
       .summary = "RGB with 4-bit alpha",
       .block_bytes = 16,
       .channels = kRgba,
       .keeps_full_channels = true,
       .has_srgb = true,
       .premultiplied_variant = "dxt2",
       .decode = [](Bytes blocks, Extent extent, bool /*srgb*/) { return bc::decode_bc2(blocks, extent); }},
      [](const Tile& tile, const EncodeSettings& settings) {
        bc::encode_explicit_alpha(tile, 0);
        bc::encode_color(tile, 8, ColorBlockKind::FourColor, settings);
      });
}

Codec bc3() {
  return with_tile_encoder(
      {.name = "bc3",
       .aliases = {"dxt5"},
       .summary = "RGB with smooth alpha",
       .block_bytes = 16,
       .channels = kRgba,
       .keeps_full_channels = true,
       .has_srgb = true,
       .premultiplied_variant = "dxt4",
       .decode = [](Bytes blocks, Extent extent, bool /*srgb*/) { return bc::decode_bc3(blocks, extent); }},
      bc::encode_bc3);
}

Codec premultiplied(Codec codec) {
  codec.summary = codec.name + " with premultiplied alpha";
  codec.name = std::exchange(codec.premultiplied_variant, "");
  codec.aliases.clear();
  codec.premultiplied = true;
  return codec;
}

/// BC4 with one channel, BC5 with two.
Codec channel_codec(int channels, bool is_signed) {
  const bool two = channels == 2;
  const auto decode = two ? bc::decode_bc5 : bc::decode_bc4;
  Codec codec = {
      .name = std::string(two ? "bc5" : "bc4") + (is_signed ? "s" : ""),
      .summary = std::string(two ? "Red and green" : "Red") + (is_signed ? ", signed" : ""),
      .block_bytes = 8 * channels,
      .channels = two ? kRg : kRed,
      .numeric = is_signed ? Numeric::Signed : Numeric::Unsigned,
      .input = SampleType::U16,
      .decode = [=](Bytes blocks, Extent extent, bool /*srgb*/) { return decode(blocks, extent, is_signed); }};
  if (!is_signed) codec.aliases = {two ? "ati2" : "ati1"};
  return with_tile_encoder(std::move(codec), [=](const Tile& tile, const EncodeSettings& settings) {
    bc::encode_channel(tile, 0, kRed, is_signed, settings.quality);
    if (two) bc::encode_channel(tile, 8, kGreen, is_signed, settings.quality);
  });
}

}  // namespace

std::vector<Codec> s3tc_codecs() {
  return {bc1(ColorBlockKind::Opaque),
          bc1(ColorBlockKind::Cutout),
          bc2(),
          premultiplied(bc2()),
          bc3(),
          premultiplied(bc3()),
          channel_codec(1, false),
          channel_codec(1, true),
          channel_codec(2, false),
          channel_codec(2, true)};
}

}  // namespace texbake
