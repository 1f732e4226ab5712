#pragma once

// From the bytes of source files to the bytes of texture files.

#include <string>
#include <vector>

#include "texbake/bake.h"
#include "texbake/formats/container.h"
#include "texbake/formats/read_options.h"

namespace texbake {

/// An image or a texture, recognised by its content. Throws Error if it is neither, or is damaged.
Input read_input(Bytes file, std::string name = {}, const ReadOptions& options = {});

/// The same, but a large PNG or JPEG image is decoded only as its rows are asked for, and may be refused only then. For
/// Baker::bake, which works on the first rows meanwhile. The file must last as long: `owner`, which may be empty, is
/// kept for that.
Input open_input(Bytes file, const Buffer& owner, std::string name = {}, const ReadOptions& options = {});

ReadOptions read_options_of(const Recipe& recipe);

/// Writes the texture that was baked for a plan's output.
void write_output(const Texture& texture, const Output& output, const ByteSink& sink);
std::vector<uint8_t> write_output(const Texture& texture, const Output& output);

struct BakedFiles {
  /// Says what the files hold, and has the warnings.
  Plan plan;
  /// One for each of the plan's outputs.
  std::vector<std::vector<uint8_t>> files;
};

/// Every step in one call. The recipe must have a target or a format. Throws Error if the result misses a gate.
BakedFiles bake_files(Bytes source, const Recipe& recipe);

}  // namespace texbake
