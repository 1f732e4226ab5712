// Reads OpenEXR files of one part, in rows or tiles. Of a file with mipmaps, it takes the top level.

#include <cstring>

#include "codecs/half.h"
#include "deflate.h"
#include "images/exr_chunks.h"
#include "images/readers.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "EXR";
constexpr uint32_t kTiled = 0x200, kDeep = 0x800, kMultipart = 0x1000;
constexpr uint32_t kInteger = 0, kHalf = 1, kFloat = 2;

struct Channel {
  std::string_view name;
  uint32_t type;
  /// The bytes that the channels before it take for one pixel.
  size_t offset;
};

struct Header {
  std::vector<Channel> channels;
  std::vector<int> sample_sizes;
  size_t pixel_bytes = 0;
  ExrCompression compression = ExrCompression::None;
  /// The number of the first row.
  int64_t top = 0;
  Extent extent;
  Extent chunk_extent;
  bool is_tiled = false;
  bool has_levels = false;
};

void read_channels(ByteReader list, Header& header) {
  for (std::string_view name = list.text_until('\0'); !name.empty(); name = list.text_until('\0')) {
    const uint32_t type = list.u32();
    if (type > kFloat) throw_damaged(kKind, "a channel's type is invalid");
    list.u32();
    if (list.u32() != 1 || list.u32() != 1) throw_unsupported(kKind, "subsampled channels");
    header.channels.push_back({name, type, header.pixel_bytes});
    header.pixel_bytes += header.sample_sizes.emplace_back(type == kHalf ? 2 : 4);
  }
}

void read_window(ByteReader box, Header& header) {
  const int64_t left = box.i32();
  header.top = box.i32();
  const int64_t width = box.i32() - left + 1;
  const int64_t height = box.i32() - header.top + 1;
  check_size_limits(width, height, SampleType::F32);
  header.extent = {static_cast<int>(width), static_cast<int>(height)};
}

Header read_header(ByteReader& reader) {
  reader.seek(kExrMagic.size());
  const uint32_t flags = reader.u32();
  if ((flags & (kDeep | kMultipart)) != 0) throw_unsupported(kKind, "several parts or deep data");
  Header header = {.is_tiled = (flags & kTiled) != 0};
  for (std::string_view name = reader.text_until('\0'); !name.empty(); name = reader.text_until('\0')) {
    reader.text_until('\0');  // The type follows from the name.
    ByteReader value(reader.take(reader.u32()), kKind);
    if (name == "channels") read_channels(value, header);
    if (name == "compression") header.compression = static_cast<ExrCompression>(value.u8());
    if (name == "dataWindow") read_window(value, header);
    if (name == "tiles" && header.is_tiled) {
      header.chunk_extent = {value.count(), value.count()};
      header.has_levels = (value.u8() & 15) != 0;
    }
  }
  if (header.compression > ExrCompression::Piz)
    throw_unsupported(kKind, "a compression other than none, RLE, ZIP or PIZ");
  if (!header.is_tiled) header.chunk_extent = {header.extent.width, rows_per_chunk(header.compression)};
  if (header.channels.empty() || header.extent.area() == 0 || header.chunk_extent.area() == 0)
    throw_damaged(kKind, "its header lacks the channels or the size");
  return header;
}

/// The file's channel for each of the image's. Null stands for a blue that it lacks.
std::vector<const Channel*> choose_channels(const Header& header) {
  const auto find = [&](std::string_view name) -> const Channel* {
    for (const Channel& channel : header.channels) {
      if (channel.name == name) return &channel;
    }
    return nullptr;
  };
  std::vector<const Channel*> chosen = {find("R"), find("G"), find("B")};
  if (chosen[0] == nullptr || chosen[1] == nullptr) chosen = {find("Y")};
  if (find("A") != nullptr) chosen.push_back(find("A"));
  if (header.channels.size() == 1) chosen = {header.channels.data()};
  if (find("RY") != nullptr) throw_unsupported(kKind, "luminance and chroma channels");
  if (chosen[0] == nullptr) throw_unsupported(kKind, "layers or channels other than R, G, B, Y and A");
  for (const Channel* channel : chosen) {
    if (channel != nullptr && channel->type == kInteger) throw_unsupported(kKind, "integer samples");
  }
  return chosen;
}

