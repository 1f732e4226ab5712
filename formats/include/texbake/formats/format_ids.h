#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "texbake/texture.h"

namespace texbake {

/// Up to four letters as a little-endian number.
constexpr uint32_t fourcc(std::string_view letters) {
  uint32_t code = 0;
  for (size_t i = 0; i < letters.size(); ++i) code |= uint32_t{static_cast<uint8_t>(letters[i])} << 8 * i;
  return code;
}

/// One API's numbers for a format. 0 means that there is none.
struct IdPair {
  uint32_t linear = 0;
  uint32_t srgb = 0;

  uint32_t for_label(bool is_srgb) const { return is_srgb && srgb != 0 ? srgb : linear; }
  bool contains(uint32_t id) const { return id != 0 && (id == linear || id == srgb); }
};

/// OpenGL's description of uncompressed pixels. Compressed formats have only a format, which is their base format.
struct GlPixels {
  uint32_t format = 0;
  uint32_t type = 0;
  uint32_t type_size = 1;
};

struct Pvr3Id {
  uint64_t pixel_format = 0;
  uint32_t channel_type = 0;
};

/// What each container calls a codec.
struct FormatIds {
  std::string codec;
  /// The row is for textures known to be opaque; another row serves the same codec otherwise.
  bool opaque_only = false;
  IdPair gl;
  GlPixels gl_pixels;
  IdPair vulkan;
  /// The colour model in a KTX 2 data format descriptor.
  uint8_t dfd_model = 0;
  IdPair dxgi;
  uint32_t dds_fourcc = 0;
  /// The legacy DDS header can describe it by bit masks.
  bool dds_masks = false;
  std::optional<Pvr3Id> pvr3;
  std::optional<uint8_t> pvr2;
  std::optional<uint16_t> pkm;
  /// For a codec whose blocks may or may not be HDR.
  uint32_t vulkan_hdr = 0;
  /// Set in a row that is only read. Such pixels become the codec's, with nothing lost.
  std::optional<BitLayout> foreign_layout;
};

/// The first row that passes `test` and whose codec is registered, or null.
const FormatIds* find_format_ids(const std::function<bool(const FormatIds&)>& test);

/// The row for a codec. One that has none gets an empty row, which only raw output can use.
const FormatIds& format_ids_of(const Codec& codec, bool opaque = false);

/// Adds a row for a codec of your own. Call it before other threads use the library.
void register_format_ids(FormatIds ids);

}  // namespace texbake
