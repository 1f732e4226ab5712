// The first page of a TIFF file, through libtiff.

#include "images/modules.h"
#include "images/readers.h"

#ifdef TEXBAKE_WITH_TIFF
#include <tiffio.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include "codecs/half.h"
#include "deflate.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "TIFF";

/// An open file in memory. One thread may use it.
class Tiff {
 public:
  explicit Tiff(Bytes file) : file_(file) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    if (options == nullptr) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), take_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), take_warning, this);
    const auto write = [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; };
    const auto size = [](thandle_t tiff) { return toff_t{self(tiff).file_.size()}; };
    handle_.reset(TIFFClientOpenExt(
        "image", "rm", this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get()));
    if (handle_ == nullptr) throw_damaged(kKind, "it is truncated, or its header is invalid");
    error_ = {};  // Tags that the library could do without.
  }

  TIFF* get() const { return handle_.get(); }

  template <class Value>
  Value field(uint32_t tag, Value value = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

  void check(bool has_succeeded) const {
    if (!has_succeeded || error_.front() != '\0')
      throw_damaged(kKind, error_.front() != '\0' ? error_.data() : "its image data is corrupt");
  }

 private:
  static Tiff& self(void* tiff) { return *static_cast<Tiff*>(tiff); }

  static tmsize_t read(thandle_t handle, void* destination, tmsize_t count) {
    Tiff& tiff = self(handle);
    const Bytes rest = tiff.file_.subspan(std::min<uint64_t>(tiff.position_, tiff.file_.size()));
    count = std::min<tmsize_t>(count, std::ssize(rest));
    std::copy_n(rest.data(), count, static_cast<uint8_t*>(destination));
    tiff.position_ += count;
    return count;
  }

  static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    Tiff& tiff = self(handle);
    return tiff.position_ = offset + (origin == SEEK_SET ? 0 : origin == SEEK_CUR ? tiff.position_ : tiff.file_.size());
  }

  [[gnu::format(printf, 4, 0)]] static int take_error(TIFF* /*handle*/, void* tiff, const char* /*module*/,
                                                      const char* format, va_list arguments) {
    auto& error = self(tiff).error_;
    if (error.front() == '\0') std::vsnprintf(error.data(), error.size(), format, arguments);
    return 1;
  }

  /// The JPEG and fax decoders only warn when they make up pixels.
  [[gnu::format(printf, 4, 0)]] static int take_warning(TIFF* handle, void* tiff, const char* module,
                                                        const char* format, va_list arguments) {
    const std::string_view name = module != nullptr ? module : "";
    const bool loses_pixels = name == "JPEGLib" || name == "LibJpeg" || name.starts_with("Fax") ||
                              std::string_view(format).starts_with("Improper JPEG");
    return loses_pixels ? take_error(handle, tiff, module, format, arguments) : 1;
  }

  Bytes file_;
  uint64_t position_ = 0;
  std::array<char, 200> error_ = {};
  std::unique_ptr<TIFF, decltype(&TIFFClose)> handle_ = {nullptr, TIFFClose};
};

struct Layout {
  Extent extent;
  /// Of a strip or a tile.
  Extent chunk;
  int bits = 0;
  int samples = 0;
  int color_samples = 0;
  bool is_float = false;
  bool is_planar = false;
  bool is_inverted = false;
  bool has_alpha = false;
  bool is_premultiplied = false;
  /// Samples can be copied. Otherwise the library turns them into 8-bit RGBA: palettes, CMYK, YCbCr and few bits.
  bool is_direct = false;

  SampleType type() const {
    return !is_direct ? SampleType::U8 : is_float ? SampleType::F32 : static_cast<SampleType>(bits / 16);
  }
  int channels() const { return (is_direct ? color_samples : 3) + (has_alpha ? 1 : 0); }
  size_t chunks_across() const { return (extent.width + chunk.width - 1) / chunk.width; }
  size_t chunks_in_plane() const { return chunks_across() * ((extent.height + chunk.height - 1) / chunk.height); }
};

Extent checked_extent(uint32_t width, uint32_t height, SampleType type) {
  check_size_limits(width, height, type);
  return {static_cast<int>(width), static_cast<int>(height)};
}

