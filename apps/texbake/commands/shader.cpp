#include <fmt/core.h>

#include "commands/commands.h"
#include "files.h"
#include "texbake/normals.h"
#include "texbake/parse.h"

namespace texbake::cli {
namespace {

/// How a language spells the few things that differ.
struct Language {
  /// The vector types' name without its size, and what follows the size.
  std::string_view vector;
  std::string_view vector_suffix;
  bool types_come_last = false;

  std::string type(int size) const { return fmt::format("{}{}{}", vector, size, vector_suffix); }
  std::string signature(std::string_view name) const {
    return types_come_last ? fmt::format("fn {}(texel: {}) -> {}", name, type(4), type(3))
                           : fmt::format("{} {}({} texel)", type(3), name, type(4));
  }
  std::string declaration(int size) const { return types_come_last ? "let" : type(size); }
};

std::string unpack_function(const Language& language, std::string_view name, std::string_view channels, NormalZ z,
                            bool is_signed) {
  const int size = static_cast<int>(channels.size());
  std::string vector = "n";
  if (size == 2)
    vector =
        fmt::format("{}(n, {})", language.type(3), z == NormalZ::Cheap ? "1.0" : "sqrt(max(1.0 - dot(n, n), 0.0))");
  return fmt::format("{} {{\n  {} n = texel.{}{};\n  return normalize({});\n}}\n", language.signature(name),
                     language.declaration(size), channels, is_signed ? "" : " * 2.0 - 1.0", vector);
}

ExitStatus run(const Arguments& arguments) {
  arguments.required("normal");
  const Recipe recipe = arguments.recipe();
  const std::string language_name = arguments.required("language");
  const Language language = about("--language", [&] {
    return parse_choice<Language>(
        language_name, {{"glsl", {"vec"}}, {"hlsl", {"float"}}, {"msl", {"float"}}, {"wgsl", {"vec", "<f32>", true}}});
  });
  const NormalLayoutInfo& info = info_of(*recipe.normal);
  const auto letter = [&](size_t axis) { return "rgba"[static_cast<size_t>(info.read[axis])]; };
  const std::string channels = info.layout == NormalLayout::Rgb ? "rgb" : std::string{letter(0), letter(1)};
  const NormalZ z = recipe.normal_z.value_or(NormalZ::Exact);
  const bool is_signed = arguments.flag("signed");
  std::string code =
      fmt::format("// For textures baked with --normal {}{}{}.\n", info.name,
                  z == NormalZ::Cheap ? " --normal-z cheap" : "", is_signed ? " and a signed codec" : "");
  code += unpack_function(language, "unpack_normal", channels, z, is_signed);
  if (info.layout == NormalLayout::Pair)
    code += '\n' + unpack_function(language, "unpack_second_normal", "ba", z, is_signed);
  print(code);
  return ExitStatus::Done;
}

}  // namespace

Command shader_command() {
  return {
      .name = "shader",
      .summary = "Print the function that unpacks a normal map",
      .options = {{"normal", 0, "LAYOUT", "rgb, rg, dxtnm, rrrg, gggr or pair"},
                  {"normal-z", 0, "Z", "exact (default) or cheap, as it was baked"},
                  {"signed", 0, "", "The codec is a signed one, such as bc5s"},
                  {"language", 0, "NAME", "glsl, hlsl, msl or wgsl"}},
      .examples = {"texbake shader --normal rg --language glsl"},
      .run = run,
  };
}

}  // namespace texbake::cli
