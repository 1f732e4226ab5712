#include "images/jpeg_scan.h"

#include <bit>

#include "byte_io.h"

namespace texbake {
namespace {

[[noreturn]] void throw_cut_short() { throw_damaged("JPEG", "its image data ends before the picture does"); }
[[noreturn]] void throw_corrupt() { throw_damaged("JPEG", "its image data is corrupt or incomplete"); }

/// Copies the data up to the next restart marker without its stuffed zeros, and moves `data` past that marker.
void take_interval(Bytes& data, std::vector<uint8_t>& interval) {
  interval.clear();
  while (!data.empty()) {
    const auto* found = static_cast<const uint8_t*>(std::memchr(data.data(), 0xFF, data.size()));
    size_t at = found != nullptr ? found - data.data() : data.size();
    interval.insert(interval.end(), data.begin(), data.begin() + at);
    while (at < data.size() && data[at] == 0xFF) ++at;
    const bool is_stuffed = at < data.size() && data[at] == 0;
    data = data.subspan(std::min(at + 1, data.size()));
    if (!is_stuffed) return;
    interval.push_back(0xFF);
  }
}

/// The set of coefficients from `first` to 63.
uint64_t from(int first) { return first < 64 ? ~uint64_t{0} << first : 0; }

/// Steps over the blocks of one restart interval.
class Walker {
 public:
  Walker(const JpegScan& scan, Bytes interval)
      : scan_(scan), bits_(interval), band_(from(scan.first) & ~from(scan.last + 1)) {}

  int64_t bits_left() const { return bits_.bits_left(); }

  void skip_unit(size_t index) {
    if (!scan_.nonzero.empty()) {
      uint64_t& nonzero = scan_.nonzero[index];
      const PrefixCode& table = *scan_.unit.front().ac_table;
      return scan_.is_refinement ? skip_refined_band(table, nonzero) : skip_first_band(table, nonzero);
    }
    for (const JpegScan::Block& block : scan_.unit) {
      if (block.dc_table != nullptr) {
        take_symbol(*block.dc_table);
      } else {
        bits_.take(1);
      }
      if (block.ac_table != nullptr) skip_all_ac(*block.ac_table);
    }
  }

 private:
  /// So many zero coefficients, then one of so many bits. Without such a one, 15 stands for 16 zeros, and less ends the
  /// block.
  struct Symbol {
    int zeros;
    int size;

    bool ends_block() const { return size == 0 && zeros < 15; }
  };

  /// Also skips the coefficient's bits.
  Symbol take_symbol(const PrefixCode& table) {
    const PrefixCode::Match match = table.match(bits_.peek());
    if (match.length == 0) throw_corrupt();
    const Symbol symbol = {match.symbol >> 4, match.symbol & 15};
    bits_.drop(match.length + symbol.size);
    return symbol;
  }

  /// F.2.2.2
  void skip_all_ac(const PrefixCode& table) {
    for (int next = 1; next < 64;) {
      const Symbol symbol = take_symbol(table);
      if (symbol.ends_block()) return;
      next += symbol.zeros + 1;
    }
  }

  /// In a progressive scan, one symbol ends many blocks.
  void start_run_of_ends(Symbol symbol) { ended_blocks_ = (1 << symbol.zeros) + bits_.take(symbol.zeros); }

  /// G.1.2.2
  void skip_first_band(const PrefixCode& table, uint64_t& nonzero) {
    for (int next = scan_.first; ended_blocks_ == 0 && next <= scan_.last; ++next) {
      const Symbol symbol = take_symbol(table);
      if (symbol.ends_block()) start_run_of_ends(symbol);
      next += symbol.zeros;
      if (symbol.size != 0) nonzero |= uint64_t{1} << std::min(next, 63);
    }
    if (ended_blocks_ > 0) --ended_blocks_;
  }

  /// G.1.2.3: runs count only coefficients that are still 0, and each other one that is passed has a bit.
  void skip_refined_band(const PrefixCode& table, uint64_t& nonzero) {
    uint64_t ahead = band_;
    while (ended_blocks_ == 0 && ahead != 0) {
      const Symbol symbol = take_symbol(table);
      if (symbol.ends_block()) {
        start_run_of_ends(symbol);
        break;
      }
      uint64_t zeros = ahead & ~nonzero;
      for (int i = 0; i < symbol.zeros; ++i) zeros &= zeros - 1;
      const uint64_t passed = ahead & (zeros ^ (zeros - 1));
      skip_a_bit_for_each(passed & nonzero);
      if (symbol.size != 0) nonzero |= passed & zeros;
      ahead &= ~passed;
    }
    skip_a_bit_for_each(ahead & nonzero);
    if (ended_blocks_ > 0) --ended_blocks_;
  }

  void skip_a_bit_for_each(uint64_t coefficients) {
    int count = std::popcount(coefficients);
    if (count > BitReader::kMostBits) {
      bits_.take(BitReader::kMostBits);
      count -= BitReader::kMostBits;
    }
    bits_.take(count);
  }

  const JpegScan& scan_;
  BitReader bits_;
  uint64_t band_;
  uint64_t ended_blocks_ = 0;
};

}  // namespace

[[gnu::flatten]] void check_jpeg_scan(const JpegScan& scan, Bytes data) {
  const size_t step = scan.restart_interval > 0 ? scan.restart_interval : scan.unit_count;
  std::vector<uint8_t> interval;
  interval.reserve(data.size());
  for (size_t first = 0; first < scan.unit_count; first += step) {
    take_interval(data, interval);
    Walker walker(scan, interval);
    const size_t end = std::min(first + step, scan.unit_count);
    for (size_t unit = first; unit < end; ++unit) {
      walker.skip_unit(unit);
      if (walker.bits_left() < 0) throw_cut_short();
    }
    // stb_image looks only this far for a restart marker, and otherwise gives up on the scan without a word.
    constexpr int kLookAheadBits = 24;
    if (end < scan.unit_count && walker.bits_left() >= kLookAheadBits) throw_corrupt();
  }
}

}  // namespace texbake
