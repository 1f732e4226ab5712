#include "image/channels.h"
#include "image/normals.h"
#include "image/resample.h"

namespace texbake {

const std::array<NormalLayoutInfo, 6>& normal_layouts() {
  using enum Pick;
  constexpr float kThird = 1.0f / 3;
  static constexpr std::array<NormalLayoutInfo, 6> kLayouts = {{
      {NormalLayout::Rgb, "rgb", "X, Y, Z", {Red, Green, Blue, Alpha}, {Red, Green}, {1, 1, 1, 1}},
      {NormalLayout::Rg, "rg", "X, Y, free, free", {Red, Green, Zero, Alpha}, {Red, Green}, {1, 1, 0, 1}},
      {NormalLayout::Dxtnm, "dxtnm", "1, Y, 1, X", {One, Green, One, Red}, {Alpha, Green}, {0, 1, 0, 1}},
      {NormalLayout::Rrrg, "rrrg", "X, X, X, Y", {Red, Red, Red, Green}, {Green, Alpha}, {kThird, kThird, kThird, 1}},
      {NormalLayout::Gggr,
       "gggr",
       "Y, Y, Y, X",
       {Green, Green, Green, Red},
       {Alpha, Green},
       {kThird, kThird, kThird, 1}},
      {NormalLayout::Pair, "pair", "X and Y of two maps", {Red, Green, Keep, Keep}, {Red, Green}, {1, 1, 1, 1}},
  }};
  return kLayouts;
}

bool can_hold(const Codec& codec, NormalLayout layout) {
  const NormalLayoutInfo& info = info_of(layout);
  const ChannelMask needed = info.uses_alpha() ? kRgba : (layout == NormalLayout::Rg ? kRg : kRgb);
  const bool is_luminance = !codec.is_compressed() && codec.layout[0] == codec.layout[1];
  const bool has_coarse_alpha = codec.one_bit_alpha || (!codec.is_compressed() && codec.layout[3].bits < 4);
  return (codec.channels & needed) == needed && !codec.premultiplied && !(info.uses_alpha() && has_coarse_alpha) &&
         (!is_luminance || info.stored[0] == info.stored[1]) &&
         (info.stored[0] != Pick::One || codec.keeps_full_channels);
}

LazyImage pack_normals(const LazyImage& normals, const LazyImage* companion, NormalLayout layout) {
  const NormalLayoutInfo& info = info_of(layout);
  if (layout == NormalLayout::Rgb) return normals;
  const int channels = info.uses_alpha() || normals.has_alpha_channel() ? 4 : 3;
  const Picks beside = {Pick::Keep, Pick::Keep, Pick::Red, layout == NormalLayout::Pair ? Pick::Green : Pick::Keep};
  const auto packed_rows = [=, second = companion != nullptr ? std::optional(*companion) : std::nullopt](int first,
                                                                                                         int end) {
    Image packed = select_channels(normals.rows(first, end), channels, info.stored);
    if (second) copy_channels(convert(second->rows(first, end), second->channels(), packed.type()), beside, packed);
    return packed;
  };
  return {normals.extent(), channels, normals.type(), packed_rows};
}

LazyImage unpack_normals(const LazyImage& packed, NormalLayout layout, NormalZ z, int map) {
  const std::array<Pick, 2> read = map == 0 ? info_of(layout).read : std::array{Pick::Blue, Pick::Alpha};
  const NormalCoding from_two = z == NormalZ::Cheap ? NormalCoding::Slopes : NormalCoding::Xy;
  return reinterpret_values(mapped(packed,
                                   [read](const Image& rows) {
                                     return select_channels(rows, 3, {read[0], read[1], Pick::Blue});
                                   }),
                            {.normal = layout == NormalLayout::Rgb ? NormalCoding::Xyz : from_two},
                            {.normal = NormalCoding::Xyz}, SampleType::F32);
}

}  // namespace texbake
