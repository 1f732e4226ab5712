#include "pixels.h"

#include <fmt/core.h>

#include <algorithm>

#include "arguments.h"
#include "codecs/half.h"
#include "image/channels.h"
#include "texbake/codec.h"
#include "texbake/threads.h"

namespace texbake::capi {
namespace {

constexpr Picks kRedAndBlueSwapped = {Pick::Blue, Pick::Green, Pick::Red, Pick::Alpha};

int channel_count(int channels) {
  if (channels < TEXBAKE_GREY || channels > TEXBAKE_BGRA)
    throw BadArgument(fmt::format("a layout's channels are {}, which is no texbake_channels", channels));
  return channels >= TEXBAKE_BGR ? channels - TEXBAKE_BGR + 3 : channels;
}

SampleType stored_type(int samples) {
  switch (samples) {
    case TEXBAKE_U8: return SampleType::U8;
    case TEXBAKE_U16:
    case TEXBAKE_F16: return SampleType::U16;
    case TEXBAKE_F32: return SampleType::F32;
    default: throw BadArgument(fmt::format("a layout's samples are {}, which is no texbake_samples", samples));
  }
}

Image checked_view(const texbake_layout& layout, const void* data, size_t size) {
  const int channels = channel_count(layout.channels);
  const SampleType type = stored_type(layout.samples);
  if (layout.width < 1 || layout.height < 1)
    throw BadArgument(fmt::format("a layout is {}x{}, and so has no pixels", layout.width, layout.height));
  check_size_limits(layout.width, layout.height, layout.samples == TEXBAKE_F16 ? SampleType::F32 : type);
  const size_t sample = sample_bytes(type);
  const size_t row = sample * channels * layout.width;
  const size_t pitch = layout.pitch != 0 ? layout.pitch : row;
  if (pitch < row) throw BadArgument(fmt::format("the pitch is {}, but a row takes {} bytes", pitch, row));
  if (reinterpret_cast<uintptr_t>(required(data, "the pixels' address")) % sample != 0 || pitch % sample != 0)
    throw BadArgument(fmt::format("the pixels' address and pitch must be multiples of {}", sample));
  // Dividing cannot overflow, whatever the pitch.
  if (size < row || (size - row) / pitch < static_cast<size_t>(layout.height) - 1) {
    throw BadArgument(
        fmt::format("{} bytes are too few for {} rows of {} bytes at a pitch of {}", size, layout.height, row, pitch));
  }
  // An Image has no read-only form.
  return Image::view(const_cast<void*>(data), {layout.width, layout.height}, channels, type, pitch);
}

Image floats_of(const Image& halves) {
  Image floats(halves.extent(), halves.channels(), SampleType::F32);
  const size_t count = static_cast<size_t>(halves.width()) * halves.channels();
  for (int y = 0; y < halves.height(); ++y) {
    std::transform(halves.row<uint16_t>(y), halves.row<uint16_t>(y) + count, floats.mutable_row<float>(y),
                   [](uint16_t half) { return half_to_float(half); });
  }
  return floats;
}

/// Shows each row to the codec of that format as a small grey image.
Image halves_of(Image floats) {
  Image halves(floats.extent(), floats.channels(), SampleType::U16);
  const Codec& codec = codec_named("r16f");
  for (int y = 0; y < floats.height(); ++y) {
    const Image samples = Image::view(floats.mutable_row(y), {floats.width(), floats.channels()}, 1, SampleType::F32,
                                      floats.width() * sizeof(float));
    codec.encode(samples, {}, {halves.mutable_row(y), halves.row_bytes()});
  }
  return halves;
}

}  // namespace

CallersPixels::CallersPixels(const texbake_layout& layout, const void* data, size_t size)
    : stored_(checked_view(layout, data, size)),
      has_halves_(layout.samples == TEXBAKE_F16),
      has_blue_first_(layout.channels >= TEXBAKE_BGR) {}

LazyImage CallersPixels::read() const {
  if (!has_halves_ && !has_blue_first_) return stored_;
  return {extent(), stored_.channels(), has_halves_ ? SampleType::F32 : stored_.type(),
          [*this](int first, int end) { return read_rows(first, end); }};
}

Image CallersPixels::read_rows(int first, int end) const {
  Image rows = stored_.crop(0, first, {stored_.width(), end - first});
  if (has_blue_first_) rows = select_channels(rows, rows.channels(), kRedAndBlueSwapped);
  return has_halves_ ? floats_of(rows) : rows;
}

void CallersPixels::write(const Image& image) const {
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    write_rows(image.crop(0, first, {image.width(), end - first}), first);
  });
}

void CallersPixels::write_rows(const Image& rows, int first) const {
  const Image converted = convert(rows, stored_.channels(), has_halves_ ? SampleType::F32 : stored_.type());
  Image destination = stored_.crop(0, first, rows.extent());
  copy_channels(has_halves_ ? halves_of(converted) : converted, has_blue_first_ ? kRedAndBlueSwapped : kSameChannels,
                destination);
}

}  // namespace texbake::capi
