#pragma once

#include <string>
#include <vector>

namespace texbake::cli {

/// The images below a folder, sorted, relative to it and with forward slashes. Hidden files and folders and the
/// `excluded` folders are left out. `folders`, if given, receives every folder that was searched.
std::vector<std::string> list_images(const std::string& folder, const std::vector<std::string>& excluded,
                                     std::vector<std::string>* folders = nullptr);

}  // namespace texbake::cli
