// Stands in for the EXR reader and writer in a build without OpenEXR.

#ifndef TEXBAKE_WITH_OPENEXR
#include "images/readers.h"

namespace texbake {

ImageSize peek_exr_size(Bytes /*start*/) { throw_missing_library("EXR", "OpenEXR", "Radiance HDR or TIFF"); }

SourceImage read_exr(Bytes /*file*/, const ReadOptions& /*options*/) {
  throw_missing_library("EXR", "OpenEXR", "Radiance HDR or TIFF");
}

std::vector<uint8_t> write_exr(const Image& /*image*/) { throw_missing_library("EXR", "OpenEXR", "Radiance HDR"); }

}  // namespace texbake
#endif
