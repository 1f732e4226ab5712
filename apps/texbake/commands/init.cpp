#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "batch/image_tree.h"
#include "commands/commands.h"
#include "files.h"
#include "record.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

/// File-name endings that artists' tools commonly give, and what they imply.
struct Convention {
  std::string_view endings;
  std::string_view settings;
};

constexpr std::array kConventions = {
    Convention{"normal normals normalgl normal_gl nor_gl nrm nor norm nml n", "role = \"normal\""},
    Convention{"normaldx normal_dx nor_dx", "role = \"normal\"\nflip-green = true  # these have Y pointing down"},
    Convention{"rough roughness gloss glossiness metal metallic metalness ao occlusion ambientocclusion height "
               "displacement disp mask opacity orm arm rma",
               "role = \"data\""},
};

std::string rules_for(const std::vector<std::string>& sources) {
  std::string text;
  for (const Convention& convention : kConventions) {
    std::set<std::string> patterns;
    for (const std::string& source : sources) {
      const std::string stem = to_lower(fs::path(source).stem().string());
      for (const std::string_view ending : split(convention.endings, ' ')) {
        for (const char separator : {'_', '-'}) {
          if (stem.ends_with(fmt::format("{}{}", separator, ending)))
            patterns.insert(fmt::format("**/*{}{}.*", separator, ending));
        }
      }
    }
    for (const std::string& pattern : patterns)
      text += fmt::format("\n[[rule]]\nmatch = \"{}\"\n{}\n", pattern, convention.settings);
  }
  return text;
}

ExitStatus run(const Arguments& arguments) {
  const std::string folder = arguments.inputs.empty() ? "." : arguments.inputs.front();
  const std::string output = arguments.value("output").value_or("texbake.toml");
  if (output != kStandardStream && fs::exists(output))
    throw Error(output + ": it exists already; remove it, or choose another name with -o");
  const std::vector<std::string> sources = list_images(folder, {});
  const std::string source = fs::proximate(folder, fs::absolute(output).parent_path()).generic_string();
  const std::string manifest = fmt::format(
      "# Keys are texbake's long options. Later rules win over earlier ones, which win over targets and defaults.\n"
      "source = {}\noutput = \"baked/{{target}}\"\n\n[defaults]\nmipmaps = true\n\n"
      "# The other targets are android, android-legacy, ios, ios-legacy and universal.\n"
      "[target.desktop]\nresize = \"block\"  # Direct3D needs multiples of 4\n{}",
      json_string(source), rules_for(sources));
  write_file(output, as_bytes(manifest));
  fmt::print(stderr, "Wrote {} for {} images. See what it would do with 'texbake batch {} --dry-run'.\n", output,
             sources.size(), output);
  return ExitStatus::Done;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .summary = "Write a starter manifest from the file names in a folder",
      .inputs = "[FOLDER]",
      .max_inputs = 1,
      .options = {{"output", 'o', "FILE", "The manifest to write. Default: texbake.toml"}},
      .examples = {"texbake init art -o starter.toml"},
      .run = run,
  };
}

}  // namespace texbake::cli
