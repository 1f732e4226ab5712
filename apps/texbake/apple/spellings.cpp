#include "apple/spellings.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <string_view>

#include "texbake/text.h"

namespace texbake::cli {
namespace {

struct Spelling {
  /// The encoder that it is listed under, if any.
  std::string_view encoder;
  std::string_view apple;
  std::string_view ours;
  bool is_default = false;
};

constexpr std::string_view kPvrtc = "PVRTC", kAstc = "ASTC";

constexpr auto kSpellings = std::to_array<Spelling>({
    {kPvrtc, "--channel-weighting-linear", "--channel-weighting=linear", true},
    {kPvrtc, "--channel-weighting-perceptual", "--channel-weighting=perceptual"},
    {kPvrtc, "--bits-per-pixel-2", "--bits-per-pixel=2"},
    {kPvrtc, "--bits-per-pixel-4", "--bits-per-pixel=4", true},
    {kPvrtc, "--alpha-is-independent", "--alpha=data", true},
    {kPvrtc, "--alpha-is-opacity", "--alpha=opacity"},
    {kPvrtc, "--punchthrough-unused", "--punchthrough=unused", true},
    {kPvrtc, "--punchthrough-allowed", "--punchthrough=allowed"},
    {kPvrtc, "--punchthrough-forced", "--punchthrough=forced"},
    // A tutorial's misspelling, which scripts have copied.
    {"", "--bits-per-pixels-2", "--bits-per-pixel=2"},
    {"", "--bits-per-pixels-4", "--bits-per-pixel=4"},

    {kAstc, "--block-width-4", "--block-width=4"},
    {kAstc, "--block-width-5", "--block-width=5"},
    {kAstc, "--block-width-6", "--block-width=6", true},
    {kAstc, "--block-width-8", "--block-width=8"},
    {kAstc, "--block-width-10", "--block-width=10"},
    {kAstc, "--block-width-12", "--block-width=12"},
    {kAstc, "--block-height-4", "--block-height=4"},
    {kAstc, "--block-height-5", "--block-height=5"},
    {kAstc, "--block-height-6", "--block-height=6", true},
    {kAstc, "--block-height-8", "--block-height=8"},
    {kAstc, "--block-height-10", "--block-height=10"},
    {kAstc, "--block-height-12", "--block-height=12"},
    {kAstc, "--compression-mode-veryfast", "--quality=fastest"},
    {kAstc, "--compression-mode-fast", "--quality=fast"},
    {kAstc, "--compression-mode-medium", "--quality=normal", true},
    {kAstc, "--compression-mode-thorough", "--quality=high"},
    {kAstc, "--compression-mode-exhaustive", "--quality=best"},
    {kAstc, "--srgb-yes", "--srgb"},
    {kAstc, "--srgb-no", "--linear", true},
});

std::string_view respelt(std::string_view word) {
  for (const Spelling& spelling : kSpellings) {
    if (spelling.apple == word) return spelling.ours;
  }
  return word;
}

}  // namespace

std::vector<std::string> in_our_spelling(const std::string& program, const std::vector<std::string>& words) {
  std::vector<std::string> ours;
  const bool asks_version = !words.empty() && words[0] == "--version";
  if (to_lower(std::filesystem::path(program).stem().string()) == "texturetool" && !asks_version) {
    ours.emplace_back("texturetool");
  }
  bool only_names = false;
  for (const std::string& word : words) {
    only_names = only_names || word == "--";
    ours.emplace_back(only_names ? word : respelt(word));
  }
  return ours;
}

std::string apple_encoder_list() {
  std::string text = "Encoders:\n";
  for (const std::string_view encoder : {kPvrtc, kAstc}) {
    text += fmt::format("\n{}\n", encoder);
    for (const Spelling& spelling : kSpellings) {
      if (spelling.encoder == encoder)
        text += fmt::format("  {}{}\n", spelling.apple, spelling.is_default ? " (default)" : "");
    }
  }
  return text + "\nFormats:\n\nRaw (default)\nPVR\nKTX\nASTC\n";
}

}  // namespace texbake::cli
