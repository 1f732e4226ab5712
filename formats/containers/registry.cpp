#include <algorithm>

#include "containers/containers.h"
#include "texbake/error.h"
#include "texbake/formats/image_file.h"
#include "texbake/text.h"

namespace texbake {

bool Container::holds(const Codec& codec) const {
  return std::any_of(headers.begin(), headers.end(), [&](const Header& header) { return header.holds(codec); });
}

const std::vector<Container>& all_containers() {
  static const std::vector<Container> containers = {
      dds_container(),  ktx_container(),  ktx2_container(), pvr2_container(),
      pvr3_container(), astc_container(), pkm_container(),  raw_container(),
  };
  return containers;
}

Headers all_headers() {
  static const std::vector<Header> headers = [] {
    std::vector<Header> all;
    for (const Container& container : all_containers()) {
      for (Header header : container.headers) {
        header.container = container.name;
        header.extension = container.extension;
        all.push_back(header);
      }
    }
    return all;
  }();
  return headers;
}

const Container& container_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Container& container : all_containers()) {
    if (container.name == to_lower(name)) return container;
    names.emplace_back(container.name);
  }
  throw_unknown_name("format", name, names);
}

const Container* recognise_container(Bytes file) {
  for (const Container& container : all_containers()) {
    if (container.recognises != nullptr && container.recognises(file)) return &container;
  }
  return nullptr;
}

const Header* recognise_header(Bytes file) {
  const Container* container = recognise_container(file);
  if (container == nullptr) return nullptr;
  const auto first = std::find_if(all_headers().begin(), all_headers().end(),
                                  [&](const Header& header) { return header.container == container->name; });
  return &first[container->header_of != nullptr ? container->header_of(file) : 0];
}

Texture read_texture(Bytes file) {
  Reading reading;
  return read_texture(file, reading);
}

Texture read_texture(Bytes file, Reading& reading) {
  const Container* container = recognise_container(file);
  if (container == nullptr) {
    if (peek_image_size(file)) throw Error("the file is an image, not a texture; encode it first");
    throw Error(Code::UnsupportedFile, file.empty() ? "the file is empty" : "the file has no texture header",
                "give a DDS, KTX, PVR, ASTC or PKM file");
  }
  return with_hdr_detected(in_own_layout(container->read(file, reading)));
}

void write_texture(const Texture& texture, const Container& container, const WriteOptions& options,
                   const ByteSink& sink) {
  check_holds(all_headers(), container.name, texture);
  container.write(texture, options, sink);
}

std::vector<uint8_t> write_texture(const Texture& texture, const Container& container, const WriteOptions& options) {
  std::vector<uint8_t> file;
  write_texture(texture, container, options, [&](Bytes piece) { file.insert(file.end(), piece.begin(), piece.end()); });
  return file;
}

}  // namespace texbake
