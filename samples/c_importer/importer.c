/* An engine's texture importer. Each import is a job, and texbake's own work runs as further jobs on the same threads.
 *
 * Usage: importer OPTION... -- IMAGE...
 * `importer target=android mipmaps -- wall.png` writes wall.png.ktx2. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <texbake.h>

#include "job_queue.h"

typedef struct Import {
  JobQueue* queue;
  const char* path;
  const char* const* options;
  int quarters_shown;
  int succeeded;
} Import;

/* Returns NULL if it fails. */
static void* read_file(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (file == NULL) return NULL;
  const long length = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void* bytes = length >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)length + 1) : NULL;
  if (bytes != NULL) *size = fread(bytes, 1, (size_t)length, file);
  fclose(file);
  return bytes;
}

static int save(const char* source, const texbake_texture* texture) {
  char path[4096];
  const int fits = snprintf(path, sizeof path, "%s%s", source, texture->file_ending) < (int)sizeof path;
  FILE* file = fits ? fopen(path, "wb") : NULL;
  const int is_written = file != NULL && fwrite(texture->file, 1, texture->file_size, file) == texture->file_size;
  if (file == NULL || fclose(file) != 0 || !is_written) {
    perror(path);
    return 0;
  }
  printf("%s: %s, %dx%d, %d levels\n", path, texture->codec, texture->width, texture->height, texture->levels);
  return 1;
}

static int save_all(const char* source, const texbake_result* result) {
  for (size_t i = 0; i < result->warning_count; ++i) fprintf(stderr, "%s: warning: %s\n", source, result->warnings[i]);
  if (result->textures[0]->file == NULL) {
    fprintf(stderr, "%s: there is no file to save; give a target or a format\n", source);
    return 0;
  }
  for (size_t i = 0; i < result->texture_count; ++i) {
    if (!save(source, result->textures[i])) return 0;
  }
  return 1;
}

/* An editor would move a bar here. Its cancel button would call texbake_set_cancelled. */
static void show_progress(void* user, double done) {
  Import* import = user;
  const int quarters = (int)(4 * done);
  if (quarters != import->quarters_shown) printf("%s: %d%%\n", import->path, 25 * quarters);
  import->quarters_shown = quarters;
}

static void run_import(void* argument) {
  Import* import = argument;
  size_t size = 0;
  void* bytes = read_file(import->path, &size);
  if (bytes == NULL) {
    perror(import->path);
    return;
  }
  const texbake_threads threads = {WORKER_COUNT, submit_job, import->queue};
  const texbake_input input = {NULL, bytes, size, NULL};
  texbake_context* context = NULL;
  texbake_result* result = NULL;
  texbake_create(&threads, &context);
  texbake_set_progress(context, show_progress, import);
  if (texbake_bake(context, &input, 1, import->options, &result) == TEXBAKE_OK) {
    import->succeeded = save_all(import->path, result);
  } else {
    fprintf(stderr, "%s: %s\n", import->path, texbake_error_message(context));
  }
  texbake_free_result(result);
  texbake_destroy(context);
  free(bytes);
}

int main(int argc, char** argv) {
  int dashes = 1;
  while (dashes < argc && strcmp(argv[dashes], "--") != 0) ++dashes;
  const int count = argc - dashes - 1;
  if (count < 1) {
    fputs("Usage: importer OPTION... -- IMAGE...\n", stderr);
    return 2;
  }
  argv[dashes] = NULL; /* It ends the list of options. */
  Import* imports = calloc((size_t)count, sizeof *imports);
  if (imports == NULL) return 1;

  JobQueue* queue = start_workers();
  for (int i = 0; i < count; ++i) {
    imports[i] = (Import){.queue = queue, .path = argv[dashes + 1 + i], .options = (const char* const*)&argv[1]};
    submit_job(queue, run_import, &imports[i]);
  }
  finish_jobs(queue);

  int status = 0;
  for (int i = 0; i < count; ++i) status |= !imports[i].succeeded;
  free(imports);
  return status;
}
