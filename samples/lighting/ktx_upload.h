#pragma once

#include <string>

/// Uploads a KTX 1 file, flat or a cube, to the active texture unit. Returns how many levels it has.
int upload_ktx(const std::string& file);
