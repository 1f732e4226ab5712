#pragma once

// Whole files in and out. "-" stands for standard input or output. Errors name the file.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "texbake/error.h"
#include "texbake/formats/container.h"
#include "texbake/formats/text_bytes.h"

namespace texbake::cli {

inline constexpr std::string_view kStandardStream = "-";

Buffer read_file(const std::string& path);

/// Up to `size` bytes from the start of a regular file. Nothing if it cannot be read.
std::optional<Buffer> try_read_file(const std::string& path, size_t size = SIZE_MAX);

/// Creates the folders on the way to a file.
void create_parent_folders(const std::string& path);

/// Writes what `produce` gives to its sink, and returns the size. The file appears whole or not at all.
size_t write_file(const std::string& path, const std::function<void(const ByteSink&)>& produce);
size_t write_file(const std::string& path, Bytes bytes);

void remove_file(const std::string& path);

/// Writes to standard output, and throws if that fails.
void print(std::string_view text);

/// Sixteen hexadecimal digits that no other run will choose.
std::string random_name();

bool is_folder(const std::string& path);

/// Lower case, without the dot.
std::string extension_of(const std::string& path);

/// Throws UsageError if an output is one of the inputs, or two outputs are the same file.
void check_outputs_are_separate(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs);

}  // namespace texbake::cli
