#pragma once

#include <optional>
#include <vector>

#include "texbake/image.h"

namespace texbake {

/// Decodes a source image, recognised by its content. Samples are as stored: colour tags and EXIF orientation change
/// nothing. Throws Error for a file that is damaged, too large or of another kind.
Image read_image(Bytes file);

struct ImageSize {
  Extent extent;
  SampleType type = SampleType::U8;
};

/// From the header alone, which `start` must hold whole. Nothing if it does not, or if the file is no image.
std::optional<ImageSize> peek_image_size(Bytes start);

/// True for OpenEXR, whose colour is multiplied by alpha by definition.
bool is_premultiplied_image(Bytes file);

/// Samples are rounded to 8 bits.
std::vector<uint8_t> write_png(const Image& image);
/// 32-bit floats, which keep every sample type whole.
std::vector<uint8_t> write_exr(const Image& image);
/// Radiance HDR, which has no alpha and no negative values.
std::vector<uint8_t> write_radiance(const Image& image);

}  // namespace texbake
