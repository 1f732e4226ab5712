#pragma once

#include <cstdint>

#include "texbake/plan.h"

namespace texbake {

/// The most that the plan holds at once, from reading its inputs to writing its files.
uint64_t peak_memory_of(const Plan& plan, const Facts& facts);

}  // namespace texbake
