// The flattened picture at the end of a Photoshop file, PSD or PSB. stb_image misreads 16-bit runs, and takes any
// fourth channel for transparency.

#include <bit>
#include <cmath>
#include <limits>

#include "images/readers.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "PSD";
constexpr int kGreyMode = 1, kRgbMode = 3;
constexpr int kAlphaIdentifiers = 1053, kVersionInfo = 1057;

struct Header {
  /// PSB, in which some lengths have twice the bytes.
  bool is_large = false;
  int channels = 0;
  int color_channels = 0;
  Extent extent;
  SampleType type = SampleType::U8;

  int length_bytes() const { return is_large ? 8 : 4; }
};

Header read_header(ByteReader& reader) {
  reader.seek(4);
  Header header = {.is_large = reader.u16() == 2};
  reader.take(6);
  header.channels = reader.u16();
  header.extent.height = reader.count();
  header.extent.width = reader.count();
  const int depth = reader.u16();
  const int mode = reader.u16();
  if (mode != kGreyMode && mode != kRgbMode) throw_unsupported(kKind, "a colour mode other than RGB or grey");
  if (depth != 8 && depth != 16 && depth != 32) throw_damaged(kKind, "its depth is invalid");
  header.type = static_cast<SampleType>(depth / 16);
  header.color_channels = mode == kRgbMode ? 3 : 1;
  if (header.channels < header.color_channels || header.channels > 56)
    throw_damaged(kKind, "its number of channels is invalid");
  check_size_limits(header.extent.width, header.extent.height, header.type);
  return header;
}

ByteReader take_section(ByteReader& reader, int length_bytes = 4) {
  return {reader.take(reader.number(length_bytes)), kKind, Endian::Big};
}

/// Throws Error if the flattened picture is only a placeholder.
bool resources_declare_transparency(ByteReader resources) {
  bool declares = false;
  while (resources.remaining() >= 12) {
    resources.take(4);
    const int id = resources.u16();
    resources.take(resources.u8() | 1);  // The name and its length fill an even number of bytes.
    ByteReader data = take_section(resources);
    resources.take(std::min(resources.remaining(), data.remaining() % 2));
    if (id == kAlphaIdentifiers && data.remaining() >= 4) declares = data.u32() == 0;
    if (id == kVersionInfo && data.take(5).back() == 0) {
      throw Error(Code::UnsupportedFile, "the PSD file has layers but no flattened picture",
                  "save it with 'Maximize Compatibility', or export it as PNG");
    }
  }
  return declares;
}

/// A negative count of layers does. Deep files keep their layers in a tagged block.
bool layers_declare_transparency(ByteReader section, const Header& header) {
  const auto has_negative_count = [](ByteReader layers) { return layers.remaining() >= 2 && layers.u16() >= 0x8000; };
  if (section.remaining() < 8) return false;
  if (has_negative_count(take_section(section, header.length_bytes()))) return true;
  if (section.remaining() < 4) return false;
  if (ByteReader(section).u32() <= section.remaining() - 4) take_section(section);  // The global mask, if any.
  while (section.remaining() >= 12 && starts_with(section.take(4), "8B")) {
    const std::string_view key = as_text(section.take(4));
    if (key == "Mtrn" || key == "Mt16" || key == "Mt32") return true;
    if (key == "Lr16" || key == "Lr32") return has_negative_count(take_section(section, header.length_bytes()));
    if (header.is_large) break;  // The size of its length depends on the key.
    section.take(std::min(section.remaining() - 4, round_up(ByteReader(section).u32(), 4)) + 4);
  }
  return false;
}

/// PackBits.
void expand_runs(Bytes runs, MutableBytes row) {
  size_t done = 0;
  for (size_t at = 0; at < runs.size() && done < row.size();) {
    const size_t code = runs[at++];
    if (code == 128) continue;
    const bool repeats = code > 128;
    const size_t count = repeats ? 257 - code : code + 1;
    if (count > row.size() - done || (repeats ? 1 : count) > runs.size() - at) break;
    repeats ? std::fill_n(&row[done], count, runs[at]) : std::copy_n(&runs[at], count, &row[done]);
    at += repeats ? 1 : count;
    done += count;
  }
  if (done != row.size()) throw_damaged(kKind, "a row has the wrong length");
}

