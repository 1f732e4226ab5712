// Reads OpenEXR files of one part, in rows or tiles. Of a file with mipmaps, it takes the top level.

#include <cstring>

#include "codecs/half.h"
#include "deflate.h"
#include "images/exr_context.h"
#include "images/readers.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

struct Channel {
  std::string_view name;
  exr_pixel_type_t type;
  /// The bytes that the channels before it take for one pixel.
  size_t offset;
};

exr_attr_box2i_t window_of(const ExrContext& exr) {
  exr_attr_box2i_t window;
  check_exr(exr_get_data_window(exr.get(), kExrPart, &window));
  return window;
}

Extent extent_of(const ExrContext& exr) {
  const exr_attr_box2i_t window = window_of(exr);
  const int64_t width = int64_t{window.max.x} - window.min.x + 1;
  const int64_t height = int64_t{window.max.y} - window.min.y + 1;
  check_size_limits(width, height, SampleType::F32);
  return {static_cast<int>(width), static_cast<int>(height)};
}

std::vector<Channel> channels_of(const ExrContext& exr) {
  const exr_attr_chlist_t* list = nullptr;
  check_exr(exr_get_channels(exr.get(), kExrPart, &list));
  std::vector<Channel> channels;
  size_t offset = 0;
  for (const exr_attr_chlist_entry_t& entry : std::span(list->entries, list->num_channels)) {
    if (entry.x_sampling != 1 || entry.y_sampling != 1) throw_unsupported(kExrKind, "subsampled channels");
    channels.push_back({entry.name.str, entry.pixel_type, offset});
    offset += entry.pixel_type == EXR_PIXEL_HALF ? 2 : 4;
  }
  return channels;
}

/// The file's channel for each of the image's. Null stands for a blue that it lacks.
std::vector<const Channel*> choose_channels(const std::vector<Channel>& channels) {
  const auto find = [&](std::string_view name) -> const Channel* {
    for (const Channel& channel : channels) {
      if (channel.name == name) return &channel;
    }
    return nullptr;
  };
  std::vector<const Channel*> chosen = {find("R"), find("G"), find("B")};
  if (chosen[0] == nullptr || chosen[1] == nullptr) chosen = {find("Y")};
  if (find("A") != nullptr) chosen.push_back(find("A"));
  if (channels.size() == 1) chosen = {channels.data()};
  if (find("RY") != nullptr) throw_unsupported(kExrKind, "luminance and chroma channels");
  if (chosen[0] == nullptr) throw_unsupported(kExrKind, "layers or channels other than R, G, B, Y and A");
  for (const Channel* channel : chosen) {
    if (channel != nullptr && channel->type == EXR_PIXEL_UINT) throw_unsupported(kExrKind, "integer samples");
  }
  return chosen;
}

/// A few rows or a tile, compressed on its own.
struct Chunk {
  int left = 0;
  int top = 0;
  exr_chunk_info_t info = {};
};

std::vector<Chunk> row_chunks(const ExrContext& exr, Extent extent) {
  int32_t rows = 0;
  check_exr(exr_get_scanlines_per_chunk(exr.get(), kExrPart, &rows));
  const int first_row = window_of(exr).min.y;
  std::vector<Chunk> chunks;
  for (int top = 0; top < extent.height; top += rows) {
    Chunk& chunk = chunks.emplace_back(Chunk{0, top});
    check_exr(exr_read_scanline_chunk_info(exr.get(), kExrPart, first_row + top, &chunk.info));
  }
  return chunks;
}

std::vector<Chunk> tile_chunks(const ExrContext& exr, Extent extent) {
  Extent tile;
  check_exr(exr_get_tile_sizes(exr.get(), kExrPart, 0, 0, &tile.width, &tile.height));
  // The smallest level comes last, and so shows that the file is whole.
  Extent levels;
  exr_chunk_info_t smallest;
  check_exr(exr_get_tile_levels(exr.get(), kExrPart, &levels.width, &levels.height));
  check_exr(exr_read_tile_chunk_info(exr.get(), kExrPart, 0, 0, levels.width - 1, levels.height - 1, &smallest));
  std::vector<Chunk> chunks;
  for (int top = 0; top < extent.height; top += tile.height) {
    for (int left = 0; left < extent.width; left += tile.width) {
      Chunk& chunk = chunks.emplace_back(Chunk{left, top});
      check_exr(exr_read_tile_chunk_info(exr.get(), kExrPart, left / tile.width, top / tile.height, 0, 0, &chunk.info));
    }
  }
  return chunks;
}

