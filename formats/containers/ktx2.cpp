// KTX version 2, which describes its data in Vulkan's terms and can compress each level further.

#include <fmt/core.h>

#include <numeric>

#include "containers/containers.h"
#include "containers/ktx2_basis.h"
#include "containers/ktx2_descriptor.h"
#include "containers/ktx_common.h"
#include "containers/zstd_frames.h"
#include "deflate.h"
#include "texbake/threads.h"
#include "texbake/version.h"

namespace texbake {
namespace {

constexpr std::string_view kIdentifier = "\xABKTX 20\xBB\r\n\x1A\n";
constexpr std::string_view kName = "ktx2", kKind = "KTX 2";
constexpr size_t kHeaderSize = 80, kIndexEntrySize = 24, kGlobalAlignment = 8;
constexpr uint32_t kPlain = 0, kBasisLz = 1, kZstd = 2, kZlib = 3;

/// Vulkan has no alpha-only or luminance formats.
std::string_view swizzle_of(std::string_view codec) {
  if (codec == "a8") return "000r";
  return codec == "la8" ? "rrrg" : "";
}

ByteWriter keys_for(const TextureInfo& texture) {
  KtxKeys keys = ktx_keys_of(texture, kName);
  keys["KTXorientation"] = ktx_orientation_of(texture) + '\0';
  keys["KTXwriter"] = fmt::format("texbake {}", version()) + '\0';
  std::string swizzle(swizzle_of(texture.codec().name));
  if (swizzle.empty() && texture.metadata().swizzle) swizzle = swizzle_letters(*texture.metadata().swizzle);
  if (!swizzle.empty()) keys["KTXswizzle"] = swizzle + '\0';
  return write_ktx_keys(keys);
}

/// Where Vulkan has no sRGB variant of a format for colour, the descriptor's transfer function alone may say so.
bool says_srgb(const Codec& codec) {
  const bool is_plain_color = !codec.is_compressed() && codec.numeric == Numeric::Unsigned &&
                              codec.layout[2].bits > 0 && codec.layout[2] != codec.layout[0];
  return format_ids_of(codec).vulkan.srgb != 0 || is_plain_color || codec.family == Family::Basis;
}

size_t level_alignment(const Codec& codec) { return std::lcm(codec.block_bytes, 4); }

uint64_t file_bytes(const TextureInfo& texture) {
  uint64_t end = kHeaderSize + kIndexEntrySize * texture.shape().levels +
                 data_format_descriptor(texture, format_ids_of(texture.codec())).size() + keys_for(texture).size();
  for (int level = texture.shape().levels - 1; level >= 0; --level)
    end = round_up(end, level_alignment(texture.codec())) + texture.level_bytes(level);
  return end;
}

std::optional<Supercompressed> own_supercompression(const Texture& texture) {
  if (!texture.codec().whole_texture) return std::nullopt;
  return texture.supercompressed() != nullptr ? *texture.supercompressed()
                                              : texture.codec().whole_texture->compress(texture);
}

void write(const Texture& texture, const WriteOptions& options, const ByteSink& sink) {
  const Shape& shape = texture.shape();
  const FormatIds& ids = format_ids_of(texture.codec());
  const std::optional<Supercompressed> own = own_supercompression(texture);
  const uint32_t scheme = own ? kBasisLz : (options.zstd_level > 0 ? kZstd : kPlain);
  std::vector<Buffer> compressed(scheme == kZstd ? shape.levels : 0);
  parallel_for(compressed.size(), [&](size_t level) {
    compressed[level] = compress_with_zstd(texture.level(static_cast<int>(level)), options.zstd_level);
  });
  const auto stored = [&](int level) -> Bytes {
    if (own) return own->levels.at(level);
    return scheme == kZstd ? compressed[level].bytes() : texture.level(level);
  };
  const Bytes global = own ? own->global : Bytes();

  const ByteWriter descriptor = data_format_descriptor(texture, ids);
  const ByteWriter keys = keys_for(texture);
  const size_t descriptor_offset = kHeaderSize + kIndexEntrySize * shape.levels;
  // The index lists the largest level first, but the smallest is stored first.
  const size_t alignment = scheme != kPlain ? 1 : level_alignment(texture.codec());
  std::vector<size_t> offsets(shape.levels);
  size_t end = descriptor_offset + descriptor.size() + keys.size();
  const size_t global_offset = own ? round_up(end, kGlobalAlignment) : 0;
  end = std::max(end, global_offset + global.size());
  for (int level = shape.levels - 1; level >= 0; --level) {
    offsets[level] = round_up(end, alignment);
    end = offsets[level] + stored(level).size();
  }

  ByteWriter header;
  const bool is_hdr_variant = texture.labels().hdr && ids.vulkan_hdr != 0;
  header.text(kIdentifier).u32(is_hdr_variant ? ids.vulkan_hdr : ids.vulkan.for_label(texture.labels().srgb));
  write_ktx_shape(header.u32(ids.gl_pixels.type_size), shape);
  header.u32(scheme).u32(descriptor_offset).u32(descriptor.size());
  header.u32(descriptor_offset + descriptor.size()).u32(keys.size()).u64(global_offset).u64(global.size());
  for (int level = 0; level < shape.levels; ++level)
    header.u64(offsets[level]).u64(stored(level).size()).u64(own ? 0 : texture.level(level).size());
  header.append(descriptor.bytes()).append(keys.bytes());
  sink(header.pad_to_multiple(own ? kGlobalAlignment : 1).append(global).bytes());
  end = header.size();
  for (int level = shape.levels - 1; level >= 0; --level) {
    sink(ByteWriter().zeros(offsets[level] - end).bytes());
    sink(stored(level));
    end = offsets[level] + stored(level).size();
  }
}

/// Whether stored data can be a level of this size, as far as that shows without expanding it.
bool may_fill(uint32_t scheme, Bytes stored, size_t size) {
  if (scheme == kZstd) return zstd_may_fill(stored, size);
  if (scheme == kZlib) return size <= stored.size() * kBestDeflateRatio;
  if (scheme != kPlain) throw_unsupported(kKind, fmt::format("supercompression scheme {}", scheme));
  return stored.size() == size;
}

/// Returns false unless the data fills the level exactly.
bool expand(uint32_t scheme, Bytes stored, MutableBytes level) {
  if (scheme == kZstd) return zstd_expand_exactly(stored, level);
  if (scheme == kZlib) return inflate_exactly(stored, level);
  std::copy(stored.begin(), stored.end(), level.begin());
  return true;
}

[[noreturn]] void throw_corrupt_level(int level) {
  throw_damaged(kKind, fmt::format("level {} is corrupt, or not of the size that its format needs", level));
}

const FormatIds& ids_for(uint32_t format, std::string_view swizzle) {
  const auto has_format = [&](const FormatIds& row) { return row.vulkan.contains(format) || row.vulkan_hdr == format; };
  const FormatIds* ids =
      find_format_ids([&](const FormatIds& row) { return has_format(row) && swizzle_of(row.codec) == swizzle; });
  if (ids == nullptr) ids = find_format_ids(has_format);
  if (ids == nullptr) throw_unsupported(kKind, fmt::format("Vulkan format {}", format));
  return *ids;
}

Texture read(Bytes file, Reading& /*reading*/) {
  ByteReader reader(file, kKind);
  const auto section = [&](int field_size) {
    ByteReader whole(file, kKind);
    whole.seek(reader.number(field_size));
    return whole.take(reader.number(field_size));
  };
  reader.seek(kIdentifier.size());
  const uint32_t format = reader.u32();
  reader.u32();
  const Shape shape = read_ktx_shape(reader);
  const uint32_t scheme = reader.u32();
  const Bytes descriptor = section(4);
  auto [metadata, bottom_up] = read_ktx_keys(section(4), kName);
  const Bytes global = scheme == kBasisLz ? section(8) : Bytes();
  reader.seek(kHeaderSize);

  const FormatIds& ids = format == 0 ? basis_ids_for(descriptor)
                                     : ids_for(format, metadata.swizzle ? swizzle_letters(*metadata.swizzle) : "");
  if (!swizzle_of(ids.codec).empty()) metadata.swizzle.reset();
  Labels labels = {
      .srgb = format == ids.vulkan.srgb, .bottom_up = bottom_up, .hdr = format != 0 && format == ids.vulkan_hdr};
  read_descriptor(descriptor, labels, metadata);
  if (format == 0) read_basis_descriptor(descriptor, labels, metadata);
  const TextureInfo info(stored_codec(ids), shape, labels, metadata);
  if (const auto& stage = info.codec().whole_texture) {
    if (scheme != kBasisLz) throw_unsupported(kKind, "ETC1S without BasisLZ");
    Supercompressed stream = {{global.begin(), global.end()}};
    for (int level = 0; level < shape.levels; ++level, reader.u64()) {
      const Bytes stored = section(8);
      stream.levels.emplace_back(stored.begin(), stored.end());
    }
    return stage->expand(info, std::move(stream));
  }
  // A small file must not claim much memory, so all levels are found first.
  std::vector<Bytes> stored;
  for (int level = 0; level < shape.levels; ++level) {
    if (!may_fill(scheme, stored.emplace_back(section(8)), info.level_bytes(level))) throw_corrupt_level(level);
    reader.u64();
  }
  Texture texture = texture_to_fill(ids, shape, labels, metadata);
  for (int level = 0; level < shape.levels; ++level) {
    if (!expand(scheme, stored[level], texture.level(level))) throw_corrupt_level(level);
  }
  return texture;
}

}  // namespace

Container ktx2_container() {
  return {
      .name = kName,
      .extension = "ktx2",
      .summary = "Khronos KTX 2, for Vulkan and glTF; can add zstd",
      .headers = {{.shapes = {.arrays_of_one = true},
                   .holds =
                       [](const Codec& codec) {
                         return codec.family == Family::Basis || format_ids_of(codec).vulkan.linear != 0;
                       },
                   .says_srgb = says_srgb,
                   .says_premultiplied = every_codec,
                   .says_row_order = true,
                   .says_mirroring = true,
                   .says_swizzle_and_gamut = true,
                   .tells_black_from_holes = true,
                   .takes_keys = true,
                   .takes_zstd = true,
                   .file_bytes = file_bytes}},
      .recognises = [](Bytes file) { return starts_with(file, kIdentifier); },
      .read = read,
      .write = write,
  };
}

}  // namespace texbake
