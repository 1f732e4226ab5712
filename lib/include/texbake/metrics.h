#pragma once

#include <array>

#include "texbake/bake.h"

namespace texbake {

/// What identical images score, so that a PSNR is always a finite number.
inline constexpr double kMaxPsnr = 100;

/// Differences between two images, channel by channel, on a scale where full range is 1.
struct ErrorStats {
  std::array<double, 4> squared_sum = {};
  std::array<double, 4> largest = {};
  size_t pixels = 0;

  void add(const ErrorStats& other);
  double mean_squared(ChannelMask channels) const;
  /// In dB, with the channels weighted equally.
  double psnr(ChannelMask channels) const;
};

/// Compares two images as RGBA. Throws Error if their sizes differ.
ErrorStats measure_error(const Image& reference, const Image& other);

/// The mean squared error of HDR colour as shown with gamma 2.2 at each exposure from -10 to +10 stops.
double multi_exposure_error(const Image& reference, const Image& other);

/// The PSNR, in dB, of a mean squared error.
double to_psnr(double mean_squared_error);

/// The channels that a texture is judged on: those that its codec stores, less alpha if it is opaque.
ChannelMask scored_channels(const Texture& texture);

/// The PSNR of a texture's top level against the pixels that it was encoded from: multi-exposure for HDR.
double texture_psnr(const Prepared& prepared, const Texture& texture);

}  // namespace texbake