void check_sizes(const exr_chunk_info_t& chunk, size_t file_size) {
  if (chunk.data_offset + chunk.packed_size > file_size) throw_truncated(kExrKind);
  // OpenEXR would fill up a short chunk that has no compression. DWA deflates a sixty-fourth of its samples.
  size_t best_ratio = chunk.compression < EXR_COMPRESSION_PXR24 ? kBestDeflateRatio : 128 * kBestDeflateRatio;
  if (chunk.compression == EXR_COMPRESSION_NONE) best_ratio = 1;
  if (chunk.unpacked_size > chunk.packed_size * best_ratio) throw_too_little_data(kExrKind);
}

/// Finds them all before the image is allocated, so that a small file cannot claim much memory.
std::vector<Chunk> find_chunks(const ExrContext& exr, Extent extent, size_t file_size) {
  int parts = 0;
  exr_storage_t storage;
  check_exr(exr_get_count(exr.get(), &parts));
  check_exr(exr_get_storage(exr.get(), kExrPart, &storage));
  if (parts != 1 || storage > EXR_STORAGE_TILED) throw_unsupported(kExrKind, "several parts or deep data");
  std::vector<Chunk> chunks = storage == EXR_STORAGE_TILED ? tile_chunks(exr, extent) : row_chunks(exr, extent);
  for (const Chunk& chunk : chunks) check_sizes(chunk.info, file_size);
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

/// Expanded, a chunk is row after row, and a row is one channel's samples after another's.
void spread_chunk(Bytes expanded, const std::vector<const Channel*>& channels, Image part) {
  const int width = part.width();
  const uint8_t* row = expanded.data();
  for (int y = 0; y < part.height(); ++y, row += expanded.size() / part.height()) {
    if (std::count(channels.begin(), channels.end(), nullptr) > 0)
      std::fill_n(part.mutable_row(y), part.row_bytes(), 0);
    for (size_t c = 0; c < channels.size(); ++c) {
      if (channels[c] == nullptr) continue;
      const auto spread = channels[c]->type == EXR_PIXEL_HALF ? spread_row<uint16_t> : spread_row<float>;
      spread(row + channels[c]->offset * width, part.mutable_row<float>(y) + c, width, channels.size());
    }
  }
}

/// Keeps its buffers from one chunk to the next.
class Expander {
 public:
  explicit Expander(const ExrContext& exr) : context_(exr.get()) {}
  Expander(const Expander&) = delete;
  Expander& operator=(const Expander&) = delete;
  ~Expander() { exr_decoding_destroy(context_, &pipeline_); }

  /// Valid until the next call.
  Bytes operator()(const exr_chunk_info_t& chunk) {
    const auto start = pipeline_.channels == nullptr ? exr_decoding_initialize : exr_decoding_update;
    check_exr(start(context_, kExrPart, &chunk, &pipeline_));
    check_exr(exr_decoding_choose_default_routines(context_, kExrPart, &pipeline_));
    // The last step is ours: in OpenEXR 3.1 it crashes on some files of which a channel is left out.
    pipeline_.unpack_and_convert_fn = [](exr_decode_pipeline_t*) -> exr_result_t { return EXR_ERR_SUCCESS; };
    const exr_result_t result = exr_decoding_run(context_, kExrPart, &pipeline_);
    // Decompressors give all sorts of codes for corrupt data.
    check_exr(result == EXR_ERR_SUCCESS || result == EXR_ERR_FEATURE_NOT_IMPLEMENTED ? result : EXR_ERR_CORRUPT_CHUNK);
    return {static_cast<const uint8_t*>(pipeline_.unpacked_buffer), chunk.unpacked_size};
  }

 private:
  exr_const_context_t context_;
  exr_decode_pipeline_t pipeline_ = {};
};

}  // namespace

ImageSize peek_exr_size(Bytes start) { return {extent_of(ExrContext(start)), SampleType::F32}; }

SourceImage read_exr(Bytes file, const ReadOptions& /*options*/) {
  const ExrContext exr(file);
  const Extent extent = extent_of(exr);
  const std::vector<Chunk> chunks = find_chunks(exr, extent, file.size());
  const std::vector<Channel> stored = channels_of(exr);
  const std::vector<const Channel*> channels = choose_channels(stored);
  const Image image(extent, static_cast<int>(channels.size()), SampleType::F32);
  const int chunk_pixels = chunks.front().info.width * chunks.front().info.height;
  // Setting up a decompressor costs about as much as a small chunk does, so bands are long.
  parallel_rows(chunk_pixels / 4, static_cast<int>(chunks.size()), [&](int first, int end) {
    Expander expand(exr);
    for (const auto& [left, top, info] : std::span(chunks).subspan(first, end - first))
      spread_chunk(expand(info), channels, image.crop(left, top, {info.width, info.height}));
  });
  return {.image = image, .premultiplied = true};
}

}  // namespace texbake
