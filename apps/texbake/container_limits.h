#pragma once

// What Linux's control groups allow this process, which in a container is often far less than the machine has.

#include <cstdint>
#include <optional>

namespace texbake::cli {

/// The quota of processor time, in cores and rounded up. Empty if there is none.
std::optional<int> core_limit();

/// In bytes. Empty if there is none.
std::optional<uint64_t> memory_limit();

}  // namespace texbake::cli
