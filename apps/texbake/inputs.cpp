#include "inputs.h"

#include "files.h"
#include "texbake/formats/bake_files.h"

namespace texbake::cli {

Bytes InputFiles::bytes(const std::string& path) {
  std::optional<Buffer>& bytes = files_[path].bytes;
  if (!bytes) bytes = read_file(path);
  return bytes->bytes();
}

Input& InputFiles::opened(const std::string& path) {
  File& file = files_[path];
  if (file.input) return *file.input;
  const Bytes content = bytes(path);
  file.input = about(path, [&] { return open_input(content, *file.bytes, path); });
  file.bytes.reset();
  return *file.input;
}

const Input& InputFiles::input(const std::string& path) {
  Input& input = opened(path);
  about(path, [&] { input.finish_reading(); });
  return input;
}

Inputs InputFiles::gather(const std::vector<std::string>& paths, const Recipe& recipe) {
  Inputs inputs;
  for (const std::string& path : paths) inputs.images.push_back(paths.size() == 1 ? opened(path) : input(path));
  for (const std::string& name : named_inputs(recipe)) inputs.named[name] = input(name);
  return inputs;
}

}  // namespace texbake::cli
