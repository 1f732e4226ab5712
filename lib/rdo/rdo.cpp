#include "rdo/rdo.h"

#include <algorithm>
#include <numeric>

#include "rdo/search.h"

namespace texbake::rdo {
namespace {

/// Blocks take bytes only from their own stripe, so stripes are independent. Larger ones find more matches, and keep
/// fewer threads busy.
constexpr int kStripeBlocks = 8192;

/// Reads the source of any block in a surface.
class SourceBlocks {
 public:
  SourceBlocks(const Image& image, const Codec& codec)
      : tile_{image, codec.block, codec.block_bytes, codec.block_grid(image.extent()).width} {}

  int columns() const { return tile_.columns; }

  void load(int block, Texels& texels) const {
    tile_.image.type() == SampleType::U8 ? load_as<uint8_t>(block, texels) : load_as<uint16_t>(block, texels);
  }

  bool are_equal(int a, int b) const {
    std::array<std::array<uint8_t, 8 * kMaxTexels>, 2> pixels;
    const size_t pitch = tile_.block.width * tile_.image.pixel_bytes();
    tile_.copy_block(a, pixels[0].data(), pitch);
    tile_.copy_block(b, pixels[1].data(), pitch);
    return std::equal(pixels[0].begin(), pixels[0].begin() + pitch * tile_.block.height, pixels[1].begin());
  }

 private:
  template <class Sample>
  void load_as(int block, Texels& texels) const {
    const Image& image = tile_.image;
    std::array<Sample, 4 * kMaxTexels> samples;
    tile_.copy_block(block, reinterpret_cast<uint8_t*>(samples.data()), tile_.block.width * image.pixel_bytes());
    const size_t channels = image.channels();
    for (size_t i = 0; i < tile_.block.area(); ++i) {
      const Sample* pixel = &samples[i * channels];
      for (size_t c = 0; c < 3; ++c) texels[c][i] = sample_of(pixel[image.is_grey() ? 0 : c]);
      texels[3][i] = image.has_alpha_channel() ? sample_of(pixel[channels - 1]) : kFull;
    }
  }

  Tile tile_;
};

class SurfacePass {
 public:
  SurfacePass(const Codec& codec, Parts parts, const Image& image, const EncodeSettings& settings, MutableBytes blocks)
      : codec_(codec),
        parts_(std::move(parts)),
        source_(image, codec),
        settings_(settings),
        blocks_(blocks),
        count_(static_cast<int>(blocks.size() / codec.block_bytes)) {}

  void run() {
    find_repeats();
    parallel_for((count_ + kStripeBlocks - 1) / kStripeBlocks, [&](size_t i) {
      const int first = static_cast<int>(i) * kStripeBlocks;
      const int end = std::min(first + kStripeBlocks, count_);
      rewrite_stripe(first, end);
      if (settings_.progress) settings_.progress((end - first) * codec_.block.area());
    });
    for (int block = 0; block < count_; ++block) {
      if (originals_[block] != kNoDonor) std::copy_n(bytes_of(originals_[block]), codec_.block_bytes, bytes_of(block));
    }
  }

 private:
  uint8_t* bytes_of(int block) const { return &blocks_[static_cast<size_t>(block) * codec_.block_bytes]; }

  /// A run of blocks that repeats a run in an earlier stripe, as in a tiled picture, costs next to nothing. It must
  /// stay a repeat, which it would not if each stripe made its own choices.
  void find_repeats() {
    constexpr int kShortestRun = 4;
    // Compressors seldom look back farther than 8 MiB.
    const int farthest = (8 << 20) / codec_.block_bytes;
    originals_.assign(count_, kNoDonor);
    if (count_ <= kStripeBlocks) return;
    std::vector<int> starts(std::min(count_, farthest), kNoDonor);
    const auto start_like = [&](int block) -> int& {
      uint64_t key = 0;
      for (int i = 0; i < kShortestRun * codec_.block_bytes; i += 16) {
        Bits bits;
        std::copy_n(bytes_of(block) + i, bits.size(), bits.begin());
        key = (key ^ key_of(bits)) * 0x9E3779B97F4A7C15;
      }
      return starts[(key >> 32) * starts.size() >> 32];
    };
    int indexed = 0;
    for (int block = kStripeBlocks; block + kShortestRun <= count_;) {
      const int stripe_start = block / kStripeBlocks * kStripeBlocks;
      for (; indexed + kShortestRun <= stripe_start; ++indexed) start_like(indexed) = indexed;
      const int start = start_like(block);
      const int length = start == kNoDonor || block - start > farthest ? 0 : repeat_length(start, block);
      if (length >= kShortestRun) std::iota(&originals_[block], &originals_[block] + length, start);
      block += length >= kShortestRun ? length : 1;
    }
  }

  /// A run may not start with two equal blocks: a stripe's own search deals better with flat areas.
  int repeat_length(int original, int block) const {
    const auto encoded_alike = [&](int a, int b) {
      return std::equal(bytes_of(a), bytes_of(a) + codec_.block_bytes, bytes_of(b));
    };
    int length = 0;
    while (block + length < count_ && encoded_alike(original + length, block + length) &&
           (length != 1 || !encoded_alike(block, block + 1)) && source_.are_equal(original + length, block + length)) {
      ++length;
    }
    return length;
  }

  void rewrite_stripe(int first, int end) const {
    const int part_count = static_cast<int>(parts_.size());
    const int part_bytes = codec_.block_bytes / part_count;
    RateModel rate(part_count, part_bytes, end - first);
    std::vector<PartSearch> searches;
    searches.reserve(part_count);
    for (const auto& part : parts_)
      searches.emplace_back(*part, codec_, settings_, part_bytes, end - first, source_.columns());
    Texels source;
    int number = 0;
    for (int block = first; block < end; ++block) {
      if (originals_[block] != kNoDonor) continue;
      source_.load(block, source);
      for (int part = 0; part < part_count; ++part) {
        uint8_t* const bytes = bytes_of(block) + part * part_bytes;
        Bits own = {};
        std::copy_n(bytes, part_bytes, own.begin());
        std::copy_n(searches[part].choose(number, source, own, rate).begin(), part_bytes, bytes);
      }
      ++number;
    }
  }

  const Codec& codec_;
  Parts parts_;
  SourceBlocks source_;
  const EncodeSettings& settings_;
  MutableBytes blocks_;
  int count_;
  /// For each block, the earlier one that it is to be a copy of, if any.
  std::vector<int> originals_;
};

}  // namespace

std::vector<Codec> with_rdo(std::vector<Codec> family, decltype(s3tc_parts)* parts_of) {
  for (Codec& codec : family) {
    if (codec.is_float()) continue;
    codec.has_rdo = true;
    codec.encode = [plain = codec, parts_of](const Image& image, const EncodeSettings& settings, MutableBytes blocks) {
      if (settings.rdo <= 0 || image.type() == SampleType::F32) return plain.encode(image, settings, blocks);
      // The second pass takes most of the time, so that is the one to report.
      EncodeSettings silent = settings;
      silent.progress = nullptr;
      plain.encode(image, silent, blocks);
      SurfacePass(plain, parts_of(plain, settings), image, settings, blocks).run();
    };
  }
  return family;
}

}  // namespace texbake::rdo
