#include "containers/ktx2_basis.h"

#include <fmt/core.h>

#include "containers/containers.h"

namespace texbake {
namespace {

constexpr std::string_view kKind = "KTX 2";
constexpr size_t kBlockSizeOffset = 10, kModelOffset = 12, kTransferOffset = 14;
constexpr size_t kBlockHeaderBytes = 24, kFirstChannelOffset = 31, kSampleBytes = 16;
constexpr int kModelEtc1s = 163, kTransferSrgb = 2;
constexpr int kRgbChannel = 0, kEtc1sAlpha = 15, kUastcRgba = 3, kUastcRrrg = 5;

uint64_t number_at(Bytes descriptor, size_t offset, int size = 1) {
  ByteReader reader(descriptor, kKind);
  reader.seek(offset);
  return reader.number(size);
}

std::vector<int> usual_channels(int model, bool is_opaque) {
  if (is_opaque) return {kRgbChannel};
  return model == kModelEtc1s ? std::vector{kRgbChannel, kEtc1sAlpha} : std::vector{kUastcRgba};
}

}  // namespace

std::vector<int> basis_channels_of(const TextureInfo& texture) {
  std::vector<int> channels = usual_channels(format_ids_of(texture.codec()).dfd_model, texture.labels().opaque);
  const std::vector<uint8_t>& given = texture.metadata().basis_channels;
  if (given.size() == channels.size()) channels.assign(given.begin(), given.end());
  return channels;
}

const FormatIds& basis_ids_for(Bytes descriptor) {
  const uint64_t model = number_at(descriptor, kModelOffset);
  const FormatIds* ids = find_format_ids(
      [&](const FormatIds& row) { return row.dfd_model == model && stored_codec(row).family == Family::Basis; });
  if (ids == nullptr) throw_unsupported(kKind, fmt::format("colour model {} without a Vulkan format", model));
  return *ids;
}

void read_basis_descriptor(Bytes descriptor, Labels& labels, Metadata& metadata) {
  const auto model = static_cast<int>(number_at(descriptor, kModelOffset));
  const uint64_t size = number_at(descriptor, kBlockSizeOffset, 2);
  const bool has_two = model == kModelEtc1s && size == kBlockHeaderBytes + 2 * kSampleBytes;
  if (!has_two && size != kBlockHeaderBytes + kSampleBytes)
    throw_damaged(kKind, "its descriptor has the wrong number of samples for Basis Universal");
  std::vector<uint8_t> channels(has_two ? 2 : 1);
  for (size_t i = 0; i < channels.size(); ++i)
    channels[i] = number_at(descriptor, kFirstChannelOffset + i * kSampleBytes) & 15;
  labels.srgb = number_at(descriptor, kTransferOffset) == kTransferSrgb;
  labels.opaque = model == kModelEtc1s ? !has_two : channels[0] != kUastcRgba && channels[0] != kUastcRrrg;
  if (!std::ranges::equal(channels, usual_channels(model, labels.opaque)))
    metadata.basis_channels = std::move(channels);
}

}  // namespace texbake
