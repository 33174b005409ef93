/* Finds cells that a mesh lists twice, by a hash of their rows. */
#include "builder.h"

/* The same for any order of the rows. */
static uint64_t hash_of_rows(const builder *mesh, int64_t element) {
  const int32_t *starts = mesh->starts.data;
  const int32_t *rows = mesh->entries.data;
  uint64_t sum = 0;
  for (int32_t i = starts[element]; i < starts[element + 1]; i++)
    sum += key_mix((uint64_t)rows[i] + 1);
  return sum >> 1;
}

/* Four buckets a byte: the low bits say that a hash fell there, the high bits that
 * another did. It stays in the cache, and clears most cells without a lookup in a set. */
typedef struct sieve {
  uint8_t *bytes;
  uint64_t size;
} sieve;

static uint8_t *byte_of(sieve filter, uint64_t hash) {
  return &filter.bytes[(hash >> 31) * filter.size >> 32];
}

static void warn(builder *mesh, int64_t repeats, int64_t element, uint64_t hash) {
  char names[2][COLORSCHED_NAME_SIZE];
  int64_t first = 0;
  while (hash_of_rows(mesh, first) != hash)
    first++;
  source_warn(mesh->in,
              "cells are listed twice (%" PRId64 " in all; the first is %s, again as %s), and "
              "each listing is an element of its own",
              repeats, colorsched_input_element_name(mesh->input, first, names[0]),
              colorsched_input_element_name(mesh->input, element, names[1]));
}

static void count_repeats(builder *mesh, sieve filter) {
  int64_t repeats = 0;
  int64_t first_repeat = 0;
  key_set seen = {0};
  for (int64_t e = 0; e < mesh->input->sets.n_elements && !mesh->in->status; e++) {
    uint64_t hash = hash_of_rows(mesh, e);
    int64_t known = seen.keys.count;
    if (!(*byte_of(filter, hash) & 16 << hash % 4))
      continue;
    if (key_set_add(&seen, (int64_t)hash) < 0)
      source_fail_memory(mesh->in);
    else if (seen.keys.count == known && !repeats++)
      first_repeat = e;
  }
  key_set_free(&seen);
  if (repeats)
    warn(mesh, repeats, first_repeat, hash_of_rows(mesh, first_repeat));
}

void builder_warn_of_repeats(builder *mesh) {
  int64_t count = mesh->input->sets.n_elements;
  sieve filter = {.size = 2 * (uint64_t)count + 1};
  filter.bytes = calloc(filter.size, 1);
  if (!filter.bytes) {
    source_fail_memory(mesh->in);
    return;
  }
  for (int64_t e = 0; e < count; e++) {
    uint64_t hash = hash_of_rows(mesh, e);
    uint8_t *byte = byte_of(filter, hash);
    int bucket = 1 << hash % 4;
    *byte |= bucket | (*byte & bucket) << 4;
  }
  count_repeats(mesh, filter);
  free(filter.bytes);
}
