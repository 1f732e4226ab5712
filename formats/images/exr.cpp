// Reads one layer of an OpenEXR file, in rows or tiles. Of a file with mipmaps, it takes the top level.

#include <cstring>

#include "codecs/half.h"
#include "deflate.h"
#include "images/exr_layers.h"
#include "images/readers.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

struct Channel {
  exr_pixel_type_t type;
  /// The bytes that the channels before it take for one pixel.
  size_t offset;
};

struct Window {
  int64_t left;
  int64_t top;
  Extent extent;

  bool operator==(const Window&) const = default;
};

Window window_of(const ExrContext& exr, int part, decltype(&exr_get_data_window) get) {
  exr_attr_box2i_t box;
  check_exr(get(exr.get(), part, &box));
  const int64_t width = int64_t{box.max.x} - box.min.x + 1;
  const int64_t height = int64_t{box.max.y} - box.min.y + 1;
  check_size_limits(width, height, SampleType::F32);
  return {box.min.x, box.min.y, {static_cast<int>(width), static_cast<int>(height)}};
}

/// For each of the image's. Empty stands for a blue that the file lacks.
using Channels = std::vector<std::optional<Channel>>;

Channels find_channels(const ExrContext& exr, const ExrSelection& selection) {
  Channels channels(selection.channels.size());
  size_t offset = 0;
  for (const exr_attr_chlist_entry_t& entry : exr_channels(exr, selection.part)) {
    if (!selection.chroma_layer && (entry.x_sampling != 1 || entry.y_sampling != 1))
      throw_unsupported(kExrKind, "subsampled channels");
    for (size_t c = 0; c < channels.size(); ++c) {
      if (selection.channels[c] != entry.name.str) continue;
      if (entry.pixel_type == EXR_PIXEL_UINT) throw_unsupported(kExrKind, "integer samples");
      channels[c] = {entry.pixel_type, offset};
    }
    offset += entry.pixel_type == EXR_PIXEL_HALF ? 2 : 4;
  }
  return channels;
}

/// A few rows or a tile, compressed on its own.
struct Chunk {
  int left = 0;
  int top = 0;
  exr_chunk_info_t info = {};
};

std::vector<Chunk> row_chunks(const ExrContext& exr, int part, const Window& window) {
  int32_t rows = 0;
  check_exr(exr_get_scanlines_per_chunk(exr.get(), part, &rows));
  const auto first_row = static_cast<int>(window.top);
  std::vector<Chunk> chunks;
  for (int top = 0; top < window.extent.height; top += rows) {
    Chunk& chunk = chunks.emplace_back(Chunk{0, top});
    check_exr(exr_read_scanline_chunk_info(exr.get(), part, first_row + top, &chunk.info));
  }
  return chunks;
}

