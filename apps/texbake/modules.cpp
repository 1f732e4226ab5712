// These take the place of the formats library's own, so that only the bakes that need OpenEXR's C++ library or libtiff
// wait for them to load. Together they would add 3 ms to every start.

#include "images/modules.h"

#include "platform.h"

namespace texbake {

void texbake_decode_exr(Bytes file, const ExrSelection& selection, Image& image) {
  static void* const function = cli::module_function("texbake-exr", "texbake_decode_exr");
  reinterpret_cast<decltype(&texbake_decode_exr)>(function)(file, selection, image);
}

void texbake_read_tiff(Bytes file, ImageSize& size, SourceImage* source) {
  static void* const function = cli::module_function("texbake-tiff", "texbake_read_tiff");
  reinterpret_cast<decltype(&texbake_read_tiff)>(function)(file, size, source);
}

}  // namespace texbake