struct Chunk {
  int left;
  int top;
  Extent extent;
  Bytes stored;
};

/// Follows the next entry of the table of offsets. `place` is what the chunk must start with: its row, or its tile's
/// column, row and levels.
Bytes take_chunk(ByteReader& table, std::initializer_list<int64_t> place) {
  ByteReader chunk = table;
  chunk.seek(table.u64());
  for (const int64_t number : place) {
    if (chunk.i32() != number) throw_damaged(kKind, "a part of the picture is missing or out of place");
  }
  return chunk.take(chunk.u32());
}

/// The table has the tiles of every level, and ends where the first chunk starts.
void check_all_levels_are_there(ByteReader table) {
  size_t table_end = SIZE_MAX;
  while (table.position() < table_end) {
    ByteReader tile = table;
    tile.seek(table.u64());
    table_end = std::min(table_end, tile.position());
    tile.take(16);
    tile.take(tile.u32());
  }
}

/// Finds them all before the image is allocated, so that a small file cannot claim much memory.
std::vector<Chunk> find_chunks(const Header& header, ByteReader table) {
  if (header.has_levels) check_all_levels_are_there(table);
  const auto [width, height] = header.extent;
  const Extent step = {std::min(header.chunk_extent.width, width), std::min(header.chunk_extent.height, height)};
  std::vector<Chunk> chunks;
  for (int top = 0; top < height; top += step.height) {
    for (int left = 0; left < width; left += step.width) {
      const Extent extent = {std::min(step.width, width - left), std::min(step.height, height - top)};
      const Bytes stored = header.is_tiled ? take_chunk(table, {left / step.width, top / step.height, 0, 0})
                                           : take_chunk(table, {header.top + top});
      // No compression of EXR's beats deflate.
      if (extent.area() * header.pixel_bytes > stored.size() * kBestDeflateRatio) throw_too_little_data(kKind);
      chunks.push_back({left, top, extent, stored});
    }
  }
  return chunks;
}

template <class Stored>
void spread_row(const uint8_t* stored, float* samples, int width, size_t stride) {
  for (int x = 0; x < width; ++x) {
    Stored value;
    std::memcpy(&value, stored + x * sizeof(value), sizeof(value));
    if constexpr (sizeof(value) == 2) {
      samples[x * stride] = half_to_float(value);
    } else {
      samples[x * stride] = value;
    }
  }
}

void decode_chunk(const Header& header, const std::vector<const Channel*>& channels, Bytes stored, Image part) {
  const int width = part.width();
  const size_t pitch = width * header.pixel_bytes;
  const size_t size = pitch * part.height();
  // A chunk that would not have shrunk is stored as it is.
  Buffer expanded;
  if (stored.size() != size)
    expanded = expand_exr_chunk(header.compression, stored, {part.extent(), header.sample_sizes}, size);
  const uint8_t* row = stored.size() != size ? expanded.data() : stored.data();
  for (int y = 0; y < part.height(); ++y, row += pitch) {
    if (std::count(channels.begin(), channels.end(), nullptr) > 0)
      std::fill_n(part.mutable_row(y), part.row_bytes(), 0);
    for (size_t c = 0; c < channels.size(); ++c) {
      if (channels[c] == nullptr) continue;
      const auto spread = channels[c]->type == kHalf ? spread_row<uint16_t> : spread_row<float>;
      spread(row + channels[c]->offset * width, part.mutable_row<float>(y) + c, width, channels.size());
    }
  }
}

}  // namespace

ImageSize peek_exr_size(Bytes start) {
  ByteReader reader(start, kKind);
  return {read_header(reader).extent, SampleType::F32};
}

Image read_exr(Bytes file) {
  ByteReader reader(file, kKind);
  const Header header = read_header(reader);
  const std::vector<const Channel*> channels = choose_channels(header);
  const std::vector<Chunk> chunks = find_chunks(header, reader);
  const Image image(header.extent, static_cast<int>(channels.size()), SampleType::F32);
  parallel_for(chunks.size(), [&](size_t i) {
    const Chunk& chunk = chunks[i];
    decode_chunk(header, channels, chunk.stored, image.crop(chunk.left, chunk.top, chunk.extent));
  });
  return image;
}

}  // namespace texbake
