#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/formats/byte_sink.h"
#include "texbake/formats/format_ids.h"
#include "texbake/header.h"

namespace texbake {

struct WriteOptions {
  /// DDS: use the DX10 header even where the legacy one fits.
  bool dx10 = false;
  /// KTX 2: from 1 to 22, or 0 for no supercompression.
  int zstd_level = 0;
};

/// What a reader is asked, and what it has to say.
struct Reading {
  /// As ReadOptions::levels.
  std::optional<int> wanted_levels;
  std::vector<Diagnostic> warnings;
};

/// A texture file format.
struct Container {
  std::string_view name;
  /// Without the dot.
  std::string_view extension;
  std::string_view summary;
  /// The most widely read first. all_headers fills in their container and extension.
  std::vector<Header> headers;
  /// By the first bytes. Null, like `read`, if there is no header to go by.
  bool (*recognises)(Bytes file);
  /// An index into `headers`. Null if there is only one.
  size_t (*header_of)(Bytes file);
  Texture (*read)(Bytes file, Reading&);
  void (*write)(const Texture&, const WriteOptions&, const ByteSink&);

  bool holds(const Codec& codec) const;
};

const std::vector<Container>& all_containers();

/// For the planner.
Headers all_headers();

/// In any letter case. Throws a UsageError that suggests the nearest name.
const Container& container_named(std::string_view name);

/// Null if the file is no texture.
const Container* recognise_container(Bytes file);
/// One of all_headers, or null.
const Header* recognise_header(Bytes file);

/// Throws Error if the file is damaged or holds something that we cannot read.
Texture read_texture(Bytes file);
Texture read_texture(Bytes file, Reading& reading);

/// Reads blocks that have no header. The number of levels follows from their length.
Texture read_raw(Bytes blocks, const Codec& codec, Extent extent);

/// One zstd frame, as KTX 2 stores a level.
Buffer compress_with_zstd(Bytes bytes, int level);

/// Checks that the container can hold the texture before any byte is written.
void write_texture(const Texture& texture, const Container& container, const WriteOptions& options,
                   const ByteSink& sink);
std::vector<uint8_t> write_texture(const Texture& texture, const Container& container,
                                   const WriteOptions& options = {});

}  // namespace texbake
