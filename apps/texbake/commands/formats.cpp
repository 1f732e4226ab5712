#include <fmt/core.h>

#include "commands/commands.h"
#include "files.h"
#include "record.h"

namespace texbake::cli {
namespace {

std::string spaced(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

std::string channel_letters(ChannelMask channels) {
  std::string letters;
  for (size_t c = 0; c < 4; ++c) {
    if ((channels >> c & 1) != 0) letters += "rgba"[c];
  }
  return letters;
}

std::string codec_lines(bool as_json) {
  std::string text = as_json ? "" : fmt::format("{:<20}{:>6}  {:<34}{}\n", "Codec", "Bits", "Containers", "Holds");
  for (const Codec* codec : all_codecs()) {
    std::vector<std::string> containers;
    for (const Container& container : all_containers()) {
      if (container.holds(format_ids_of(*codec))) containers.emplace_back(container.name);
    }
    text += as_json ? json_line({{"kind", std::string("codec")},
                                 {"name", codec->name},
                                 {"aliases", codec->aliases},
                                 {"block_width", codec->block.width},
                                 {"block_height", codec->block.height},
                                 {"bits_per_pixel", codec->bits_per_pixel()},
                                 {"channels", channel_letters(codec->channels)},
                                 {"srgb", codec->has_srgb},
                                 {"containers", containers}})
                    : fmt::format("{:<20}{:>6.3g}  {:<34}{}\n", codec->name + " " + spaced(codec->aliases),
                                  codec->bits_per_pixel(), spaced(containers), codec->summary);
  }
  return text;
}

std::string container_lines(bool as_json) {
  std::string text = as_json ? "" : "\nContainer\n";
  for (const Container& container : all_containers()) {
    text += as_json ? json_line({{"kind", std::string("container")},
                                 {"name", std::string(container.name)},
                                 {"extension", std::string(container.extension)}})
                    : fmt::format("{:<8}.{:<7}{}\n", container.name, container.extension, container.summary);
  }
  return text;
}

ExitStatus run(const Arguments& arguments) {
  const bool as_json = arguments.flag("json");
  print(codec_lines(as_json) + container_lines(as_json));
  return ExitStatus::Done;
}

}  // namespace

Command formats_command() {
  return {
      .name = "formats",
      .summary = "List the codecs and containers, and which go together",
      .options = {kJsonOption},
      .examples = {"texbake formats"},
      .run = run,
  };
}

}  // namespace texbake::cli
