#include <fmt/core.h>

#include <algorithm>

#include "manual/manual.h"
#include "texbake/formats/container.h"
#include "texbake/normals.h"
#include "texbake/targets.h"

namespace texbake::cli {
namespace {

template <class Rows>
std::string names_of(const Rows& rows) {
  std::string names;
  for (const auto& row : rows) names += fmt::format("{}{}", names.empty() ? "" : " ", row.name);
  return names;
}

/// The words that an option's value may be, with spaces between. Empty unless the name of the value tells them.
std::string choices_for(std::string_view value_name) {
  if (value_name == "CONTAINER") return names_of(all_containers());
  if (value_name == "PLATFORM") return names_of(all_targets());
  if (value_name == "LAYOUT") return names_of(normal_layouts());
  std::string choices;
  if (value_name == "CODEC") {
    for (const Codec* codec : all_codecs()) choices += (choices.empty() ? "" : " ") + codec->name;
  } else if (value_name.find('|') != std::string_view::npos) {
    choices = value_name;
    std::replace(choices.begin(), choices.end(), '|', ' ');
  }
  return choices;
}

bool takes_a_path(const OptionSpec& option) { return option.value_name == "FILE" || option.value_name == "FOLDER"; }

/// Such as "-o" and "--output".
std::vector<std::string> spellings_of(const OptionSpec& option) {
  std::vector spellings = {fmt::format("--{}", option.name)};
  if (option.letter != 0) spellings.push_back({'-', option.letter});
  return spellings;
}

/// One arm for each command. The default command's comes last and matches any word.
std::string case_arms(const std::vector<Command>& commands, std::string (*body)(const Command&)) {
  std::string arms;
  for (size_t i = commands.size(); i-- > 0;)
    arms += fmt::format("    {})\n{}      ;;\n", i == 0 ? "*" : commands[i].name, body(commands[i]));
  return arms;
}

std::string bash_arm(const Command& command) {
  std::string options = "--help", values;
  for (const OptionSpec& option : command.options) {
    const std::string choices = choices_for(option.value_name);
    for (const std::string& spelling : spellings_of(option)) {
      options += ' ' + spelling;
      if (!choices.empty()) values += fmt::format("        {}) choices='{}' ;;\n", spelling, choices);
    }
  }
  return fmt::format("      options='{}'\n      case $3 in\n{}      esac\n", options, values);
}

std::string zsh_quoted(std::string_view text) { return with_backslashes(text, " !\"#$&'()*;<>?[\\]^`{|}~"); }

std::string zsh_arm(const Command& command) {
  std::string specs;
  for (const OptionSpec& option : command.options) {
    const std::string choices = choices_for(option.value_name);
    const std::string otherwise = takes_a_path(option) ? "_files" : " ";
    const std::string action = choices.empty() ? otherwise : '(' + choices + ')';
    const std::string value =
        option.value_name.empty() ? "" : fmt::format(":{}:{}", with_backslashes(option.value_name, ":"), action);
    for (const std::string& spelling : spellings_of(option)) {
      const std::string spec = fmt::format("*{}[{}]{}", spelling, with_backslashes(option.help, "[]"), value);
      specs += fmt::format("        {}\n", zsh_quoted(spec));
    }
  }
  return fmt::format("      specs=(\n{}      )\n", specs);
}

std::string fish_quoted(std::string_view text) { return '\'' + with_backslashes(text, "'\\") + '\''; }

std::string fish_option(const OptionSpec& option) {
  std::string text = fmt::format("-l {} -d {}", option.name, fish_quoted(option.help));
  if (option.letter != 0) text += fmt::format(" -s {}", option.letter);
  if (option.value_name.empty()) return text;
  return text + (takes_a_path(option) ? " -r" : " -x -a " + fish_quoted(choices_for(option.value_name)));
}

constexpr std::string_view kBash = R"(_texbake() {{
  local command=${{COMP_WORDS[1]}} options choices=
  [[ ${{1##*/}} != texturetool ]] || command=texturetool
  case $command in
{}  esac
  COMPREPLY=()
  if [[ $2 == -* ]]; then
    choices=$options
  elif [[ $COMP_CWORD == 1 && $command != texturetool ]]; then
    choices='{}'
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$2")
  fi
  mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen -W "$choices" -- "$2")
}}
complete -o default -F _texbake texbake texturetool
)";

constexpr std::string_view kZsh = R"(#compdef texbake texturetool
local command=$words[2] specs
if [[ $service == texturetool ]]; then
  command=texturetool
elif ((CURRENT == 2)); then
  compadd {}
fi
case $command in
{}esac
_arguments $specs '*:input:_files'
)";

constexpr std::string_view kFish = R"(function __texbake_command_is
    set -l words (commandline -opc)
    set -l command {}
    contains -- "$words[2]" {}; and set command $words[2]
    string match -qr 'texturetool$' -- $words[1]; and set command texturetool
    test $command = $argv[1]
end
)";

}  // namespace

std::string bash_completions(const std::vector<Command>& commands) {
  return fmt::format(kBash, case_arms(commands, bash_arm), names_of(commands));
}

std::string zsh_completions(const std::vector<Command>& commands) {
  return fmt::format(kZsh, names_of(commands), case_arms(commands, zsh_arm));
}

std::string fish_completions(const std::vector<Command>& commands) {
  std::string text = fmt::format(kFish, commands.front().name, names_of(commands));
  for (const Command& command : commands) {
    text += fmt::format("complete -c texbake -n 'test (count (commandline -opc)) = 1' -a {} -d {}\n", command.name,
                        fish_quoted(command.summary));
    for (const OptionSpec& option : command.options) {
      text += fmt::format("complete -c texbake{} -n '__texbake_command_is {}' {}\n",
                          command.name == "texturetool" ? " -c texturetool" : "", command.name, fish_option(option));
    }
  }
  return text;
}

}  // namespace texbake::cli
