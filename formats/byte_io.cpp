#include "byte_io.h"

#include "texbake/error.h"

namespace texbake {

void throw_truncated(std::string_view kind) {
  throw Error(Code::DamagedFile, phrase("the {} file is truncated: it ends before its data does", kind),
              "copy or export it again");
}

void throw_damaged(std::string_view kind, std::string_view cause) {
  throw Error(Code::DamagedFile, phrase("the {} file is damaged: {}", kind, cause), "copy or export it again");
}

void throw_too_little_data(std::string_view kind) { throw_damaged(kind, "it has too little image data for its size"); }

void throw_unsupported(std::string_view kind, std::string_view feature) {
  throw Error(Code::UnsupportedFile, phrase("the {} file uses {}, which texbake cannot read", kind, feature),
              "export it as PNG, or for HDR as EXR");
}

Diagnostic flaw(std::string_view kind, std::string_view cause) {
  return {Code::FlawedFile, phrase("the {} file has every pixel, but is flawed: {}", kind, cause),
          "export it again to be rid of this warning"};
}

ByteWriter& ByteWriter::append(Bytes more) {
  bytes_.insert(bytes_.end(), more.begin(), more.end());
  return *this;
}

}  // namespace texbake
