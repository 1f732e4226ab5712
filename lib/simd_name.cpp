// The name comes from a kernel that is dispatched like any other, so it is that of the code that really runs.

#include "simd/dispatch.h"
#include "texbake/version.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd_name.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

const char* own_name() {
#if HWY_TARGET <= HWY_AVX3
  return "avx512";
#elif HWY_TARGET == HWY_AVX2
  return "avx2";
#elif HWY_TARGET == HWY_SSE4
  return "sse4";
#elif HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SCALAR
  return "portable";
#else
  return "neon";
#endif
}

}  // namespace
}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::string_view texbake::simd_name() { return TEXBAKE_DISPATCH(own_name)(); }
#endif
