/* No plan file crashes the loader, and one that loads is free of conflicts.
 *
 * Random bytes never pass a checksum. So they also serve as a patch: the first picks a sound plan
 * file, the rest flip its bits, and the checksums are made right again. */
#include "fuzz/fuzz.h"

#include "plan/digest.h"

/* See src/host/plan/file.c. The plan is so small that each array of labels is one block. */
enum { N = 12, HEADER_BYTES = 72, HASH_BYTES = 8, ARRAY_BYTES = 4 * N, MAX_BYTES = 256 };

typedef struct plan_file {
  unsigned char bytes[MAX_BYTES];
  size_t size;
} plan_file;

static colorsched_sets ring(void) {
  static int32_t rows[2 * N];
  for (int32_t i = 0; i < 2 * N; i++)
    rows[i] = (i + 1) / 2 % N;
  return colorsched_sets_fixed_i32(N, 2, rows, N);
}

static plan_file sound_file(colorsched_method method) {
#ifdef WITHOUT_METIS
  if (method == COLORSCHED_METIS)
    method = COLORSCHED_GROW;
#endif
  static plan_file files[COLORSCHED_IMPORTED];
  if (files[method].size)
    return files[method];
  colorsched_sets sets = ring();
  colorsched_plan_options options = colorsched_plan_options_defaults();
  colorsched_plan *plan = NULL;
  options.method = method;
  options.tile_entries = method == COLORSCHED_GROW || method == COLORSCHED_METIS ? 6 : 0;
  options.threads = 1;
  REQUIRE(!colorsched_plan_create(&sets, &options, &plan, NULL));
  REQUIRE(!colorsched_plan_save(plan, "sound.plan", NULL));
  colorsched_plan_destroy(plan);
  FILE *file = fopen("sound.plan", "rb");
  REQUIRE(file);
  files[method].size = fread(files[method].bytes, 1, MAX_BYTES, file);
  fclose(file);
  return files[method];
}

static void seal(plan_file *file) {
  uint64_t hash = digest_bytes(file->bytes, HEADER_BYTES - HASH_BYTES, 0);
  store_little(file->bytes + HEADER_BYTES - HASH_BYTES, hash, HASH_BYTES);
  size_t at = HEADER_BYTES;
  for (; at + HASH_BYTES < file->size; at += ARRAY_BYTES)
    hash = digest_bytes(file->bytes + at, ARRAY_BYTES, hash);
  store_little(file->bytes + at, hash, HASH_BYTES);
}

static colorsched_status load(const void *bytes, size_t size) {
  colorsched_sets sets = ring();
  colorsched_plan *plan = NULL;
  colorsched_error error;
  colorsched_status status = colorsched_plan_load(fuzz_file(bytes, size), &sets, &plan, &error);
  if (status)
    require_clear(&error);
  else
    REQUIRE(!colorsched_plan_check(plan, &sets, NULL));
  colorsched_plan_destroy(plan);
  return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  load(data, size);
  if (!size)
    return 0;
  plan_file file = sound_file(data[0] % COLORSCHED_IMPORTED);
  int flipped = 0;
  for (size_t i = 1; i < size && i <= file.size; i++) {
    file.bytes[i - 1] ^= data[i];
    flipped |= data[i];
  }
  seal(&file);
  colorsched_status status = load(file.bytes, file.size);
  REQUIRE(flipped || !status); /* else `seal` is wrong, and nothing gets past the checksums */
  return 0;
}
