#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "texbake/image.h"

namespace texbake {

inline constexpr int kMinQuality = 1, kDefaultQuality = 5, kMaxQuality = 9;

/// How much a squared error counts in R, G, B and A. Only the ratios matter.
using ChannelWeights = std::array<float, 4>;
inline constexpr ChannelWeights kLinearWeights = {1, 1, 1, 1};
/// Rec. 601 luma, scaled so that colour as a whole weighs as much against alpha as it does with linear weights.
inline constexpr ChannelWeights kPerceptualWeights = {0.897f, 1.761f, 0.342f, 1};

/// When a PVRTC word may use its second modulation mode.
enum class Punchthrough : uint8_t { Unused, Allowed, Forced };

/// Told how many more pixels are finished. Called from any thread.
using ProgressCallback = std::function<void(size_t pixels)>;

struct EncodeSettings {
  int quality = kDefaultQuality;
  /// A weight of zero marks a channel that nobody reads.
  ChannelWeights weights = kLinearWeights;
  /// The label that the texture will carry.
  bool srgb = false;
  /// Colour matters only as far as alpha shows it.
  bool alpha_is_opacity = false;
  /// The same holds in those blocks whose clear texels have the flat filler that exporters leave there. That is black,
  /// white, or this colour, with red in the lowest byte.
  bool filler_yields = false;
  uint32_t filler_color = 0;
  Punchthrough punchthrough = Punchthrough::Allowed;
  /// Hide the banding of 16-bit pixel formats.
  bool dither = false;
  /// How much error to accept for blocks that compress better: 0 none, 1 a moderate amount. See Codec::has_rdo.
  float rdo = 0;
  ProgressCallback progress;
};

/// What a codec's stored values stand for. Signed codecs map an image's 0..1 to -1..1, and back when decoding.
enum class Numeric : uint8_t { Unsigned, Signed, UnsignedFloat, SignedFloat };

/// Where a channel lies in an uncompressed pixel, read as one little-endian number. No bits means that it is absent.
struct BitField {
  int shift = 0;
  int bits = 0;

  uint64_t max_code() const { return (uint64_t{1} << bits) - 1; }
  bool operator==(const BitField&) const = default;
};

/// For R, G, B and A. A luminance format gives R, G and B the same field.
using BitLayout = std::array<BitField, 4>;

/// Codecs that share a way of encoding. Other is for those that a program registers.
enum class Family : uint8_t { Other, S3tc, Bptc, Etc, Astc, Pvrtc, Plain, Basis };

class Texture;
class TextureInfo;

/// A texture in the form in which files store it, for a codec that has an entropy coder of its own.
struct Supercompressed {
  /// What all levels share: codebooks, code tables, and where each surface lies in its level.
  std::vector<uint8_t> global;
  std::vector<std::vector<uint8_t>> levels;
};

/// For a codec whose surfaces share codebooks, so that no block can be finished before all have been seen.
struct WholeTextureStage {
  /// Takes one image for each of surfaces_of(info.shape()). The result carries its Supercompressed form.
  std::function<Texture(const TextureInfo& info, std::span<const Image> surfaces, const EncodeSettings&)> encode;
  /// Codes finished blocks without loss. Throws Error if they are too varied for the codebooks.
  std::function<Supercompressed(const Texture&)> compress;
  /// The reverse. Throws Error, with the cause, for damaged data.
  std::function<Texture(const TextureInfo& info, Supercompressed)> expand;
};

/// Another codec that can show exactly the same pixels.
struct LosslessTarget {
  std::string codec;
  /// Rewrites any number of blocks.
  std::function<void(Bytes blocks, MutableBytes target_blocks)> transcode;
};

/// One pixel format: its block layout, what it can hold, and its encoder and decoder.
struct Codec {
  /// Lower case.
  std::string name;
  std::vector<std::string> aliases;
  std::string summary;
  Family family = Family::Other;

  Extent block = {4, 4};
  int block_bytes = 0;
  /// A surface has at least this many blocks each way.
  int min_blocks = 1;
  bool needs_power_of_two = false;
  /// Only for uncompressed formats.
  BitLayout layout = {};

  ChannelMask channels = kRgb;
  bool one_bit_alpha = false;
  /// A colour channel that is 1 everywhere decodes to exactly 1, whatever its weight.
  bool keeps_full_channels = false;
  Numeric numeric = Numeric::Unsigned;
  bool has_srgb = false;
  /// The encoder obeys EncodeSettings::rdo, unless the image has floats.
  bool has_rdo = false;
  /// The price of a bit when none is asked for.
  float default_rdo = 0;
  /// The finest samples that the encoder takes. Float codecs get floats only; the others get this type or a coarser.
  SampleType input = SampleType::U8;

  /// The codec with the same blocks that takes over when the image has holes, or is premultiplied.
  std::string cutout_variant;
  std::string premultiplied_variant;
  bool premultiplied = false;

  /// Encodes a whole surface of one to four channels into `surface_bytes` bytes, on the shared thread pool.
  std::function<void(const Image&, const EncodeSettings&, MutableBytes blocks)> encode;
  /// Decodes `surface_bytes` bytes of any content. Values are as stored: `srgb` is the label, not a conversion.
  std::function<Image(Bytes blocks, Extent, bool srgb)> decode;
  /// Set if the codec is no float codec but takes HDR too, as float images. Tells whether blocks hold any.
  std::function<bool(Bytes blocks)> detect_hdr;
  /// Set if the blocks have an index for black that `cutout_variant` reads as a hole. Tells whether any uses it.
  std::function<bool(Bytes blocks)> detect_black_index;
  /// If set, textures are encoded by this stage, never surface by surface or band by band.
  std::optional<WholeTextureStage> whole_texture;
  std::vector<LosslessTarget> lossless_targets;

  bool is_compressed() const { return block.area() > 1; }
  bool is_float() const { return numeric == Numeric::UnsignedFloat || numeric == Numeric::SignedFloat; }
  bool has_alpha() const { return (channels & kAlpha) != 0; }
  double bits_per_pixel() const { return 8.0 * block_bytes / static_cast<double>(block.area()); }
  /// Columns and rows of blocks in a surface.
  Extent block_grid(Extent extent) const;
  size_t surface_bytes(Extent extent) const { return block_grid(extent).area() * block_bytes; }
};

/// Every registered codec. They live until the program ends.
std::vector<const Codec*> all_codecs();

/// Looks up a name or alias in any letter case. Null if there is none.
const Codec* find_codec(std::string_view name);

/// As find_codec, but throws a UsageError that suggests the nearest name.
const Codec& codec_named(std::string_view name);

/// Adds a codec. Call it before other threads use the library. Throws UsageError if a name is taken.
const Codec& register_codec(Codec codec);

}  // namespace texbake
