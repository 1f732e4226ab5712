#pragma once

// The three ways in which a DDS header names its pixels: a FourCC code, bit masks, or a DXGI number.

#include "containers/masks.h"

namespace texbake::dds {

/// Flags of a PixelFormat. The last is NVIDIA Texture Tools' own.
inline constexpr uint32_t kHasAlpha = 0x1, kAlphaOnly = 0x2, kFourCc = 0x4, kPalette = 0x20, kRgbMasks = 0x40,
                          kYuv = 0x200, kPremultiplied = 0x8000, kLuminance = 0x20000, kSigned = 0x80000,
                          kNvidiaSrgb = 0x40000000;

struct PixelFormat {
  uint32_t flags = 0;
  uint32_t fourcc = 0;
  uint32_t bits = 0;
  std::array<uint32_t, 4> masks = {};
};

/// What a header says that the file holds.
struct Content {
  const FormatIds* ids = nullptr;
  /// Empty if the pixels are stored as Direct3D stores the codec.
  std::optional<StoredPixels> pixels;
  Labels labels;
  Metadata metadata;
};

/// Both throw Error for a format that we cannot read.
Content content_of_legacy(const PixelFormat& format);
Content content_of_dxgi(uint32_t dxgi);

}  // namespace texbake::dds
