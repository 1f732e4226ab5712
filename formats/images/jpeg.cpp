// JPEG, through libjpeg-turbo. The library makes up what a damaged file lacks and only warns of it, so its warnings
// are sorted here into those that cost pixels and those that do not.

#include <array>
#include <csetjmp>
#include <cstdio>
#include <new>

// jerror.h numbers its messages by the configuration that jpeglib.h includes.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "images/readers.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "JPEG";
constexpr std::string_view kEndsEarly = "its data ends before the picture does";

bool leaves_pixels_whole(int warning) {
  // The library answers the end of the file with an end marker, and warns again if it then runs out of data.
  return warning == JWRN_JPEG_EOF || warning == JWRN_EXTRANEOUS_DATA || warning == JWRN_JFIF_MAJOR ||
         warning == JWRN_ADOBE_XFORM || warning == JWRN_NOT_SEQUENTIAL;
}

/// Inks are stored inverted, as Adobe's programs write them. No colour profile is applied.
void cmyk_to_rgb(Bytes inks, uint8_t* rgb) {
  for (size_t at = 0; at < inks.size(); at += 4) {
    for (size_t c = 0; c < 3; ++c) *rgb++ = (inks[at + c] * inks[at + 3] + 127) / 255;
  }
}

constexpr int kChunkRows = 64;

class JpegDecoder : public RowDecoder {
 public:
  explicit JpegDecoder(Bytes file) : RowDecoder(kChunkRows, 0), file_(file) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = [](j_common_ptr jpeg) { self(jpeg).leave_library(); };
    errors_.emit_message = [](j_common_ptr jpeg, int level) {
      if (level < 0) self(jpeg).take_warning();
    };
    progress_.progress_monitor = [](j_common_ptr jpeg) {
      if (self(jpeg).has_too_many_scans()) self(jpeg).leave_library();
    };
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() override { jpeg_destroy_decompress(&jpeg_); }

  Extent read_header() {
    call([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_mem_src(&jpeg_, file_.data(), file_.size());
      jpeg_read_header(&jpeg_, TRUE);
    });
    if (jpeg_.data_precision != 8) throw_unsupported(kKind, std::to_string(jpeg_.data_precision) + "-bit samples");
    if (jpeg_.out_color_space == JCS_UNKNOWN) throw_unsupported(kKind, "channels other than grey, RGB or CMYK");
    check_size_limits(jpeg_.image_width, jpeg_.image_height, SampleType::U8);
    return {static_cast<int>(jpeg_.image_width), static_cast<int>(jpeg_.image_height)};
  }

  int channels() const { return jpeg_.out_color_space == JCS_GRAYSCALE ? 1 : 3; }

  /// Returns the image that the rows will go into. A file of several scans is read whole here.
  const Image& start() {
    check_length();
    // With these, the library's SIMD code and its portable code give the same samples.
    jpeg_.dct_method = JDCT_ISLOW;
    jpeg_.do_fancy_upsampling = TRUE;
    jpeg_.do_block_smoothing = FALSE;
    jpeg_.progress = &progress_;
    call([&] { jpeg_start_decompress(&jpeg_); });
    check_scans();
    if (jpeg_.out_color_space == JCS_CMYK) inks_.resize(size_t{4} * jpeg_.output_width);
    image_ = Image({static_cast<int>(jpeg_.output_width), static_cast<int>(jpeg_.output_height)}, channels(),
                   SampleType::U8);
    return image_;
  }

  void decompress(int first, int end, MutableBytes /*scratch*/) override {
    for (int y = first; y < end; ++y) {
      JSAMPROW destination = inks_.empty() ? image_.mutable_row(y) : inks_.data();
      call([&] { jpeg_read_scanlines(&jpeg_, &destination, 1); });
      cmyk_to_rgb(inks_, image_.mutable_row(y));
    }
  }

  std::vector<Diagnostic> finish() override {
    call([&] { jpeg_finish_decompress(&jpeg_); });
    // Arithmetic coding may leave out trailing zeros, so only the end marker shows that the data is whole.
    if (is_cut_short_ && jpeg_.arith_code != 0) throw_truncated(kKind);
    std::vector<Diagnostic> warnings;
    if (is_cut_short_) warnings.push_back(flaw(kKind, "its end marker is missing"));
    if (first_flaw_.front() != '\0') warnings.push_back(flaw(kKind, first_flaw_.data()));
    if (lacks_detail_) {
      warnings.push_back({Code::FlawedFile, "the JPEG file's scans leave out some of the detail",
                          "export it again if it looks blurred"});
    }
    return warnings;
  }

