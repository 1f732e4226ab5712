#include "containers/ktx2_descriptor.h"

#include <algorithm>
#include <bit>

#include "containers/ktx2_basis.h"

namespace texbake {
namespace {

constexpr int kModelBc1 = 128, kModelBc2 = 129, kModelBc3 = 130, kModelEtc2 = 161, kModelEtc1s = 163;
constexpr int kPrimariesBt709 = 1, kTransferLinear = 1, kTransferSrgb = 2;
constexpr int kAlphaChannel = 15, kEtc2ColorChannel = 2;
constexpr int kIsLinear = 0x10, kIsExponent = 0x20, kIsSigned = 0x40, kIsFloat = 0x80;
constexpr uint32_t kFloatOne = std::bit_cast<uint32_t>(1.0f), kFloatMinusOne = std::bit_cast<uint32_t>(-1.0f);

/// A run of bits that belongs to one channel, and the values that stand for the two ends of its range.
struct Sample {
  BitField field;
  int channel = 0;
  uint32_t lower = 0;
  uint32_t upper = 0;
};

/// The channel of each half of a block, or of the whole block.
std::vector<int> block_channels(const Codec& codec, int model) {
  if (codec.channels == kRg) return {0, 1};
  if (model == kModelBc1) return {codec.has_alpha() ? 1 : 0};
  if (model == kModelBc2 || model == kModelBc3) return {kAlphaChannel, 0};
  if (model != kModelEtc2 || codec.channels == kRed) return {0};
  if (codec.one_bit_alpha) return {kEtc2ColorChannel, kAlphaChannel};
  return codec.has_alpha() ? std::vector{kAlphaChannel, kEtc2ColorChannel} : std::vector{kEtc2ColorChannel};
}

std::vector<Sample> block_samples(const TextureInfo& texture, int model) {
  const Codec& codec = texture.codec();
  const std::vector<int> channels =
      codec.family == Family::Basis ? basis_channels_of(texture) : block_channels(codec, model);
  const int block_bits = model == kModelEtc1s ? 64 * static_cast<int>(channels.size()) : 8 * codec.block_bytes;
  const int bits = channels.size() == 1 ? block_bits : 64;
  std::vector<Sample> samples;
  samples.reserve(channels.size());
  for (const int channel : channels) samples.push_back({{samples.empty() ? 0 : block_bits - bits, bits}, channel});
  return samples;
}

/// Luminance and alpha alone are stored as R and RG, and a swizzle in the file's keys says what they are.
std::vector<Sample> pixel_samples(const Codec& codec) {
  const bool is_swizzled = codec.has_alpha() && codec.layout[0] == codec.layout[1];
  std::vector<Sample> samples;
  for (int c = 0; c < 4; ++c) {
    const BitField field = codec.layout[c];
    if (field.bits == 0 || (c > 0 && field == codec.layout[0])) continue;
    const int own_channel = c == 3 ? kAlphaChannel : c;
    samples.push_back({field, is_swizzled ? static_cast<int>(samples.size()) : own_channel});
  }
  std::sort(samples.begin(), samples.end(),
            [](const Sample& a, const Sample& b) { return a.field.shift < b.field.shift; });
  return samples;
}

std::vector<Sample> shared_exponent_samples(const Codec& codec) {
  constexpr uint32_t kMantissaOfOne = 8448, kExponentBias = 15, kLargestExponent = 31;
  std::vector<Sample> samples;
  for (int c = 0; c < 3; ++c) {
    samples.push_back({codec.layout[c], c, 0, kMantissaOfOne});
    samples.push_back({{27, 5}, c | kIsExponent, kExponentBias, kLargestExponent});
  }
  return samples;
}

void set_range(Sample& sample, Numeric numeric) {
  const uint32_t largest = sample.field.bits >= 32 ? UINT32_MAX : static_cast<uint32_t>(sample.field.max_code());
  switch (numeric) {
    case Numeric::Unsigned: sample.upper = largest; break;
    case Numeric::Signed:
      sample = {sample.field, sample.channel | kIsSigned, largest == UINT32_MAX ? 0x80000000 : 0 - largest / 2,
                largest / 2};
      break;
    case Numeric::UnsignedFloat: sample = {sample.field, sample.channel | kIsFloat, 0, kFloatOne}; break;
    case Numeric::SignedFloat:
      sample = {sample.field, sample.channel | kIsFloat | kIsSigned, kFloatMinusOne, kFloatOne};
  }
}

std::vector<Sample> samples_of(const TextureInfo& texture, int model) {
  const Codec& codec = texture.codec();
  if (codec.name == "rgb9e5") return shared_exponent_samples(codec);
  std::vector<Sample> samples = codec.is_compressed() ? block_samples(texture, model) : pixel_samples(codec);
  for (Sample& sample : samples) {
    if (texture.labels().srgb && sample.channel == kAlphaChannel) sample.channel |= kIsLinear;
    set_range(sample, texture.labels().hdr && !codec.is_float() ? Numeric::SignedFloat : codec.numeric);
  }
  return samples;
}

}  // namespace

ByteWriter data_format_descriptor(const TextureInfo& texture, const FormatIds& ids) {
  constexpr int kVersion = 2;
  const Metadata& metadata = texture.metadata();
  const Codec& codec = texture.codec();
  const std::vector<Sample> samples = samples_of(texture, ids.dfd_model);
  const size_t block_size = 24 + 16 * samples.size();
  ByteWriter descriptor;
  descriptor.u32(4 + block_size).u32(0).u16(kVersion).u16(block_size);
  // KHR_texture_basisu wants no primaries for what is not colour.
  const bool is_basis_data = codec.family == Family::Basis && !texture.labels().srgb;
  descriptor.u8(ids.dfd_model).u8(metadata.primaries.value_or(is_basis_data ? 0 : kPrimariesBt709));
  descriptor.u8(texture.labels().srgb ? kTransferSrgb : metadata.transfer.value_or(kTransferLinear));
  descriptor.u8(texture.labels().premultiplied ? 1 : 0);
  descriptor.u8(codec.block.width - 1).u8(codec.block.height - 1).zeros(2);
  // Each of ETC1S's slices is a plane.
  const size_t planes = ids.dfd_model == kModelEtc1s ? samples.size() : 1;
  for (size_t i = 0; i < planes; ++i) descriptor.u8(ids.dfd_model == kModelEtc1s ? 8 : codec.block_bytes);
  descriptor.zeros(8 - planes);
  for (const Sample& sample : samples) {
    descriptor.u16(sample.field.shift).u8(sample.field.bits - 1).u8(sample.channel).zeros(4);
    descriptor.u32(sample.lower).u32(sample.upper);
  }
  return descriptor;
}

void read_descriptor(Bytes descriptor, Labels& labels, Metadata& metadata) {
  constexpr size_t kPrimariesOffset = 13;
  ByteReader reader(descriptor, "KTX 2");
  reader.seek(kPrimariesOffset);
  // In both fields, 0 leaves the matter unspecified.
  if (const uint8_t primaries = reader.u8(); primaries > kPrimariesBt709) metadata.primaries = primaries;
  const uint8_t transfer = reader.u8();
  if (transfer == kTransferSrgb && !labels.hdr) labels.srgb = true;
  if (transfer > kTransferSrgb) metadata.transfer = transfer;
  labels.premultiplied = (reader.u8() & 1) != 0;
}

}  // namespace texbake
