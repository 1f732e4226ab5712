#pragma once

#include <optional>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/formats/byte_sink.h"
#include "texbake/formats/read_options.h"
#include "texbake/lazy_image.h"

namespace texbake {

/// An image, with what its file says of it.
struct SourceImage {
  Image image;
  /// Colour is multiplied by alpha.
  bool premultiplied = false;
  /// Flaws that cost no pixel, and parts of the file that were left out.
  std::vector<Diagnostic> warnings;
};

/// Decodes a source image, recognised by its content. Samples are as stored: colour tags and EXIF orientation change
/// nothing. Throws Error for a file that is damaged, too large or of another kind.
SourceImage read_source_image(Bytes file, const ReadOptions& options = {});
/// The pixels alone.
Image read_image(Bytes file);

struct ImageSize {
  Extent extent;
  SampleType type = SampleType::U8;
};

/// From the header alone, which `start` must hold whole. Nothing if it does not, or if the file is no image.
std::optional<ImageSize> peek_image_size(Bytes start);

/// Samples are rounded to 8 bits. The pixels are the same on every CPU, though the compressed bytes may not be.
std::vector<uint8_t> write_png(const LazyImage& image);
void write_png(const LazyImage& image, const ByteSink& sink);
/// 32-bit floats, which keep every sample type whole.
std::vector<uint8_t> write_exr(const Image& image);
/// Radiance HDR, which has no alpha and no negative values.
std::vector<uint8_t> write_radiance(const Image& image);

}  // namespace texbake
