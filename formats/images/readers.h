#pragma once

// One reader for each kind of source image. read_image.cpp chooses among them.

#include "byte_io.h"
#include "images/row_decoder.h"
#include "texbake/error.h"
#include "texbake/formats/image_file.h"

namespace texbake {

inline constexpr std::string_view kPngMagic = "\x89PNG\r\n\x1A\n", kExrMagic = "v/1\x01";

/// With a decoder, the image's rows and the warnings are still to come from it.
struct OpenImage {
  SourceImage source;
  std::unique_ptr<RowDecoder> decoder;
};

/// For any kind. The file must outlive the decoder.
OpenImage open_image(Bytes file, const ReadOptions& options);

OpenImage open_png(Bytes file, const ReadOptions& options);
OpenImage open_jpeg(Bytes file, const ReadOptions& options);
SourceImage read_bmp(Bytes file, const ReadOptions& options);
SourceImage read_radiance(Bytes file, const ReadOptions& options);
SourceImage read_exr(Bytes file, const ReadOptions& options);
SourceImage read_gif(Bytes file, const ReadOptions& options);
SourceImage read_psd(Bytes file, const ReadOptions& options);
SourceImage read_webp(Bytes file, const ReadOptions& options);
/// TGA has no signature, so this goes by whether the header makes sense.
bool looks_like_tga(Bytes file);
SourceImage read_tga(Bytes file, const ReadOptions& options);

/// Each throws Error unless `start` holds a whole and valid header.
ImageSize peek_png_size(Bytes start);
ImageSize peek_jpeg_size(Bytes start);
ImageSize peek_bmp_size(Bytes start);
ImageSize peek_radiance_size(Bytes start);
ImageSize peek_exr_size(Bytes start);
ImageSize peek_gif_size(Bytes start);
ImageSize peek_psd_size(Bytes start);
ImageSize peek_webp_size(Bytes start);
ImageSize peek_tga_size(Bytes start);

/// `unit` is such as "frame".
Diagnostic only_first_read(std::string_view kind, std::string_view unit);
[[noreturn]] void throw_missing_library(std::string_view kind, std::string_view library,
                                        std::string_view other_kind = "PNG");

/// For files that do not declare alpha. Many programs save it there all the same, but a fourth byte that is 0 in every
/// pixel is only padding.
Image without_padding_for_alpha(const Image& image);

}  // namespace texbake
