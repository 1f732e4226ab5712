#pragma once

#include <deque>
#include <string>
#include <vector>

#include "texbake.h"
#include "texbake/plan.h"

namespace texbake::capi {

/// A texbake_result together with all that it points to.
class Result : public texbake_result {
 public:
  /// Describes the plan's outputs, which have no bytes yet.
  Result(const Plan& plan, bool has_files);
  Result(const Texture& texture, const std::vector<Diagnostic>& reading_warnings);
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;

  void set_blocks(size_t output, const Texture& texture);
  void set_borrowed_blocks(size_t output, const uint8_t* blocks);
  void set_file(size_t output, std::vector<uint8_t> file);

 private:
  struct Entry {
    texbake_texture description = {};
    std::vector<texbake_surface> surfaces;
    std::string file_ending;
    std::optional<Texture> texture;
    std::vector<uint8_t> file;
  };

  texbake_texture& add_texture(const TextureInfo& info, std::string file_ending);
  void add_warnings(const std::vector<Diagnostic>& diagnostics);

  // A deque leaves its elements where they are.
  std::deque<Entry> entries_;
  std::vector<const texbake_texture*> descriptions_;
  std::deque<std::string> warning_texts_;
  std::vector<const char*> warning_pointers_;
};

}  // namespace texbake::capi
