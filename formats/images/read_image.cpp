#include "images/readers.h"
#include "texbake/error.h"
#include "texbake/formats/image_file.h"

namespace texbake {

constexpr std::string_view kExrMagic = "v/1\x01";

bool is_premultiplied_image(Bytes file) { return starts_with(file, kExrMagic); }

std::optional<ImageSize> peek_image_size(Bytes start) {
  auto* peek = peek_size_with_stb;
  if (starts_with(start, kExrMagic)) peek = peek_exr_size;
  if (starts_with(start, "\xFF")) peek = peek_jpeg_size;
  const std::optional<ImageSize> size = peek(start);
  const auto is_valid = [](int side) { return side >= 1 && side <= kMaxSide; };
  return size && is_valid(size->extent.width) && is_valid(size->extent.height) ? size : std::nullopt;
}

Image read_image(Bytes file) {
  if (file.empty()) throw Error("the file is empty; export the image again");
  if (starts_with(file, "\x89PNG\r\n\x1A\n")) return read_png(file);
  if (starts_with(file, "\xFF\xD8\xFF")) return read_jpeg(file);
  if (starts_with(file, "BM")) return read_bmp(file);
  if (starts_with(file, "#?")) return read_radiance(file);
  if (starts_with(file, kExrMagic)) return read_exr(file);
  if (starts_with(file, "version https://git-lfs")) {
    throw Error("the file is a Git LFS pointer, not the image; run 'git lfs pull'");
  }
  if (file.size() > 4 && starts_with(file.subspan(1), "PNG")) {
    throw_damaged("PNG", "its signature was changed, as by a transfer in text mode");
  }
  if (looks_like_tga(file)) return read_tga(file);
  throw Error("the file is no PNG, JPEG, TGA, BMP, Radiance HDR or EXR image; export it as one of these");
}

}  // namespace texbake
