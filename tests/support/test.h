#pragma once

// Catch2 in either of its versions, and images to test with.

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_DISABLE_MATCHERS
#include <catch2/catch.hpp>
#endif

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

#include "texbake/bake.h"

namespace texbake::test {

using Rgba = std::array<int, 4>;

/// An 8-bit RGBA image.
Image draw(Extent extent, const std::function<Rgba(int x, int y)>& color_at);
Image solid(Extent extent, Rgba color);
/// The same for the same seed on every system.
Image noise(Extent extent, int channels, SampleType type, uint32_t seed);

/// A pixel on the 8-bit scale.
Rgba pixel_at(const Image& image, int x, int y);
/// The largest difference in any channel, on the 8-bit scale.
int largest_difference(const Image& a, const Image& b, ChannelMask channels = kRgba);

Recipe recipe_for(std::string_view codec, int quality = kDefaultQuality);

}  // namespace texbake::test
