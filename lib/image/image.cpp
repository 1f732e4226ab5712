#include "texbake/image.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "image/channels.h"
#include "image/resample.h"
#include "texbake/error.h"

namespace texbake {
namespace {

size_t checked_size(Extent extent, int channels, SampleType type) {
  // The tighter limits for deep samples apply to sources; the library's own steps may deepen any image.
  check_size_limits(extent.width, extent.height, SampleType::U8);
  if (channels < 1 || channels > 4) throw UsageError(fmt::format("an image has 1 to 4 channels, not {}", channels));
  return extent.area() * channels * sample_bytes(type);
}

/// Works on whole pixels, with alpha in their top bits, so that the compiler can vectorise the loop.
template <class Pixel, class Sample>
Transparency integer_transparency(const uint8_t* row, int width) {
  constexpr int kShift = 8 * (sizeof(Pixel) - sizeof(Sample));
  constexpr Pixel kOne = Pixel{1} << kShift;
  Pixel common_bits = ~Pixel{0};
  Pixel partial_bits = 0;
  for (int x = 0; x < width; ++x) {
    Pixel pixel;
    std::memcpy(&pixel, row + x * sizeof(Pixel), sizeof(Pixel));
    common_bits &= pixel;
    // Adding 1 turns full alpha into 0 and zero alpha into 1; every other value gives more.
    partial_bits |= static_cast<Pixel>(pixel + kOne);
  }
  if (partial_bits >> kShift > 1) return Transparency::Smooth;
  return common_bits >> kShift == 0 ? Transparency::Cutout : Transparency::Opaque;
}

Transparency row_transparency(const Image& image, int y) {
  const int width = image.width();
  if (image.type() == SampleType::U8) {
    return (image.is_grey() ? integer_transparency<uint16_t, uint8_t>
                            : integer_transparency<uint32_t, uint8_t>)(image.row(y), width);
  }
  if (image.type() == SampleType::U16) {
    return (image.is_grey() ? integer_transparency<uint32_t, uint16_t>
                            : integer_transparency<uint64_t, uint16_t>)(image.row(y), width);
  }
  Transparency most = Transparency::Opaque;
  for (int x = 0; x < width; ++x) {
    const float alpha = image.row<float>(y)[(x + 1) * image.channels() - 1];
    if (alpha < 1) most = std::max(most, alpha > 0 ? Transparency::Smooth : Transparency::Cutout);
  }
  return most;
}

}  // namespace

void check_size_limits(int64_t width, int64_t height, SampleType type) {
  if (width < 1 || height < 1) {
    throw Error(fmt::format("an image of {}x{} has no pixels; both sides must be at least 1", width, height));
  }
  const int64_t max_pixels = (int64_t{1} << 28) / sample_bytes(type);
  if (width > kMaxSide || height > kMaxSide || width * height > max_pixels) {
    throw Error(
        Code::OverLimit,
        phrase("{}x{} is too large: the limits are {} a side and {} pixels", width, height, kMaxSide, max_pixels),
        "split or shrink the image");
  }
}

Image::Image(Extent extent, int channels, SampleType type)
    : Image(extent, channels, type, Buffer(checked_size(extent, channels, type))) {}

Image::Image(Extent extent, int channels, SampleType type, Buffer pixels)
    : owner_(std::move(pixels)), first_row_(owner_.data()), extent_(extent), channels_(channels), type_(type) {
  pitch_ = row_bytes();
  if (owner_.size() < checked_size(extent, channels, type)) throw UsageError("the buffer is too small for the image");
}

Image Image::view(void* pixels, Extent extent, int channels, SampleType type, size_t pitch) {
  if (pitch < checked_size(extent, channels, type) / extent.height) throw UsageError("the pitch is less than a row");
  Image image;
  image.first_row_ = static_cast<uint8_t*>(pixels);
  image.pitch_ = pitch;
  image.extent_ = extent;
  image.channels_ = channels;
  image.type_ = type;
  return image;
}

std::array<float, 4> Image::pixel(int x, int y) const {
  const auto sample = [&](int channel) {
    const int i = x * channels_ + channel;
    if (type_ == SampleType::F32) return row<float>(y)[i];
    return type_ == SampleType::U8 ? row<uint8_t>(y)[i] / 255.0f : row<uint16_t>(y)[i] / 65535.0f;
  };
  return {sample(0), sample(is_grey() ? 0 : 1), sample(is_grey() ? 0 : 2),
          has_alpha_channel() ? sample(channels_ - 1) : 1.0f};
}

Image Image::crop(int x, int y, Extent extent) const {
  if (x < 0 || y < 0 || extent.width < 1 || extent.height < 1 || extent.width > width() - x ||
      extent.height > height() - y) {
    throw UsageError("the rectangle to crop does not lie inside the image");
  }
  Image part = *this;
  part.first_row_ += y * pitch_ + static_cast<size_t>(x) * pixel_bytes();
  part.extent_ = extent;
  return part;
}

Transparency find_transparency(const Image& image) {
  if (!image.has_alpha_channel()) return Transparency::Opaque;
  Transparency most = Transparency::Opaque;
  for (int y = 0; y < image.height() && most != Transparency::Smooth; ++y)
    most = std::max(most, row_transparency(image, y));
  return most;
}

Image for_display(const Image& image, float stops) {
  if (image.type() != SampleType::F32) return image;
  return reinterpret_values(image, {.gain = std::exp2(std::clamp(stops, -64.0f, 64.0f))}, {.srgb = true},
                            SampleType::U8);
}

Image convert(const Image& image, int channels, SampleType type) {
  Image retyped = type == image.type() ? image : reinterpret_values(image, {}, {}, type);
  if (channels == image.channels()) return retyped;
  return select_channels(retyped, channels, kSameChannels);
}

}  // namespace texbake
