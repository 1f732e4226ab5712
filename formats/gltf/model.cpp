// Decides where each image and buffer of the new model is stored.

#include <fmt/core.h>

#include "byte_io.h"
#include "gltf/buffers.h"
#include "gltf/glb.h"
#include "gltf/rewire.h"
#include "gltf/uri.h"
#include "texbake/error.h"
#include "texbake/formats/base64.h"
#include "texbake/text.h"

namespace texbake::gltf {
namespace {

using Storage = Resource::Storage;

constexpr std::string_view kKtx2Type = "image/ktx2";

/// For the name of a copy. The model's own text must not steer where that is written.
std::string extension_of(const Resource& file) {
  const std::string extension = to_lower(file.path.substr(file.path.rfind('.') + 1));
  const bool is_plain = extension.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789") == std::string::npos;
  return is_plain && !extension.empty() && extension.size() <= 5 ? extension : "bin";
}

std::string media_type_of(const Resource& file) {
  if (starts_with(file.content, "\x89PNG")) return "image/png";
  if (starts_with(file.content, "\xFF\xD8")) return "image/jpeg";
  return starts_with(file.content, "DDS ") ? "image/vnd-ms.dds" : "image/" + extension_of(file);
}

class Writer {
 public:
  Writer(const Document& document, const Uses& uses, const Replacements& replacements, const ModelForm& form)
      : document_(document),
        form_(form),
        json_(document.json),
        new_images_(rewire(json_, uses, replacements, form.keeps_originals)),
        released_views_(released_views()),
        buffers_(document, released_views_, json_) {}

  std::vector<ModelFile> write() {
    check_form();
    std::set<size_t> replaced;
    for (const NewImage& image : new_images_) {
      store_new_image(image);
      replaced.insert(image.index);
      replaced.insert(image.aliases.begin(), image.aliases.end());
    }
    for (size_t i = 0; i < document_.images.size(); ++i) {
      if (document_.images[i].storage == Storage::File && !replaced.contains(i)) carry_linked_image(i);
    }
    const std::optional<std::vector<uint8_t>> binary_chunk = store_buffers();
    const std::string text = json_text(json_, !form_.is_binary);
    files_.push_back({form_.stem + (form_.is_binary ? ".glb" : ".gltf"),
                      form_.is_binary ? write_glb({text, binary_chunk, document_.unknown_chunks})
                                      : std::vector<uint8_t>(text.begin(), text.end())});
    return std::move(files_);
  }

 private:
  void check_form() const {
    if (!form_.is_binary && !document_.unknown_chunks.empty())
      throw Error(Code::ContainerCannotHold, "the model has extra chunks, which a .gltf file cannot hold",
                  "write .glb");
    if (form_.is_binary && !document_.buffers.empty() && document_.buffers.front().storage == Storage::Nowhere)
      throw Error(Code::ContainerCannotHold, "the first buffer has no data, which a .glb file needs", "write .gltf");
  }

  std::optional<size_t> old_view_of(size_t image) const {
    return count_at(document_.json, fmt::format("images/{}/bufferView", image));
  }

  bool goes_in_a_view(const NewImage& image) const { return form_.is_binary || old_view_of(image.source); }

  /// The views that hold nothing but an image that is gone, and that can describe its successor.
  std::set<size_t> released_views() const {
    std::map<size_t, size_t> references;
    for_each_member(document_.json, [&](const std::string& key, const Json& value) {
      if (key == "bufferView" && as_count(&value)) ++references[*as_count(&value)];
    });
    std::set<size_t> views;
    for (const NewImage& image : new_images_) {
      std::vector<size_t> entries = image.aliases;
      entries.push_back(image.index);
      for (const size_t entry : entries) {
        const std::optional<size_t> view = old_view_of(entry);
        if (view && references[*view] == 1 && goes_in_a_view(image)) views.insert(*view);
      }
    }
    return views;
  }

