#pragma once

#include <string>
#include <vector>

namespace texbake::cli {

/// Does for * and ? what Windows' shells leave to the program. Matches come in the order of their names, without those
/// that start with a dot. A name that matches nothing stays as it is.
std::vector<std::string> expand_wildcards(const std::vector<std::string>& names);

}  // namespace texbake::cli
