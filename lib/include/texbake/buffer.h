#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace texbake {

using Bytes = std::span<const uint8_t>;
using MutableBytes = std::span<uint8_t>;

/// A block of memory that starts uninitialised. Copies share it.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size);
  /// Takes over memory from std::malloc.
  static Buffer adopt(void* memory, size_t size);

  uint8_t* data() const { return memory_.get(); }
  size_t size() const { return size_; }
  MutableBytes bytes() const { return {data(), size_}; }
  /// The start of this buffer, sharing its memory.
  Buffer first(size_t size) const;

 private:
  std::shared_ptr<uint8_t> memory_;
  size_t size_ = 0;
};

}  // namespace texbake