std::vector<Chunk> tile_chunks(const ExrContext& exr, int part, Extent extent) {
  Extent tile;
  check_exr(exr_get_tile_sizes(exr.get(), part, 0, 0, &tile.width, &tile.height));
  // The smallest level comes last, and so shows that the file is whole.
  Extent levels;
  exr_chunk_info_t smallest;
  check_exr(exr_get_tile_levels(exr.get(), part, &levels.width, &levels.height));
  check_exr(exr_read_tile_chunk_info(exr.get(), part, 0, 0, levels.width - 1, levels.height - 1, &smallest));
  std::vector<Chunk> chunks;
  for (int top = 0; top < extent.height; top += tile.height) {
    for (int left = 0; left < extent.width; left += tile.width) {
      Chunk& chunk = chunks.emplace_back(Chunk{left, top});
      check_exr(exr_read_tile_chunk_info(exr.get(), part, left / tile.width, top / tile.height, 0, 0, &chunk.info));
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
std::vector<Chunk> find_chunks(const ExrContext& exr, int part, const Window& window, size_t file_size) {
  exr_storage_t storage;
  check_exr(exr_get_storage(exr.get(), part, &storage));
  std::vector<Chunk> chunks =
      storage == EXR_STORAGE_TILED ? tile_chunks(exr, part, window.extent) : row_chunks(exr, part, window);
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
void spread_chunk(Bytes expanded, const Channels& channels, Image part) {
  const int width = part.width();
  const uint8_t* row = expanded.data();
  for (int y = 0; y < part.height(); ++y, row += expanded.size() / part.height()) {
    if (!std::ranges::all_of(channels, [](const auto& channel) { return channel.has_value(); }))
      std::fill_n(part.mutable_row(y), part.row_bytes(), 0);
    for (size_t c = 0; c < channels.size(); ++c) {
      if (!channels[c]) continue;
      const auto spread = channels[c]->type == EXR_PIXEL_HALF ? spread_row<uint16_t> : spread_row<float>;
      spread(row + channels[c]->offset * width, part.mutable_row<float>(y) + c, width, channels.size());
    }
  }
}

/// Keeps its buffers from one chunk to the next.
class Expander {
 public:
  Expander(Bytes file, const ExrContext& exr, int part) : file_(file), context_(exr.get()), part_(part) {}
  Expander(const Expander&) = delete;
  Expander& operator=(const Expander&) = delete;
  ~Expander() { exr_decoding_destroy(context_, &pipeline_); }

  /// Valid until the next call.
  Bytes operator()(const exr_chunk_info_t& chunk) {
    const bool is_zip = chunk.compression == EXR_COMPRESSION_ZIP || chunk.compression == EXR_COMPRESSION_ZIPS;
    // A chunk that compression would not shrink is stored as it is.
    return is_zip && chunk.packed_size < chunk.unpacked_size ? unzip(chunk) : through_library(chunk);
  }

 private:
  /// The usual compression, for which OpenEXR 3.1 takes twice as long. Deflate holds the even bytes and then the odd
  /// ones, each as its difference from the one before, plus 128.
  Bytes unzip(const exr_chunk_info_t& chunk) {
    const size_t size = chunk.unpacked_size;
    if (unzipped_.size() < 2 * size) unzipped_ = Buffer(2 * size);
    uint8_t* const halves = unzipped_.data();
    uint8_t* const woven = halves + size;
    if (!inflate_exactly(file_.subspan(chunk.data_offset, chunk.packed_size), {halves, size}))
      check_exr(EXR_ERR_CORRUPT_CHUNK);
    uint8_t sum = halves[0];
    for (size_t i = 1; i < size; ++i) halves[i] = sum += halves[i] ^ 128;
    for (size_t i = 0; i < size / 2; ++i) {
      woven[2 * i] = halves[i];
      woven[2 * i + 1] = halves[size / 2 + i];
    }
    return {woven, size};
  }

  Bytes through_library(const exr_chunk_info_t& chunk) {
    const auto start = pipeline_.channels == nullptr ? exr_decoding_initialize : exr_decoding_update;
    check_exr(start(context_, part_, &chunk, &pipeline_));
    check_exr(exr_decoding_choose_default_routines(context_, part_, &pipeline_));
    // The last step is ours: in OpenEXR 3.1 it crashes on some files of which a channel is left out.
    pipeline_.unpack_and_convert_fn = [](exr_decode_pipeline_t*) -> exr_result_t { return EXR_ERR_SUCCESS; };
    const exr_result_t result = exr_decoding_run(context_, part_, &pipeline_);
    // Decompressors give all sorts of codes for corrupt data.
    check_exr(result == EXR_ERR_SUCCESS || result == EXR_ERR_FEATURE_NOT_IMPLEMENTED ? result : EXR_ERR_CORRUPT_CHUNK);
    return {static_cast<const uint8_t*>(pipeline_.unpacked_buffer), chunk.unpacked_size};
  }

  Bytes file_;
  Buffer unzipped_;
  exr_const_context_t context_;
  int part_;
  exr_decode_pipeline_t pipeline_ = {};
};

void decode_chunks(Bytes file, const ExrContext& exr, int part, std::span<const Chunk> chunks, const Channels& channels,
                   const Image& image) {
  const int chunk_pixels = chunks.front().info.width * chunks.front().info.height;
  // Setting up a decompressor costs about as much as a small chunk does, so bands are long.
  parallel_rows(chunk_pixels / 4, static_cast<int>(chunks.size()), [&](int first, int end) {
    Expander expand(file, exr, part);
    for (const auto& [left, top, info] : chunks.subspan(first, end - first))
      spread_chunk(expand(info), channels, image.crop(left, top, {info.width, info.height}));
  });
}

/// The picture is the display window. Where that has no data, every channel is 0.
Image as_displayed(const Image& stored, const Window& data, const Window& display) {
  if (data == display) return stored;
  Image image(display.extent, stored.channels(), stored.type());
  std::fill_n(image.mutable_row(0), image.pitch() * image.height(), 0);
  const int64_t left = std::max(data.left, display.left);
  const int64_t right = std::min(data.left + data.extent.width, display.left + display.extent.width);
  const int64_t bottom = std::min(data.top + data.extent.height, display.top + display.extent.height);
  for (int64_t y = std::max(data.top, display.top); y < bottom && left < right; ++y) {
    std::copy_n(stored.row(static_cast<int>(y - data.top)) + (left - data.left) * image.pixel_bytes(),
                (right - left) * image.pixel_bytes(),
                image.mutable_row(static_cast<int>(y - display.top)) + (left - display.left) * image.pixel_bytes());
  }
  return image;
}

}  // namespace

ImageSize peek_exr_size(Bytes start) {
  // All parts share one display window.
  return {window_of(ExrContext(start), 0, exr_get_display_window).extent, SampleType::F32};
}

SourceImage read_exr(Bytes file, const ReadOptions& options) {
  const ExrContext exr(file);
  SourceImage source = {.premultiplied = true};
  const ExrSelection selection = select_exr_layer(exr, options.layer, source.warnings);
  const Window data = window_of(exr, selection.part, exr_get_data_window);
  const Window display = window_of(exr, 0, exr_get_display_window);
  const Channels channels = find_channels(exr, selection);
  const std::vector<Chunk> chunks = find_chunks(exr, selection.part, data, file.size());
  Image stored(data.extent, static_cast<int>(channels.size()), SampleType::F32);
  if (selection.chroma_layer || chunks.front().info.compression >= EXR_COMPRESSION_B44) {
    texbake_decode_exr(file, selection, stored);
  } else {
    decode_chunks(file, exr, selection.part, chunks, channels, stored);
  }
  source.image = as_displayed(stored, data, display);
  return source;
}

}  // namespace texbake
