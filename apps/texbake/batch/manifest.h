#pragma once

#include <optional>
#include <string>
#include <vector>

#include "batch/batch.h"

namespace texbake::cli {

struct ManifestTarget {
  std::string name;
  std::vector<Placed> options;
};

struct Rule {
  /// Such as "texbake.toml:12".
  std::string place;
  std::vector<std::string> patterns;
  /// Empty for all.
  std::vector<std::string> targets;
  std::optional<bool> skip;
  std::optional<Placed> output;
  std::optional<std::vector<std::string>> inputs;
  std::optional<double> importance;
  /// For models.
  std::optional<bool> keeps_originals;
  std::optional<bool> allows_outside;
  std::vector<Placed> options;
};

/// A manifest as it is written, with each key and value checked by itself. Paths have forward slashes.
struct Manifest {
  std::string path;
  std::string source = ".";
  Kinds sources = default_kinds();
  Placed output;
  /// Those that hold the keys `source` and `output`, counting from 1.
  std::vector<size_t> lines_with_paths;
  std::vector<Placed> defaults;
  std::vector<ManifestTarget> targets;
  std::vector<Rule> rules;
};

/// Throws a UsageError that names the line of a mistake.
Manifest read_manifest(const std::string& path);
Manifest parse_manifest(std::string_view text, const std::string& path);

/// A file of [[rule]] tables for the images of a model, which may set these options.
std::vector<ImageRule> read_image_rules(const std::string& path, std::vector<OptionSpec> options);

}  // namespace texbake::cli
