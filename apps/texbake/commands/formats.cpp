#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "files.h"
#include "help.h"
#include "json_text.h"
#include "texbake/normals.h"
#include "texbake/targets.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

std::string spaced(const std::vector<std::string>& words) { return fmt::to_string(fmt::join(words, " ")); }

std::string channel_letters(ChannelMask channels) {
  std::string letters;
  for (size_t c = 0; c < 4; ++c) {
    if ((channels >> c & 1) != 0) letters += "rgba"[c];
  }
  return letters;
}

std::string codec_lines(bool as_json) {
  std::string text = as_json ? "" : fmt::format("{:<20}{:>6}  {:<32}{}\n", "Codec", "Bits", "Containers", "Holds");
  for (const Codec* codec : all_codecs()) {
    std::vector<std::string> containers;
    for (const Container& container : all_containers()) {
      if (container.holds(*codec)) containers.emplace_back(container.name);
    }
    text += as_json ? json_line({{"kind", "codec"},
                                 {"name", codec->name},
                                 {"aliases", codec->aliases},
                                 {"block_width", codec->block.width},
                                 {"block_height", codec->block.height},
                                 {"bits_per_pixel", codec->bits_per_pixel()},
                                 {"channels", channel_letters(codec->channels)},
                                 {"srgb", codec->has_srgb},
                                 {"containers", containers}})
                    : fmt::format("{:<20}{:>6.3g}  {:<32}{}\n", codec->name + " " + spaced(codec->aliases),
                                  codec->bits_per_pixel(), spaced(containers), codec->summary);
  }
  return text;
}

std::string container_lines(bool as_json) {
  std::string text = as_json ? "" : "\nContainer\n";
  for (const Container& container : all_containers()) {
    text += as_json ? json_line({{"kind", "container"}, {"name", container.name}, {"extension", container.extension}})
                    : fmt::format("{:<8}.{:<7}{}\n", container.name, container.extension, container.summary);
  }
  return text;
}

std::string normal_layout_lines(bool as_json) {
  std::string text = as_json ? "" : "\nNormal layout, and the codecs that hold it\n";
  for (const NormalLayoutInfo& info : normal_layouts()) {
    std::vector<std::string> codecs;
    for (const Codec* codec : all_codecs()) {
      if (can_hold(*codec, info.layout)) codecs.push_back(codec->name);
    }
    text += as_json ? json_line({{"kind", "normal"}, {"name", info.name}, {"codecs", codecs}})
                    : help_entry(fmt::format("{:<7}{}", info.name, info.summary), spaced(codecs));
  }
  return text;
}

std::string target_line(const Target& target, Budget budget, bool as_json) {
  const CodecChoices& codecs = target.codecs[static_cast<size_t>(budget)];
  const std::vector<std::pair<std::string, std::string_view>> cells = {
      {"name", target.name},
      {"budget", budget == Budget::Low ? "low" : "high"},
      {"container", target.format},
      {"opaque", codecs.opaque},
      {"cutout", codecs.cutout},
      {"alpha", codecs.smooth_alpha},
      {"grey", codecs.grey_data},
      {"normal", split(codecs.normal, ' ').front()},
      {"layout", info_of(target.normal_layout).name},
      {"hdr", codecs.hdr.empty() ? "refused" : codecs.hdr},
      {"size", describe(target.size_limit)},
  };
  Json line = {{"kind", "target"}};
  std::string text;
  for (const auto& [name, cell] : cells) {
    line[name] = cell;
    text += fmt::format("{:<{}}", cell, text.empty() ? 15 : 10);
  }
  return as_json ? json_line(line) : text + '\n';
}

std::string target_lines(bool as_json) {
  std::string text = as_json ? ""
                             : "\nTarget         Budget    Container Opaque    Cut-out   Alpha     Grey data Normal    "
                               "Layout    HDR       Size\n";
  for (const Target& target : all_targets())
    text += target_line(target, Budget::Low, as_json) + target_line(target, Budget::High, as_json);
  return text;
}

ExitStatus run(const Arguments& arguments) {
  const bool as_json = arguments.flag("json");
  print(codec_lines(as_json) + container_lines(as_json) + normal_layout_lines(as_json) + target_lines(as_json));
  return ExitStatus::Done;
}

}  // namespace

Command formats_command() {
  return {
      .name = "formats",
      .summary = "List the codecs, containers, normal layouts and targets",
      .options = {kJsonOption},
      .examples = {"texbake formats"},
      .run = run,
  };
}

}  // namespace texbake::cli