struct StoredRows {
  bool has_runs = false;
  /// All of one channel, then all of the next.
  std::vector<Bytes> rows;
};

StoredRows find_rows(ByteReader& reader, const Header& header, int channels) {
  constexpr size_t kBestRunRatio = 64;
  const int compression = reader.u16();
  if (compression > 1) throw_unsupported(kKind, "ZIP compression for its flattened picture");
  StoredRows stored = {compression == 1};
  const size_t row_bytes = static_cast<size_t>(header.extent.width) * sample_bytes(header.type);
  const int count_bytes = stored.has_runs ? header.length_bytes() / 2 : 0;
  ByteReader counts(reader.take(count_bytes * header.channels * header.extent.height), kKind, Endian::Big);
  for (int i = 0; i < channels * header.extent.height; ++i) {
    const Bytes row = stored.rows.emplace_back(reader.take(stored.has_runs ? counts.number(count_bytes) : row_bytes));
    if (row_bytes > row.size() * kBestRunRatio) throw_too_little_data(kKind);
  }
  return stored;
}

template <class Sample>
Sample big_endian_sample(const uint8_t* bytes) {
  uint32_t bits = 0;
  for (size_t i = 0; i < sizeof(Sample); ++i) bits = bits << 8 | bytes[i];
  if constexpr (std::is_floating_point_v<Sample>) return std::bit_cast<float>(bits);
  return static_cast<Sample>(bits);
}

/// Photoshop blends a translucent picture with white before it stores it.
template <class Sample>
void remove_white_matte(std::span<Sample> pixel) {
  constexpr bool kIsFloat = std::is_floating_point_v<Sample>;
  constexpr double kFull = kIsFloat ? 1 : std::numeric_limits<Sample>::max();
  const double alpha = pixel.back();
  if (alpha <= 0 || alpha >= kFull) return;
  for (Sample& sample : pixel.first(pixel.size() - 1)) {
    const double color = std::max(0.0, sample - (kFull - alpha)) * kFull / alpha;
    sample = static_cast<Sample>(kIsFloat ? color : std::round(color));
  }
}

template <class Sample>
void decode_rows(const StoredRows& stored, Image image, int first, int end) {
  const size_t width = image.width();
  const size_t channels = image.channels();
  std::vector<uint8_t> expanded(width * sizeof(Sample));
  for (int y = first; y < end; ++y) {
    auto* pixels = image.mutable_row<Sample>(y);
    for (size_t c = 0; c < channels; ++c) {
      const Bytes row = stored.rows[c * image.height() + y];
      if (stored.has_runs) expand_runs(row, expanded);
      const uint8_t* plane = stored.has_runs ? expanded.data() : row.data();
      for (size_t x = 0; x < width; ++x)
        pixels[x * channels + c] = big_endian_sample<Sample>(plane + x * sizeof(Sample));
    }
    for (size_t x = 0; image.has_alpha_channel() && x < width; ++x)
      remove_white_matte(std::span(pixels + x * channels, channels));
  }
}

}  // namespace

ImageSize peek_psd_size(Bytes start) {
  ByteReader reader(start, kKind, Endian::Big);
  const Header header = read_header(reader);
  return {header.extent, header.type};
}

SourceImage read_psd(Bytes file, const ReadOptions& /*options*/) {
  ByteReader reader(file, kKind, Endian::Big);
  const Header header = read_header(reader);
  take_section(reader);  // The colour mode's data.
  const bool by_resources = resources_declare_transparency(take_section(reader));
  const bool by_layers = layers_declare_transparency(take_section(reader, header.length_bytes()), header);
  const int channels = std::min(header.channels, header.color_channels + (by_resources || by_layers ? 1 : 0));
  const StoredRows stored = find_rows(reader, header, channels);

  SourceImage source = {Image(header.extent, channels, header.type)};
  constexpr std::array kByType = {decode_rows<uint8_t>, decode_rows<uint16_t>, decode_rows<float>};
  parallel_rows(header.extent.width, header.extent.height, [&](int first, int end) {
    kByType.at(static_cast<size_t>(header.type))(stored, source.image, first, end);
  });
  if (header.channels > channels) {
    source.warnings.push_back({Code::PartUnread,
                               "the PSD file has saved channels, which are not its transparency and were left out",
                               "to use one as alpha, export the picture as TGA or TIFF"});
  }
  return source;
}

}  // namespace texbake
