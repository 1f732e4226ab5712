#include <algorithm>

#include "codecs/families.h"
#include "codecs/plain/plain.h"
#include "image/channels.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

using plain::PixelFormat;

struct Row {
  std::string_view name;
  BitLayout layout;
  Numeric numeric = Numeric::Unsigned;
};

/// `count` channels of `bits` each, red lowest.
constexpr BitLayout in_order(int count, int bits) {
  BitLayout layout;
  for (int c = 0; c < count; ++c) layout[c] = {c * bits, bits};
  return layout;
}

constexpr BitLayout kRgb10A2 = {{{0, 10}, {10, 10}, {20, 10}, {30, 2}}};
constexpr BitLayout kA2Rgb10 = {{{20, 10}, {10, 10}, {0, 10}, {30, 2}}};

constexpr auto kRows = std::to_array<Row>({
    {"r8", in_order(1, 8)},
    {"rg8", in_order(2, 8)},
    {"rgb8", in_order(3, 8)},
    {"rgba8", in_order(4, 8)},
    {"bgra8", {{{16, 8}, {8, 8}, {0, 8}, {24, 8}}}},
    {"a8", {{{}, {}, {}, {0, 8}}}},
    {"la8", {{{0, 8}, {0, 8}, {0, 8}, {8, 8}}}},
    {"r8s", in_order(1, 8), Numeric::Signed},
    {"rg8s", in_order(2, 8), Numeric::Signed},
    {"rgba8s", in_order(4, 8), Numeric::Signed},
    {"rgb565", {{{11, 5}, {5, 6}, {0, 5}, {}}}},
    {"rgba4444", {{{12, 4}, {8, 4}, {4, 4}, {0, 4}}}},
    {"rgba5551", {{{11, 5}, {6, 5}, {1, 5}, {0, 1}}}},
    {"rgb10a2", kRgb10A2},
    {"a2rgb10", kA2Rgb10},
    {"rgb10a2s", kRgb10A2, Numeric::Signed},
    {"a2rgb10s", kA2Rgb10, Numeric::Signed},
    {"r16", in_order(1, 16)},
    {"rg16", in_order(2, 16)},
    {"rgba16", in_order(4, 16)},
    {"r16s", in_order(1, 16), Numeric::Signed},
    {"rg16s", in_order(2, 16), Numeric::Signed},
    {"rgba16s", in_order(4, 16), Numeric::Signed},
    {"r16f", in_order(1, 16), Numeric::SignedFloat},
    {"rg16f", in_order(2, 16), Numeric::SignedFloat},
    {"rgba16f", in_order(4, 16), Numeric::SignedFloat},
    {"r11g11b10f", {{{0, 11}, {11, 11}, {22, 10}, {}}}, Numeric::UnsignedFloat},
    {"r32f", in_order(1, 32), Numeric::SignedFloat},
    {"rg32f", in_order(2, 32), Numeric::SignedFloat},
    {"rgba32f", in_order(4, 32), Numeric::SignedFloat},
});

int widest_field(const BitLayout& layout) {
  return std::max({layout[0].bits, layout[1].bits, layout[2].bits, layout[3].bits});
}

/// Such formats are only a reordering of an image's samples.
bool has_whole_samples(const PixelFormat& format) {
  const int bits = widest_field(format.layout);
  const auto is_whole = [bits](const BitField& field) { return field.bits == 0 || field.bits == bits; };
  return std::all_of(format.layout.begin(), format.layout.end(), is_whole) &&
         (format.is_float() ? bits == 32 : format.numeric == Numeric::Unsigned && bits % 8 == 0);
}

/// The pixels of a format with whole samples, as an image whose channels are in memory order.
Image as_image(const PixelFormat& format, uint8_t* pixels, Extent extent) {
  const int sample_size = widest_field(format.layout) / 8;
  return Image::view(pixels, extent, format.bytes / sample_size, static_cast<SampleType>(sample_size / 2),
                     static_cast<size_t>(extent.width) * format.bytes);
}

/// An image of one or two samples a pixel calls its second sample alpha.
int channel_of_field(const BitField& field, const Image& stored) {
  return field.shift / field.bits * (stored.is_grey() ? 3 : 1);
}

void encode(const PixelFormat& format, const Image& image, const EncodeSettings& settings, MutableBytes pixels) {
  if (has_whole_samples(format) && (image.is_grey() || !format.is_luminance())) {
    const Image stored = as_image(format, pixels.data(), image.extent());
    Picks picks = {};
    for (int c = 0; c < 4; ++c) {
      if (format.layout[c].bits > 0) picks[channel_of_field(format.layout[c], stored)] = static_cast<Pick>(c);
    }
    // Band by band, a change of sample type stays in the cache.
    parallel_rows(image.width(), image.height(), [&](int first, int end) {
      const Extent band = {image.width(), end - first};
      Image output = stored.crop(0, first, band);
      copy_channels(convert(image.crop(0, first, band), image.channels(), stored.type()), picks, output);
    });
  } else {
    plain::pack(format, image, settings.dither && widest_field(format.layout) < 8, pixels);
  }
  if (settings.progress) settings.progress(image.extent().area());
}

Image decode(const PixelFormat& format, Bytes pixels, Extent extent) {
  if (!has_whole_samples(format)) return plain::unpack(format, pixels, extent);
  // An Image has no read-only form. This one is only read.
  const Image stored = as_image(format, const_cast<uint8_t*>(pixels.data()), extent);
  Picks picks = {};
  for (size_t c = 0; c < 4; ++c) {
    picks[c] = format.layout[c].bits > 0 ? static_cast<Pick>(channel_of_field(format.layout[c], stored)) : Pick::Zero;
  }
  return select_channels(stored, format.decoded_channels(), picks);
}

Codec codec_for(const Row& row) {
  int bits = 0;
  ChannelMask channels = 0;
  for (int c = 0; c < 4; ++c) {
    bits = std::max(bits, row.layout[c].shift + row.layout[c].bits);
    channels |= row.layout[c].bits > 0 ? 1U << c : 0;
  }
  const PixelFormat format = {row.layout, row.numeric, bits / 8};
  const bool has_bytes = row.numeric == Numeric::Unsigned && widest_field(row.layout) == 8;
  const SampleType integer_input = has_bytes ? SampleType::U8 : SampleType::U16;
  return {
      .name = std::string(row.name),
      .summary = row.numeric == Numeric::Signed ? "Uncompressed, signed" : "Uncompressed",
      .block = {1, 1},
      .block_bytes = format.bytes,
      .layout = row.layout,
      .channels = channels,
      .one_bit_alpha = row.layout[3].bits == 1 || (row.layout[3].bits == 2 && row.numeric == Numeric::Signed),
      .keeps_full_channels = true,
      .numeric = row.numeric,
      .has_srgb = has_bytes && format.bytes >= 3,
      .input = format.is_float() ? SampleType::F32 : integer_input,
      .encode = [format](const Image& image, const EncodeSettings& settings,
                         MutableBytes pixels) { encode(format, image, settings, pixels); },
      .decode = [format](Bytes pixels, Extent extent, bool /*srgb*/) { return decode(format, pixels, extent); },
  };
}

}  // namespace

std::vector<Codec> plain_codecs() {
  std::vector<Codec> codecs;
  codecs.reserve(kRows.size() + 1);
  for (const Row& row : kRows) codecs.push_back(codec_for(row));
  codecs.push_back(plain::shared_exponent_codec());
  return codecs;
}

}  // namespace texbake
