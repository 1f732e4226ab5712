// The exported functions. None may throw.

#include "texbake.h"

#include <fmt/core.h>

#include <memory>

#include "arguments.h"
#include "context.h"
#include "pixels.h"
#include "result.h"
#include "texbake/formats/bake_files.h"
#include "texbake/version.h"

using namespace texbake;
using namespace texbake::capi;

namespace {

/// `make` returns a std::unique_ptr<Result>, which the caller gets only if all went well.
template <class Make>
texbake_status deliver(texbake_context* context, texbake_result** result, const Make& make) noexcept {
  if (result != nullptr) *result = nullptr;
  if (context == nullptr) return TEXBAKE_BAD_ARGUMENT;
  return context->run([&] {
    required(result, "the place for the result");
    auto made = make();
    // A callback may cancel after the last loop, and then expects no result.
    stop_if_cancelled();
    *result = made.release();
  });
}

std::unique_ptr<Result> bake_all(const texbake_context& context, Inputs inputs, const Recipe& recipe) {
  const Headers headers = headers_for(recipe);
  const auto encode_with_progress = [&](const Prepared& prepared, size_t /*output*/) {
    return encode(prepared, context.progress_of(prepared.output.texture));
  };
  const Baked baked = Baker(std::move(inputs), headers).bake(recipe, {.encode = encode_with_progress});
  if (baked.gate_failure) throw Error(*baked.gate_failure);
  auto result = std::make_unique<Result>(baked.plan, !headers.empty());
  for (size_t i = 0; i < baked.textures.size(); ++i) {
    result->set_blocks(i, baked.textures[i]);
    if (!headers.empty()) result->set_file(i, write_output(baked.textures[i], baked.plan.outputs[i]));
  }
  return result;
}

void refuse_for_encode(bool is_asked_for, const char* what) {
  if (is_asked_for) throw UsageError(fmt::format("texbake_encode has no {}; call texbake_bake for that", what));
}

std::unique_ptr<Result> encode_one(const texbake_context& context, const texbake_input& input, const Recipe& recipe,
                                   MutableBytes blocks) {
  refuse_for_encode(!headers_for(recipe).empty(), "format or target");
  refuse_for_encode(recipe.min_psnr || recipe.max_angle, "gates");
  const Source source = assemble(inputs_of(&input, 1, recipe), recipe);
  const Plan plan = make_plan(source, recipe);
  refuse_for_encode(plan.outputs.size() > 1, "second texture for alpha");
  const TextureInfo& texture = plan.outputs.front().texture;
  if (blocks.size() < texture.byte_size())
    throw BadArgument(
        fmt::format("the capacity is {}, but the blocks take {} bytes", blocks.size(), texture.byte_size()));
  encode_into(prepare(source, plan), blocks.first(texture.byte_size()), context.progress_of(texture));
  auto result = std::make_unique<Result>(plan, false);
  result->set_borrowed_blocks(0, blocks.data());
  return result;
}

void decode_surface(const Codec& codec, bool srgb, Bytes blocks, const CallersPixels& pixels) {
  const Extent extent = pixels.extent();
  const size_t size = TextureInfo::byte_size(codec, {extent});
  if (blocks.size() != size) {
    throw BadArgument(fmt::format("there are {} bytes of blocks, but {}x{} pixels of {} take {}", blocks.size(),
                                  extent.width, extent.height, codec.name, size));
  }
  pixels.write(codec.decode(blocks, extent, srgb));
}

}  // namespace

const char* texbake_error_message(const texbake_context* context) {
  return context != nullptr ? context->error_message : "the context is NULL";
}

const char* texbake_error_code(const texbake_context* context) {
  return context != nullptr ? context->error_code : "bad-argument";
}

const char* texbake_version() { return version().data(); }  // NOLINT(*-stringview-data-usage): it is a literal.

texbake_status texbake_create(const texbake_threads* threads, texbake_context** context) try {
  constexpr int kMostThreads = 1024;
  if (context == nullptr) return TEXBAKE_BAD_ARGUMENT;
  *context = nullptr;
  const texbake_threads chosen = threads != nullptr ? *threads : texbake_threads{};
  if (chosen.count < 0 || chosen.count > kMostThreads) return TEXBAKE_BAD_ARGUMENT;
  *context = new texbake_context(chosen);
  return TEXBAKE_OK;
} catch (...) {
  return TEXBAKE_OUT_OF_MEMORY;
}

void texbake_destroy(texbake_context* context) { delete context; }

texbake_status texbake_set_progress(texbake_context* context, void (*report)(void* user, double done), void* user) {
  return context != nullptr ? context->set_report(report, user) : TEXBAKE_BAD_ARGUMENT;
}

texbake_status texbake_set_cancelled(texbake_context* context, int is_cancelled) {
  if (context == nullptr) return TEXBAKE_BAD_ARGUMENT;
  context->is_cancelled = is_cancelled != 0;
  return TEXBAKE_OK;
}

void texbake_free_result(texbake_result* result) { delete static_cast<Result*>(result); }

texbake_status texbake_bake(texbake_context* context, const texbake_input* inputs, size_t input_count,
                            const char* const* options, texbake_result** result) {
  return deliver(context, result, [&] {
    const Recipe recipe = recipe_of(options);
    return bake_all(*context, inputs_of(inputs, input_count, recipe), recipe);
  });
}

texbake_status texbake_plan(texbake_context* context, const texbake_input* inputs, size_t input_count,
                            const char* const* options, texbake_result** result) {
  return deliver(context, result, [&] {
    const Recipe recipe = recipe_of(options);
    const Headers headers = headers_for(recipe);
    return std::make_unique<Result>(Baker(inputs_of(inputs, input_count, recipe), headers).plan(recipe),
                                    !headers.empty());
  });
}

texbake_status texbake_encode(texbake_context* context, const texbake_input* input, const char* const* options,
                              void* blocks, size_t capacity, texbake_result** result) {
  texbake_result* unwanted = nullptr;
  const texbake_status status = deliver(context, result != nullptr ? result : &unwanted, [&] {
    return encode_one(*context, *required(input, "the input"), recipe_of(options),
                      {static_cast<uint8_t*>(required(blocks, "the buffer for blocks")), capacity});
  });
  texbake_free_result(unwanted);
  return status;
}

size_t texbake_surface_size(const char* codec, int32_t width, int32_t height) try {
  const bool has_size = width >= 1 && width <= kMaxSide && height >= 1 && height <= kMaxSide;
  return has_size ? codec_named(required(codec, "the codec")).surface_bytes({width, height}) : 0;
} catch (...) {
  return 0;
}

texbake_status texbake_read(texbake_context* context, const void* file, size_t file_size, texbake_result** result) {
  return deliver(context, result, [&] {
    Reading reading;
    const Texture texture = read_texture(bytes_at(file, file_size, "the file"), reading);
    return std::make_unique<Result>(texture, reading.warnings);
  });
}

texbake_status texbake_decode(texbake_context* context, const char* codec, int is_srgb, const void* blocks,
                              size_t blocks_size, const texbake_layout* layout, void* pixels, size_t capacity) {
  if (context == nullptr) return TEXBAKE_BAD_ARGUMENT;
  return context->run([&] {
    decode_surface(codec_named(required(codec, "the codec")), is_srgb != 0, bytes_at(blocks, blocks_size, "the blocks"),
                   CallersPixels(*required(layout, "the layout"), pixels, capacity));
  });
}
