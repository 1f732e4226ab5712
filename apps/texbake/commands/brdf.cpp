#include "batch/folders.h"
#include "commands/commands.h"
#include "files.h"
#include "texbake/formats/bake_files.h"
#include "texbake/formats/image_file.h"
#include "texbake/lighting.h"
#include "texbake/parse.h"

namespace texbake::cli {
namespace {

constexpr int kLargestSize = 4096;

void write_as_texture(const Image& table, Arguments arguments) {
  // The exposure lets codecs without HDR take the floats, none of which exceeds 1.
  arguments.implied = {{"encoder", "rg16f"}, {"role", "data"}, {"exposure", "0"}};
  const Baked baked = Baker({{table}}, all_headers()).bake(with_implied_options(arguments).recipe());
  write_file(arguments.required("output"),
             [&](const ByteSink& sink) { write_output(baked.textures.front(), baked.plan.outputs.front(), sink); });
}

ExitStatus run(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  const int size = about("--size", [&] { return parse_int(arguments.value("size").value_or("128"), 1, kLargestSize); });
  const std::string extension = extension_of(output);
  const bool is_image = (extension == "png" || extension == "exr") && !arguments.value("format");
  if (is_image && arguments.value("encoder"))
    throw UsageError(output + ": an image has no codec; leave out --encoder, or write a texture such as .ktx2");
  const Image table = brdf_table(size);
  if (is_image) {
    write_file(output, extension == "png" ? write_png(table) : write_exr(table));
  } else {
    write_as_texture(table, arguments);
  }
  return ExitStatus::Done;
}

}  // namespace

Command brdf_command() {
  return {
      .name = "brdf",
      .summary = "Write the split-sum table that goes with --prefilter ggx",
      .options = {{"output", 'o', "FILE", "A texture, or a PNG or EXR image"},
                  {"size", 0, "N", "Its width and height (default 128)"},
                  {"encoder", 'e', "CODEC", "Default: rg16f"},
                  {"format", 'f', "CONTAINER", "Default: the output's extension"},
                  kThreadsOption},
      .examples = {"texbake brdf -o brdf.ktx2", "texbake brdf --size 32 -e rg16 -o brdf.dds"},
      .run = run,
  };
}

}  // namespace texbake::cli
