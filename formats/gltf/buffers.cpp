#include "gltf/buffers.h"

#include <algorithm>

#include "byte_io.h"
#include "gltf/glb.h"

namespace texbake::gltf {
namespace {

struct PlacedRange {
  BufferRange range;
  std::string place;
  bool is_released;
};

/// By buffer, and sorted by offset.
std::vector<std::vector<PlacedRange>> ranges_of(const Document& document, const std::set<size_t>& released_views) {
  std::set<const Json*> released;
  for (const size_t view : released_views) released.insert(&document.json["bufferViews"][view]);
  std::vector<std::vector<PlacedRange>> ranges(document.buffers.size());
  for (const std::string_view pattern : kBufferRanges) {
    for_each_at(document.json, pattern, [&](const Json& object, const std::string& place) {
      const BufferRange range(object);
      ranges[range.buffer].push_back({range, place, released.contains(&object)});
    });
  }
  for (std::vector<PlacedRange>& list : ranges) {
    std::stable_sort(list.begin(), list.end(),
                     [](const PlacedRange& a, const PlacedRange& b) { return a.range.offset < b.range.offset; });
  }
  return ranges;
}

/// How many objects name each buffer. More than the ranges that we know means offsets that we could not move.
std::map<size_t, size_t> count_references(const Json& json) {
  std::map<size_t, size_t> counts;
  for_each_member(json, [&](const std::string& key, const Json& value) {
    if (key == "buffer" && as_count(&value)) ++counts[*as_count(&value)];
  });
  return counts;
}

/// Leaves out each released range that overlaps no other, as far as that keeps the alignment of what follows.
std::vector<uint8_t> compacted(Bytes old, const std::vector<PlacedRange>& ranges, Json& json) {
  std::vector<uint8_t> content;
  size_t copied_to = 0;
  size_t covered_to = 0;
  for (auto placed = ranges.begin(); placed != ranges.end(); ++placed) {
    const BufferRange& range = placed->range;
    const size_t removed = copied_to - content.size();
    if (removed > 0) json[Json::json_pointer('/' + placed->place)]["byteOffset"] = range.offset - removed;
    const bool is_alone =
        range.offset >= covered_to && (placed + 1 == ranges.end() || placed[1].range.offset >= range.end());
    if (placed->is_released && is_alone) {
      content.insert(content.end(), old.begin() + copied_to, old.begin() + range.offset);
      content.resize(content.size() + range.length % kAlignment);
      copied_to = range.end();
    }
    covered_to = std::max(covered_to, range.end());
  }
  content.insert(content.end(), old.begin() + copied_to, old.end());
  return content;
}

}  // namespace

Buffers::Buffers(const Document& document, const std::set<size_t>& released_views, Json& json) {
  const std::vector<std::vector<PlacedRange>> ranges = ranges_of(document, released_views);
  std::map<size_t, size_t> references = count_references(document.json);
  for (size_t i = 0; i < ranges.size(); ++i) {
    const bool can_move = references[i] == ranges[i].size();
    contents_.push_back(
        compacted(document.buffers[i].content, can_move ? ranges[i] : std::vector<PlacedRange>(), json));
  }
}

void Buffers::append(size_t buffer, Bytes content, Json& view) {
  if (buffer == contents_.size()) contents_.emplace_back();
  std::vector<uint8_t>& bytes = contents_[buffer];
  bytes.resize(round_up(bytes.size(), kAlignment));
  view["buffer"] = buffer;
  view["byteOffset"] = bytes.size();
  view["byteLength"] = content.size();
  bytes.insert(bytes.end(), content.begin(), content.end());
  bytes.resize(round_up(bytes.size(), kAlignment));
}

}  // namespace texbake::gltf
