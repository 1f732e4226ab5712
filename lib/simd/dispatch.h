#pragma once

// Run-time choice among the copies of a kernel that Highway compiles, one for each instruction set.
//
// Highway's own HWY_DYNAMIC_DISPATCH needs libhwy, and loading version 1.0 of that spends 5 ms calibrating a timer:
// longer than a small texture takes to bake.

#include <array>
#include <cstddef>
#include <cstdint>

namespace texbake::simd {

/// Best first.
enum class InstructionSet : uint8_t { Avx512, Avx2, Sse4, Neon, Portable };

/// The best one that the CPU has and TEXBAKE_SIMD allows. Throws UsageError for an unknown name there.
InstructionSet active_instruction_set();

/// `copies` is indexed by InstructionSet, and null where this build has no copy.
template <class Function>
Function* choose(const std::array<Function*, 5>& copies) {
  auto index = static_cast<size_t>(active_instruction_set());
  while (copies[index] == nullptr) ++index;
  return copies[index];
}

}  // namespace texbake::simd

/// Goes after a lambda's parameters.
#ifdef __GNUC__
#define TEXBAKE_INLINE_LAMBDA __attribute__((always_inline))
#else
#define TEXBAKE_INLINE_LAMBDA [[msvc::forceinline]]
#endif

/// The copy of `function` to call. Use it under HWY_ONCE, in the namespace that encloses HWY_NAMESPACE.
#define TEXBAKE_DISPATCH(function)                                                                                    \
  (*::texbake::simd::choose<decltype(HWY_NAMESPACE::function)>({HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), \
                                                                HWY_CHOOSE_SSE4(function), HWY_CHOOSE_NEON(function), \
                                                                HWY_CHOOSE_FALLBACK(function)}))
