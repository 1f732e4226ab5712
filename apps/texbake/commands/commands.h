#pragma once

#include "command.h"

namespace texbake::cli {

Command encode_command();
Command decode_command();
Command info_command();
Command compare_command();
Command bench_command();
Command batch_command();
Command init_command();
Command fit_command();
Command gltf_command();
Command formats_command();
Command shader_command();
Command brdf_command();
Command generate_command();
Command texturetool_command();

}  // namespace texbake::cli
