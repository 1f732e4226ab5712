#pragma once

#include <string>
#include <string_view>

#include "texbake/recipe.h"

namespace texbake::cli {

/// The texturetool command adds this flag to its arguments to have encode print the report.
inline constexpr std::string_view kErrorReportFlag = "error-report";

/// Apple's six error figures, on a scale of 0 to 255, and the one that the recipe's weights and alpha mode select.
/// Throws Error if the sizes differ.
std::string error_report(const Image& reference, const Image& other, const Recipe& recipe);

}  // namespace texbake::cli