Layout layout_of(const Tiff& tiff) {
  Layout layout = {.bits = tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE),
                   .samples = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL)};
  const auto format = tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const auto photometric =
      tiff.field<uint16_t>(TIFFTAG_PHOTOMETRIC, layout.samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  uint16_t extra_count = 0;
  const uint16_t* extras = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  layout.is_float = format == SAMPLEFORMAT_IEEEFP;
  layout.is_planar = tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  layout.is_inverted = photometric == PHOTOMETRIC_MINISWHITE;
  layout.is_direct = photometric <= PHOTOMETRIC_RGB && layout.bits >= 8;
  layout.color_samples = !layout.is_direct ? layout.samples - extra_count : photometric == PHOTOMETRIC_RGB ? 3 : 1;
  // Photoshop leaves the meaning of an alpha channel unspecified.
  layout.has_alpha = layout.samples > layout.color_samples;
  layout.is_premultiplied = layout.has_alpha && extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA;
  if (layout.samples < layout.color_samples) throw_damaged(kKind, "it has too few channels for its colour");
  if (layout.has_alpha && !layout.is_direct) throw_unsupported(kKind, "alpha beside a palette, CMYK, YCbCr or Lab");
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  const bool has_known_samples =
      layout.is_float ? layout.is_direct && !layout.is_inverted && (layout.bits == 16 || layout.bits == 32)
                      : is_unsigned && (layout.bits <= 8 || layout.bits == 16);
  if (!has_known_samples)
    throw_unsupported(kKind, "samples other than unsigned ones of 1 to 8 or 16 bits, or floats of 16 or 32");
  if (TIFFIsCODECConfigured(tiff.field<uint16_t>(TIFFTAG_COMPRESSION)) == 0)
    throw_unsupported(kKind, "an unknown compression");
  const auto width = tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH);
  layout.extent = checked_extent(width, height, layout.type());
  layout.chunk =
      TIFFIsTiled(tiff.get()) != 0
          ? checked_extent(tiff.field<uint32_t>(TIFFTAG_TILEWIDTH), tiff.field<uint32_t>(TIFFTAG_TILELENGTH),
                           layout.type())
          : checked_extent(width, std::min(height, tiff.field<uint32_t>(TIFFTAG_ROWSPERSTRIP)), layout.type());
  return layout;
}

/// A small file must not claim much memory, so all chunks are found before the image is allocated.
void check_chunks(const Tiff& tiff, const Layout& layout, size_t file_size) {
  const auto compression = tiff.field<uint16_t>(TIFFTAG_COMPRESSION);
  const bool is_usual = compression == COMPRESSION_NONE || compression == COMPRESSION_LZW ||
                        compression == COMPRESSION_PACKBITS || compression == COMPRESSION_DEFLATE ||
                        compression == COMPRESSION_ADOBE_DEFLATE;
  // LZW does somewhat better than deflate, and zstd and LZMA far better.
  const uint64_t best_ratio = (is_usual ? 3 : 64) * kBestDeflateRatio;
  const bool is_tiled = TIFFIsTiled(tiff.get()) != 0;
  const uint32_t count = is_tiled ? TIFFNumberOfTiles(tiff.get()) : TIFFNumberOfStrips(tiff.get());
  uint64_t total = 0;
  for (uint32_t i = 0; i < count; ++i) {
    const uint64_t size = TIFFGetStrileByteCount(tiff.get(), i);
    if (size == 0) throw_too_little_data(kKind);
    if (size > file_size || TIFFGetStrileOffset(tiff.get(), i) > file_size - size) throw_truncated(kKind);
    total += size;
  }
  const uint64_t pixels = is_tiled ? layout.chunk.area() * layout.chunks_in_plane() : layout.extent.area();
  if (pixels * layout.samples * layout.bits / 8 > std::min<uint64_t>(total, file_size) * best_ratio)
    throw_too_little_data(kKind);
}

template <class Stored, class Sample>
void spread_chunk(const Layout& layout, const uint8_t* chunk, int plane, Image part) {
  const size_t step = layout.is_planar ? 1 : layout.samples;
  const size_t channels = part.channels();
  const size_t width = part.width();
  for (int y = 0; y < part.height(); ++y) {
    const Stored* stored = reinterpret_cast<const Stored*>(chunk) + y * step * layout.chunk.width;
    Sample* samples = part.mutable_row<Sample>(y) + plane;
    for (size_t c = 0; c < std::min(step, channels); ++c) {
      const bool inverts = layout.is_inverted && plane + c == 0;
      for (size_t x = 0; x < width; ++x) {
        const Stored value = stored[x * step + c];
        if constexpr (std::is_floating_point_v<Sample>) {
          samples[x * channels + c] = sizeof(Stored) == 2 ? half_to_float(value) : value;
        } else {
          samples[x * channels + c] = inverts ? ~value : value;
        }
      }
    }
  }
}

