#pragma once

// Reads the files that commands take. Errors name the file.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "texbake/formats/read_options.h"
#include "texbake/source.h"

namespace texbake::cli {

/// Reads and decodes each file once, however many outputs it goes into.
class InputFiles {
 public:
  /// The file's bytes, which are kept only until it is decoded.
  Bytes bytes(const std::string& path);
  /// Has a name stand for these bytes, which must last as long as this object, and not for a file.
  void provide(const std::string& name, Bytes content) { files_[name].provided = content; }
  const Input& input(const std::string& path, const ReadOptions& options = {});

  /// Whether what was decoded of these files is what the options would give.
  bool serves(const std::vector<std::string>& paths, const ReadOptions& options) const;

  /// These files, and those that the recipe names. One that stands alone is decoded only as the bake asks for its rows.
  Inputs gather(const std::vector<std::string>& paths, const Recipe& recipe);

 private:
  struct File {
    std::optional<Bytes> provided;
    std::optional<Buffer> bytes;
    std::optional<Input> input;
    ReadOptions options;
  };

  Input& opened(const std::string& path, const ReadOptions& options);

  std::map<std::string, File> files_;
};

}  // namespace texbake::cli
