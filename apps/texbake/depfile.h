#pragma once

#include <string>
#include <vector>

namespace texbake::cli {

/// One rule in the syntax that Make and Ninja share. Throws Error for a name that this syntax cannot spell.
std::string depfile_rule(const std::vector<std::string>& outputs, const std::vector<std::string>& dependencies);

}  // namespace texbake::cli
