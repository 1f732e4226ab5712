#include <fmt/core.h>

#include "commands/commands.h"
#include "files.h"
#include "inputs.h"
#include "texbake/formats/image_file.h"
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

std::vector<uint8_t> image_file(const Texture& texture, const Arguments& arguments, std::string_view extension) {
  const Image image = texture.decode(chosen_surface(arguments));
  if (extension == "exr") return write_exr(image);
  if (extension == "hdr") return write_radiance(image);
  const std::optional<std::string> exposure = arguments.value("exposure");
  if (image.type() == SampleType::F32 && !exposure) {
    fmt::print(stderr, "texbake: {}: PNG clips HDR to 0..1; write .exr to keep it whole, or choose an --exposure\n", arguments.inputs.front());
  }
  const bool is_color = (texture.codec().channels & kRgb) == kRgb;
  return write_png(is_color ? for_display(image, static_cast<float>(parse_number(exposure.value_or("0")))) : image);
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
      .options = joined({{"output", 'o', "FILE", "A .png, .exr or .hdr file, or - for PNG on standard output"},
                         {"exposure", 0, "STOPS", "Scale HDR, and clip it to fit PNG"},
                         kThreadsOption,
                         {"encoder", 'e', "CODEC", "The codec of the blocks", kRaw},
                         {"size", 0, "WxH", "The size of the top level", kRaw}},
                        surface_specs()),
      .examples = {"texbake decode photo.dds --level 2 -o small.png"},
      .run = run,
  };
}

}  // namespace texbake::cli
