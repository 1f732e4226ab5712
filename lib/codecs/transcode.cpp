#include "codecs/transcode.h"

#include "texbake/threads.h"

namespace texbake {

const LosslessTarget* find_lossless_target(const Codec& codec, const Codec& target) {
  const std::vector<LosslessTarget>& targets = codec.lossless_targets;
  const auto found =
      std::find_if(targets.begin(), targets.end(), [&](const auto& row) { return row.codec == target.name; });
  return found != targets.end() ? &*found : nullptr;
}

Texture copy_without_loss(const Texture& texture, const TextureInfo& wanted, int first_level) {
  const LosslessTarget* target = find_lossless_target(texture.codec(), wanted.codec());
  if (target == nullptr) return texture.relabelled(wanted, first_level);
  const Texture source = texture.relabelled({texture.codec(), wanted.shape()}, first_level);
  Texture copy(wanted);
  constexpr size_t kTaskBlocks = 16384;
  const size_t total = copy.bytes().size() / wanted.codec().block_bytes;
  parallel_for((total + kTaskBlocks - 1) / kTaskBlocks, [&](size_t task) {
    const size_t first = task * kTaskBlocks;
    const auto part_of = [&](const Texture& whole) {
      const size_t size = whole.codec().block_bytes;
      return whole.bytes().subspan(first * size, std::min(kTaskBlocks, total - first) * size);
    };
    target->transcode(part_of(source), part_of(copy));
  });
  return copy;
}

}  // namespace texbake
