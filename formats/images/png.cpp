#include <array>
#include <cstring>
#include <utility>

#include "deflate.h"
#include "images/png_chunks.h"
#include "images/png_filters.h"
#include "images/readers.h"
#include "images/stb_decode.h"
#include "texbake/error.h"

namespace texbake {
namespace {

PngRows rows_of(const PngHeader& header) {
  /// Where a pass over the image starts, and its strides.
  struct Pass {
    int x, y, step_x, step_y;
  };
  const std::vector<Pass> adam7 = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                   {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
  const int pixel_bits = header.channels * header.bit_depth;
  PngRows rows = {.pixel_bytes = (pixel_bits + 7) / 8};
  for (const Pass& pass : header.interlaced ? adam7 : std::vector<Pass>{{0, 0, 1, 1}}) {
    const size_t width = (header.extent.width - pass.x + pass.step_x - 1) / pass.step_x;
    const size_t height = (header.extent.height - pass.y + pass.step_y - 1) / pass.step_y;
    if (width > 0) rows.runs.push_back({height, (width * pixel_bits + 7) / 8});
  }
  return rows;
}

/// stb_image refuses flaws that libpng lets pass, and reads past a short palette. So it gets a file of the chunks
/// that count, in which a palette's indices pass for grey.
ByteWriter file_for_stb(const PngChunks& chunks) {
  const PngHeader& header = chunks.header;
  ByteWriter file(Endian::Big);
  file.text(kPngMagic);
  const auto add = [&](std::string_view type, Bytes content) {
    file.u32(content.size()).text(type).append(content).u32(0);
  };
  if (chunks.is_from_xcode) add("CgBI", {});
  ByteWriter fields(Endian::Big);
  fields.u32(header.extent.width).u32(header.extent.height).u8(header.bit_depth);
  add("IHDR", fields.u8(header.has_palette ? 0 : header.color_type).u16(0).u8(header.interlaced ? 1 : 0).bytes());
  if (!header.has_palette && !chunks.transparency.empty()) add("tRNS", chunks.transparency);
  for (const Bytes piece : chunks.data) {
    if (!piece.empty()) add("IDAT", piece);
  }
  add("IEND", {});
  return file;
}

/// Turns a row of packed indices into pixels. Grey of less than eight bits counts as a palette of greys.
class Palette {
 public:
  /// `index_bits` may be more than the file's, for indices that have been scaled to fill them as grey is.
  Palette(const PngChunks& chunks, int index_bits) : index_bits_(index_bits) {
    const PngHeader& header = chunks.header;
    const size_t possible = size_t{1} << header.bit_depth;
    const size_t count = header.has_palette ? std::min(chunks.palette.size() / 3, possible) : possible;
    const size_t scale = ((1 << index_bits) - 1) / (possible - 1);
    colors_.fill({0, 0, 0, 255});
    for (size_t i = 0; i < count; ++i) {
      std::array<uint8_t, 4>& color = colors_[i * scale];
      if (header.has_palette) {
        std::copy_n(&chunks.palette[3 * i], 3, color.begin());
        if (i < chunks.transparency.size()) color[3] = chunks.transparency[i];
      } else {
        color[0] = i * 255 / (possible - 1);
      }
    }
    first_missing_ = count * scale;
    if (header.has_palette) channels_ = chunks.transparency.empty() ? 3 : 4;
  }

  int channels() const { return channels_; }
  bool has_met_missing_color() const { return highest_ >= first_missing_; }

  void expand(const uint8_t* indices, Image& image, int y) {
    const auto expand_row = channels_ == 1   ? &Palette::expand<1>
                            : channels_ == 3 ? &Palette::expand<3>
                                             : &Palette::expand<4>;
    (this->*expand_row)(indices, image.width(), image.mutable_row(y));
  }

 private:
  template <size_t kChannels>
  void expand(const uint8_t* indices, size_t width, uint8_t* pixels) {
    const auto put = [&](size_t x, size_t index) { std::memcpy(pixels + x * kChannels, &colors_[index], kChannels); };
    const size_t bits = index_bits_;
    uint8_t highest = highest_;
    if (bits == 8) {
      for (size_t x = 0; x < width; ++x) put(x, indices[x]);
      for (size_t x = 0; x < width; ++x) highest = std::max(highest, indices[x]);
    } else {
      for (size_t x = 0; x < width; ++x) {
        const uint8_t index = indices[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1U << bits) - 1);
        put(x, index);
        highest = std::max(highest, index);
      }
    }
    highest_ = highest;
  }

  std::array<std::array<uint8_t, 4>, 256> colors_;
  int index_bits_;
  int channels_ = 1;
  size_t first_missing_;
  uint8_t highest_ = 0;
};

/// Names the deepest cause: a file that was cut short or has a wrong checksum cannot be expected to inflate.
[[noreturn]] void throw_bad_data(const PngChunks& chunks, std::string_view cause) {
  if (chunks.is_cut_short) throw_truncated("PNG");
  for (const Bytes piece : chunks.data) verify_png_data(piece);
  throw_damaged("PNG", cause);
}

std::vector<Diagnostic> flaws_of(PngChunks& chunks, bool has_surplus, const std::optional<Palette>& palette) {
  if (has_surplus) chunks.note("it has image data after its last row");
  if (palette && palette->has_met_missing_color())
    chunks.note("colours that are not in its palette were taken as black");
  return chunks.flaw.empty() ? std::vector<Diagnostic>() : std::vector{flaw("PNG", chunks.flaw)};
}

/// For every file that is not interlaced, has no colour key, and is not Xcode's.
class PngDecoder : public RowDecoder {
 public:
  PngDecoder(PngChunks chunks, size_t row_bytes, PngUnfilter unfilter, int rows_per_chunk)
      : RowDecoder(rows_per_chunk, unfilter.buffer_size(rows_per_chunk)),
        chunks_(std::move(chunks)),
        row_bytes_(row_bytes),
        inflater_(chunks_.data, true),
        unfilter_(std::move(unfilter)) {
    const PngHeader& header = chunks_.header;
    if (header.has_palette || header.bit_depth < 8) palette_.emplace(chunks_, header.bit_depth);
    image_ = Image(header.extent, palette_ ? palette_->channels() : header.channels, header.type());
  }

