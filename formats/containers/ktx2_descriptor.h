#pragma once

#include "containers/containers.h"

namespace texbake {

/// A KTX 2 file's data format descriptor, as the Khronos Data Format Specification lays it out.
ByteWriter data_format_descriptor(const Texture& texture, const FormatIds& ids);

bool is_marked_premultiplied(Bytes descriptor);

}  // namespace texbake
