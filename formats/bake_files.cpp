#include "texbake/formats/bake_files.h"
#include "texbake/streaming.h"

#include "images/readers.h"

namespace texbake {

Input open_input(Bytes file, const Buffer& owner, std::string name, const ReadOptions& options) {
  Input input;
  if (options.layer && !starts_with(file, kExrMagic))
    input.warnings.push_back(
        {Code::OptionUnused, phrase("{} has no effect on a source that is not EXR", Option{"layer"})});
  input.name = std::move(name);
  input.header = recognise_header(file);
  if (input.header != nullptr) {
    Reading reading = {options.levels, std::move(input.warnings)};
    input.content = read_texture(file, reading);
    input.warnings = std::move(reading.warnings);
    return input;
  }
  auto [source, decoder] = open_image(file, options);
  input.content =
      LazyImage(source.image, decoder ? feed_from(std::move(decoder), source.image.height(), owner) : nullptr);
  input.premultiplied = source.premultiplied;
  input.warnings.insert(input.warnings.end(), source.warnings.begin(), source.warnings.end());
  // A single band has nothing to overlap with.
  if (source.image.extent().area() <= kBandPixels) input.finish_reading();
  return input;
}

Input read_input(Bytes file, std::string name, const ReadOptions& options) {
  Input input = open_input(file, {}, std::move(name), options);
  input.finish_reading();
  return input;
}

ReadOptions read_options_of(const Recipe& recipe) { return {recipe.layer, recipe.levels}; }

void write_output(const Texture& texture, const Output& output, const ByteSink& sink) {
  const WriteOptions options = {.dx10 = output.header->variant == kDx10, .zstd_level = output.zstd_level};
  write_texture(texture, container_named(output.header->container), options, sink);
}

std::vector<uint8_t> write_output(const Texture& texture, const Output& output) {
  std::vector<uint8_t> file;
  if (output.zstd_level == 0) file.reserve(output.file_bytes);
  write_output(texture, output, [&](Bytes piece) { file.insert(file.end(), piece.begin(), piece.end()); });
  return file;
}

BakedFiles bake_files(Bytes source, const Recipe& recipe) {
  check_recipe(recipe, all_headers());
  Baker baker({{open_input(source, {}, {}, read_options_of(recipe))}}, all_headers());
  const Baked baked = baker.bake(recipe);
  if (baked.gate_failure) throw Error(*baked.gate_failure);
  BakedFiles result = {baked.plan};
  for (size_t i = 0; i < baked.textures.size(); ++i)
    result.files.push_back(write_output(baked.textures[i], baked.plan.outputs[i]));
  return result;
}

}  // namespace texbake
