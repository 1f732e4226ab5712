// Each struct is taken apart by a structured binding. A field that is added to one stops this file from compiling, so
// none can be forgotten, which would let a cache serve the wrong texture.

#include <bit>
#include <type_traits>

#include "texbake/plan.h"

namespace texbake {
namespace {

class Fingerprint {
 public:
  std::string text;

  template <class... Values>
  void add_all(const Values&... values) {
    (add(values), ...);
  }

 private:
  template <class Value>
  requires std::is_integral_v<Value> || std::is_enum_v<Value>
  void add(Value value) { text.append(std::to_string(static_cast<int64_t>(value))) += ' '; }
  void add(double value) { add(std::bit_cast<int64_t>(value)); }
  void add(std::string_view value) {
    add(value.size());
    text += value;
  }
  template <class Value>
  void add(const std::optional<Value>& value) {
    add(value.has_value());
    if (value) add(*value);
  }
  template <class Value, size_t kSize>
  void add(const std::array<Value, kSize>& values) {
    for (const Value& value : values) add(value);
  }
  template <class Value>
  void add(const std::vector<Value>& values) {
    add(values.size());
    for (const Value& value : values) add(value);
  }

  void add(const Extent& extent) { add_all(extent.width, extent.height); }
  void add(const Shape& shape) {
    const auto& [extent, depth, layers, faces, levels, is_array] = shape;
    add_all(extent, depth, layers, faces, levels, is_array);
  }
  void add(const Labels& labels) {
    const auto& [srgb, premultiplied, opaque, bottom_up, hdr] = labels;
    add_all(srgb, premultiplied, opaque, bottom_up, hdr);
  }
  void add(const Metadata::Entry& entry) {
    const auto& [container, key, value] = entry;
    add_all(container, key, value);
  }
  void add(const Metadata& metadata) {
    const auto& [swizzle, right_to_left, back_to_front, primaries, transfer, entries, basis_channels] = metadata;
    add_all(swizzle, right_to_left, back_to_front, primaries, transfer, entries, basis_channels);
  }
  void add(const FloatRange& range) {
    const auto& [has_negative, has_excessive] = range;
    add_all(has_negative, has_excessive);
  }
  void add(const Intake& intake) {
    const auto& [flips_rows, flips_columns, applies_swizzle, unpremultiplies, encodes_srgb] = intake;
    add_all(flips_rows, flips_columns, applies_swizzle, unpremultiplies, encodes_srgb);
  }
  void add(const PlannedFill& fill) {
    const auto& [input, channel, invert, constant] = fill;
    add_all(input, channel, invert, constant);
  }
  void add(const Assembly& assembly) {
    const auto& [inputs, named, layer, role, alpha, unfolds_texture, cuts_cubes, swizzle, height_scale, channels,
                 roughness_normals, is_pair, filter, wrap, shape, bottom_up] = assembly;
    add_all(inputs, named, layer, role, alpha, unfolds_texture, cuts_cubes, swizzle, height_scale, channels,
            roughness_normals, is_pair, filter, wrap, shape, bottom_up);
  }
  void add(const Preparation& steps) {
    const auto& [shape, picture, first_level, supplied_levels, flips_rows, resize_filter, mipmap_filter, prefilter,
                 wrap, role, samples, hdr, exposure, float_range, alpha, is_known_opaque, premultiplied,
                 multiplies_in_linear_light, bleeds, coverage_cutoff, hole_cutoff, alpha_part, normal, packs_normals,
                 normal_z, flip_green, roughness_channel] = steps;
    add_all(shape, picture, first_level, supplied_levels, flips_rows, resize_filter, mipmap_filter, prefilter, wrap,
            role, samples, hdr, exposure, float_range, alpha, is_known_opaque, premultiplied,
            multiplies_in_linear_light, bleeds, coverage_cutoff, hole_cutoff, alpha_part, normal, packs_normals,
            normal_z, flip_green, roughness_channel);
  }
  void add(const EncodeSettings& settings) {
    const auto& [quality, weights, srgb, alpha_is_opacity, filler_yields, filler_color, punchthrough, dither, rdo,
                 progress] = settings;
    add_all(quality, weights, srgb, alpha_is_opacity, filler_yields, filler_color, punchthrough, dither, rdo);
  }
  void add(const Output& output) {
    const auto& [suffix, header, texture, zstd_level, copies_blocks, preparation, encoding, scored_channels,
                 is_scored_as_seen, file_bytes] = output;
    add_all(suffix, header->container, header->variant, texture.codec().name, texture.shape(), texture.labels(),
            texture.metadata(), zstd_level, copies_blocks, preparation, encoding, scored_channels, is_scored_as_seen,
            file_bytes);
  }
  void add(const Plan& plan) {
    const auto& [assembly, outputs, min_psnr, max_angle, max_miscolored, is_fallback, fallbacks, peak_memory,
                 warnings] = plan;
    add_all(assembly, outputs, min_psnr, max_angle, max_miscolored, fallbacks);
  }
};

}  // namespace

std::string fingerprint(const Plan& plan) {
  Fingerprint fingerprint;
  fingerprint.add_all(plan);
  return fingerprint.text;
}

}  // namespace texbake
