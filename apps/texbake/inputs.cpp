#include "inputs.h"

#include "files.h"
#include "texbake/formats/image_file.h"

namespace texbake::cli {

Source load_source(const std::vector<std::string>& inputs, const Settings& /*settings*/) {
  Source source;
  for (const std::string& input : inputs) {
    const Buffer file = read_file(input);
    source.images.push_back(about(input, [&] { return read_image(file.bytes()); }));
    source.premultiplied = is_premultiplied_image(file.bytes());
  }
  return source;
}

std::vector<OptionSpec> surface_specs() {
  constexpr std::string_view kGroup = "Which surface (each counts from 0)";
  return {{"level", 0, "N", "Mipmap level", kGroup},
          {"layer", 0, "N", "Array layer", kGroup},
          {"face", 0, "N", "Cube face, in the order +X, -X, +Y, -Y, +Z, -Z", kGroup},
          {"slice", 0, "N", "Volume slice", kGroup}};
}

SurfaceIndex chosen_surface(const Arguments& arguments) {
  return {arguments.index("level"), arguments.index("layer"), arguments.index("face"), arguments.index("slice")};
}

}  // namespace texbake::cli
