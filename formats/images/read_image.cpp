#include "images/modules.h"
#include "images/readers.h"
#include "texbake/error.h"
#include "texbake/formats/image_file.h"

namespace texbake {
namespace {

struct Reader {
  ImageSize (*peek_size)(Bytes start);
  OpenImage (*open)(Bytes file, const ReadOptions& options);
};

template <SourceImage (*kRead)(Bytes, const ReadOptions&)>
OpenImage at_once(Bytes file, const ReadOptions& options) {
  return {kRead(file, options)};
}

bool is_tiff(Bytes file) {
  using namespace std::string_view_literals;
  return starts_with(file, "II*\0"sv) || starts_with(file, "MM\0*"sv) || starts_with(file, "II+\0"sv) ||
         starts_with(file, "MM\0+"sv);
}

ImageSize peek_tiff_size(Bytes start) {
  ImageSize size;
  texbake_read_tiff(start, size, nullptr);
  return size;
}

SourceImage read_tiff(Bytes file, const ReadOptions& /*options*/) {
  ImageSize size;
  SourceImage source;
  texbake_read_tiff(file, size, &source);
  return source;
}

Reader reader_for(Bytes file) {
  if (file.empty()) throw Error("the file is empty; export the image again");
  if (starts_with(file, kPngMagic)) return {peek_png_size, open_png};
  if (starts_with(file, "\xFF\xD8\xFF")) return {peek_jpeg_size, open_jpeg};
  if (starts_with(file, "BM")) return {peek_bmp_size, at_once<read_bmp>};
  if (starts_with(file, "#?")) return {peek_radiance_size, at_once<read_radiance>};
  if (starts_with(file, kExrMagic)) return {peek_exr_size, at_once<read_exr>};
  if (is_tiff(file)) return {peek_tiff_size, at_once<read_tiff>};
  if (starts_with(file, "GIF8")) return {peek_gif_size, at_once<read_gif>};
  if (starts_with(file, "8BPS")) return {peek_psd_size, at_once<read_psd>};
  if (starts_with(file, "RIFF") && file.size() >= 12 && starts_with(file.subspan(8), "WEBP"))
    return {peek_webp_size, at_once<read_webp>};
  if (starts_with(file, "version https://git-lfs")) {
    throw Error("the file is a Git LFS pointer, not the image; run 'git lfs pull'");
  }
  if (file.size() > 4 && starts_with(file.subspan(1), "PNG")) {
    throw_damaged("PNG", "its signature was changed, as by a transfer in text mode");
  }
  if (looks_like_tga(file)) return {peek_tga_size, at_once<read_tga>};
  throw Error(
      "the file is no PNG, JPEG, TGA, BMP, TIFF, WebP, GIF, PSD, Radiance HDR or EXR image; export it as one of these");
}

}  // namespace

Diagnostic only_first_read(std::string_view kind, std::string_view unit) {
  return {Code::PartUnread, phrase("only the first {} of the {} file was read", unit, kind),
          "export each that you need by itself"};
}

void throw_missing_library(std::string_view kind, std::string_view library, std::string_view other_kind) {
  throw Error(Code::UnsupportedFile, phrase("this texbake was built without {}, which {} files need", library, kind),
              phrase("build it with that library, or export the image as {}", other_kind));
}

Image without_padding_for_alpha(const Image& image) {
  if (image.channels() != 4) return image;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      if (image.row(y)[x * 4 + 3] != 0) return image;
    }
  }
  return convert(image, 3, image.type());
}

std::optional<ImageSize> peek_image_size(Bytes start) {
  try {
    return reader_for(start).peek_size(start);
  } catch (const Error&) {
    return std::nullopt;
  }
}

OpenImage open_image(Bytes file, const ReadOptions& options) { return reader_for(file).open(file, options); }

SourceImage read_source_image(Bytes file, const ReadOptions& options) {
  auto [source, decoder] = open_image(file, options);
  if (decoder == nullptr) return source;
  const std::shared_ptr<RowFeed> feed = feed_from(std::move(decoder), source.image.height(), {});
  LazyImage(source.image, feed).whole();
  source.warnings = feed->warnings();
  return source;
}

Image read_image(Bytes file) { return read_source_image(file).image; }

}  // namespace texbake
