#include <vector>

#include "byte_io.h"
#include "deflate.h"
#include "fuzz.h"
#include "texbake/formats/image_file.h"

namespace texbake::fuzz {
namespace {

/// Otherwise hardly any mutation of a PNG file would get past its checksums.
void repair_png_checksums(std::vector<uint8_t>& file) {
  ByteReader reader(file, "PNG", Endian::Big);
  reader.seek(8);
  while (reader.remaining() > 0) {
    const Bytes chunk = reader.take(uint64_t{reader.u32()} + 4);
    const uint32_t checksum = deflate_library::crc32(chunk);
    reader.u32();
    for (size_t i = 0; i < 4; ++i) file[reader.position() - 1 - i] = static_cast<uint8_t>(checksum >> 8 * i);
  }
}

}  // namespace

void consume(Bytes input) {
  std::vector<uint8_t> file(input.begin(), input.end());
  if (starts_with(file, "\x89PNG")) repair_png_checksums(file);
  const std::optional<ImageSize> size = peek_image_size(file);
  if (!size || size->extent.area() <= kMostPixels) find_transparency(read_image(file));
}

}  // namespace texbake::fuzz
