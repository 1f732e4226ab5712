#include <fmt/core.h>

#include <algorithm>

#include "commands/commands.h"
#include "files.h"
#include "surface_options.h"
#include "texbake/formats/image_file.h"
#include "texbake/metrics.h"
#include "texbake/normals.h"
#include "texbake/parse.h"

namespace texbake::cli {
namespace {

Input load_texture(const std::string& input, const Arguments& arguments) {
  if (!arguments.value("encoder") && !arguments.value("size")) {
    const Buffer file = read_file(input);
    Reading reading = {chosen_surface(arguments).level + 1};
    Input texture = about(input, [&] { return read_texture(file.bytes(), reading); });
    for (const Diagnostic& warning : reading.warnings) complain(fmt::format("{}: {}", input, warning.text()));
    texture.header = recognise_header(file.bytes());
    return texture;
  }
  const Codec& codec = codec_named(arguments.required("encoder"));
  const Extent extent = parse_extent(arguments.required("size"));
  const Buffer file = read_file(input);
  return about(input, [&] { return read_raw(file.bytes(), codec, extent); });
}

/// The maps of a pair go side by side.
LazyImage rebuilt_normals(const LazyImage& decoded, const NormalOptions& normals) {
  const auto map = [&](int index) {
    return convert(unpack_normals(decoded, normals.layout, normals.z, index), 3, SampleType::U16);
  };
  if (normals.layout != NormalLayout::Pair || normals.map) return map(normals.map.value_or(0));
  const auto both_rows = [left = map(0), right = map(1)](int first, int end) {
    const std::array halves = {left.rows(first, end), right.rows(first, end)};
    Image both({2 * left.width(), end - first}, left.channels(), left.type());
    for (int y = 0; y < both.height(); ++y) {
      uint8_t* output = both.mutable_row(y);
      for (const Image& half : halves) output = std::copy_n(half.row(y), half.row_bytes(), output);
    }
    return both;
  };
  check_size_limits(2 * decoded.width(), decoded.height(), SampleType::U8);
  return {{2 * decoded.width(), decoded.height()}, 3, SampleType::U16, both_rows};
}

/// `holds_floats` tells EXR and Radiance from PNG.
LazyImage image_to_write(const Input& input, const Arguments& arguments, bool holds_floats) {
  const SurfaceIndex index = chosen_surface(arguments);
  const Recipe recipe = arguments.recipe();
  const std::optional<NormalOptions> normals = chosen_normals(arguments);
  const Texture& texture = *input.texture();
  const bool is_hdr = texture.labels().hdr && !normals;
  const auto warn = [&](std::string_view message) {
    complain(fmt::format("{}: {}", arguments.inputs.front(), message));
  };
  if (recipe.exposure && !is_hdr) warn("--exposure has no effect on a texture that is not HDR");
  if (normals) return rebuilt_normals(input.picture(index), *normals);
  const float stops = recipe.exposure.value_or(0);
  if (holds_floats) return as_linear_image(input, index, recipe.role, stops);
  if (!is_hdr) return input.picture(index);
  if (!recipe.exposure) warn("PNG clips HDR to 0..1; write .exr to keep it whole, or choose an --exposure");
  const bool is_color = recipe.role ? recipe.role == Role::Color : (texture.codec().channels & kRgb) == kRgb;
  return is_color ? for_display(input.picture(index), stops) : as_linear_image(input, index, Role::Data, stops);
}

ExitStatus run(const Arguments& arguments) {
  const std::string& input = arguments.inputs.front();
  const std::string output = arguments.required("output");
  const std::string extension = extension_of(output);
  if (!extension.empty() && extension != "png" && extension != "exr" && extension != "hdr") {
    throw UsageError(fmt::format("{}: decode writes .png, .exr or .hdr; choose one of these extensions", output));
  }
  check_outputs_are_separate({input}, {output});

  const Input texture = load_texture(input, arguments);
  const bool holds_floats = extension == "exr" || extension == "hdr";
  const LazyImage image = about(input, [&] { return image_to_write(texture, arguments, holds_floats); });
  write_file(output, [&](const ByteSink& sink) {
    holds_floats ? sink((extension == "exr" ? write_exr : write_radiance)(image.whole())) : write_png(image, sink);
  });
  return ExitStatus::Done;
}

}  // namespace

Command decode_command() {
  constexpr std::string_view kRaw = "For raw files, which have no header";
  return {
      .name = "decode",
      .summary = "Turn one surface of a texture back into an image",
      .inputs = "TEXTURE",
      .min_inputs = 1,
      .max_inputs = 1,
      .options =
          joined(joined({{"output", 'o', "FILE", "A .png, .exr or .hdr file, or - for PNG on standard output"},
                         {"exposure", 0, "STOPS", "Scale HDR, which PNG then clips"},
                         {"role", 0, "ROLE",
                          "color, which .exr and .hdr hold linear and premultiplied, or data, which stays as stored"},
                         kThreadsOption,
                         {"encoder", 'e', "CODEC", "The codec of the blocks", kRaw},
                         {"size", 0, "WxH", "The size of the top level", kRaw}},
                        surface_specs()),
                 normal_specs()),
      .examples = {"texbake decode photo.dds --level 2 -o small.png",
                   "texbake decode bumps.dds --normal rg -o normals.png"},
      .run = run,
  };
}

}  // namespace texbake::cli
