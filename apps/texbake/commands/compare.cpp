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
  Image image;

  ChannelMask channels() const { return texture != nullptr ? texture->codec().channels : kRgba; }
};

Side load_side(InputFiles& files, const std::string& path, SurfaceIndex index) {
  const Texture* texture = files.texture(path);
  if (texture == nullptr) return {nullptr, files.image(path)};
  return {texture, about(path, [&] { return texture->decode(index); })};
}

/// Takes the image that a texture was baked from through the same steps: to its level, row order and kind of samples.
Image matched(const Image& image, const Side& baked, Recipe recipe, int level) {
  const Texture& texture = *baked.texture;
  const bool is_float = image.type() == SampleType::F32 || texture.labels().hdr;
  const bool is_the_top = image.extent() == texture.shape().extent;
  if ((level == 0 || !is_the_top) && !texture.labels().bottom_up && is_float == (image.type() == SampleType::F32))
    return image;
  if (!recipe.role && !recipe.normal && (baked.channels() & ~kRg) == 0) recipe.role = Role::Data;
  if (recipe.normal) recipe.normal = NormalLayout::Rgb;
  recipe.normal_z = NormalZ::Exact;
  recipe.codec = &codec_named(is_float ? "rgba32f" : "rgba16");
  recipe.levels = is_the_top ? level + 1 : 1;
  recipe.flip_y = texture.labels().bottom_up;
  const Source source = assemble({{image}}, recipe);
  return prepare(source, make_plan(source, recipe)).surfaces.back();
}

ChannelMask channels_to_compare(const Side& a, const Side& b) {
  const ChannelMask common = a.channels() & b.channels();
  if (common == 0) throw Error("the two files have no channel in common");
  const bool both_opaque =
      find_transparency(a.image) == Transparency::Opaque && find_transparency(b.image) == Transparency::Opaque;
  return both_opaque && common != kAlpha ? common & kRgb : common;
}

/// The figures, as text and as fields.
struct Findings {
  std::string text;
  Record record;
};

Findings compare_images(const Image& reference, const Image& other, ChannelMask channels, bool is_hdr) {
  const Image shown_reference = is_hdr ? for_display(reference) : reference;
  const Image shown_other = is_hdr ? for_display(other) : other;
  const ErrorStats errors = measure_error(shown_reference, shown_other);
  const double psnr = is_hdr ? to_psnr(multi_exposure_error(reference, other)) : errors.psnr(channels);
  Findings findings = {fmt::format("{}PSNR {:.2f} dB\n", is_hdr ? "Multi-exposure " : "", psnr),
                       {{"psnr", psnr}, {"multi_exposure", is_hdr}}};
  for (size_t c = 0; c < 4; ++c) {
    if ((channels >> c & 1) == 0) continue;
    findings.text += fmt::format("  {} {:.2f} dB, largest error {:.1f} of 255\n", "RGBA"[c], errors.psnr(1U << c),
                                 255 * errors.largest[c]);
    findings.record.emplace_back(fmt::format("psnr_{}", "rgba"[c]), errors.psnr(1U << c));
  }
  const Structure structure = measure_structure(shown_reference, shown_other, channels);
  const double worst = to_psnr(structure.worst_error);
  findings.text += fmt::format("SSIM {:.5f}\nWorst 4x4 block at {},{}: {:.2f} dB\n", structure.ssim, structure.worst_x,
                               structure.worst_y, worst);
  findings.record.insert(findings.record.end(), {{"ssim", structure.ssim},
                                                 {"worst_block_x", structure.worst_x},
                                                 {"worst_block_y", structure.worst_y},
                                                 {"worst_block_psnr", worst}});
  return findings;
}

Findings compare(Side reference, Side other, const Arguments& arguments) {
  const Recipe recipe = settings_from(arguments.options).recipe;
  for (auto [side, opposite] : {std::pair(&reference, &other), std::pair(&other, &reference)}) {
    if (side->texture == nullptr && opposite->texture != nullptr)
      side->image = matched(side->image, *opposite, recipe, chosen_surface(arguments).level);
  }
  ChannelMask channels = channels_to_compare(reference, other);
  const bool has_floats = reference.image.type() == SampleType::F32 || other.image.type() == SampleType::F32;
  const bool is_hdr = has_floats && !recipe.normal && (channels & kRgb) == kRgb;
  if (recipe.normal) {
    channels = kRgb;
    for (Side* side : {&reference, &other}) {
      side->image = side->texture != nullptr ? unpack_normals(side->image, *recipe.normal, recipe.normal_z,
                                                              chosen_map(arguments).value_or(0))
                                             : unit_normals(side->image);
    }
  }
  Findings findings = compare_images(reference.image, other.image, channels, is_hdr);
  if (recipe.normal) {
    const AngularError angles = measure_angles({{reference.image, other.image}});
    findings.text += "Normals: " + describe(angles) + '\n';
    add_angles(findings.record, angles);
  }
  if (const std::optional<std::string> diff = arguments.value("diff")) {
    const auto shown = [&](const Side& side) { return is_hdr ? for_display(side.image) : side.image; };
    write_file(*diff, write_png(difference_picture(shown(reference), shown(other), channels)));
  }
  return findings;
}

ExitStatus run(const Arguments& arguments) {
  const std::vector<std::string>& inputs = arguments.inputs;
  if (const std::optional<std::string> diff = arguments.value("diff"))
    check_outputs_are_separate(inputs, {*diff, std::string(kStandardStream)});
  InputFiles files;
  const Side reference = load_side(files, inputs[0], chosen_surface(arguments));
  const Side other = load_side(files, inputs[1], chosen_surface(arguments));
  Findings findings =
      about(fmt::format("{} and {}", inputs[0], inputs[1]), [&] { return compare(reference, other, arguments); });
  findings.record.insert(findings.record.begin(), {{"reference", inputs[0]}, {"other", inputs[1]}});
  print(arguments.flag("json") ? json_line(findings.record) : findings.text);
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
                         {"role", 0, "ROLE", "How an image is filtered to meet a texture's --level: color or data"},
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
