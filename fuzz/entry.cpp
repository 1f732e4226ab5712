#include "fuzz.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    texbake::fuzz::consume({data, size});
  } catch (const texbake::Error&) {
    return 0;
  }
  return 0;
}
