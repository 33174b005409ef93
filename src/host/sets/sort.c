#include "sets/sort.h"

#include "support/numbers.h"
#include "support/sort.h"
#include "support/threads.h"

/* Tuning. Counting writes to a place per key, and those should stay in the cache. */
enum { MOST_COUNTED_KEYS = 1 << 16 };

enum { CURSOR_GAP = 32 }; /* keeps the cursors of two threads out of one cache line */

int32_t *identity_order(pool *owner, int64_t n) {
  int32_t *order = pool_array(owner, n, sizeof *order);
  return order ? count_from(0, n, order) : NULL;
}

static int32_t highest_label(const int32_t *label, int32_t n) {
  int32_t highest = -1;
#pragma omp simd reduction(max : highest)
  for (int32_t i = 0; i < n; i++)
    highest = label[i] > highest ? label[i] : highest;
  return highest;
}

/* A pair holds a key in its high half, and the item in its low one. */
static bool order_by_counting(const uint64_t *pairs, int32_t n, int32_t n_keys, pool *scratch,
                              int32_t *items) {
  int32_t *next = pool_zeros(scratch, n_keys + 1, sizeof *next);
  if (!next)
    return false;
  for (int32_t i = 0; i < n; i++)
    next[pairs[i] >> 32]++;
  counts_to_starts(next, n_keys);
  for (int32_t i = 0; i < n; i++)
    items[next[pairs[i] >> 32]++] = (int32_t)(pairs[i] & INT32_MAX);
  pool_drop(scratch, next);
  return true;
}

static bool order_by_digits(uint64_t *pairs, int32_t n, pool *scratch, int32_t *items) {
  uint64_t *spare = pool_array(scratch, n, sizeof *spare);
  if (!spare)
    return false;
  const uint64_t *sorted = sort_keys(pairs, spare, n, 32);
  for (int32_t i = 0; i < n; i++)
    items[i] = (int32_t)(sorted[i] & INT32_MAX);
  pool_drop(scratch, spare);
  return true;
}

bool sort_by_key(int32_t *items, int32_t n, const int32_t *key, pool *scratch) {
  uint64_t *pairs = pool_array(scratch, n, sizeof *pairs);
  if (!pairs)
    return false;
  int32_t highest = 0;
  for (int32_t i = 0; i < n; i++) {
    pairs[i] = (uint64_t)key[items[i]] << 32 | (uint32_t)items[i];
    highest = max32(highest, key[items[i]]);
  }
  bool sorted = highest < min32(n, MOST_COUNTED_KEYS)
                    ? order_by_counting(pairs, n, highest + 1, scratch, items)
                    : order_by_digits(pairs, n, scratch, items);
  pool_drop(scratch, pairs);
  return sorted;
}

bool group_in_parallel(const int32_t *label, int32_t n, int32_t n_labels, int threads, pool *owner,
                       grouping *out) {
  /* Each chunk of items has a cursor per label. A full group's cursor is the start of the following
   * one, so the last chunk's cursors lie first, and end up as the starts. */
  int64_t pitch = (int64_t)n_labels + CURSOR_GAP;
  int n_chunks = (int)max64(1, min64(threads, n / pitch));
  int32_t *start = pool_zeros(owner, n_chunks * pitch, sizeof *start);
  int32_t *members = pool_array(owner, n, sizeof *members);
  if (!start || !members)
    return false;
  int32_t *cursors = start + 1 + (n_chunks - 1) * pitch;
#pragma omp parallel num_threads(usable_threads(n_chunks))
  {
#pragma omp for
    for (int64_t c = 0; c < n_chunks; c++)
      for (int64_t i = n * c / n_chunks, end = n * (c + 1) / n_chunks; i < end; i++)
        cursors[label[i] - c * pitch]++;
#pragma omp single
    for (int32_t g = 0, total = 0; g < n_labels; g++)
      for (int64_t c = 0; c < n_chunks; c++) {
        int32_t count = cursors[g - c * pitch];
        cursors[g - c * pitch] = total;
        total += count;
      }
#pragma omp for
    for (int64_t c = 0; c < n_chunks; c++)
      for (int64_t i = n * c / n_chunks, end = n * (c + 1) / n_chunks; i < end; i++)
        members[cursors[label[i] - c * pitch]++] = (int32_t)i;
  }
  *out = (grouping){n_labels, start, members};
  return true;
}

bool group_by_label(const int32_t *label, int32_t n, int32_t n_labels, pool *owner, grouping *out) {
  return group_in_parallel(label, n, n_labels, 1, owner, out);
}

int32_t count_labels(const int32_t *label, int32_t n) { return highest_label(label, n) + 1; }

static bool close_gaps_by_table(int32_t *label, int32_t n, int32_t n_labels) {
  pool scratch = {0};
  int32_t *number = pool_zeros(&scratch, n_labels + 1LL, sizeof *number);
  if (!number)
    return false;
  for (int32_t i = 0; i < n; i++)
    number[label[i]] = 1;
  counts_to_starts(number, n_labels);
  for (int32_t i = 0; i < n; i++)
    label[i] = number[label[i]];
  pool_free(&scratch);
  return true;
}

bool close_label_gaps(int32_t *label, int32_t n) {
  int32_t highest = highest_label(label, n);
  if (highest < n)
    return close_gaps_by_table(label, n, highest + 1);
  pool scratch = {0};
  int32_t *order = identity_order(&scratch, n);
  bool sorted = order && sort_by_key(order, n, label, &scratch);
  for (int32_t i = 0, previous = -1, number = -1; sorted && i < n; i++) {
    number += label[order[i]] != previous;
    previous = label[order[i]];
    label[order[i]] = number;
  }
  pool_free(&scratch);
  return sorted;
}
