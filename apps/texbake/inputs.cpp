#include "inputs.h"

#include <algorithm>

#include "files.h"
#include "texbake/formats/bake_files.h"

namespace texbake::cli {

Bytes InputFiles::bytes(const std::string& path) {
  File& file = files_[path];
  if (file.provided) return *file.provided;
  if (!file.bytes) file.bytes = read_file(path);
  return file.bytes->bytes();
}

Input& InputFiles::opened(const std::string& path, const ReadOptions& options) {
  File& file = files_[path];
  if (file.input && serves({path}, options)) return *file.input;
  const Bytes content = bytes(path);
  file.input = about(path, [&] { return open_input(content, file.bytes.value_or(Buffer()), path, options); });
  file.options = options;
  file.bytes.reset();
  return *file.input;
}

const Input& InputFiles::input(const std::string& path, const ReadOptions& options) {
  Input& input = opened(path, options);
  about(path, [&] { input.finish_reading(); });
  return input;
}

bool InputFiles::serves(const std::vector<std::string>& paths, const ReadOptions& options) const {
  return std::all_of(paths.begin(), paths.end(), [&](const std::string& path) {
    const auto found = files_.find(path);
    if (found == files_.end()) return false;
    const File& file = found->second;
    const bool may_lack_levels = file.input && file.input->texture() != nullptr && !file.input->warnings.empty();
    return may_lack_levels ? file.options == options : file.options.layer == options.layer;
  });
}

Inputs InputFiles::gather(const std::vector<std::string>& paths, const Recipe& recipe) {
  const ReadOptions options = read_options_of(recipe);
  Inputs inputs;
  for (const std::string& path : paths)
    inputs.images.push_back(paths.size() == 1 ? opened(path, options) : input(path, options));
  for (const std::string& name : named_inputs(recipe)) inputs.named[name] = input(name);
  return inputs;
}

}  // namespace texbake::cli
