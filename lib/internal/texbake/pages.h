#pragma once

#include <cstddef>

namespace texbake {

/// Like std::malloc, and freed with std::free, but large blocks are set up for fewer page faults.
void* allocate_pages(size_t size) noexcept;

}  // namespace texbake
