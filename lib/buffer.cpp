#include "texbake/buffer.h"

#include <algorithm>
#include <cstdlib>
#include <new>

#include "texbake/pages.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace texbake {

void* allocate_pages(size_t size) noexcept {
#ifdef __linux__
  // Faulting an image in by 4 KiB pages takes longer than encoding it at the fast levels.
  constexpr size_t kHugePage = size_t{2} << 20;
  if (size >= kHugePage) {
    const size_t rounded = (size + kHugePage - 1) / kHugePage * kHugePage;
    void* memory = rounded >= size ? std::aligned_alloc(kHugePage, rounded) : nullptr;
    if (memory != nullptr) madvise(memory, rounded, MADV_HUGEPAGE);
    return memory;
  }
#endif
  return std::malloc(std::max<size_t>(size, 1));
}

Buffer::Buffer(size_t size) : Buffer(adopt(allocate_pages(size), size)) {}

Buffer Buffer::adopt(void* memory, size_t size) {
  if (memory == nullptr) throw std::bad_alloc();
  Buffer buffer;
  buffer.memory_.reset(static_cast<uint8_t*>(memory), [](uint8_t* bytes) { std::free(bytes); });
  buffer.size_ = size;
  return buffer;
}

Buffer Buffer::first(size_t size) const {
  Buffer start = *this;
  start.size_ = std::min(size, size_);
  return start;
}

}  // namespace texbake
