#include <fmt/core.h>

#include "commands/commands.h"
#include "describe.h"
#include "files.h"
#include "inputs.h"
#include "surface_options.h"
#include "texbake/formats/image_file.h"
#include "texbake/metrics.h"

namespace texbake::cli {
namespace {

struct Side {
  /// Null for an image.
  const Texture* texture;
  LazyImage image;

  ChannelMask channels() const {
    return texture != nullptr && !texture->metadata().swizzle ? texture->codec().channels : kRgba;
  }
};

ChannelMask channels_to_compare(const Side& a, const Side& b) {
  const ChannelMask common = a.channels() & b.channels();
  if (common == 0) throw Error("the two files have no channel in common");
  const bool both_opaque =
      find_transparency(a.image) == Transparency::Opaque && find_transparency(b.image) == Transparency::Opaque;
  return both_opaque && common != kAlpha ? common & kRgb : common;
}

Description compare_images(const LazyImage& reference, const LazyImage& other, ChannelMask channels, bool is_hdr) {
  const LazyImage shown_reference = is_hdr ? for_display(reference) : reference;
  const LazyImage shown_other = is_hdr ? for_display(other) : other;
  const ErrorStats errors = measure_error(shown_reference, shown_other);
  const double psnr = is_hdr ? to_psnr(multi_exposure_error(reference, other)) : errors.psnr(channels);
  Description findings = {fmt::format("{}PSNR {:.2f} dB\n", is_hdr ? "Multi-exposure " : "", psnr),
                          {{"psnr", psnr}, {"multi_exposure", is_hdr}}};
  for (size_t c = 0; c < 4; ++c) {
    if ((channels >> c & 1) == 0) continue;
    findings.text += fmt::format("  {} {:.2f} dB, largest error {:.1f} of 255\n", "RGBA"[c], errors.psnr(1U << c),
                                 255 * errors.largest[c]);
    findings.fields[fmt::format("psnr_{}", "rgba"[c])] = errors.psnr(1U << c);
  }
  const Structure structure = measure_structure(shown_reference, shown_other, channels);
  const double worst = to_psnr(structure.worst_error);
  findings.text += fmt::format("SSIM {:.5f}\nWorst 4x4 block at {},{}: {:.2f} dB\n", structure.ssim, structure.worst_x,
                               structure.worst_y, worst);
  findings.fields.update({{"ssim", structure.ssim},
                          {"worst_block_x", structure.worst_x},
                          {"worst_block_y", structure.worst_y},
                          {"worst_block_psnr", worst}});
  return findings;
}

Description compare(const Input& first, const Input& second, const Arguments& arguments) {
  const std::optional<NormalOptions> normals = chosen_normals(arguments);
  const SurfaceIndex index = chosen_surface(arguments);
  const auto [first_image, second_image] =
      in_common_form(first, second, index, normals ? Role::Normal : arguments.recipe().role);
  Side reference = {first.texture(), first_image};
  Side other = {second.texture(), second_image};
  if (!first.texture() && !second.texture() && index.level + index.layer + index.face + index.slice > 0)
    complain("--level, --layer, --face and --slice have no effect on two images");
  ChannelMask channels = channels_to_compare(reference, other);
  const bool has_floats = reference.image.type() == SampleType::F32 || other.image.type() == SampleType::F32;
  const bool is_hdr = has_floats && !normals && (channels & kRgb) == kRgb;
  if (normals) {
    channels = kRgb;
    for (Side* side : {&reference, &other}) {
      side->image = side->texture != nullptr
                        ? unpack_normals(side->image, normals->layout, normals->z, normals->map.value_or(0))
                        : unit_normals(side->image);
    }
  }
  Description findings = compare_images(reference.image, other.image, channels, is_hdr);
  if (normals) {
    const Description angles = describe(measure_angles({{reference.image, other.image}}));
    findings.text += "Normals: " + angles.text + '\n';
    findings.fields.update(angles.fields);
  }
  if (const std::optional<std::string> diff = arguments.value("diff")) {
    const auto shown = [&](const Side& side) { return is_hdr ? for_display(side.image) : side.image; };
    const LazyImage picture = difference_picture(shown(reference), shown(other), channels);
    write_file(*diff, [&](const ByteSink& sink) { write_png(picture, sink); });
  }
  return findings;
}

ExitStatus run(const Arguments& arguments) {
  const std::vector<std::string>& inputs = arguments.inputs;
  if (const std::optional<std::string> diff = arguments.value("diff"))
    check_outputs_are_separate(inputs, {*diff, std::string(kStandardStream)});
  InputFiles files;
  const Input& reference = files.input(inputs[0]);
  const Input& other = files.input(inputs[1]);
  const Description findings =
      about(fmt::format("{} and {}", inputs[0], inputs[1]), [&] { return compare(reference, other, arguments); });
  Json line = {{"reference", inputs[0]}, {"other", inputs[1]}};
  line.update(findings.fields);
  print(arguments.flag("json") ? json_line(line) : findings.text);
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
      .options =
          joined(joined({{"diff", 0, "FILE", "Write the difference, eight times brighter, as PNG"},
                         {"role", 0, "ROLE", "color, or data to compare the stored values whatever their labels say"},
                         kJsonOption,
                         kThreadsOption},
                        surface_specs()),
                 normal_specs()),
      .examples = {"texbake compare photo.png photo.dds --level 1 --diff difference.png",
                   "texbake compare bumps.png bumps.dds --normal rg"},
      .run = run,
  };
}

}  // namespace texbake::cli
