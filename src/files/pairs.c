/* Elements from pairs (element, row) that come in any order, as a matrix's or a graph's do. */
#include "builder.h"

#include "support/numbers.h"

/* A header alone can declare empty elements, so their memory needs a limit of its own. Fuzzing
 * lowers it. */
#ifndef MAX_UNLISTED_ELEMENTS
#define MAX_UNLISTED_ELEMENTS (1 << 24)
#endif

static int compare_rows(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a;
  int64_t right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

/* Leaves ends[e] at the end of element e's rows. */
static void group_by_element(const array *pairs, int64_t count, int32_t *ends, int64_t *rows) {
  const int64_t *pair = pairs->data;
  for (int64_t i = 0; i < pairs->count; i++)
    ends[key_high(pair[i])]++;
  counts_to_starts(ends, count + 1);
  for (int64_t i = 0; i < pairs->count; i++)
    rows[ends[key_high(pair[i])]++] = key_low(pair[i]);
}

/* The rows lie among the builder's entries, at or past their end. */
static void add_distinct(builder *mesh, int64_t *rows, int64_t count) {
  int64_t *entries = mesh->entries.data;
  int64_t ascending = 1;
  while (ascending < count && rows[ascending - 1] <= rows[ascending])
    ascending++;
  if (ascending < count)
    qsort(rows, (size_t)count, sizeof *rows, compare_rows);
  for (int64_t i = 0; i < count; i++)
    if (!i || rows[i] != rows[i - 1])
      entries[mesh->entries.count++] = rows[i];
}

void builder_from_pairs(builder *mesh, array *pairs, int64_t count) {
  source *in = mesh->in;
  source_leave(in);
  within_limit(in, pairs->count, "entries");
  if (count - pairs->count > MAX_UNLISTED_ELEMENTS)
    source_refuse(in, COLORSCHED_ERROR_LIMIT,
                  "%" PRId64 " elements are declared for %" PRId64
                  " entries: the limit is %d more elements than entries",
                  count, pairs->count, MAX_UNLISTED_ELEMENTS);
  int32_t *ends = in->status ? NULL : calloc((size_t)count + 2, sizeof *ends);
  if (ends && array_reserve(&mesh->entries, pairs->count, sizeof(int64_t)))
    group_by_element(pairs, count, ends, mesh->entries.data);
  else
    source_fail_memory(in);
  free(pairs->data);
  *pairs = (array){0};
  for (int64_t e = 1; ends && e <= count && !in->status; e++) {
    add_distinct(mesh, (int64_t *)mesh->entries.data + ends[e - 1], ends[e] - ends[e - 1]);
    builder_element(mesh, e, SHAPE_NONE);
  }
  free(ends);
}
