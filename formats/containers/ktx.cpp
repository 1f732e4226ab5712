// KTX version 1, which describes its data in OpenGL's terms.

#include <fmt/core.h>

#include "containers/containers.h"
#include "containers/ktx_common.h"
#include "texbake/error.h"

namespace texbake {
namespace {

constexpr std::string_view kIdentifier = "\xABKTX 11\xBB\r\n\x1A\n";
constexpr std::string_view kName = "ktx";
constexpr uint32_t kEndianness = 0x04030201;
constexpr uint32_t kGlLuminance = 0x1909, kGlRed = 0x1903;

/// A level's rows. Uncompressed ones are padded to four bytes in the file, and rows of blocks need no padding.
struct Rows {
  Rows(const TextureInfo& texture, int level) {
    const Extent grid = texture.codec().block_grid(texture.shape().level_extent(level));
    bytes = static_cast<size_t>(grid.width) * texture.codec().block_bytes;
    padding = round_up(bytes, 4) - bytes;
    count = static_cast<size_t>(grid.height) * texture.shape().surfaces_in_level(level);
  }

  size_t padded_size() const { return count * (bytes + padding); }

  size_t bytes;
  size_t padding;
  size_t count;
};

ByteWriter keys_for(const TextureInfo& texture) {
  std::string orientation;
  size_t axis = 0;
  for (const char letter : ktx_orientation_of(texture)) orientation += fmt::format("{}={},", "STR"[axis++], letter);
  orientation.back() = '\0';
  KtxKeys keys = ktx_keys_of(texture, kName);
  keys["KTXorientation"] = orientation;
  return write_ktx_keys(keys);
}

ByteWriter header_for(const TextureInfo& texture) {
  if (Rows(texture, 0).padded_size() > UINT32_MAX) {
    throw Error(Code::ContainerCannotHold, "a level of 4 GiB or more does not fit KTX 1",
                phrase("use {} or dds", Option{"format", "ktx2"}));
  }
  const Shape& shape = texture.shape();
  const FormatIds& ids = format_ids_of(texture.codec(), texture.labels().opaque);
  const GlPixels& pixels = ids.gl_pixels;
  const ByteWriter keys = keys_for(texture);
  ByteWriter header;
  header.text(kIdentifier).u32(kEndianness).u32(pixels.type).u32(pixels.type_size);
  header.u32(pixels.type != 0 ? pixels.format : 0).u32(ids.gl.for_label(texture.labels().srgb));
  header.u32(pixels.format);
  write_ktx_shape(header, shape);
  header.u32(keys.size()).append(keys.bytes());
  return header;
}

uint64_t file_bytes(const TextureInfo& texture) {
  uint64_t size = header_for(texture).size();
  for (int level = 0; level < texture.shape().levels; ++level)
    size += sizeof(uint32_t) + Rows(texture, level).padded_size();
  return size;
}

void write(const Texture& texture, const WriteOptions& /*options*/, const ByteSink& sink) {
  const Shape& shape = texture.shape();
  sink(header_for(texture).bytes());
  constexpr std::array<uint8_t, 3> kZeros = {};
  for (int level = 0; level < shape.levels; ++level) {
    const Rows rows(texture, level);
    // For a cube that is no array, the size is that of one face.
    sink(ByteWriter().u32(rows.padded_size() / (shape.is_array ? 1 : shape.faces)).bytes());
    if (rows.padding == 0) {
      sink(texture.level(level));
      continue;
    }
    for (size_t row = 0; row < rows.count; ++row) {
      sink(texture.level(level).subspan(row * rows.bytes, rows.bytes));
      sink({kZeros.data(), rows.padding});
    }
  }
}

const FormatIds& ids_for(uint32_t internal_format, GlPixels pixels) {
  if (pixels.format == kGlLuminance) pixels.format = kGlRed;
  // Format and type say all there is to say about uncompressed pixels, whose internal format may be unsized.
  const FormatIds* ids = find_format_ids([&](const FormatIds& row) {
    if (row.gl_pixels.type == 0) return row.gl.contains(internal_format);
    return row.gl_pixels.type == pixels.type && row.gl_pixels.format == pixels.format;
  });
  if (ids == nullptr) throw_unsupported("KTX", fmt::format("the OpenGL format {:#06x}", internal_format));
  return *ids;
}

void read_level(ByteReader& reader, const Texture& texture, int level) {
  const Rows rows(texture, level);
  const uint32_t stated_size = reader.u32();
  const size_t unpadded_size = rows.count * rows.bytes;
  const auto is_stated = [&](size_t size) {
    return stated_size == size || stated_size == size / texture.shape().faces;
  };
  if (is_stated(unpadded_size)) {
    // PVRTexTool leaves rows unpadded, against the specification.
    fill(texture.level(level), reader);
    reader.take(std::min(reader.remaining(), round_up(unpadded_size, 4) - unpadded_size));
    return;
  }
  if (!is_stated(rows.padded_size()))
    throw_damaged("KTX", fmt::format("level {} has the wrong size for its format", level));
  for (size_t row = 0; row < rows.count; ++row) {
    fill(texture.level(level).subspan(row * rows.bytes, rows.bytes), reader);
    reader.take(rows.padding);
  }
}

void swap_byte_order(MutableBytes bytes, size_t word_size) {
  for (size_t at = 0; at < bytes.size(); at += word_size) std::reverse(&bytes[at], &bytes[at] + word_size);
}

Texture read(Bytes file, Reading& reading) {
  const Bytes after_identifier = file.subspan(kIdentifier.size());
  const Endian endian = ByteReader(after_identifier, "KTX").u32() == kEndianness ? Endian::Little : Endian::Big;
  ByteReader reader(after_identifier, "KTX", endian);
  if (reader.u32() != kEndianness) throw_damaged("KTX", "its byte order mark is invalid");
  GlPixels pixels;
  pixels.type = reader.u32();
  reader.u32();
  pixels.format = reader.u32();
  const uint32_t internal_format = reader.u32();
  reader.u32();
  const FormatIds& ids = ids_for(internal_format, pixels);
  Shape shape = read_ktx_shape(reader);
  KtxMetadata keys = read_ktx_keys(reader.take(reader.u32()), kName, endian);
  const Labels labels = {.srgb = ids.gl.srgb != 0 && internal_format == ids.gl.srgb, .bottom_up = keys.bottom_up};
  if (pixels.format == kGlLuminance) keys.metadata.swizzle = kGreySwizzle;
  drop_impossible_levels(stored_codec(ids), shape, "KTX", reading);
  drop_missing_levels(shape, "KTX", reading, [&](const Shape& part) {
    return Texture::byte_size(stored_codec(ids), part) + sizeof(uint32_t) * part.levels <= reader.remaining();
  });
  Texture texture = texture_to_fill(reader, ids, shape, labels, keys.metadata);
  for (int level = 0; level < shape.levels; ++level) read_level(reader, texture, level);
  if (endian == Endian::Big) swap_byte_order(texture.bytes(), ids.gl_pixels.type_size);
  return texture;
}

}  // namespace

Container ktx_container() {
  return {
      .name = kName,
      .extension = "ktx",
      .summary = "Khronos KTX 1, for OpenGL and Metal",
      .headers = {{.shapes = {.arrays_of_one = true},
                   .holds = [](const Codec& codec) { return format_ids_of(codec).gl.linear != 0; },
                   .says_srgb = [](const Codec& codec) { return format_ids_of(codec).gl.srgb != 0; },
                   .says_row_order = true,
                   .says_mirroring = true,
                   .tells_black_from_holes = true,
                   .takes_keys = true,
                   .file_bytes = file_bytes}},
      .recognises = [](Bytes file) { return starts_with(file, kIdentifier); },
      .read = read,
      .write = write,
  };
}

}  // namespace texbake
