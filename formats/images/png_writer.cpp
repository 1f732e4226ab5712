#include <libdeflate.h>

#include "deflate.h"
#include "images/readers.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// Choosing among the five filters for each row would take most of the time, and this one does nearly as well.
Buffer rows_less_left_neighbours(const Image& image) {
  constexpr uint8_t kSubFilter = 1;
  const size_t size = image.row_bytes();
  const size_t step = image.pixel_bytes();
  const Buffer rows((1 + size) * image.height());
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      const uint8_t* row = image.row(y);
      uint8_t* filtered = rows.data() + y * (1 + size);
      *filtered++ = kSubFilter;
      std::transform(row + step, row + size, row, std::copy_n(row, step, filtered), std::minus<>());
    }
  });
  return rows;
}

void add_chunk(ByteWriter& file, std::string_view type, Bytes data) {
  file.u32(data.size()).text(type).append(data);
  const Bytes checked = file.bytes().last(type.size() + data.size());
  file.u32(libdeflate_crc32(0, checked.data(), checked.size()));
}

}  // namespace

std::vector<uint8_t> write_png(const Image& image) {
  constexpr std::array kColorTypeByChannels = {0, 4, 2, 6};
  constexpr size_t kRoomBesideData = 64;
  const Buffer data =
      deflate_quickly(rows_less_left_neighbours(convert(image, image.channels(), SampleType::U8)).bytes());
  ByteWriter header(Endian::Big);
  header.u32(image.width()).u32(image.height()).u8(8).u8(kColorTypeByChannels[image.channels() - 1]).zeros(3);
  ByteWriter file(Endian::Big);
  file.reserve(data.size() + kRoomBesideData);
  add_chunk(file.text(kPngMagic), "IHDR", header.bytes());
  add_chunk(file, "IDAT", data.bytes());
  add_chunk(file, "IEND", {});
  return file.release();
}

}  // namespace texbake
