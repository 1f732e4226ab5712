#include <bit>

#include "images/exr_chunks.h"
#include "images/readers.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr ExrCompression kCompression = ExrCompression::Zip;
constexpr int kChunkRows = rows_per_chunk(kCompression);

/// The attributes that every file must have. Channels are listed by name: A, B, G, R.
ByteWriter header_for(Extent extent, int channels) {
  constexpr uint32_t kVersion = 2, kFloat = 2, kOne = std::bit_cast<uint32_t>(1.0f);
  ByteWriter list;
  for (int c = channels - 1; c >= 0; --c) list.u8("RGBA"[c]).u8(0).u32(kFloat).u32(0).u32(1).u32(1);
  ByteWriter window;
  window.u32(0).u32(0).u32(extent.width - 1).u32(extent.height - 1);
  ByteWriter header;
  header.text(kExrMagic).u32(kVersion);
  const auto add = [&](std::string_view name, std::string_view type, const ByteWriter& value) {
    header.text(name).u8(0).text(type).u8(0).u32(value.size()).append(value.bytes());
  };
  add("channels", "chlist", list.u8(0));
  add("compression", "compression", ByteWriter().u8(static_cast<uint8_t>(kCompression)));
  add("dataWindow", "box2i", window);
  add("displayWindow", "box2i", window);
  add("lineOrder", "lineOrder", ByteWriter().u8(0));
  add("pixelAspectRatio", "float", ByteWriter().u32(kOne));
  add("screenWindowCenter", "v2f", ByteWriter().zeros(8));
  add("screenWindowWidth", "float", ByteWriter().u32(kOne));
  return header.u8(0);
}

Buffer chunk_of(const Image& floats) {
  const int channels = floats.channels();
  const int width = floats.width();
  const Buffer chunk(floats.row_bytes() * floats.height());
  auto* sample = reinterpret_cast<float*>(chunk.data());
  for (int y = 0; y < floats.height(); ++y) {
    const auto* row = floats.row<float>(y);
    for (int c = channels - 1; c >= 0; --c) {
      for (int x = 0; x < width; ++x) *sample++ = row[x * channels + c];
    }
  }
  return chunk;
}

}  // namespace

std::vector<uint8_t> write_exr(const Image& image) {
  const int channels = image.has_alpha_channel() ? 4 : 3;
  // Each is its first row's number, its size and its data.
  std::vector<ByteWriter> chunks(round_up(image.height(), kChunkRows) / kChunkRows);
  parallel_for(chunks.size(), [&](size_t i) {
    const int top = static_cast<int>(i) * kChunkRows;
    const Image rows = image.crop(0, top, {image.width(), std::min(kChunkRows, image.height() - top)});
    const Buffer stored = zip_exr_chunk(chunk_of(convert(rows, channels, SampleType::F32)));
    chunks[i].u32(top).u32(stored.size()).append(stored.bytes());
  });
  ByteWriter file = header_for(image.extent(), channels);
  size_t offset = file.size() + 8 * chunks.size();
  for (const ByteWriter& chunk : chunks) {
    file.u64(offset);
    offset += chunk.size();
  }
  file.reserve(offset);
  for (ByteWriter& chunk : chunks) file.append(chunk.release());
  return file.release();
}

}  // namespace texbake
