#include <fmt/core.h>

#include "commands/commands.h"
#include "files.h"
#include "inputs.h"
#include "record.h"
#include "texbake/formats/image_file.h"
#include "texbake/metrics.h"

namespace texbake::cli {
namespace {

struct Side {
  Image image;
  /// Those that the file stores.
  ChannelMask channels;
};

Side load_side(const std::string& path, SurfaceIndex index) {
  const Buffer file = read_file(path);
  return about(path, [&]() -> Side {
    if (recognise_container(file.bytes()) == nullptr) return {read_image(file.bytes()), kRgba};
    const Texture texture = read_texture(file.bytes());
    return {texture.decode(index), texture.codec().channels};
  });
}

ChannelMask channels_to_compare(const Side& a, const Side& b) {
  const ChannelMask common = a.channels & b.channels;
  if (common == 0) throw Error("the two files have no channel in common");
  const bool both_opaque =
      find_transparency(a.image) == Transparency::Opaque && find_transparency(b.image) == Transparency::Opaque;
  return both_opaque && common != kAlpha ? common & kRgb : common;
}

ExitStatus run(const Arguments& arguments) {
  const std::vector<std::string>& inputs = arguments.inputs;
  const Side reference = load_side(inputs[0], chosen_surface(arguments));
  const Side other = load_side(inputs[1], chosen_surface(arguments));
  const double psnr = about(fmt::format("{} and {}", inputs[0], inputs[1]), [&] {
    if (reference.image.type() == SampleType::F32 || other.image.type() == SampleType::F32) {
      return to_psnr(multi_exposure_error(reference.image, other.image));
    }
    return measure_error(reference.image, other.image).psnr(channels_to_compare(reference, other));
  });
  print(arguments.flag("json") ? json_line({{"reference", inputs[0]}, {"other", inputs[1]}, {"psnr", psnr}})
                               : fmt::format("PSNR {:.2f} dB\n", psnr));
  return ExitStatus::Done;
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Measure the difference between two images or textures",
      .inputs = "REFERENCE OTHER",
      .min_inputs = 2,
      .max_inputs = 2,
      .options = joined({kJsonOption, kThreadsOption}, surface_specs()),
      .examples = {"texbake compare photo.png photo.dds"},
      .run = run,
  };
}

}  // namespace texbake::cli
