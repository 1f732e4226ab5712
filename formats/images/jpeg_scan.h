#pragma once

// Where a JPEG scan's data ends early, stb_image makes up the rest of the picture. Only following the Huffman codes
// shows that, so this does, without decoding a sample. Section numbers are those of ITU-T T.81.

#include <vector>

#include "images/prefix_code.h"

namespace texbake {

struct JpegScan {
  /// One block of a minimum coded unit. A table is null if the scan has no use for it.
  struct Block {
    const PrefixCode* dc_table;
    const PrefixCode* ac_table;
  };

  std::vector<Block> unit;
  size_t unit_count = 0;
  /// Units from one restart marker to the next, or 0 if there are no such markers.
  size_t restart_interval = 0;
  /// The band of coefficients, in zigzag order.
  int first = 0;
  int last = 63;
  /// It adds one more bit to coefficients that an earlier scan began.
  bool is_refinement = false;
  /// For a progressive scan of AC coefficients: each block's set of those that are not 0, which the scan adds to.
  std::span<uint64_t> nonzero;
};

/// Throws Error unless `data` holds every block of the scan. It is all that lies before the next segment's marker.
void check_jpeg_scan(const JpegScan& scan, Bytes data);

}  // namespace texbake
