// Rearranges channels with one byte shuffle for every 16 bytes, whatever the sample type.

#include "image/channels.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "simd/dispatch.h"
#include "texbake/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/channels.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

using Sixteen = std::array<uint8_t, 16>;

/// How to make the first `pixels` pixels of 16 output bytes from 16 source bytes.
struct Shuffle {
  int pixels = 0;
  Sixteen source_index = {};
  Sixteen constant = {};
  Sixteen keep_mask = {};
};

/// The source's channel for a pick, or -1 if the pick is no stored sample.
int stored_channel(const Image& source, Pick pick) {
  if (pick == Pick::Alpha) return source.has_alpha_channel() ? source.channels() - 1 : -1;
  if (pick > Pick::Alpha) return -1;
  return source.is_grey() ? 0 : static_cast<int>(pick);
}

Shuffle make_shuffle(const Image& source, const Picks& picks, const Image& output) {
  constexpr uint8_t kZeroByte = 0x80;
  const int size = sample_bytes(source.type());
  const uint32_t one = source.type() == SampleType::F32 ? std::bit_cast<uint32_t>(1.0f) : 0xFFFF;
  Shuffle shuffle = {.pixels = 16 / std::max(source.pixel_bytes(), output.pixel_bytes())};
  shuffle.source_index.fill(kZeroByte);
  shuffle.keep_mask.fill(0xFF);
  for (int i = 0; i < shuffle.pixels * output.pixel_bytes(); ++i) {
    const int channel = i / size % output.channels();
    const Pick pick = picks[output.is_grey() ? channel * 3 : channel];
    if (const int stored = stored_channel(source, pick); stored >= 0) {
      shuffle.source_index[i] = i / output.pixel_bytes() * source.pixel_bytes() + stored * size + i % size;
    } else if (pick == Pick::One || pick == Pick::Alpha) {
      shuffle.constant[i] = one >> 8 * (i % size) & 0xFF;
    }
    shuffle.keep_mask[i] = pick == Pick::Keep ? 0xFF : 0;
  }
  return shuffle;
}

template <bool kKeeps>
HWY_INLINE void apply(const Shuffle& shuffle, const uint8_t* source, uint8_t* output) {
  const hn::Full128<uint8_t> d;
  auto bytes = hn::TableLookupBytesOr0(hn::LoadU(d, source), hn::LoadU(d, shuffle.source_index.data()));
  bytes |= hn::LoadU(d, shuffle.constant.data());
  if constexpr (kKeeps) bytes |= hn::LoadU(d, output) & hn::LoadU(d, shuffle.keep_mask.data());
  hn::StoreU(bytes, d, output);
}

template <bool kKeeps>
void shuffle_row(const Shuffle shuffle, const Image& source, Image& output, int y) {
  const size_t in_size = source.pixel_bytes();
  const size_t out_size = output.pixel_bytes();
  const uint8_t* in = source.row(y);
  uint8_t* out = output.mutable_row(y);
  const int width = source.width();
  int x = 0;
  for (; x + 16 <= width; x += shuffle.pixels) apply<kKeeps>(shuffle, in + x * in_size, out + x * out_size);
  // Near the end of the row, 16 bytes would reach past it.
  for (; x < width; x += shuffle.pixels) {
    const size_t count = std::min(shuffle.pixels, width - x);
    Sixteen in_copy = {};
    Sixteen out_copy = {};
    std::memcpy(in_copy.data(), in + x * in_size, count * in_size);
    if constexpr (kKeeps) std::memcpy(out_copy.data(), out + x * out_size, count * out_size);
    apply<kKeeps>(shuffle, in_copy.data(), out_copy.data());
    std::memcpy(out + x * out_size, out_copy.data(), count * out_size);
  }
}

}  // namespace

void copy_channel_rows(const Image& source, const Picks& picks, Image& output, int first, int end) {
  const Shuffle shuffle = make_shuffle(source, picks, output);
  const bool keeps = std::count(picks.begin(), picks.end(), Pick::Keep) > 0;
  for (int y = first; y < end; ++y) (keeps ? shuffle_row<true> : shuffle_row<false>)(shuffle, source, output, y);
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void copy_channels(const Image& source, const Picks& picks, Image& output) {
  parallel_rows(source.width(), source.height(), [&](int first, int end) {
    TEXBAKE_DISPATCH(copy_channel_rows)(source, picks, output, first, end);
  });
}

Image select_channels(const Image& source, int channels, const Picks& picks) {
  Image output(source.extent(), channels, source.type());
  copy_channels(source, picks, output);
  return output;
}

}  // namespace texbake
#endif
