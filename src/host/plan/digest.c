#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier): for htole32

#include "plan/digest.h"

#include <endian.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct word_stream {
  uint64_t hash;
  size_t n_words;
  uint32_t block[BLOCK_WORDS]; /* little-endian */
} word_stream;

uint64_t digest_bytes(const unsigned char *bytes, size_t size, uint64_t seed) {
  return XXH64(bytes, size, seed);
}

static void flush(word_stream *stream) {
  stream->hash =
      digest_bytes((const unsigned char *)stream->block, 4 * stream->n_words, stream->hash);
  stream->n_words = 0;
}

static inline void add_word(word_stream *stream, int32_t word) {
  if (stream->n_words == BLOCK_WORDS)
    flush(stream);
  stream->block[stream->n_words++] = htole32((uint32_t)word);
}

static void add_boxes(word_stream *stream, const lists *sets) {
  for (int axis = 0; axis < 3; axis++) {
    add_word(stream, sets->boxes.grid[axis]);
    add_word(stream, sets->boxes.extent[axis]);
    add_word(stream, sets->boxes.periodic[axis]);
  }
  for (int64_t i = 0; i < 3 * (int64_t)sets->n_elements; i++)
    add_word(stream, sets->boxes.origins[i]);
}

static void add_lists(word_stream *stream, const lists *sets) {
  const int32_t *row = sets->rows;
  for (int32_t e = 0; e < sets->n_elements; e++) {
    add_word(stream, lists_arity(sets, e));
    for (int32_t left = lists_arity(sets, e); left > 0; left--)
      add_word(stream, lists_caller_row(sets, *row++));
  }
}

uint64_t sets_fingerprint(const lists *sets) {
  word_stream stream = {0};
  add_word(&stream, sets->n_elements);
  add_word(&stream, sets->n_caller_rows);
  add_word(&stream, sets->boxes.dims);
  if (sets->boxes.dims)
    add_boxes(&stream, sets);
  else
    add_lists(&stream, sets);
  flush(&stream);
  return stream.hash;
}