void read_chunks(const Tiff& tiff, const Layout& layout, const Image& image, size_t first, size_t end) {
  const bool is_tiled = TIFFIsTiled(tiff.get()) != 0;
  const auto spread = layout.is_float
                          ? (layout.bits == 16 ? spread_chunk<uint16_t, float> : spread_chunk<float, float>)
                          : (layout.bits == 16 ? spread_chunk<uint16_t, uint16_t> : spread_chunk<uint8_t, uint8_t>);
  const size_t row_bytes =
      static_cast<size_t>(layout.chunk.width) * (layout.is_planar ? 1 : layout.samples) * layout.bits / 8;
  const Buffer chunk(row_bytes * layout.chunk.height);
  for (size_t i = first; i < end; ++i) {
    const int left = static_cast<int>(i % layout.chunks_across()) * layout.chunk.width;
    const int top = static_cast<int>(i / layout.chunks_across()) * layout.chunk.height;
    const Extent extent = {std::min(layout.chunk.width, image.width() - left),
                           std::min(layout.chunk.height, image.height() - top)};
    const auto size = static_cast<tmsize_t>(is_tiled ? chunk.size() : row_bytes * extent.height);
    for (int plane = 0; plane < (layout.is_planar ? image.channels() : 1); ++plane) {
      const auto read = is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
      tiff.check(read(tiff.get(), plane * layout.chunks_in_plane() + i, chunk.data(), size) == size);
      spread(layout, chunk.data(), plane, image.crop(left, top, extent));
    }
  }
}

/// Each band opens the file for itself.
Image read_directly(Bytes file, const Layout& layout) {
  constexpr size_t kPixelsInBand = 1 << 19;
  const Image image(layout.extent, layout.channels(), layout.type());
  const size_t count = layout.chunks_in_plane();
  const size_t bands = std::clamp<size_t>(layout.extent.area() / kPixelsInBand, 1, std::min<size_t>(count, 64));
  parallel_for(bands, [&](size_t band) {
    read_chunks(Tiff(file), layout, image, band * count / bands, (band + 1) * count / bands);
  });
  return image;
}

Image read_as_rgb(const Tiff& tiff, const Layout& layout) {
  std::array<char, 1024> reason = {};
  if (TIFFRGBAImageOK(tiff.get(), reason.data()) == 0) throw_unsupported(kKind, "an unusual kind of colour");
  Image rgba(layout.extent, 4, SampleType::U8);
  // Asking for the file's own orientation leaves the rows as they are stored.
  tiff.check(TIFFReadRGBAImageOriented(tiff.get(), rgba.width(), rgba.height(), rgba.mutable_row<uint32_t>(0),
                                       tiff.field<uint16_t>(TIFFTAG_ORIENTATION), /*stop_on_error=*/1) != 0);
  return convert(rgba, 3, SampleType::U8);
}

}  // namespace

void texbake_read_tiff(Bytes file, ImageSize& size, SourceImage* source) {
  const Tiff tiff(file);
  const Layout layout = layout_of(tiff);
  size = {layout.extent, layout.type()};
  if (source == nullptr) return;
  check_chunks(tiff, layout, file.size());
  source->image = layout.is_direct ? read_directly(file, layout) : read_as_rgb(tiff, layout);
  source->premultiplied = layout.is_premultiplied;
  if (layout.samples > layout.color_samples + 1)
    source->warnings.push_back({Code::PartUnread, "the TIFF file has channels after alpha, which were left out"});
  if (TIFFLastDirectory(tiff.get()) == 0) source->warnings.push_back(only_first_read(kKind, "page"));
}

}  // namespace texbake
#else
void texbake::texbake_read_tiff(Bytes /*file*/, ImageSize& /*size*/, SourceImage* /*source*/) {
  throw_missing_library("TIFF", "libtiff");
}
#endif
