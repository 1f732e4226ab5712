#pragma once

#include <string>
#include <string_view>

namespace texbake {

std::string_view version();

/// The instruction set that kernels run on: the best that the CPU has and TEXBAKE_SIMD allows.
std::string_view simd_name();

}  // namespace texbake
