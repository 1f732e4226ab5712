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
ErrorStats measure_error(const LazyImage& reference, const LazyImage& other);

/// The mean squared error of what shows when two images with straight alpha are blended over black and over white.
double seen_error(const LazyImage& reference, const LazyImage& other);

/// The mean squared error of HDR colour as shown with gamma 2.2 at each exposure from -10 to +10 stops.
double multi_exposure_error(const LazyImage& reference, const LazyImage& other);

/// The PSNR, in dB, of a mean squared error.
double to_psnr(double mean_squared_error);

struct Structure {
  /// The mean over 8x8 windows, 4 pixels apart, and over the channels. 1 means identical.
  double ssim = 0;
  /// The top left corner and the mean squared error of the 4x4 block that differs most.
  int worst_x = 0;
  int worst_y = 0;
  double worst_error = 0;
};

Structure measure_structure(const LazyImage& reference, const LazyImage& other, ChannelMask channels);

/// The share of 4x4 blocks whose hues are visibly wrong. With `as_seen`, colour counts only as far as the reference's
/// alpha shows it.
double miscolored_share(const LazyImage& reference, const LazyImage& other, bool as_seen);

inline constexpr int kDifferenceGain = 8;

/// Each channel's absolute difference, times kDifferenceGain, in that channel's colour. Alpha's is grey.
LazyImage difference_picture(const LazyImage& reference, const LazyImage& other, ChannelMask channels);

/// The mean squared error between two pictures of an output's pixels, by the measure that its plan chooses.
double scored_error(const LazyImage& reference, const LazyImage& other, const Output& output);

/// The PSNR of a texture's top level against Prepared::references: multi-exposure for HDR, and as seen if the
/// plan says so.
double texture_psnr(const Prepared& prepared, const Texture& texture);

/// One surface of each input, in one orientation, colour space and alpha meaning. An image of a texture's full size is
/// filtered down to the level, as its role says. That is by default data for red and red-green codecs, else colour.
std::array<LazyImage, 2> in_common_form(const Input& a, const Input& b, SurfaceIndex index, std::optional<Role> role);

/// A texture's surface as image files of floats hold colour: linear, and multiplied by alpha. Data stays as stored. By
/// default, what has or could have an sRGB label counts as colour. HDR is brightened by `stops`.
LazyImage as_linear_image(const Input& input, SurfaceIndex index, std::optional<Role> role, float stops = 0);

}  // namespace texbake
