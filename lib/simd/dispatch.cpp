#include "simd/dispatch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "texbake/error.h"
#include "texbake/version.h"

namespace texbake::simd {
namespace {

constexpr std::array<std::string_view, 5> kNames = {"avx512", "avx2", "sse4", "neon", "portable"};

/// Each test covers the features that Highway compiles that target with.
bool cpu_has(Target target) {
#ifdef __x86_64__
  const bool sse4 = __builtin_cpu_supports("sse4.1") && __builtin_cpu_supports("sse4.2");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (target == Target::Avx512) return avx512;
  if (target == Target::Avx2) return avx2;
  if (target == Target::Sse4) return sse4;
#elif defined(__aarch64__)
  if (target == Target::Neon) return true;
#endif
  return target == Target::Portable;
}

Target detect_target() {
  const char* limit = std::getenv("TEXBAKE_SIMD");
  size_t index = 0;
  if (limit != nullptr && *limit != '\0') {
    index = std::find(kNames.begin(), kNames.end(), limit) - kNames.begin();
    if (index == kNames.size()) {
      throw UsageError(fmt::format("TEXBAKE_SIMD is '{}'; set it to avx512, avx2, sse4, neon or portable", limit));
    }
  }
  while (!cpu_has(static_cast<Target>(index))) ++index;
  return static_cast<Target>(index);
}

}  // namespace

Target active_target() {
  static const Target target = detect_target();
  return target;
}

}  // namespace texbake::simd

std::string_view texbake::simd_name() { return simd::kNames[static_cast<size_t>(simd::active_target())]; }