 private:
  using Message = std::array<char, JMSG_LENGTH_MAX>;

  static JpegDecoder& self(j_common_ptr jpeg) { return *static_cast<JpegDecoder*>(jpeg->client_data); }

  /// An exception must not pass through C, so failures jump back to here. `work` may own nothing.
  template <class Work>
  void call(Work work) {
    if (setjmp(way_out_) != 0) throw_failure();  // NOLINT(modernize-avoid-setjmp-longjmp)
    work();
  }

  [[noreturn]] void leave_library() { std::longjmp(way_out_, 1); }  // NOLINT(modernize-avoid-setjmp-longjmp)

  Message last_message() {
    Message message = {};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
    return message;
  }

  void take_warning() {
    if (!leaves_pixels_whole(errors_.msg_code)) leave_library();
    if (errors_.msg_code == JWRN_JPEG_EOF) is_cut_short_ = true;
    if (!is_cut_short_ && first_flaw_.front() == '\0') first_flaw_ = last_message();
  }

  /// Encoders write about ten. Each costs a pass over the picture, however few bytes it has.
  bool has_too_many_scans() const { return jpeg_.input_scan_number > 256; }

  [[noreturn]] void throw_failure() {
    if (has_too_many_scans()) throw_unsupported(kKind, "more than 256 scans");
    if (is_cut_short_) throw_truncated(kKind);
    switch (errors_.msg_code) {
      case JERR_OUT_OF_MEMORY: throw std::bad_alloc();
      case JERR_BAD_PRECISION: throw_unsupported(kKind, "12-bit samples");
      case JERR_SOF_UNSUPPORTED: throw_unsupported(kKind, "lossless or hierarchical coding");
      case JERR_IMAGE_TOO_BIG: check_size_limits(jpeg_.image_width, jpeg_.image_height, SampleType::U8); break;
      case JWRN_HIT_MARKER: throw_damaged(kKind, kEndsEarly);
      default: break;
    }
    throw_damaged(kKind, last_message().data());
  }

  std::span<const jpeg_component_info> components() const {
    return {jpeg_.comp_info, static_cast<size_t>(jpeg_.num_components)};
  }

  /// A small file must not claim much memory. Huffman coding spends at least a bit on every block.
  void check_length() const {
    uint64_t blocks = 0;
    for (const jpeg_component_info& component : components())
      blocks += uint64_t{component.width_in_blocks} * component.height_in_blocks;
    if (jpeg_.arith_code == 0 && blocks / 8 > file_.size()) throw_damaged(kKind, kEndsEarly);
  }

  /// The library says nothing of scans that never come.
  void check_scans() {
    for (const jpeg_component_info& component : components()) {
      bool is_begun = component.quant_table != nullptr;
      if (jpeg_.progressive_mode != 0) {
        // For each coefficient, the low bits that are still unknown, or -1 if all are.
        const std::span unknown_bits(jpeg_.coef_bits[component.component_index]);
        is_begun = unknown_bits.front() >= 0;
        lacks_detail_ |= std::ranges::any_of(unknown_bits, [](int bits) { return bits != 0; });
      }
      if (is_cut_short_ && (lacks_detail_ || !is_begun)) throw_truncated(kKind);
      if (!is_begun) throw_damaged(kKind, "a scan is missing");
    }
  }

  Bytes file_;
  jpeg_decompress_struct jpeg_ = {};
  jpeg_error_mgr errors_ = {};
  jpeg_progress_mgr progress_ = {};
  std::jmp_buf way_out_ = {};
  Image image_;
  std::vector<uint8_t> inks_;
  Message first_flaw_ = {};
  bool is_cut_short_ = false;
  bool lacks_detail_ = false;
};

}  // namespace

ImageSize peek_jpeg_size(Bytes start) { return {JpegDecoder(start).read_header()}; }

OpenImage open_jpeg(Bytes file, const ReadOptions& /*options*/) {
  auto decoder = std::make_unique<JpegDecoder>(file);
  decoder->read_header();
  return {{decoder->start()}, std::move(decoder)};
}

}  // namespace texbake
