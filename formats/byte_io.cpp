#include "byte_io.h"

#include <fmt/core.h>

#include "texbake/error.h"

namespace texbake {

void throw_truncated(std::string_view kind) {
  throw Error(fmt::format("the {} file is truncated: it ends before its data does; copy or export it again", kind));
}

void throw_damaged(std::string_view kind, std::string_view cause) {
  throw Error(fmt::format("the {} file is damaged: {}; copy or export it again", kind, cause));
}

void throw_too_little_data(std::string_view kind) { throw_damaged(kind, "it has too little image data for its size"); }

void throw_unsupported(std::string_view kind, std::string_view feature) {
  throw Error(
      fmt::format("the {} file uses {}, which texbake cannot read; export it as PNG or in a format that "
                  "'texbake formats' lists",
                  kind, feature));
}

ByteWriter& ByteWriter::append(Bytes more) {
  bytes_.insert(bytes_.end(), more.begin(), more.end());
  return *this;
}

}  // namespace texbake
