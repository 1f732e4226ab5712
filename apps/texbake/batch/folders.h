#pragma once

#include <string>
#include <vector>

#include "batch/batch.h"

namespace texbake::cli {

/// The images below a folder, sorted, relative to it and with forward slashes. Hidden files and folders and the
/// `excluded` folders are left out. `folders`, if given, receives every folder that was searched.
std::vector<std::string> list_images(const std::string& folder, const std::vector<std::string>& excluded,
                                     std::vector<std::string>* folders = nullptr);

/// The file name extension that checked settings call for, without the dot.
std::string extension_for(const Settings& settings);

/// Whether the arguments of `encode` ask for a batch rather than one texture.
bool is_folder_bake(const Arguments& arguments);

Batch folder_batch(const Arguments& arguments);

}  // namespace texbake::cli
