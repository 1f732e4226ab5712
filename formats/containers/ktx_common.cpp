#include "containers/ktx_common.h"

#include "texbake/text.h"

namespace texbake {

void write_ktx_shape(ByteWriter& header, const Shape& shape) {
  header.u32(shape.extent.width).u32(shape.extent.height).u32(shape.depth > 1 ? shape.depth : 0);
  header.u32(shape.is_array ? shape.layers : 0).u32(shape.faces).u32(shape.levels);
}

Shape read_ktx_shape(ByteReader& reader) {
  Shape shape = {.extent = {reader.count(), std::max(1, reader.count())}, .depth = std::max(1, reader.count())};
  const int layers = reader.count();
  shape.is_array = layers > 0;
  shape.layers = std::max(1, layers);
  shape.faces = std::max(1, reader.count());
  shape.levels = std::max(1, reader.count());
  return shape;
}

std::string read_ktx_key(Bytes section, std::string_view key, Endian endian) {
  ByteReader reader(section, "KTX", endian);
  while (reader.remaining() >= 4) {
    const Bytes entry = reader.take(reader.u32());
    reader.take(std::min(reader.remaining(), round_up(entry.size(), 4) - entry.size()));
    const auto key_end = std::find(entry.begin(), entry.end(), 0);
    if (key_end != entry.end() && to_lower(std::string(entry.begin(), key_end)) == to_lower(key)) {
      return {key_end + 1, std::find(key_end + 1, entry.end(), 0)};
    }
  }
  return {};
}

}  // namespace texbake
