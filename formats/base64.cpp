#include "texbake/formats/base64.h"

#include <algorithm>
#include <array>

namespace texbake {
namespace {

constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNoDigit = 0xFF;

constexpr std::array<uint8_t, 256> kDigitValues = [] {
  std::array<uint8_t, 256> values = {};
  values.fill(kNoDigit);
  for (size_t i = 0; i < kDigits.size(); ++i) values[kDigits[i]] = static_cast<uint8_t>(i);
  return values;
}();

}  // namespace

std::string data_uri(std::string_view media_type, Bytes content) {
  std::string uri = "data:" + std::string(media_type) + ";base64,";
  uri.reserve(uri.size() + (content.size() + 2) / 3 * 4);
  for (size_t at = 0; at < content.size(); at += 3) {
    const size_t count = std::min<size_t>(3, content.size() - at);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) group |= uint32_t{content[at + i]} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) uri += i <= count ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return uri;
}

std::optional<Buffer> decode_base64(std::string_view text) {
  while (text.ends_with('=')) text.remove_suffix(1);
  Buffer content(text.size() * 3 / 4);
  uint8_t* next = content.data();
  uint32_t pending = 0;
  int pending_bits = 0;
  for (const char digit : text) {
    const uint8_t value = kDigitValues[static_cast<uint8_t>(digit)];
    if (value == kNoDigit) return std::nullopt;
    pending = pending << 6 | value;
    pending_bits += 6;
    if (pending_bits < 8) continue;
    pending_bits -= 8;
    *next++ = static_cast<uint8_t>(pending >> pending_bits);
  }
  return content;
}

}  // namespace texbake
