#include "gltf/glb.h"

#include "byte_io.h"
#include "gltf/json.h"
#include "texbake/error.h"

namespace texbake::gltf {
namespace {

constexpr std::string_view kMagic = "glTF", kJsonType = "JSON", kBinaryType = {"BIN\0", 4};
constexpr uint32_t kVersion = 2;
constexpr size_t kHeaderBytes = 12, kChunkHeaderBytes = 8;

void check_is_json(std::string_view text) {
  if (text.starts_with("version https://git-lfs"))
    throw Error("the file is a Git LFS pointer, not the model; run 'git lfs pull'");
  constexpr std::string_view kSpaceAndByteOrderMark = " \t\r\n\xEF\xBB\xBF";
  const size_t start = text.find_first_not_of(kSpaceAndByteOrderMark);
  if (start == std::string_view::npos || text[start] != '{')
    throw Error(Code::UnsupportedFile, "the file is no glTF model", "export it as .glb, or as .gltf in UTF-8");
}

}  // namespace

Chunks read_chunks(Bytes file) {
  if (!starts_with(file, kMagic)) {
    check_is_json(as_text(file));
    return {as_text(file)};
  }
  ByteReader header(file, kKind);
  header.take(kMagic.size());
  if (const uint32_t version = header.u32(); version != kVersion)
    throw Error(Code::UnsupportedFile, phrase("the file is GLB version {}", version), "export it as glTF 2.0");
  const uint32_t length = header.u32();
  header.seek(0);
  ByteReader reader(header.take(length), kKind);
  reader.seek(kHeaderBytes);
  Chunks chunks;
  for (size_t index = 0; index == 0 || reader.remaining() > 0; ++index) {
    const size_t start = reader.position();
    const uint32_t size = reader.u32();
    const std::string_view type = as_text(reader.take(4));
    const Bytes content = reader.take(size);
    if (index == 0) {
      if (type != kJsonType) throw_damaged(kKind, "its first chunk is not JSON");
      chunks.json = as_text(content);
    } else if (type == kBinaryType && !chunks.binary) {
      chunks.binary = content;
    } else {
      chunks.others.push_back(file.subspan(start, reader.position() - start));
    }
  }
  return chunks;
}

std::vector<uint8_t> write_glb(const Chunks& chunks) {
  constexpr size_t kJsonStart = kHeaderBytes + kChunkHeaderBytes;
  const size_t json_end = round_up(kJsonStart + chunks.json.size(), kAlignment);
  const size_t binary_bytes = round_up(chunks.binary.value_or(Bytes()).size(), 4);
  size_t length = json_end + (chunks.binary ? kChunkHeaderBytes + binary_bytes : 0);
  for (const Bytes chunk : chunks.others) length += chunk.size();
  if (length > UINT32_MAX) throw Error(Code::ContainerCannotHold, "a .glb file cannot exceed 4 GiB", "write .gltf");

  std::vector<uint8_t> file;
  file.reserve(length);
  const auto append = [&](Bytes bytes) { file.insert(file.end(), bytes.begin(), bytes.end()); };
  append(ByteWriter().text(kMagic).u32(kVersion).u32(length).u32(json_end - kJsonStart).text(kJsonType).bytes());
  append(as_bytes(chunks.json));
  file.resize(json_end, ' ');
  if (chunks.binary) {
    append(ByteWriter().u32(binary_bytes).text(kBinaryType).bytes());
    append(*chunks.binary);
    file.resize(json_end + kChunkHeaderBytes + binary_bytes);
  }
  for (const Bytes chunk : chunks.others) append(chunk);
  return file;
}

}  // namespace texbake::gltf
