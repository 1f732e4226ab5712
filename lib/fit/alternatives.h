#pragma once

#include "texbake/fit.h"

namespace texbake {

struct Alternative {
  /// With neither its bytes nor its error.
  Choice choice;
  Plan plan;
};

/// The plans behind choices_for. `varies_rdo` adds those that differ only in how well they compress.
std::vector<Alternative> alternatives_to(const Recipe& recipe, const Facts& facts, Headers headers, bool varies_rdo);

}  // namespace texbake
