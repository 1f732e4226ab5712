// Converts between an image's interleaved samples and planes of floats, in which integers span 0..1.

#if defined(TEXBAKE_IMAGE_SAMPLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_IMAGE_SAMPLES_INL_H
#undef TEXBAKE_IMAGE_SAMPLES_INL_H
#else
#define TEXBAKE_IMAGE_SAMPLES_INL_H
#endif

#include <cstring>
#include <limits>
#include <type_traits>

#include "image/float_range.h"
#include "image/planes-inl.h"
#include "texbake/image.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

/// Room for a vector of the widest pixels, and for the 16 bytes that a load or store may reach past them.
using PixelScratch = std::array<uint8_t, kPixelLanes * 16 + 16>;

template <int kChannels, class D>
HWY_INLINE std::array<hn::Vec<D>, 4> load_interleaved(D d, const uint8_t* pixels) {
  const auto* samples = reinterpret_cast<const hn::TFromD<D>*>(pixels);
  std::array<hn::Vec<D>, 4> v = {hn::Zero(d), hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  if constexpr (kChannels == 1) v[0] = hn::LoadU(d, samples);
  if constexpr (kChannels == 2) hn::LoadInterleaved2(d, samples, v[0], v[1]);
  if constexpr (kChannels == 3) hn::LoadInterleaved3(d, samples, v[0], v[1], v[2]);
  if constexpr (kChannels == 4) hn::LoadInterleaved4(d, samples, v[0], v[1], v[2], v[3]);
  return v;
}

template <int kChannels, class D>
HWY_INLINE void store_interleaved(D d, const std::array<hn::Vec<D>, kChannels>& v, uint8_t* pixels) {
  auto* samples = reinterpret_cast<hn::TFromD<D>*>(pixels);
  if constexpr (kChannels == 1) hn::StoreU(v[0], d, samples);
  if constexpr (kChannels == 2) hn::StoreInterleaved2(v[0], v[1], d, samples);
  if constexpr (kChannels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, samples);
  if constexpr (kChannels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, samples);
}

/// NaN becomes 0 and infinities the largest half float, since either would spread through a filter.
HWY_INLINE Floats finite(Floats v) {
  const Floats replacement = hn::IfThenZeroElse(hn::IsNaN(v), hn::CopySign(floats(kLargestHalf), v));
  return hn::IfThenElse(hn::IsFinite(v), v, replacement);
}

/// One channel of a vector of pixels. Bytes take a single shuffle, which is why they have a path of their own.
template <class Sample, int kChannels>
HWY_INLINE Floats load_channel(const uint8_t* pixels, int channel) {
  if constexpr (std::is_same_v<Sample, uint8_t>) {
    alignas(16) static constexpr std::array<int32_t, 4> kPixelStarts = {0, kChannels, 2 * kChannels, 3 * kChannels};
    constexpr int32_t kZeroHighBytes = -0x7F7F8000;
    const Ints indices = hn::LoadDup128(D32(), kPixelStarts.data()) + hn::Set(D32(), kZeroHighBytes + channel);
    const Ints values = hn::TableLookupBytesOr0(hn::BitCast(D32(), load_parts(D8(), pixels, 4 * kChannels)), indices);
    return hn::ConvertTo(DF(), values) * floats(1.0f / 255);
  } else if constexpr (std::is_same_v<Sample, uint16_t>) {
    const auto values = load_interleaved<kChannels>(hn::Rebind<uint16_t, DF>(), pixels)[channel];
    return hn::ConvertTo(DF(), hn::PromoteTo(D32(), values)) * floats(1.0f / 65535);
  } else {
    return finite(load_interleaved<kChannels>(DF(), pixels)[channel]);
  }
}

template <class Sample, int kChannels>
HWY_NOINLINE void load_pixels(const uint8_t* pixels, size_t count, const Planes planes) {
  constexpr size_t kPixelBytes = sizeof(Sample) * kChannels;
  PixelScratch scratch;
  for (size_t x = 0; x < planes.width; x += kPixelLanes) {
    const uint8_t* source = scratch.data();
    if (HWY_LIKELY((x + kPixelLanes) * kPixelBytes + 16 <= count * kPixelBytes)) {
      source = pixels + x * kPixelBytes;
    } else {
      scratch.fill(0);
      if (x < count)
        std::memcpy(scratch.data(), pixels + x * kPixelBytes, std::min(count - x, kPixelLanes) * kPixelBytes);
    }
    std::array<Floats, kChannels> values;
    HWY_UNROLL(4)
    for (int c = 0; c < kChannels; ++c) values[c] = load_channel<Sample, kChannels>(source, c);
    HWY_UNROLL(4)
    for (int c = 0; c < kChannels; ++c) {
      if (c < kChannels - 1 || c < planes.count) store(values[c], planes.plane(c) + x);
    }
  }
}

template <class Sample>
HWY_INLINE Ints to_code(Floats value) {
  return round_small(clamp_unit(value) * floats(std::numeric_limits<Sample>::max()));
}

/// Stores the first `size` bytes of each 128-bit part back to back. Writes up to 16 bytes past them.
template <class D>
HWY_INLINE void store_parts(D d, hn::Vec<D> bytes, size_t size, uint8_t* to) {
  constexpr size_t kParts = hn::MaxLanes(D()) / 16;
  if constexpr (kParts == 1) {
    hn::StoreU(bytes, d, to);
  } else {
    const hn::Half<D> half;
    store_parts(half, hn::LowerHalf(half, bytes), size, to);
    store_parts(half, hn::UpperHalf(half, bytes), size, to + kParts / 2 * size);
  }
}

/// One vector of pixels. Bytes are put together in each pixel's lane, and one shuffle closes the gaps.
template <class Sample, int kChannels>
HWY_INLINE void store_vector(const Planes& planes, size_t x, uint8_t* pixels) {
  if constexpr (std::is_same_v<Sample, uint8_t>) {
    alignas(16) static constexpr std::array<uint8_t, 16> kUsedBytes = [] {
      std::array<uint8_t, 16> indices = {};
      for (int i = 0; i < 4 * kChannels; ++i) indices[i] = i / kChannels * 4 + i % kChannels;
      return indices;
    }();
    Ints packed = hn::Zero(D32());
    HWY_UNROLL(4)
    for (int c = kChannels - 1; c >= 0; --c)
      packed = hn::ShiftLeft<8>(packed) | to_code<Sample>(load(planes.plane(c) + x));
    store_parts(D8(), hn::TableLookupBytes(hn::BitCast(D8(), packed), hn::LoadDup128(D8(), kUsedBytes.data())),
                4 * kChannels, pixels);
  } else {
    const hn::Rebind<Sample, DF> d;
    std::array<hn::Vec<decltype(d)>, kChannels> samples;
    HWY_UNROLL(4)
    for (int c = 0; c < kChannels; ++c) {
      if constexpr (std::is_floating_point_v<Sample>) {
        samples[c] = load(planes.plane(c) + x);
      } else {
        samples[c] = hn::DemoteTo(d, to_code<Sample>(load(planes.plane(c) + x)));
      }
    }
    store_interleaved<kChannels>(d, samples, pixels);
  }
}

template <class Sample, int kChannels>
HWY_NOINLINE void store_pixels(const Planes planes, size_t count, uint8_t* pixels) {
  constexpr size_t kPixelBytes = sizeof(Sample) * kChannels;
  PixelScratch scratch;
  for (size_t x = 0; x < count; x += kPixelLanes) {
    const bool has_room = (x + kPixelLanes) * kPixelBytes + 16 <= count * kPixelBytes;
    store_vector<Sample, kChannels>(planes, x, HWY_LIKELY(has_room) ? pixels + x * kPixelBytes : scratch.data());
    if (!has_room)
      std::memcpy(pixels + x * kPixelBytes, scratch.data(), std::min(count - x, kPixelLanes) * kPixelBytes);
  }
}

template <class Sample>
inline constexpr std::array kLoaders = {load_pixels<Sample, 1>, load_pixels<Sample, 2>, load_pixels<Sample, 3>,
                                        load_pixels<Sample, 4>};
template <class Sample>
inline constexpr std::array kStorers = {store_pixels<Sample, 1>, store_pixels<Sample, 2>, store_pixels<Sample, 3>,
                                        store_pixels<Sample, 4>};

/// Reads `count` pixels from (x, y). The planes may leave out the image's alpha; their padding becomes 0.
HWY_INLINE void load_samples(const Image& image, int x, int y, int count, const Planes& planes) {
  static constexpr std::array kByType = {kLoaders<uint8_t>, kLoaders<uint16_t>, kLoaders<float>};
  const auto loader = kByType[static_cast<size_t>(image.type())][image.channels() - 1];
  loader(image.row(y) + x * image.pixel_bytes(), count, planes);
}

HWY_INLINE void store_samples(const Planes& planes, int count, Image& image, int x, int y) {
  static constexpr std::array kByType = {kStorers<uint8_t>, kStorers<uint16_t>, kStorers<float>};
  const auto storer = kByType[static_cast<size_t>(image.type())][image.channels() - 1];
  storer(planes, count, image.mutable_row(y) + x * image.pixel_bytes());
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
