#pragma once

// Shares a budget of bytes among textures, so that their error together is least.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "texbake/bake.h"

namespace texbake {

/// One way to bake a texture.
struct Choice {
  /// What to take back from its recipe, and what to add. Both are empty for the recipe as it is.
  std::vector<std::string> dropped;
  std::vector<Option> options;
  uint64_t bytes = 0;
  /// False if only a bake can tell the bytes, or whether the gates are passed.
  bool is_certain = false;
  /// Estimated from a sample: the squared error against the source, summed over the source's pixels.
  double error = 0;
};

/// The size in which a texture is downloaded.
using DownloadSize = std::function<uint64_t(const Texture&, const Output&)>;

/// The recipe as it is, and then the other codecs, sizes and prices of a bit that its target allows. None changes how a
/// shader must read the texture. Bytes are those on the GPU, unless there is a `download_size`.
std::vector<Choice> choices_for(const Source& source, const Recipe& recipe, Headers headers,
                                const DownloadSize& download_size = {});

/// For each texture, the index of a choice. Their bytes stay within the budget, if the smallest choices do.
std::vector<size_t> spend(std::span<const std::vector<Choice>> textures, uint64_t budget);

}  // namespace texbake
