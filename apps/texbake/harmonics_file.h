#pragma once

#include <string>

#include "command.h"
#include "texbake/lighting.h"

namespace texbake::cli {

/// JSON that spells out the harmonics beside their coefficients, since engines differ in order, sign and scale.
std::string harmonics_json(const IrradianceHarmonics& coefficients);

/// Runs `encode` where it has --sh and no output.
ExitStatus write_harmonics_alone(Arguments arguments);

}  // namespace texbake::cli
