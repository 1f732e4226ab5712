#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "texbake/buffer.h"

namespace texbake {

struct Extent {
  int width = 0;
  int height = 0;

  size_t area() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }
  bool operator==(const Extent&) const = default;
};

/// Integer samples stand for 0..1; float samples are linear light without a limit.
enum class SampleType : uint8_t { U8, U16, F32 };

constexpr int sample_bytes(SampleType type) { return 1 << static_cast<int>(type); }

/// A set of the four colour channels.
using ChannelMask = unsigned;
inline constexpr ChannelMask kRed = 1, kGreen = 2, kBlue = 4, kAlpha = 8;
inline constexpr ChannelMask kRg = kRed | kGreen, kRgb = kRg | kBlue, kRgba = kRgb | kAlpha;

/// Where a channel's values come from. Keep leaves what is already there.
enum class Pick : uint8_t { Red, Green, Blue, Alpha, Zero, One, Keep };

/// The picks for R, G, B and A. A grey image uses the first and, if it has alpha, the last.
using Picks = std::array<Pick, 4>;

inline constexpr int kMaxSide = 32768;

/// Throws Error unless an image of this size is within the documented limits. Call it before allocating.
void check_size_limits(int64_t width, int64_t height, SampleType type);

/// Interleaved pixels, top row first. One channel is grey, two are grey and alpha, three RGB and four RGBA.
/// Copies share their pixels, so functions return new images instead of changing those that they are given.
class Image {
 public:
  Image() = default;
  /// Allocates pixels without initialising them.
  Image(Extent extent, int channels, SampleType type);
  /// Uses tightly packed pixels that are already in `pixels`.
  Image(Extent extent, int channels, SampleType type, Buffer pixels);
  /// Views the caller's memory, which must outlive the image. `pitch` is the distance between rows in bytes.
  static Image view(void* pixels, Extent extent, int channels, SampleType type, size_t pitch);

  Extent extent() const { return extent_; }
  int width() const { return extent_.width; }
  int height() const { return extent_.height; }
  int channels() const { return channels_; }
  SampleType type() const { return type_; }
  bool has_alpha_channel() const { return channels_ % 2 == 0; }
  bool is_grey() const { return channels_ <= 2; }
  int pixel_bytes() const { return channels_ * sample_bytes(type_); }
  size_t row_bytes() const { return static_cast<size_t>(width()) * pixel_bytes(); }
  size_t pitch() const { return pitch_; }

  template <class Sample = uint8_t>
  const Sample* row(int y) const {
    return reinterpret_cast<const Sample*>(first_row_ + y * pitch_);
  }
  template <class Sample = uint8_t>
  Sample* mutable_row(int y) {
    return reinterpret_cast<Sample*>(first_row_ + y * pitch_);
  }

  /// One pixel as RGBA, integers scaled to 0..1. Convenient, and too slow for whole images.
  std::array<float, 4> pixel(int x, int y) const;

  /// A rectangle of this image that shares its pixels.
  Image crop(int x, int y, Extent extent) const;

 private:
  Buffer owner_;
  uint8_t* first_row_ = nullptr;
  size_t pitch_ = 0;
  Extent extent_;
  int channels_ = 0;
  SampleType type_ = SampleType::U8;
};

/// Ordered from least to most demanding.
enum class Transparency : uint8_t { Opaque, Cutout, Smooth };

/// Cutout means that every alpha value is either 0 or 1, and some are 0.
Transparency find_transparency(const Image& image);

/// The same picture with another sample type or channel count. Values are rounded to nearest and, for integers,
/// clamped. Colour becomes grey by keeping red. Returns `image` itself if it already fits.
Image convert(const Image& image, int channels, SampleType type);

/// Floats brightened by some stops, clipped and encoded as 8-bit sRGB. Other images are returned as they are.
Image for_display(const Image& image, float stops = 0);

}  // namespace texbake
