#include "simd/dispatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "texbake/error.h"

#ifdef _MSC_VER
#include <intrin.h>
#elif defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace texbake::simd {
namespace {

constexpr std::array<std::string_view, 5> kNames = {"avx512", "avx2", "sse4", "neon", "portable"};

#if defined(__x86_64__) || defined(_M_X64)
/// EAX, EBX, ECX and EDX.
std::array<uint32_t, 4> cpuid(int leaf) {
  std::array<uint32_t, 4> registers = {};
#ifdef _MSC_VER
  __cpuidex(reinterpret_cast<int*>(registers.data()), leaf, 0);
#else
  __cpuid_count(leaf, 0, registers[0], registers[1], registers[2], registers[3]);
#endif
  return registers;
}

/// The register XCR0: a bit for each kind of register that the system saves for its threads.
#ifdef __GNUC__
[[gnu::target("xsave")]]
#endif
uint64_t
saved_registers() {
  return _xgetbv(0);
}

bool has_bits(uint64_t word, std::initializer_list<int> bits) {
  return std::all_of(bits.begin(), bits.end(), [&](int bit) { return (word >> bit & 1) != 0; });
}

/// Each test covers the features that Highway compiles that target with.
InstructionSet best_instruction_set() {
  constexpr int kFma = 12, kSse41 = 19, kSse42 = 20, kOsSaves = 27, kAvx = 28, kF16c = 29;
  constexpr int kBmi = 3, kAvx2 = 5, kBmi2 = 8, kAvx512F = 16, kAvx512Dq = 17, kAvx512Bw = 30, kAvx512Vl = 31;
  constexpr int kXmm = 1, kYmm = 2, kMasks = 5, kZmm = 6, kMoreZmm = 7;
  const uint32_t basic = cpuid(1)[2];
  if (!has_bits(basic, {kSse41, kSse42})) return InstructionSet::Portable;
  // A processor with XSAVE has leaves up to 13.
  if (!has_bits(basic, {kOsSaves, kAvx, kFma, kF16c})) return InstructionSet::Sse4;
  const uint32_t extended = cpuid(7)[1];
  const uint64_t saved = saved_registers();
  if (!has_bits(extended, {kAvx2, kBmi, kBmi2}) || !has_bits(saved, {kXmm, kYmm})) return InstructionSet::Sse4;
  const bool has_avx512 =
      has_bits(extended, {kAvx512F, kAvx512Dq, kAvx512Bw, kAvx512Vl}) && has_bits(saved, {kMasks, kZmm, kMoreZmm});
  return has_avx512 ? InstructionSet::Avx512 : InstructionSet::Avx2;
}
#elif defined(__aarch64__) || defined(_M_ARM64)
InstructionSet best_instruction_set() { return InstructionSet::Neon; }
#else
InstructionSet best_instruction_set() { return InstructionSet::Portable; }
#endif

InstructionSet detect_instruction_set() {
  const char* limit = std::getenv("TEXBAKE_SIMD");
  size_t index = 0;
  if (limit != nullptr && *limit != '\0') {
    index = std::find(kNames.begin(), kNames.end(), limit) - kNames.begin();
    if (index == kNames.size()) {
      throw UsageError(fmt::format("TEXBAKE_SIMD is '{}'; set it to avx512, avx2, sse4, neon or portable", limit));
    }
  }
  const InstructionSet best = best_instruction_set();
  const InstructionSet allowed = std::max(best, static_cast<InstructionSet>(index));
  return allowed == InstructionSet::Neon && best != InstructionSet::Neon ? InstructionSet::Portable : allowed;
}

}  // namespace

InstructionSet active_instruction_set() {
  static const InstructionSet set = detect_instruction_set();
  return set;
}

}  // namespace texbake::simd
