#include <cstdlib>

#include "images/readers.h"

namespace texbake {

Image read_bmp(Bytes file) {
  constexpr uint32_t kOs2HeaderSize = 12, kUncompressed = 0, kBitFields = 3;
  ByteReader reader(file, "BMP");
  reader.seek(10);
  const uint32_t pixels_offset = reader.u32();
  const bool is_os2 = reader.u32() == kOs2HeaderSize;
  const auto read_side = [&]() -> int64_t { return is_os2 ? reader.u16() : static_cast<int32_t>(reader.u32()); };
  const int64_t width = read_side();
  const int64_t height = std::abs(read_side());  // Negative means top row first.
  check_size_limits(width, height, SampleType::U8);
  reader.u16();
  const uint16_t bits = reader.u16();
  if (const uint32_t compression = is_os2 ? kUncompressed : reader.u32();
      compression != kUncompressed && compression != kBitFields) {
    throw_unsupported("BMP", "run-length or other compression");
  }
  if (bits == 0) throw_damaged("BMP", "its pixel size is invalid");
  const size_t row_bytes = (width * bits + 7) / 8;
  reader.seek(pixels_offset);
  reader.require(round_up(row_bytes, 4) * (height - 1) + row_bytes);
  return decode_with_stb(file, "BMP", SampleType::U8);
}

}  // namespace texbake
