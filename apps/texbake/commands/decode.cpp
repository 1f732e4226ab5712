#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "commands/commands.h"
#include "files.h"
#include "settings.h"
#include "surface_options.h"
#include "texbake/formats/image_file.h"
#include "texbake/normals.h"
#include "values.h"

namespace texbake::cli {
namespace {

Texture load_texture(const std::string& input, const Arguments& arguments) {
  if (!arguments.value("encoder") && !arguments.value("size")) {
    const Buffer file = read_file(input);
    return about(input, [&] { return read_texture(file.bytes()); });
  }
  const Codec& codec = codec_named(arguments.required("encoder"));
  const Extent extent = parse_extent(arguments.required("size"));
  const Buffer file = read_file(input);
  return about(input, [&] { return read_raw(file.bytes(), codec, extent); });
}

/// Rebuilds normals if asked to. The maps of a pair go side by side.
Image viewable(const Image& decoded, const Arguments& arguments) {
  const Recipe recipe = settings_from(arguments.options).recipe;
  const std::optional<int> only_map = chosen_map(arguments);
  if (!recipe.normal) return decoded;
  const int count = recipe.normal == NormalLayout::Pair && !only_map ? 2 : 1;
  Image maps({count * decoded.width(), decoded.height()}, 3, SampleType::U16);
  for (int i = 0; i < count; ++i) {
    const Image map =
        convert(unpack_normals(decoded, *recipe.normal, recipe.normal_z, only_map.value_or(i)), 3, maps.type());
    for (int y = 0; y < map.height(); ++y)
      std::copy_n(map.row(y), map.row_bytes(), maps.mutable_row(y) + i * map.row_bytes());
  }
  return maps;
}

/// Float data is scaled like colour, but not encoded as sRGB.
Image exposed_data(const Image& image, float stops) {
  if (image.type() != SampleType::F32 || stops == 0) return image;
  const float gain = std::exp2(stops);
  Image scaled(image.extent(), image.channels(), image.type());
  for (int y = 0; y < image.height(); ++y) {
    const std::span row(image.row<float>(y), image.width() * image.channels());
    std::transform(row.begin(), row.end(), scaled.mutable_row<float>(y), [&](float value) { return gain * value; });
  }
  return scaled;
}

std::vector<uint8_t> image_file(const Texture& texture, const Arguments& arguments, std::string_view extension) {
  const Image image = viewable(texture.decode(chosen_surface(arguments)), arguments);
  if (extension == "exr") return write_exr(image);
  if (extension == "hdr") return write_radiance(image);
  const std::optional<std::string> exposure = arguments.value("exposure");
  if (image.type() == SampleType::F32 && !exposure) {
    complain(arguments.inputs.front() +
             ": PNG clips HDR to 0..1; write .exr to keep it whole, or choose an --exposure");
  }
  const auto stops = static_cast<float>(parse_number(exposure.value_or("0")));
  const bool is_color = (texture.codec().channels & kRgb) == kRgb;
  return write_png(is_color ? for_display(image, stops) : exposed_data(image, stops));
}

ExitStatus run(const Arguments& arguments) {
  const std::string& input = arguments.inputs.front();
  const std::string output = arguments.required("output");
  const std::string extension = extension_of(output);
  if (!extension.empty() && extension != "png" && extension != "exr" && extension != "hdr") {
    throw UsageError(fmt::format("{}: decode writes .png, .exr or .hdr; choose one of these extensions", output));
  }
  check_outputs_are_separate({input}, {output});

  const Texture texture = load_texture(input, arguments);
  write_file(output, about(input, [&] { return image_file(texture, arguments, extension); }));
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
      .options = joined(joined({{"output", 'o', "FILE", "A .png, .exr or .hdr file, or - for PNG on standard output"},
                                {"exposure", 0, "STOPS", "Scale HDR, and clip it to fit PNG"},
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
