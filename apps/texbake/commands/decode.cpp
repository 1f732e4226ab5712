#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "batch/like.h"
#include "commands/commands.h"
#include "files.h"
#include "platform.h"
#include "progress_bar.h"
#include "stopwatch.h"
#include "surface_options.h"
#include "texbake/formats/image_file.h"
#include "texbake/metrics.h"
#include "texbake/normals.h"
#include "texbake/parse.h"
#include "texbake/threads.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

bool names_image(const std::string& path) { return has_kind({"png", "exr", "hdr"}, path); }

Input load_texture(const std::string& input, const Arguments& arguments) {
  if (!arguments.value("encoder") && !arguments.value("size")) {
    const Buffer file = read_file(input);
    Reading reading = {chosen_surface(arguments).level + 1};
    Input texture = about(input, [&] { return read_texture(file.bytes(), reading); });
    for (const Diagnostic& warning : reading.warnings) complain(fmt::format("{}: {}", input, warning.text()));
    texture.name = input;
    texture.header = recognise_header(file.bytes());
    return texture;
  }
  const Codec& codec = codec_named(arguments.required("encoder"));
  const Extent extent = parse_extent(arguments.required("size"));
  const Buffer file = read_file(input);
  Input texture = about(input, [&] { return read_raw(file.bytes(), codec, extent); });
  texture.name = input;
  return texture;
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
LazyImage image_to_write(const Input& input, SurfaceIndex index, const Arguments& arguments, bool holds_floats) {
  const Recipe recipe = arguments.recipe();
  const std::optional<NormalOptions> normals = chosen_normals(arguments);
  const Texture& texture = *input.texture();
  const bool is_hdr = texture.labels().hdr && !normals;
  const auto warn = [&](std::string_view message) { complain(fmt::format("{}: {}", input.name, message)); };
  if (recipe.exposure && !is_hdr) warn("--exposure has no effect on a texture that is not HDR");
  if (normals) return rebuilt_normals(input.picture(index), *normals);
  const float stops = recipe.exposure.value_or(0);
  if (holds_floats) return as_linear_image(input, index, recipe.role, stops);
  if (!is_hdr) return input.picture(index);
  if (!recipe.exposure) warn("PNG clips HDR to 0..1; write .exr to keep it whole, or choose an --exposure");
  const bool is_color = recipe.role ? recipe.role == Role::Color : (texture.codec().channels & kRgb) == kRgb;
  return is_color ? for_display(input.picture(index), stops) : as_linear_image(input, index, Role::Data, stops);
}

void write_surface(const Input& texture, SurfaceIndex index, const Arguments& arguments, const std::string& output) {
  const std::string extension = extension_of(output);
  const bool holds_floats = extension == "exr" || extension == "hdr";
  const LazyImage image = about(texture.name, [&] { return image_to_write(texture, index, arguments, holds_floats); });
  write_file(output, [&](const ByteSink& sink) {
    holds_floats ? sink((extension == "exr" ? write_exr : write_radiance)(image.whole())) : write_png(image, sink);
  });
}

/// Every layer, face and slice of the level, but for those that the options rule out.
std::vector<SurfaceIndex> chosen_surfaces(const Shape& shape, const Arguments& arguments) {
  const SurfaceIndex chosen = chosen_surface(arguments);
  std::vector<SurfaceIndex> surfaces = surfaces_of(shape);
  std::erase_if(surfaces, [&](SurfaceIndex index) {
    return index.level != chosen.level || (arguments.value("layer") && index.layer != chosen.layer) ||
           (arguments.value("face") && index.face != chosen.face) ||
           (arguments.value("slice") && index.slice != chosen.slice);
  });
  // Asking for one that is not there gives the error.
  return surfaces.empty() ? std::vector{chosen} : surfaces;
}

/// What PNG would clip or round goes to EXR.
void write_surfaces(const std::string& input, const std::string& stem, const Arguments& arguments) {
  const Input loaded = load_texture(input, arguments);
  const Texture& texture = *loaded.texture();
  const bool is_deep = !texture.codec().is_compressed() && texture.codec().input != SampleType::U8;
  create_parent_folders(stem);
  for (const SurfaceIndex index : chosen_surfaces(texture.shape(), arguments)) {
    const std::string output =
        stem + surface_suffix(texture.shape(), index) + (texture.labels().hdr || is_deep ? ".exr" : ".png");
    check_outputs_are_separate({input}, {output});
    write_surface(loaded, index, arguments, output);
  }
}

/// The outputs' paths, without surface or extension.
std::vector<std::string> distinct_stems(const Mirror& mirror, const std::string& folder) {
  std::vector<std::string> stems;
  std::map<std::string, size_t> owners;
  for (const std::string& name : mirror.listing.names) {
    stems.push_back((fs::path(folder) / name).replace_extension().generic_string());
    const auto [owner, is_new] = owners.emplace(comparable_name(stems.back()), stems.size() - 1);
    if (is_new) continue;
    throw UsageError(fmt::format("{} and {} would both become {}.png; decode each kind by itself, with --sources",
                                 mirror.paths[owner->second], mirror.paths[stems.size() - 1], stems.back()));
  }
  return stems;
}

ExitStatus decode_many(const Arguments& arguments) {
  const Stopwatch stopwatch;
  const std::string folder = arguments.required("output");
  if (names_image(folder) || folder == kStandardStream)
    throw UsageError(folder + ": several textures need a folder as their output");
  const std::optional<std::string> kinds = arguments.value("sources");
  const Mirror mirror = mirror_of(arguments.inputs, kinds ? parse_kinds(*kinds) : texture_kinds(), folder);
  const std::vector<std::string> stems = distinct_stems(mirror, folder);
  std::vector<std::string> failures(stems.size());
  ProgressBar bar(stems.size());
  parallel_for(stems.size(), [&](size_t i) {
    try {
      write_surfaces(mirror.paths[i], stems[i], arguments);
    } catch (const UsageError&) {
      throw;
    } catch (const Error& error) {
      failures[i] = error.diagnostic().text(as_flag);
    }
    bar.advance(1);
  });
  bar.erase();
  std::erase(failures, "");
  if (!mirror.listing.passed_over.empty())
    fmt::print(stderr, "Passed over {}\n", describe_kinds(mirror.listing.passed_over));
  for (const std::string& failure : failures) complain(failure);
  fmt::print(stderr, "{} decoded, {} failed in {:.2f} s\n", stems.size() - failures.size(), failures.size(),
             stopwatch.seconds());
  return failures.empty() ? ExitStatus::Done : ExitStatus::FileFailed;
}

ExitStatus run(const Arguments& arguments) {
  const std::string& input = arguments.inputs.front();
  const std::string output = arguments.required("output");
  if (arguments.inputs.size() > 1 || is_folder(input) || is_folder(output) ||
      !std::filesystem::path(output).has_filename())
    return decode_many(arguments);
  const std::string extension = extension_of(output);
  if (!extension.empty() && !names_image(output)) {
    throw UsageError(fmt::format("{}: decode writes .png, .exr or .hdr; choose one of these extensions", output));
  }
  check_outputs_are_separate({input}, {output});
  write_surface(load_texture(input, arguments), chosen_surface(arguments), arguments, output);
  return ExitStatus::Done;
}

}  // namespace

Command decode_command() {
  constexpr std::string_view kRaw = "For raw files, which have no header";
  return {
      .name = "decode",
      .summary = "Turn a texture back into an image, or folders of them into a mirrored tree",
      .inputs = "TEXTURE...",
      .min_inputs = 1,
      .max_inputs = kAnyNumber,
      .options = joined(
          joined({{"output", 'o', "FILE", "A .png, .exr or .hdr file, - for PNG on standard output, or a folder"},
                  {"sources", 0, "EXT,...", "The kinds of file that a folder gives. Default: every texture"},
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
