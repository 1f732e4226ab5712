#pragma once

// Which codec an image gets when none is named: by its target platform, or else by its container.

#include <span>
#include <string_view>

#include "texbake/recipe.h"

namespace texbake {

/// The codec for each kind of image. An empty name means that there is none.
struct CodecChoices {
  std::string_view opaque;
  std::string_view cutout;
  std::string_view smooth_alpha;
  std::string_view grey_data;
  /// Several names with spaces between. The first that can hold the normal layout is taken.
  std::string_view normal;
  std::string_view hdr;
  /// If given, it takes all data that is no normal map.
  std::string_view data;
};

enum class SizeLimit : uint8_t { None, MultiplesOfFour, PowersOfTwoWithMipmaps, SquarePowerOfTwo };

struct Target {
  std::string_view name;
  std::string_view format;
  /// Indexed by Budget.
  std::array<CodecChoices, 2> codecs;
  NormalLayout normal_layout;
  SizeLimit size_limit = SizeLimit::None;
  /// Alpha that the codec cannot hold goes into a second file.
  bool splits_alpha = false;
  /// For codecs that leave their supercompression to the container: the price of a bit by Budget, and the zstd level.
  std::array<float, 2> rdo = {};
  int zstd_level = 0;
};

std::span<const Target> all_targets();
/// Null if there is none of that name.
const Target* find_target(std::string_view name);
/// Throws UsageError if there is none.
const Target& target_named(std::string_view name);

std::string_view describe(SizeLimit limit);

/// What a container gets when there is no target.
const CodecChoices& default_codecs(std::string_view format);

}  // namespace texbake
