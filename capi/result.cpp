#include "result.h"

#include <fmt/core.h>

#include <utility>

#include "arguments.h"
#include "texbake/formats/format_ids.h"

namespace texbake::capi {
namespace {

std::vector<texbake_surface> surfaces_in(const TextureInfo& info) {
  std::vector<texbake_surface> surfaces;
  size_t offset = 0;
  for (const auto [level, layer, face, slice] : surfaces_of(info.shape())) {
    const Extent extent = info.shape().level_extent(level);
    surfaces.push_back(
        {level, layer, face, slice, extent.width, extent.height, offset, info.codec().surface_bytes(extent)});
    offset += surfaces.back().size;
  }
  return surfaces;
}

texbake_texture description_of(const TextureInfo& info) {
  const Codec& codec = info.codec();
  const Shape& shape = info.shape();
  const Labels& labels = info.labels();
  const FormatIds& ids = format_ids_of(codec, labels.opaque);
  return {.codec = codec.name.c_str(),
          .block_width = codec.block.width,
          .block_height = codec.block.height,
          .block_bytes = codec.block_bytes,
          .gl_format = ids.gl.for_label(labels.srgb),
          .vk_format = labels.hdr && ids.vulkan_hdr != 0 ? ids.vulkan_hdr : ids.vulkan.for_label(labels.srgb),
          .dxgi_format = ids.dxgi.for_label(labels.srgb),
          .width = shape.extent.width,
          .height = shape.extent.height,
          .depth = shape.depth,
          .layers = shape.layers,
          .faces = shape.faces,
          .levels = shape.levels,
          .is_array = shape.is_array,
          .is_srgb = labels.srgb,
          .is_premultiplied = labels.premultiplied,
          .is_bottom_up = labels.bottom_up,
          .is_hdr = labels.hdr,
          .blocks_size = info.byte_size()};
}

}  // namespace

Result::Result(const Plan& plan, bool has_files) : texbake_result{.peak_memory = plan.peak_memory} {
  for (const Output& output : plan.outputs) {
    const std::string ending = has_files ? fmt::format("{}.{}", output.suffix, output.header->extension) : "";
    add_texture(output.texture, ending).file_size = has_files ? output.file_bytes : 0;
  }
  add_warnings(plan.warnings);
}

Result::Result(const Texture& texture, const std::vector<Diagnostic>& reading_warnings) : texbake_result{} {
  add_texture(texture, "");
  set_blocks(0, texture);
  add_warnings(reading_warnings);
}

void Result::set_blocks(size_t output, const Texture& texture) {
  set_borrowed_blocks(output, entries_[output].texture.emplace(texture).bytes().data());
}

void Result::set_borrowed_blocks(size_t output, const uint8_t* blocks) { entries_[output].description.blocks = blocks; }

void Result::set_file(size_t output, std::vector<uint8_t> file) {
  Entry& entry = entries_[output];
  entry.file = std::move(file);
  entry.description.file = entry.file.data();
  entry.description.file_size = entry.file.size();
}

texbake_texture& Result::add_texture(const TextureInfo& info, std::string file_ending) {
  Entry& entry = entries_.emplace_back(Entry{description_of(info), surfaces_in(info), std::move(file_ending)});
  entry.description.surfaces = entry.surfaces.data();
  entry.description.surface_count = entry.surfaces.size();
  entry.description.file_ending = entry.file_ending.c_str();
  descriptions_.push_back(&entry.description);
  textures = descriptions_.data();
  texture_count = descriptions_.size();
  return entry.description;
}

void Result::add_warnings(const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics)
    warning_pointers_.push_back(warning_texts_.emplace_back(diagnostic.text(as_assignment)).c_str());
  warnings = warning_pointers_.data();
  warning_count = warning_pointers_.size();
}

}  // namespace texbake::capi
