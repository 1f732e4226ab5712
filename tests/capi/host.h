#pragma once

// The C API as a C++ host would hold it.

#include <memory>
#include <string>
#include <vector>

#include "support/test.h"
#include "texbake.h"

namespace texbake::test {

using Context = std::unique_ptr<texbake_context, decltype(&texbake_destroy)>;
using Words = std::vector<const char*>;
using ByteVector = std::vector<uint8_t>;

inline Context make_context(const texbake_threads& threads = {}) {
  texbake_context* context = nullptr;
  texbake_create(&threads, &context);
  return {context, texbake_destroy};
}

/// An image as an input, which refers to its pixels and to `layout`.
inline texbake_input input_of(const Image& image, texbake_layout& layout, const char* name = nullptr) {
  constexpr std::array kSamples = {TEXBAKE_U8, TEXBAKE_U16, TEXBAKE_F32};
  layout = {image.width(), image.height(), image.channels(), kSamples[static_cast<size_t>(image.type())],
            image.pitch()};
  return {name, image.row(0), (image.height() - 1) * image.pitch() + image.row_bytes(), &layout};
}

struct Outcome {
  texbake_status status;
  std::unique_ptr<texbake_result, decltype(&texbake_free_result)> result;

  const texbake_texture& texture(size_t i = 0) const { return *result->textures[i]; }
  /// Both are empty after a failure.
  ByteVector blocks() const {
    return result ? ByteVector(texture().blocks, texture().blocks + texture().blocks_size) : ByteVector();
  }
  ByteVector file(size_t i = 0) const {
    return result ? ByteVector(texture(i).file, texture(i).file + texture(i).file_size) : ByteVector();
  }
};

/// `function` is texbake_bake or texbake_plan.
inline Outcome call(decltype(&texbake_bake) function, const Context& context, const std::vector<texbake_input>& inputs,
                    Words options) {
  options.push_back(nullptr);
  texbake_result* result = nullptr;
  const texbake_status status = function(context.get(), inputs.data(), inputs.size(), options.data(), &result);
  return {status, {result, texbake_free_result}};
}

inline Outcome bake_image(const Context& context, const Image& image, const Words& options) {
  texbake_layout layout;
  return call(texbake_bake, context, {input_of(image, layout)}, options);
}

inline bool says(const Context& context, std::string_view words) {
  return std::string_view(texbake_error_message(context.get())).find(words) != std::string_view::npos;
}

}  // namespace texbake::test
