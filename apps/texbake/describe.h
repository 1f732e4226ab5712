#pragma once

#include <string>

#include "record.h"
#include "texbake/formats/container.h"
#include "texbake/normals.h"

namespace texbake::cli {

/// Such as "dds bc1 512x512, 10 levels, sRGB".
std::string describe(const Container& container, const Texture& texture);

/// Adds the same facts to a record.
void add_description(Record& record, const Container& container, const Texture& texture);

/// Such as "angular error 0.41 degrees mean, 1.90 at the 99th percentile, 6.20 worst".
std::string describe(const AngularError& angles);
void add_angles(Record& record, const AngularError& angles);

/// Such as "170.8 KiB".
std::string describe_size(size_t bytes);

}  // namespace texbake::cli
