#include "codecs/astc/libastcenc.h"

#include <astcenc.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <list>
#include <memory>
#include <mutex>

#include "codecs/astc/block.h"
#include "codecs/astc/block_mode.h"
#include "texbake/error.h"
#include "texbake/threads.h"

namespace texbake::astc {
namespace {

constexpr astcenc_swizzle kRgbaOrder = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};

void check(astcenc_error status) {
  if (status == ASTCENC_ERR_OUT_OF_MEM) throw std::bad_alloc();
  if (status != ASTCENC_SUCCESS) throw Error(fmt::format("libastcenc failed: {}", astcenc_get_error_string(status)));
}

/// Recent versions take a further argument, a parent context, for which null means none.
template <class... Parent>
astcenc_error allocate(astcenc_error (*function)(const astcenc_config*, unsigned, astcenc_context**, Parent...),
                       const astcenc_config& config, astcenc_context*& context) {
  return function(&config, 1, &context, Parent()...);
}

struct Configuration {
  astcenc_profile profile;
  Extent footprint;

  bool operator==(const Configuration&) const = default;
};

/// Lends a single-threaded context for as long as it lives. Contexts are costly to set up, so they are kept for reuse.
class ContextLoan {
 public:
  explicit ContextLoan(const Configuration& wanted) {
    {
      const std::scoped_lock lock(idle_mutex);
      const auto match = std::find_if(idle.begin(), idle.end(), [&](const Entry& e) { return e.first == wanted; });
      if (match != idle.end()) held_.splice(held_.begin(), idle, match);
    }
    if (held_.empty()) held_.emplace_back(wanted, make_context(wanted));
  }
  ContextLoan(const ContextLoan&) = delete;
  ContextLoan& operator=(const ContextLoan&) = delete;

  ~ContextLoan() {
    // Each context takes megabytes, so those unused for longest are dropped.
    const size_t most_kept = 4 * static_cast<size_t>(thread_count());
    const std::scoped_lock lock(idle_mutex);
    idle.splice(idle.begin(), held_);
    while (idle.size() > most_kept) idle.pop_back();
  }

  astcenc_context* get() const { return held_.front().second.get(); }

 private:
  using Context = std::unique_ptr<astcenc_context, void (*)(astcenc_context*)>;
  using Entry = std::pair<Configuration, Context>;

  static Context make_context(const Configuration& wanted) {
    astcenc_config config;
    check(astcenc_config_init(wanted.profile, wanted.footprint.width, wanted.footprint.height, 1, ASTCENC_PRE_FASTEST,
                              ASTCENC_FLG_DECOMPRESS_ONLY, &config));
    astcenc_context* context = nullptr;
    check(allocate(astcenc_context_alloc, config, context));
    return {context, astcenc_context_free};
  }

  static inline std::mutex idle_mutex;
  static inline std::list<Entry> idle;
  std::list<Entry> held_;
};

void decompress(const ContextLoan& context, Bytes blocks, Image rgba) {
  void* pixels = rgba.mutable_row(0);
  astcenc_image output = {static_cast<unsigned>(rgba.width()), static_cast<unsigned>(rgba.height()), 1,
                          rgba.type() == SampleType::F32 ? ASTCENC_TYPE_F32 : ASTCENC_TYPE_U8, &pixels};
  check(astcenc_decompress_image(context.get(), blocks.data(), blocks.size(), &output, &kRgbaOrder, 0));
}

/// The specification's decode_unorm8: the top eight bits of each 16-bit result. libastcenc 4.2 makes bytes by rounding
/// half floats instead. Those are the results over 65536, truncated to eleven bits, so they still hold the top eight.
void decompress_top_bits(const ContextLoan& context, Bytes blocks, Image rgba) {
  const Image halves(rgba.extent(), 4, SampleType::F32);
  decompress(context, blocks, halves);
  const auto* values = halves.row<float>(0);
  uint8_t* bytes = rgba.mutable_row(0);
  constexpr std::array<uint8_t, 4> kErrorColor = {255, 0, 255, 255};
  for (size_t i = 0, count = 4 * rgba.extent().area(); i < count; i += 4) {
    std::array<uint8_t, 4> pixel = kErrorColor;
    if (!std::isnan(values[i])) {
      for (size_t c = 0; c < 4; ++c) pixel[c] = std::min(static_cast<int>(values[i + c] * 256), 255);
    }
    std::memcpy(bytes + i, pixel.data(), 4);
  }
}

}  // namespace

Image decode(Bytes blocks, Extent footprint, Extent extent, bool srgb) {
  const bool hdr = !srgb && has_hdr_block(blocks);
  const astcenc_profile ldr_profile = srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR;
  Image image(extent, 4, hdr ? SampleType::F32 : SampleType::U8);
  const size_t row_bytes = static_cast<size_t>((extent.width + footprint.width - 1) / footprint.width) * kBlockBytes;
  const int rows = (extent.height + footprint.height - 1) / footprint.height;
  parallel_rows(extent.width * footprint.height, rows, [&](int first, int end) {
    const ContextLoan context({hdr ? ASTCENC_PRF_HDR : ldr_profile, footprint});
    for (int row = first; row < end; ++row) {
      const int top = row * footprint.height;
      const Image band = image.crop(0, top, {extent.width, std::min(footprint.height, extent.height - top)});
      const auto decompress_band = hdr || srgb ? decompress : decompress_top_bits;
      decompress_band(context, blocks.subspan(row * row_bytes, row_bytes), band);
    }
  });
  return image;
}

}  // namespace texbake::astc