  const Image& image() const { return image_; }

  void decompress(int first, int end, MutableBytes scratch) override {
    if (!inflater_.fill(scratch.subspan(PngUnfilter::kMargin, (end - first) * (row_bytes_ + 1))))
      throw_bad_data(chunks_, kCorruptPngData);
  }

  void reconstruct(int first, int end, Bytes scratch) override {
    // The checksums keep pace with the rows, and out of the way of the thread that inflates.
    while (verified_ < chunks_.data.size() * end / image_.height()) verify_png_data(chunks_.data[verified_++]);
    if (!unfilter_.run(scratch.data(), end - first, [&](int y, const uint8_t* row) { store(row, first + y); }))
      throw_bad_data(chunks_, kUnknownPngFilter);
  }

  std::vector<Diagnostic> finish() override {
    const Inflater::End end = inflater_.finish();
    if (end == Inflater::End::Corrupt) throw_bad_data(chunks_, kCorruptPngData);
    return flaws_of(chunks_, end == Inflater::End::Surplus, palette_);
  }

 private:
  void store(const uint8_t* row, int y) {
    if (palette_) return palette_->expand(row, image_, y);
    std::memcpy(image_.mutable_row(y), row, row_bytes_);
    if (image_.type() == SampleType::U8) return;
    for (uint16_t& sample : std::span(image_.mutable_row<uint16_t>(y), row_bytes_ / 2))
      sample = sample << 8 | sample >> 8;
  }

  PngChunks chunks_;
  size_t row_bytes_;
  Inflater inflater_;
  PngUnfilter unfilter_;
  std::optional<Palette> palette_;
  Image image_;
  size_t verified_ = 0;
};

OpenImage open_in_chunks(PngChunks chunks, const PngRows& rows) {
  // A chunk of rows stays in a core's cache from the inflater to the image.
  constexpr size_t kChunkBytes = 256 << 10;
  const auto [height, row_bytes] = rows.runs.front();
  PngUnfilter unfilter(row_bytes, rows.pixel_bytes);
  const size_t rows_per_chunk = std::min(height, round_up(kChunkBytes / row_bytes + 1, unfilter.rows_per_group()));
  auto decoder = std::make_unique<PngDecoder>(std::move(chunks), row_bytes, std::move(unfilter), rows_per_chunk);
  return {{decoder->image()}, std::move(decoder)};
}

SourceImage read_with_stb(PngChunks& chunks, const PngRows& rows) {
  for (const Bytes piece : chunks.data) verify_png_data(piece);
  bool has_surplus = false;
  Image image;
  try {
    image = decode_png_with_stb(file_for_stb(chunks).bytes(), chunks.header.type(), rows, has_surplus);
  } catch (const Error&) {
    if (chunks.is_cut_short) throw_truncated("PNG");
    throw;
  }
  std::optional<Palette> palette;
  if (chunks.header.has_palette) {
    const Image indices =
        std::exchange(image, Image(image.extent(), palette.emplace(chunks, 8).channels(), SampleType::U8));
    for (int y = 0; y < image.height(); ++y) palette->expand(indices.row(y), image, y);
  }
  return {.image = image, .warnings = flaws_of(chunks, has_surplus, palette)};
}

}  // namespace

ImageSize peek_png_size(Bytes start) {
  ByteReader reader(start, "PNG", Endian::Big);
  // The header is the first chunk, except in Xcode's files.
  for (reader.seek(kPngMagic.size());; reader.u32()) {
    const Bytes chunk = reader.take(uint64_t{reader.u32()} + 4);
    if (!starts_with(chunk, "IHDR")) continue;
    const PngHeader header = read_png_header(chunk.subspan(4));
    return {header.extent, header.type()};
  }
}

OpenImage open_png(Bytes file, const ReadOptions& /*options*/) {
  PngChunks chunks = read_png_chunks(file);
  const PngHeader& header = chunks.header;
  if (header.channels == 0 || chunks.data_size == 0) throw_bad_data(chunks, "it has no header or no image data");
  if (header.has_palette && chunks.palette.empty()) throw_bad_data(chunks, "its palette is missing");
  const PngRows rows = rows_of(header);
  if (rows.inflated_size() > chunks.data_size * kBestDeflateRatio)
    throw_bad_data(chunks, "it has too little image data for its size");
  const bool has_color_key = !header.has_palette && !chunks.transparency.empty();
  if (header.interlaced || has_color_key || chunks.is_from_xcode) return {read_with_stb(chunks, rows)};
  return open_in_chunks(std::move(chunks), rows);
}

}  // namespace texbake
