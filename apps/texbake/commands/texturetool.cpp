// The encode command under the defaults and rules of Apple's texturetool.

#include <fmt/core.h>

#include "apple/error_report.h"
#include "apple/spellings.h"
#include "commands/commands.h"
#include "files.h"
#include "inputs.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

ExitStatus compare(const Arguments& arguments) {
  const std::vector<std::string>& inputs = arguments.inputs;
  if (inputs.size() != 2) throw UsageError("-c compares two images; give the reference and then the other");
  const Recipe recipe = arguments.recipe();
  InputFiles files;
  const Image reference = files.input(inputs[0]).picture().whole();
  const Image other = files.input(inputs[1]).picture().whole();
  print(about(fmt::format("{} and {}", inputs[0], inputs[1]), [&] { return error_report(reference, other, recipe); }));
  return ExitStatus::Done;
}

/// Apple's defaults, less those that the given options rule out or choose in another way.
std::vector<Option> defaults_for(const Arguments& arguments, const std::string& format) {
  const auto has = [&](std::string_view name) { return arguments.value(name).has_value(); };
  std::vector<Option> defaults = {{"punchthrough", "unused"}, {"require-square", "true"}};
  if (!has("premultiply") && !has("alpha-cutoff")) defaults.push_back({"alpha", "data"});
  if (has("target")) return defaults;
  defaults.insert(defaults.end(), {{"format", "raw"}, {"linear", "true"}});
  const bool holds_pvrtc = format == "raw" || format == "ktx";
  if (holds_pvrtc && !has("block-width") && !has("block-height")) defaults.push_back({"encoder", "pvrtc"});
  return defaults;
}

ExitStatus run(const Arguments& given) {
  if (given.flag("list")) {
    print(apple_encoder_list());
    return ExitStatus::Done;
  }
  if (given.flag("compare")) return compare(given);

  if (given.inputs.empty() && !given.value("channel"))
    throw UsageError("texturetool takes an input and -o OUTPUT, but got 0 inputs; see 'texturetool -h'");
  const std::string format = to_lower(given.value("format").value_or("raw"));
  Arguments arguments = {given.inputs, given.options, defaults_for(given, format)};
  // Apple's tool ignores -m for .astc files, which hold one level.
  if (format == "astc") arguments.options.push_back({"mipmaps", "false"});
  const bool standard_output_is_free =
      !given.flag("json") && given.value("output") != kStandardStream && given.value("preview") != kStandardStream;
  if (given.flag("stats") && standard_output_is_free)
    arguments.options.push_back({std::string(kErrorReportFlag), "true"});
  return encode_command().run(arguments);
}

}  // namespace

Command texturetool_command() {
  return {
      .name = "texturetool",
      .summary = "Encode with Apple's defaults: raw, square, 4-bit PVRTC. Also runs under its own name",
      .inputs = "INPUT",
      .max_inputs = kAnyNumber,
      .options = joined({{"list", 'l', "", "List Apple's encoders, their options and its formats"},
                         {"compare", 'c', "", "Report the error between two images instead of encoding"}},
                        encode_command().options),
      .examples = {"texturetool -e PVRTC --bits-per-pixel-2 -m -f PVR -o logo.pvr logo.png",
                   "texturetool -c logo.png preview.png"},
      .run = run,
  };
}

}  // namespace texbake::cli
