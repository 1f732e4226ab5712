#pragma once

// Finds the sources below a folder.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "texbake/options.h"

namespace texbake::cli {

inline constexpr OptionSpec kSourcesOption = {
    "sources", 0, "EXT,...", "The kinds of file that a folder gives. Default: png, jpg, jpeg, tga, bmp, hdr, exr"};

/// Extensions, in lower case and without the dot.
using Kinds = std::vector<std::string>;

Kinds default_kinds();
/// Those of all images that can be read.
Kinds image_kinds();
Kinds texture_kinds();
bool has_kind(const Kinds& kinds, const std::string& path);

/// From such text as "png,dds". Throws UsageError for a kind that cannot be read.
Kinds parse_kinds(std::string_view text);

/// How many files there are of each kind.
using KindCounts = std::map<std::string, size_t>;

/// Such as "12 .dds, 3 .txt". Kinds that could be baked come first.
std::string describe_kinds(const KindCounts& counts);
/// Those among the counted kinds that could be baked, as --sources takes them. Empty if there are none.
std::string readable_kinds(const KindCounts& counts);

struct Listing {
  /// Sorted, relative to the folder and with forward slashes.
  std::vector<std::string> names;
  /// Every folder that was searched.
  std::vector<std::string> folders;
  KindCounts passed_over;
};

/// Hidden files and folders, and the `excluded` folders, are neither listed nor counted.
Listing list_sources(const std::string& folder, const Kinds& kinds, const std::vector<std::string>& excluded = {});

/// Files, and the sources in folders, with the names that they have in a tree that mirrors them.
struct Mirror {
  /// One for each of the listing's names, which are sorted within each input.
  std::vector<std::string> paths;
  Listing listing;
};

/// Throws Error if there is no source at all.
Mirror mirror_of(const std::vector<std::string>& inputs, const Kinds& kinds, const std::string& output_folder);

/// Throws Error if the folder has no source, naming what it has instead.
void check_found_something(const Listing& listing, const std::string& folder);

}  // namespace texbake::cli
