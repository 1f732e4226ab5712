#include <utility>

#include "codecs/etc/etc.h"
#include "codecs/families.h"

namespace texbake {
namespace {

using etc::ChannelKind;
using etc::ColorKind;

Codec color_codec(std::string name, std::string summary, ColorKind kind) {
  const bool cutout = kind == ColorKind::Cutout;
  return with_tile_encoder(
      {.name = std::move(name),
       .summary = std::move(summary),
       .block_bytes = 8,
       .channels = cutout ? kRgba : kRgb,
       .one_bit_alpha = cutout,
       .has_srgb = true,
       .decode = [kind](Bytes blocks, Extent extent,
                        bool /*srgb*/) { return etc::decode_color(blocks, extent, kind); }},
      [kind](const Tile& tile, const EncodeSettings& settings) { etc::encode_color(tile, 0, kind, settings); });
}

Codec rgba_codec() {
  return with_tile_encoder(
      {.name = "etc2-rgba",
       .summary = "RGB with smooth alpha",
       .block_bytes = 16,
       .channels = kRgba,
       .has_srgb = true,
       .decode = [](Bytes blocks, Extent extent, bool /*srgb*/) { return etc::decode_rgba(blocks, extent); }},
      [](const Tile& tile, const EncodeSettings& settings) {
        etc::encode_channel(tile, 0, kAlpha, ChannelKind::Alpha, settings.quality);
        etc::encode_color(tile, 8, ColorKind::Etc2, settings);
      });
}

Codec eleven_bit_codec(ChannelMask channels, ChannelKind kind) {
  const bool has_green = channels == kRg;
  const bool is_signed = kind == ChannelKind::Signed;
  const auto decode = has_green ? etc::decode_rg11 : etc::decode_r11;
  return with_tile_encoder(
      {.name = std::string(has_green ? "eac-rg11" : "eac-r11") + (is_signed ? "s" : ""),
       .summary = std::string(has_green ? "Red and green" : "Red") + " with 11 bits" + (is_signed ? ", signed" : ""),
       .block_bytes = has_green ? 16 : 8,
       .channels = channels,
       .numeric = is_signed ? Numeric::Signed : Numeric::Unsigned,
       .input = SampleType::U16,
       .decode = [=](Bytes blocks, Extent extent, bool /*srgb*/) { return decode(blocks, extent, kind); }},
      [=](const Tile& tile, const EncodeSettings& settings) {
        etc::encode_channel(tile, 0, kRed, kind, settings.quality);
        if (has_green) etc::encode_channel(tile, 8, kGreen, kind, settings.quality);
      });
}

}  // namespace

std::vector<Codec> etc_codecs() {
  return {color_codec("etc1", "RGB for every Android device", ColorKind::Etc1),
          color_codec("etc2", "RGB with better gradients and coloured edges than etc1", ColorKind::Etc2),
          color_codec("etc2-a1", "RGB with 1-bit alpha", ColorKind::Cutout),
          rgba_codec(),
          eleven_bit_codec(kRed, ChannelKind::Unsigned),
          eleven_bit_codec(kRed, ChannelKind::Signed),
          eleven_bit_codec(kRg, ChannelKind::Unsigned),
          eleven_bit_codec(kRg, ChannelKind::Signed)};
}

}  // namespace texbake
