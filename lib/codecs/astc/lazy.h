#pragma once

#include <mutex>

namespace texbake::astc {

/// A table that is built by the first thread to need it. An icon should not pay for those that it never reads.
template <class Table>
class Lazy {
 public:
  template <class Build>
  const Table& get(Build build) {
    std::call_once(once_, [&] { table_ = build(); });
    return table_;
  }

 private:
  std::once_flag once_;
  Table table_;
};

}  // namespace texbake::astc