  /// `location` is a URI, or the range for a view.
  void point_image_at(size_t index, const Json& location, std::string_view media_type) {
    std::optional<size_t> view = old_view_of(index);
    if (location.is_object()) {
      if (!view || !released_views_.contains(*view)) view = json_["bufferViews"].size();
      json_["bufferViews"][*view].update(location);
    }
    Json& image = json_["images"][index];
    image.erase(location.is_object() ? "uri" : "bufferView");
    image[location.is_object() ? "bufferView" : "uri"] = location.is_object() ? Json(*view) : location;
    if (!media_type.empty()) image["mimeType"] = media_type;
  }

  /// Returns its URI.
  std::string add_file(const std::string& suffix, Bytes content) {
    files_.push_back({form_.stem + suffix, {content.begin(), content.end()}});
    return uri_of_name(files_.back().name);
  }

  /// As its source was stored, unless the model is to be one file.
  void store_new_image(const NewImage& image) {
    Json location;
    if (goes_in_a_view(image)) {
      const std::optional<size_t> view = form_.is_binary ? std::nullopt : old_view_of(image.source);
      buffers_.append(view ? BufferRange(document_.json["bufferViews"][*view]).buffer : 0, image.content, location);
    } else if (document_.images[image.source].storage == Storage::DataUri) {
      location = data_uri(kKtx2Type, image.content);
    } else {
      location = add_file(fmt::format(".image{}.ktx2", image.index), image.content);
    }
    point_image_at(image.index, location, kKtx2Type);
    for (const size_t alias : image.aliases) point_image_at(alias, location, kKtx2Type);
  }

  void carry_linked_image(size_t index) {
    const Resource& file = document_.images[index];
    Json location;
    if (form_.is_binary) {
      buffers_.append(0, file.content, location);
    } else {
      location = add_file(fmt::format(".image{}.{}", index, extension_of(file)), file.content);
    }
    const bool needs_type = form_.is_binary && !json_["images"][index].contains("mimeType");
    point_image_at(index, location, needs_type ? media_type_of(file) : "");
  }

  /// Returns the binary chunk. A .glb file has only one, and no buffer may be renumbered, so it holds any others in
  /// data URIs.
  std::optional<std::vector<uint8_t>> store_buffers() {
    std::vector<std::vector<uint8_t>> contents = buffers_.take_contents();
    for (size_t i = 0; i < contents.size(); ++i) {
      const Storage storage = i < document_.buffers.size() ? document_.buffers[i].storage : Storage::Binary;
      if (storage == Storage::Nowhere) continue;
      if (contents[i].empty()) contents[i].resize(kAlignment);  // glTF allows no empty buffer.
      Json& buffer = json_["buffers"][i];
      buffer["byteLength"] = contents[i].size();
      if (form_.is_binary && i == 0) {
        buffer.erase("uri");
      } else if (form_.is_binary || storage == Storage::DataUri) {
        buffer["uri"] = data_uri("application/octet-stream", contents[i]);
      } else {
        buffer["uri"] = add_file(fmt::format(".buffer{}.bin", i), contents[i]);
      }
    }
    return form_.is_binary && !contents.empty() ? std::optional(std::move(contents.front())) : std::nullopt;
  }

  const Document& document_;
  const ModelForm& form_;
  Json json_;
  std::vector<NewImage> new_images_;
  std::set<size_t> released_views_;
  Buffers buffers_;
  std::vector<ModelFile> files_;
};

}  // namespace

struct Model::Content {
  Document document;
  Uses uses;
  std::vector<Diagnostic> warnings;
};

Model::Model(const Buffer& file, const LinkReader& read_link) {
  const auto content = std::make_shared<Content>(Content{read_document(file, read_link)});
  content->uses = find_uses(content->document);
  for (const std::string& uri : find_unknown_links(content->document.json)) {
    content->warnings.push_back({Code::PartUnread, phrase("an extension links to {}, which is not copied", uri),
                                 "put it beside the new model"});
  }
  content_ = content;
}

const std::vector<ModelImage>& Model::images() const { return content_->uses.images; }

const std::vector<Diagnostic>& Model::warnings() const { return content_->warnings; }

std::vector<ModelFile> Model::write(const Replacements& replacements, const ModelForm& form) const {
  return Writer(content_->document, content_->uses, replacements, form).write();
}

}  // namespace texbake::gltf
