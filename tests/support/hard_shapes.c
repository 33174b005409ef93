#include "support/hard_shapes.h"

#include <stdlib.h>

static int64_t row_of(hard_shape shape, int64_t element, int64_t corner, uint64_t *state) {
  if (shape == SHAPE_HUB)
    return corner ? 1 + element % 3000 : 0;
  if (shape == SHAPE_CHAIN)
    return element + corner;
  return shape == SHAPE_ALL_SKIPPED ? -1 : random_below(state, 4000);
}

sample sample_hard(hard_shape shape) {
  static const struct {
    int64_t n_elements;
    int64_t arity;
  } sizes[N_HARD_SHAPES] = {[SHAPE_HUB] = {6000, 2},          [SHAPE_CHAIN] = {3000, 2},
                            [SHAPE_HUGE_ELEMENT] = {500, 3},  [SHAPE_HUGE_ARITY] = {3, 17000},
                            [SHAPE_NO_LOCALITY] = {50000, 1}, [SHAPE_ALL_SKIPPED] = {100, 4},
                            [SHAPE_ALL_EMPTY] = {100, 0}};
  int64_t n = sizes[shape].n_elements;
  int64_t huge = shape == SHAPE_HUGE_ELEMENT ? 20000 : 0;
  sample made = {.n_entries = n * sizes[shape].arity + huge};
  made.start = calloc(n + 1, sizeof *made.start);
  made.row = calloc(made.n_entries + 1, sizeof *made.row);
  if (!made.start || !made.row)
    abort();
  uint64_t state = shape;
  for (int64_t e = 0; e < n; e++) {
    made.start[e + 1] = made.start[e] + sizes[shape].arity + (e == n / 2 ? huge : 0);
    for (int64_t i = made.start[e]; i < made.start[e + 1]; i++)
      made.row[i] = row_of(shape, e, i - made.start[e], &state);
  }
  made.sets = huge ? colorsched_sets_mixed_i64(n, made.start, made.row, 4000)
                   : colorsched_sets_fixed_i64(n, sizes[shape].arity, made.row, 4000);
  return made;
}

sample sample_any(uint64_t seed) {
  if (seed < N_HARD_SEEDS)
    return sample_hard((hard_shape)(seed / 4));
  return seed % 3 ? sample_lists(seed) : sample_boxes(seed);
}
