#include "rdo/rdo.h"

#include <algorithm>

#include "rdo/repeats.h"
#include "rdo/search.h"

namespace texbake::rdo {
namespace {

/// Blocks take bytes only from their own stripe, so stripes are independent. Larger ones find more matches, and keep
/// fewer threads busy.
constexpr int kStripeBlocks = 8192;

/// Takes 8 or 16 bytes.
Bits bits_at(const uint8_t* bytes, int size) {
  Bits bits = {};
  std::memcpy(bits.data(), bytes, 8);
  if (size > 8) std::memcpy(&bits[8], bytes + 8, 8);
  return bits;
}

class SurfacePass {
 public:
  SurfacePass(const Codec& codec, Parts parts, const Image& image, const EncodeSettings& settings, MutableBytes blocks)
      : codec_(codec),
        parts_(std::move(parts)),
        source_(image, codec, settings),
        settings_(settings),
        blocks_(blocks),
        count_(static_cast<int>(blocks.size() / codec.block_bytes)) {}

  void run() {
    originals_ = find_repeats(blocks_, codec_.block_bytes, source_, kStripeBlocks);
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

  void rewrite_stripe(int first, int end) const {
    const int part_count = static_cast<int>(parts_.size());
    const int part_bytes = codec_.block_bytes / part_count;
    RateModel rate(part_count, part_bytes, end - first);
    std::vector<PartSearch> searches;
    searches.reserve(part_count);
    for (const auto& part : parts_)
      searches.emplace_back(*part, codec_, settings_, part_bytes, end - first, source_.columns());
    // The search numbers only the blocks that it sees.
    std::vector<int> seen;
    seen.reserve(end - first);
    BlockIndex encoded_alike(end - first);
    Texels source;
    for (int block = first; block < end; ++block) {
      if (originals_[block] != kNoDonor) continue;
      const int number = static_cast<int>(seen.size());
      const uint64_t key = key_of(bits_at(bytes_of(block), codec_.block_bytes));
      const int twin = encoded_alike.find(key);
      const bool is_repeat = twin != kNoDonor && source_.are_equal(seen[twin], block);
      const bool ignores_clear_color = !is_repeat && source_.load(block, source);
      for (int part = 0; part < part_count; ++part) {
        uint8_t* const bytes = bytes_of(block) + part * part_bytes;
        const Bits chosen =
            is_repeat ? searches[part].repeat(number, twin, rate)
                      : searches[part].choose(number, source, ignores_clear_color, bits_at(bytes, part_bytes), rate);
        std::copy_n(chosen.begin(), part_bytes, bytes);
      }
      encoded_alike.set(key, number);
      seen.push_back(block);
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

std::vector<Codec> with_rdo(std::vector<Codec> family, PartsOf parts_of, PartsOf hdr_parts_of) {
  for (Codec& codec : family) {
    codec.has_rdo = true;
    codec.encode = [plain = codec, parts_of, hdr_parts_of](const Image& image, const EncodeSettings& settings,
                                                           MutableBytes blocks) {
      if (settings.rdo <= 0) return plain.encode(image, settings, blocks);
      // The second pass takes most of the time, so that is the one to report.
      EncodeSettings silent = settings;
      silent.progress = nullptr;
      plain.encode(image, silent, blocks);
      const Parts parts = (image.type() == SampleType::F32 ? hdr_parts_of : parts_of)(plain, settings);
      SurfacePass(plain, parts, image, settings, blocks).run();
    };
  }
  return family;
}

}  // namespace texbake::rdo
