// Bands of rows are deflated side by side. Each is a run of whole blocks that refers to no other, so together they are
// one stream, and the same on any number of threads.

#include <algorithm>

#include "deflate.h"
#include "images/readers.h"
#include "texbake/streaming.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

void add_chunk(ByteWriter& file, std::string_view type, Bytes content) {
  const uint32_t checksum = deflate_library::crc32(content, deflate_library::crc32(as_bytes(type)));
  file.u32(content.size()).text(type).append(content).u32(checksum);
}

/// Trying all five filters on every row would take most of the time. The difference from the left does nearly as well.
Buffer filtered(const Image& rows) {
  constexpr uint8_t kSubFilter = 1;
  const size_t size = rows.row_bytes();
  const size_t step = rows.pixel_bytes();
  const Buffer result((size + 1) * rows.height());
  for (int y = 0; y < rows.height(); ++y) {
    const uint8_t* row = rows.row(y);
    uint8_t* output = result.data() + y * (size + 1);
    *output++ = kSubFilter;
    std::transform(row + step, row + size, row, std::copy_n(row, step, output), std::minus<>());
  }
  return result;
}

/// Decoded textures are for looking at, so speed counts for more than size.
Buffer deflated(const Buffer& rows, bool is_last) {
  constexpr size_t kRoomForHeaders = 1024;
  const Buffer output(rows.size() + rows.size() / 8 + kRoomForHeaders);
  return output.first(deflate_library::deflate_alone(rows.bytes(), is_last, output.bytes()));
}

struct Band {
  ByteWriter chunk{Endian::Big};
  uint32_t adler = 1;
  size_t size = 0;
};

/// The Adler-32 checksum of two texts joined, from RFC 1950's two sums: each byte of the second adds the first's total
/// to the running one.
uint32_t joined_adler(uint32_t first, const Band& second) {
  constexpr uint64_t kModulus = 65521;
  const uint64_t carried = (first & 0xFFFF) + kModulus - 1;
  const uint64_t total = (carried + (second.adler & 0xFFFF)) % kModulus;
  const uint64_t running = ((first >> 16) + (second.adler >> 16) + second.size % kModulus * carried) % kModulus;
  return running << 16 | total;
}

ByteWriter opening_of(const LazyImage& image) {
  constexpr std::array kColorTypes = {0, 4, 2, 6};
  constexpr std::array<uint8_t, 2> kZlibHeader = {0x78, 0x01};
  ByteWriter header(Endian::Big);
  header.u32(image.width()).u32(image.height()).u8(8).u8(kColorTypes[image.channels() - 1]).zeros(3);
  ByteWriter file(Endian::Big);
  add_chunk(file.text(kPngMagic), "IHDR", header.bytes());
  add_chunk(file, "IDAT", kZlibHeader);
  return file;
}

}  // namespace

void write_png(const LazyImage& image, const ByteSink& sink) {
  const LazyImage bytes = convert(image, image.channels(), SampleType::U8);
  const int band_rows = std::max(8, static_cast<int>(kBandPixels) / image.width() / 8 * 8);
  // A few for each thread at a time, so that the file need not be held whole.
  const int rows_at_once = band_rows * 8 * thread_count();
  sink(opening_of(image).bytes());
  uint32_t adler = 1;
  for (int top = 0; top < image.height(); top += rows_at_once) {
    std::vector<Band> bands((std::min(rows_at_once, image.height() - top) + band_rows - 1) / band_rows);
    parallel_in_order(bands.size(), [&](size_t i) {
      const int first = top + static_cast<int>(i) * band_rows;
      const int end = std::min(image.height(), first + band_rows);
      const Buffer rows = filtered(bytes.rows(first, end));
      bands[i].adler = deflate_library::adler32(rows.bytes());
      bands[i].size = rows.size();
      add_chunk(bands[i].chunk, "IDAT", deflated(rows, end == image.height()).bytes());
    });
    for (const Band& band : bands) {
      sink(band.chunk.bytes());
      adler = joined_adler(adler, band);
    }
  }
  ByteWriter closing(Endian::Big);
  add_chunk(closing, "IDAT", ByteWriter(Endian::Big).u32(adler).bytes());
  add_chunk(closing, "IEND", {});
  sink(closing.bytes());
}

std::vector<uint8_t> write_png(const LazyImage& image) {
  std::vector<uint8_t> file;
  write_png(image, [&](Bytes piece) { file.insert(file.end(), piece.begin(), piece.end()); });
  return file;
}

}  // namespace texbake
