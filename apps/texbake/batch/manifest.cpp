// Reads a manifest, and checks each key and value by itself.

#include "batch/manifest.h"

#include <fmt/core.h>

#include <algorithm>

#include "batch/toml_file.h"
#include "files.h"
#include "platform.h"
#include "texbake/parse.h"
#include "texbake/targets.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

using Entry = std::pair<std::string, const toml::node*>;

/// toml++ sorts a table by key, but later lines must win over earlier ones.
std::vector<Entry> in_file_order(const toml::table& table) {
  std::vector<Entry> entries;
  for (const auto& [key, node] : table) entries.emplace_back(key.str(), &node);
  std::sort(entries.begin(), entries.end(),
            [](const Entry& a, const Entry& b) { return a.second->source().begin < b.second->source().begin; });
  return entries;
}

std::string with_forward_slashes(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

std::string no_such_key(const std::string& key, const std::vector<std::string>& known, const std::string& advice) {
  return fmt::format("there is no key '{}' here; {}", key, did_you_mean(key, known).value_or(advice));
}

class Reader {
 public:
  Reader(const std::string& path, std::vector<OptionSpec> specs)
      : manifest_{.path = path, .output = {{"output", "baked/{target}"}, path}}, specs_(std::move(specs)) {}

  Manifest read(const toml::table& root) {
    for (const auto& [key, node] : in_file_order(root)) read_top_level(key, *node);
    for (const Rule& rule : manifest_.rules) check_targets_exist(rule);
    return manifest_;
  }

  std::vector<ImageRule> read_image_rules(const toml::table& root) const {
    std::vector<ImageRule> rules;
    for (const auto& [key, node] : in_file_order(root)) {
      if (key != "rule" || !node->is_array()) fail(*node, "this file holds only rules; start each with [[rule]]");
      for (const toml::node& table : *node->as_array()) rules.push_back(read_image_rule(table));
    }
    return rules;
  }

 private:
  std::string place_of(const toml::node& node) const {
    return fmt::format("{}:{}", manifest_.path, node.source().begin.line);
  }

  [[noreturn]] void fail(const toml::node& node, const std::string& message) const {
    throw UsageError(fmt::format("{}: {}", place_of(node), message));
  }

  const toml::table& table_of(const std::string& key, const toml::node& node) const {
    if (!node.is_table()) fail(node, fmt::format("{0} must be a table; start it with [{0}]", key));
    return *node.as_table();
  }

  bool flag_of(const std::string& key, const toml::node& node) const {
    if (!node.is_boolean()) fail(node, key + " must be true or false, without quotes");
    return node.as_boolean()->get();
  }

  std::string path_of(const std::string& key, const toml::node& node) const {
    if (!node.is_string()) fail(node, key + " must be text in quotes");
    const std::string& text = node.as_string()->get();
    if (text.empty()) fail(node, key + " is empty; fill it in or remove it");
    if (std::any_of(text.begin(), text.end(), [](unsigned char c) { return c < ' '; })) {
      fail(node, key + " holds a control character; a backslash in double quotes is an escape, so use forward slashes");
    }
    check_path_is_supported(text);
    return with_forward_slashes(text);
  }

  /// One path, or a list of them.
  std::vector<std::string> paths_of(const std::string& key, const toml::node& node) const {
    if (!node.is_array()) return {path_of(key, node)};
    std::vector<std::string> paths;
    for (const toml::node& element : *node.as_array()) paths.push_back(path_of(key, element));
    if (paths.empty()) fail(node, key + " is empty; fill it in or remove it");
    return paths;
  }

  /// A value as it would stand on the command line, where lists have commas.
  std::string text_of(const OptionSpec& spec, const toml::node& node) const {
    if (node.is_string()) return node.as_string()->get();
    if (node.is_integer()) return fmt::format("{}", node.as_integer()->get());
    if (node.is_floating_point()) return fmt::format("{}", node.as_floating_point()->get());
    if (!node.is_array()) fail(node, fmt::format("{} takes {}, as text or a number", spec.name, spec.value_name));
    std::string list;
    for (const toml::node& element : *node.as_array()) list += (list.empty() ? "" : ",") + text_of(spec, element);
    return list;
  }

  /// `other_keys` are those that the table may have besides settings.
  void read_setting(const std::string& key, const toml::node& node, std::vector<std::string> other_keys,
                    std::vector<Placed>& options) const {
    const auto spec = std::find_if(specs_.begin(), specs_.end(), [&](const OptionSpec& s) { return s.name == key; });
    if (spec == specs_.end()) {
      for (const OptionSpec& known : specs_) other_keys.emplace_back(known.name);
      fail(node, no_such_key(key, other_keys, "keys are the long options in 'texbake --help'"));
    }
    if (node.value<std::string>() == kUnset) {
      options.push_back({{key, std::string(kUnset)}, place_of(node)});
      return;
    }
    std::vector<std::string> values;
    if (spec->value_name.empty()) {
      values = {flag_of(key, node) ? "true" : "false"};
    } else {
      values = names_a_file(*spec) ? paths_of(key, node) : std::vector{text_of(*spec, node)};
    }
    for (const std::string& value : values) {
      Recipe scratch;
      about(place_of(node), [&] { set_option(scratch, {key, value}); });
      options.push_back({{key, value}, place_of(node)});
    }
  }

  static bool names_a_file(const OptionSpec& spec) { return spec.value_name.find("FILE") != std::string_view::npos; }

  double importance_of(const toml::node& node) const {
    constexpr double kMost = 1e6;
    const std::string text = text_of({.name = "importance", .value_name = "N"}, node);
    const double importance = text == kUnset ? 1 : about(place_of(node), [&] { return parse_number(text); });
    if (!(importance >= 0 && importance <= kMost)) fail(node, "importance must be a number from 0 to 1000000");
    return importance;
  }

  ImageRule read_image_rule(const toml::node& table) const {
    ImageRule rule = {place_of(table)};
    for (const auto& [key, node] : in_file_order(table_of("[rule]", table))) {
      if (key == "match") {
        rule.patterns = paths_of(key, *node);
      } else if (key == "slot") {
        rule.slots = paths_of(key, *node);
      } else if (key == "skip") {
        rule.skip = flag_of(key, *node);
      } else {
        read_setting(key, *node, {"match", "slot", "skip"}, rule.options);
      }
    }
    if (rule.patterns.empty() && rule.slots.empty())
      fail(table, R"(a rule needs a match or a slot, such as slot = "normalTexture")");
    return rule;
  }

  Rule read_rule(const toml::node& table) const {
    Rule rule = {place_of(table)};
    for (const auto& [key, node] : in_file_order(table_of("[rule]", table))) {
      if (key == "match") {
        rule.patterns = paths_of(key, *node);
        rule.place = place_of(*node);
      } else if (key == "targets") {
        rule.targets = paths_of(key, *node);
      } else if (key == "skip") {
        rule.skip = flag_of(key, *node);
      } else if (key == "output") {
        rule.output = {{key, path_of(key, *node)}, place_of(*node)};
      } else if (key == "inputs") {
        rule.inputs = paths_of(key, *node);
      } else if (key == "importance") {
        rule.importance = importance_of(*node);
      } else if (key == "keep-originals") {
        rule.keeps_originals = flag_of(key, *node);
      } else if (key == "allow-outside") {
        rule.allows_outside = flag_of(key, *node);
      } else {
        read_setting(key, *node,
                     {"match", "targets", "skip", "output", "inputs", "importance", "keep-originals", "allow-outside"},
                     rule.options);
      }
    }
    if (rule.patterns.empty()) fail(table, "a rule needs a match, such as match = \"**/*_normal.png\"");
    return rule;
  }

  void read_target(const std::string& name, const toml::node& table) {
    if (name.empty() || name.find_first_of("/\\") != std::string::npos || name == "..")
      fail(table, "a target's name must be usable as a folder's");
    ManifestTarget& target = manifest_.targets.emplace_back(ManifestTarget{name});
    if (find_target(name) != nullptr) target.options.push_back({{"target", name}, place_of(table)});
    for (const auto& [key, node] : in_file_order(table_of("target." + name, table)))
      read_setting(key, *node, {}, target.options);
  }

  void read_top_level(const std::string& key, const toml::node& node) {
    if (key == "source" || key == "output") {
      for (size_t line = node.source().begin.line; line <= node.source().end.line; ++line)
        manifest_.lines_with_paths.push_back(line);
    }
    if (key == "source") {
      manifest_.source = path_of(key, node);
    } else if (key == "sources") {
      const std::string kinds = text_of(kSourcesOption, node);
      manifest_.sources = about(place_of(node), [&] { return parse_kinds(kinds); });
    } else if (key == "output") {
      manifest_.output = {{key, path_of(key, node)}, place_of(node)};
    } else if (key == "defaults") {
      for (const auto& [name, value] : in_file_order(table_of(key, node)))
        read_setting(name, *value, {}, manifest_.defaults);
    } else if (key == "target") {
      if (!node.is_table()) fail(node, "each target is a table; write [target.desktop], for example");
      for (const auto& [name, table] : in_file_order(*node.as_table())) read_target(name, *table);
    } else if (key == "rule") {
      if (!node.is_array()) fail(node, "start each rule with [[rule]], in double brackets");
      for (const toml::node& table : *node.as_array()) manifest_.rules.push_back(read_rule(table));
    } else {
      fail(node, no_such_key(key, {"source", "sources", "output", "defaults", "target", "rule"},
                             "options go under [defaults]"));
    }
  }

  void check_targets_exist(const Rule& rule) const {
    for (const std::string& name : rule.targets) {
      const auto has_name = [&](const ManifestTarget& target) { return target.name == name; };
      if (find_target(name) != nullptr || std::any_of(manifest_.targets.begin(), manifest_.targets.end(), has_name))
        continue;
      throw UsageError(
          fmt::format("{}: this rule is for the target '{}', but there is no [target.{}]", rule.place, name, name));
    }
  }

  Manifest manifest_;
  std::vector<OptionSpec> specs_;
};

}  // namespace

Manifest parse_manifest(std::string_view text, const std::string& path) {
  return Reader(path, recipe_options()).read(parse_toml(text, path));
}

std::vector<ImageRule> read_image_rules(const std::string& path, std::vector<OptionSpec> options) {
  return Reader(path, std::move(options)).read_image_rules(parse_toml(as_text(read_file(path).bytes()), path));
}

Manifest read_manifest(const std::string& path) { return parse_manifest(as_text(read_file(path).bytes()), path); }

}  // namespace texbake::cli
