/* texbake's C API: images to GPU textures, in memory. It is C99, and all that the shared library exports.
 *
 *     texbake_context* context = NULL;
 *     texbake_result* result = NULL;
 *     const char* options[] = {"target=android", "mipmaps", NULL};
 *     const texbake_input input = {"wall.png", png_bytes, png_size, NULL};
 *     if (texbake_create(NULL, &context) == TEXBAKE_OK &&
 *         texbake_bake(context, &input, 1, options, &result) == TEXBAKE_OK) {
 *       save(result->textures[0]->file, result->textures[0]->file_size);
 *     } else {
 *       puts(texbake_error_message(context));
 *     }
 *     texbake_free_result(result);
 *     texbake_destroy(context);
 *
 * Options. A list of strings that ends with NULL, or NULL for none. Each is "name=value", or a flag's name alone. Names
 * and values are those of manifests, and of `texbake encode --help` without the dashes. A later one overrides an
 * earlier. With `format` or `target` a bake gives files as well as blocks.
 *
 * Threads. A context serves one call at a time, and any number of contexts may work at once. The calling thread always
 * takes part in the work. Each thread that does needs a stack of 1 MiB, of which ASTC with AVX-512 takes two thirds.
 *
 * Memory. The library keeps no pointer to an argument after a call returns, but for what texbake_threads and
 * texbake_set_progress are given. It never writes to an input.
 *
 * The host. The library opens no file, prints nothing, and changes no signal, locale or allocator setting. It sets a
 * thread's floating-point modes for its own work and puts them back. No exception leaves it, and callbacks must let
 * none in. The same input and options give the same bytes as the program, on any threads. Text is UTF-8.
 *
 * Versions. Later releases may add functions, values of enums, and fields at the end of texbake_result and
 * texbake_texture, which only the library allocates. */

#ifndef TEXBAKE_H
#define TEXBAKE_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-identifier-naming): this is C. */

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(TEXBAKE_BUILDS_LIBRARY)
#define TEXBAKE_API __declspec(dllexport)
#else
#define TEXBAKE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

/** After a failure, a call's result is NULL, and what its output buffer holds is undefined. */
typedef enum texbake_status {
  TEXBAKE_OK = 0,
  /** A null pointer, an impossible layout, a buffer that is too small, or a context that is in another call. */
  TEXBAKE_BAD_ARGUMENT = 1,
  /** Options or names that are wrong whatever the image. */
  TEXBAKE_BAD_OPTIONS = 2,
  /** An input that is damaged, unsupported or too large, or that the options cannot be applied to. */
  TEXBAKE_BAD_INPUT = 3,
  /** The texture missed `min-psnr` or `max-angle`. */
  TEXBAKE_GATE_FAILED = 4,
  TEXBAKE_OUT_OF_MEMORY = 5,
  TEXBAKE_CANCELLED = 6
} texbake_status;

/** Threads, progress, cancellation, and the last error. */
typedef struct texbake_context texbake_context;

/** The cause of the last call's failure, and its remedy. Empty after a success. It lasts until the context's next call.
 * A context that is NULL gives a fixed text. */
TEXBAKE_API const char* texbake_error_message(const texbake_context* context);

/** Likewise, the failure's code as the manual lists them, such as "size-rule", or else "bad-argument" or "cancelled".
 */
TEXBAKE_API const char* texbake_error_code(const texbake_context* context);

/** Such as "1.2.3". */
TEXBAKE_API const char* texbake_version(void);

/* ---- Contexts ---- */

typedef struct texbake_threads {
  /** How many threads may work on one call, the calling one included: from 1 to 1024, or 0 for one on each core. */
  int32_t count;
  /** With NULL, the context starts threads of its own when it first needs them, and ends them in texbake_destroy.
   *
   * Otherwise this hands a job to your threads, and may be called from any of them. Return 0 and see that run(job) is
   * called exactly once, on any thread, or return another number to refuse the job. A job returns as soon as it finds
   * no work, and no call waits for one that has not begun. So jobs may wait behind any other work, calls may be made
   * from inside your own jobs, and a job may run after texbake_destroy, though not after the library is unloaded.
   *
   * Only zstd then starts threads, up to `count`, for a KTX 2 level of more than 4 MiB. */
  int (*submit)(void* user, void (*run)(void* job), void* job);
  void* user;
} texbake_threads;

/** `threads` is copied. NULL means all zeros: the context's own threads, one on each core. */
TEXBAKE_API texbake_status texbake_create(const texbake_threads* threads, texbake_context** context);

/** The context must not be in a call. Its results live on. NULL does nothing. */
TEXBAKE_API void texbake_destroy(texbake_context* context);

/** Has `report` told what share of a texture is encoded, rising from 0 to 1. It begins at 0 again for an alpha texture,
 * and for another attempt, as when a gate tries the next codec. It is called on any of the working threads, one at a
 * time, and may call texbake_set_cancelled. NULL turns it off. */
TEXBAKE_API texbake_status texbake_set_progress(texbake_context* context, void (*report)(void* user, double done),
                                                void* user);

/** While this is set, the context's running call and all later ones fail with TEXBAKE_CANCELLED. Unlike the other
 * functions, any thread may call it at any time. Encoding stops within about a tenth of a second. zstd first finishes
 * the level that it is compressing, and the readers of images other than PNG and JPEG may finish their file. */
TEXBAKE_API texbake_status texbake_set_cancelled(texbake_context* context, int is_cancelled);

/* ---- Pixels and inputs ---- */

/** In the order of their addresses. */
typedef enum texbake_channels {
  TEXBAKE_GREY = 1,
  TEXBAKE_GREY_ALPHA = 2,
  TEXBAKE_RGB = 3,
  TEXBAKE_RGBA = 4,
  TEXBAKE_BGR = 5,
  TEXBAKE_BGRA = 6
} texbake_channels;

