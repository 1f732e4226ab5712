#pragma once

// The entries to the two readers whose libraries take milliseconds to load. The formats library holds them like any
// other code. The program defines them anew, to load that code as a module when a file first needs it: see
// apps/texbake/modules.cpp. They have C's names so that it can look them up.

#include <string>
#include <vector>

#include "texbake/formats/image_file.h"

namespace texbake {

/// Which channels of an EXR file go into an image of its data window.
struct ExrSelection {
  int part = 0;
  /// One for each of the image's. An empty name stands for a channel of zeros.
  std::vector<std::string> channels;
  /// Set if that layer holds luminance and chroma, which become RGB.
  std::optional<std::string> chroma_layer;
};

extern "C" {
void texbake_decode_exr(Bytes file, const ExrSelection& selection, Image& image);
/// With `source` null, reads only the size.
void texbake_read_tiff(Bytes file, ImageSize& size, SourceImage* source);
}

}  // namespace texbake
