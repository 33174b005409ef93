#include "support/fetch_case.h"

#include "support/suite.h"

#include <stdlib.h>

static char *random_bytes(int64_t n, uint64_t *state) {
  char *bytes = malloc(n + 1);
  if (!bytes)
    abort();
  for (int64_t i = 0; i < n; i++)
    bytes[i] = (char)random_next(state);
  return bytes;
}

/* Packed, padded, reversed or broadcast. */
static int64_t random_stride(int64_t packed, int64_t unit, uint64_t *state) {
  const int64_t strides[] = {packed, packed, packed + unit, -packed - unit, 0};
  return strides[random_below(state, 5)];
}

static int64_t as_given(int64_t stride, int64_t packed) {
  return stride == packed ? 0 : stride ? stride : COLORSCHED_BROADCAST;
}

void assert_fetch_is_serial(colorsched_device device, uint64_t seed) {
  static const int64_t row_units[] = {1, 1, 2, 3, 16, 1500, 0};
  static const int64_t counts_of_batches[] = {1, 1, 1, 2, 70, 0};
  sample made = sample_lists(seed);
  colorsched_sets sets = made.sets;
  int64_t bad_entry = made.n_entries && seed % 4 == 0 ? random_below(&seed, made.n_entries) : -1;
  if (bad_entry >= 0)
    made.row[bad_entry] = sets.n_rows;
  if (sets.offsets || bad_entry >= 0)
    sets = colorsched_sets_fixed_i64(made.n_entries, 1, made.row, sets.n_rows);

  int64_t unit = 1 << random_below(&seed, 5);
  int64_t row_bytes = unit * row_units[random_below(&seed, 7)];
  int64_t n_batches = counts_of_batches[random_below(&seed, 6)];
  while (row_bytes > unit && n_batches * row_bytes * (made.n_entries + sets.n_rows) > 1 << 22)
    row_bytes = row_bytes / unit / 2 * unit;
  int64_t row_stride = random_stride(row_bytes, unit, &seed);
  int64_t batch_bytes = sets.n_rows * (row_bytes + unit);
  int64_t batch_stride = random_stride(sets.n_rows * llabs(row_stride), unit, &seed);
  int64_t start = unit * random_below(&seed, 2) + (row_stride < 0 ? batch_bytes : 0) +
                  (batch_stride < 0 ? -batch_stride * n_batches : 0);
  int64_t n_read = start + n_batches * (batch_bytes + unit);
  int64_t n_written = n_batches * made.n_entries * row_bytes;
  char *rows = random_bytes(n_read, &seed);
  char *values = random_bytes(n_written, &seed);
  int32_t good = bad_entry >= 0;
  char *there[] = {placed_copy(rows, n_read, device), placed_copy(values, n_written, device),
                   placed_copy(&good, sizeof good, device)};
  colorsched_sets placed = place_sets(&sets, device);

  colorsched_fetch_options options = colorsched_fetch_options_defaults();
  options.row_bytes = row_bytes;
  options.row_stride_bytes = as_given(row_stride, row_bytes);
  options.n_batches = n_batches;
  options.batch_stride_bytes = as_given(batch_stride, sets.n_rows * row_stride);
  options.threads = (int32_t)random_below(&seed, 4);
  bool has_flag = random_below(&seed, 2);
  options.indices_are_good = has_flag ? (int32_t *)there[2] : NULL;
  colorsched_error found = {.element = -1};
  colorsched_fetch_rows(&placed, &options, there[0] + start, there[1], NULL, &found);
  ck_assert_int_eq(found.element, device == COLORSCHED_CPU || !has_flag ? bad_entry : -1);
  ck_assert_int_eq(found.status, found.element < 0 ? COLORSCHED_OK : COLORSCHED_ERROR_INVALID);
  ASSERT_OK(colorsched_device_copy(device, &good, there[2], sizeof good, NULL, &error));
  ck_assert(!has_flag || !good == (bad_entry >= 0));

  ASSERT_OK(colorsched_device_copy(device, values, there[1], n_written, NULL, &error));
  int64_t n_wrong = 0;
  for (int64_t at = 0; at < n_written; at++) {
    int64_t row = made.row[at / row_bytes % made.n_entries];
    int64_t from = start + at / row_bytes / made.n_entries * batch_stride + at % row_bytes;
    n_wrong += values[at] != (row < 0 || row == sets.n_rows ? 0 : rows[from + row * row_stride]);
  }
  ck_assert_int_eq(n_wrong, 0);
  for (int i = 0; i < 3; i++)
    colorsched_device_free(device, there[i]);
  free_placed_sets(&placed);
  free(rows);
  free(values);
  sample_free(&made);
}