/** Integers stand for 0 to 1. In an input, colour in integers is sRGB and colour in floats is linear light. */
typedef enum texbake_samples { TEXBAKE_U8 = 1, TEXBAKE_U16 = 2, TEXBAKE_F16 = 3, TEXBAKE_F32 = 4 } texbake_samples;

/** How pixels lie in memory, top row first. Their address and pitch must be multiples of a sample's size. */
typedef struct texbake_layout {
  /** From 1 to 32768. */
  int32_t width, height;
  /** A texbake_channels and a texbake_samples. */
  int32_t channels, samples;
  /** Bytes from the start of one row to the next, or 0 if there is no gap. */
  size_t pitch;
} texbake_layout;

typedef struct texbake_input {
  /** For messages. May be NULL. If an option such as "channel=a=mask" or "roughness-from=normals" names it, the input
   * serves that option alone. */
  const char* name;
  const void* data;
  /** How many bytes there are at `data`. The last row of pixels needs no gap after it. */
  size_t size;
  /** NULL if the data is a file: any image or texture that the program reads, recognised by its content. */
  const texbake_layout* layout;
} texbake_input;

/* ---- Results ---- */

/** One two-dimensional image of a texture. Faces are in the order +X, -X, +Y, -Y, +Z, -Z. */
typedef struct texbake_surface {
  int32_t level, layer, face, slice;
  int32_t width, height;
  /** Where its blocks lie within the texture's. */
  size_t offset, size;
} texbake_surface;

typedef struct texbake_texture {
  /** As `texbake formats` lists it. It may be a variant of the one that was asked for, as bc1a is of bc1. */
  const char* codec;
  int32_t block_width, block_height, block_bytes;
  /** The codec's internal format in OpenGL, its VkFormat and its DXGI_FORMAT, under these labels. 0 if there is none.
   */
  uint32_t gl_format, vk_format, dxgi_format;
  int32_t width, height, depth, layers, faces, levels;
  /** Each is 0 or 1. */
  int32_t is_array, is_srgb, is_premultiplied, is_bottom_up, is_hdr;
  /** Ordered by level, then layer, face and slice. */
  const texbake_surface* surfaces;
  size_t surface_count;
  /** Those of all surfaces, back to back and not supercompressed. NULL in a plan, which has only their size. */
  const uint8_t* blocks;
  size_t blocks_size;
  /** NULL unless it was baked with `format` or `target`. A plan has its size before any supercompression. */
  const uint8_t* file;
  size_t file_size;
  /** What the file's name should end with, such as ".ktx2" or "_alpha.ktx". Empty if there is no file. */
  const char* file_ending;
} texbake_texture;

/** It owns all that it points to, and may be read and freed on any thread. */
typedef struct texbake_result {
  /** One, or two if alpha is split off for a codec that has none. */
  const texbake_texture* const* textures;
  size_t texture_count;
  /** Options that had no effect, flaws in a file, and the like. Show them to whoever chose the options. */
  const char* const* warnings;
  size_t warning_count;
  /** A bound on the bytes that the bake takes, or 0 after texbake_read. */
  uint64_t peak_memory;
} texbake_result;

/** NULL does nothing. */
TEXBAKE_API void texbake_free_result(texbake_result* result);

/* ---- Work ---- */

/** Makes a texture of one input, or of several with `cube`, `array`, `volume`, `mip-chain` or "normal=pair". */
TEXBAKE_API texbake_status texbake_bake(texbake_context* context, const texbake_input* inputs, size_t input_count,
                                        const char* const* options, texbake_result** result);

/** Says what texbake_bake would make, or why it would refuse. It reads the pixels and encodes nothing, so where a gate
 * chooses among codecs it describes the first that would be tried. */
TEXBAKE_API texbake_status texbake_plan(texbake_context* context, const texbake_input* inputs, size_t input_count,
                                        const char* const* options, texbake_result** result);

/** Bakes one input straight into `blocks`, such as a mapped staging buffer: one surface, or with `mipmaps` all of them.
 * Options that ask for a file, a gate or a second texture are refused. If `capacity` is too small, nothing is written;
 * texbake_surface_size or texbake_plan says what is enough.
 *
 * `result` may be NULL. Otherwise it describes the texture, whose `blocks` are then yours. */
TEXBAKE_API texbake_status texbake_encode(texbake_context* context, const texbake_input* input,
                                          const char* const* options, void* blocks, size_t capacity,
                                          texbake_result** result);

/** The bytes of one surface's blocks. 0 if there is no such codec, or a side is not from 1 to 32768. */
TEXBAKE_API size_t texbake_surface_size(const char* codec, int32_t width, int32_t height);

/** Takes a DDS, KTX, PVR or other texture file apart, and undoes any supercompression. */
TEXBAKE_API texbake_status texbake_read(texbake_context* context, const void* file, size_t file_size,
                                        texbake_result** result);

/** Decodes one surface, whose size is the layout's. `blocks_size` must be exactly texbake_surface_size. The gaps
 * between rows are left alone.
 *
 * Values are as stored: `is_srgb` is the texture's label, which decides how ASTC rounds, and converts nothing. Signed
 * codecs give 0 to 1 for -1 to 1. Integers clamp HDR values. A codec of one channel gives grey, and grey takes red. */
TEXBAKE_API texbake_status texbake_decode(texbake_context* context, const char* codec, int is_srgb, const void* blocks,
                                          size_t blocks_size, const texbake_layout* layout, void* pixels,
                                          size_t capacity);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, performance-enum-size, readability-identifier-naming) */

#endif
