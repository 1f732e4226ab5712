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

ExitStatus run(const Arguments& arguments) {
  const std::string& input = arguments.inputs.front();
  const std::string output = arguments.required("output");
  if (const std::string extension = extension_of(output); !extension.empty() && extension != "png") {
    throw UsageError(fmt::format("{}: decode writes PNG; name the output .png", output));
  }
  check_outputs_are_separate({input}, {output});
  const SurfaceIndex index = chosen_surface(arguments);
  const Texture texture = load_texture(input, arguments);
  write_file(output, about(input, [&] { return write_png(texture.decode(index)); }));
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
      .options = joined({{"output", 'o', "FILE", "The PNG to write, or - for standard output"},
                         kThreadsOption,
                         {"encoder", 'e', "CODEC", "The codec of the blocks", kRaw},
                         {"size", 0, "WxH", "The size of the top level", kRaw}},
                        surface_specs()),
      .examples = {"texbake decode photo.dds --level 2 -o small.png"},
      .run = run,
  };
}

}  // namespace texbake::cli
