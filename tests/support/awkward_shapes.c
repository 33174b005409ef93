#include "support/quick_case.h"

#include <math.h>
#include <stdlib.h>

static int64_t lattice_neighbor(int64_t particle, int64_t direction, int64_t side) {
  int64_t neighbor = 0;
  for (int64_t unit = 1; unit < side * side * side; unit *= side, direction /= 5)
    neighbor += (particle / unit % side + direction % 5 - 2 + side) % side * unit;
  return neighbor;
}

static int64_t row_of(awkward_shape shape, int64_t n, int64_t entry, const int64_t *earlier,
                      uint64_t *state) {
  int64_t side =
      shape == AWKWARD_DENSE ? (int64_t)sqrt((double)n / 2) : (int64_t)cbrt((double)n / 124) + 2;
  int64_t pair = entry / 2;
  switch (shape) {
  case AWKWARD_ZIPF:
    return (int64_t)pow((double)n / 20, (double)random_below(state, 1 << 20) / (1 << 20)) - 1;
  case AWKWARD_POWER_LAW:
    return entry % 2 ? earlier[random_below(state, entry)] : pair / 8;
  case AWKWARD_LATTICE_PAIRS:
    return entry % 2 ? lattice_neighbor(pair / 62, 63 + pair % 62, side) : pair / 62;
  case AWKWARD_DENSE:
    return entry % 2 ? pair % side : side + pair / side;
  case AWKWARD_BINARY:
    return 2 * (entry % 32) + random_below(state, 2);
  case AWKWARD_RANDOM:
  case AWKWARD_LARGE_RANDOM:
    return random_below(state, n / 24);
  case AWKWARD_CHAIN:
    return pair + entry % 2;
  case AWKWARD_DUST:
    return entry / 12 * 6 + entry % 12 / 4 + entry % 4;
  case AWKWARD_SPARSE:
    return random_below(state, n / 8) * 40;
  case AWKWARD_ONE_ROW:
  case N_AWKWARD_SHAPES:
    break;
  }
  return 0;
}

sample sample_awkward(awkward_shape shape, int64_t n_entries) {
  static const int64_t arities[N_AWKWARD_SHAPES] = {2, 2, 2, 2, 32, 4, 64, 1, 2, 4, 2};
  int64_t arity = arities[shape];
  int64_t n = n_entries / arity;
  sample made = {.n_entries = n * arity};
  made.start = calloc(n + 1, sizeof *made.start);
  made.row = calloc(made.n_entries + 1, sizeof *made.row);
  if (!made.start || !made.row)
    abort();
  uint64_t state = shape;
  int64_t n_rows = 0;
  for (int64_t e = 0; e <= n; e++)
    made.start[e] = e * arity;
  for (int64_t i = 0; i < made.n_entries; i++) {
    made.row[i] = row_of(shape, n_entries, i, made.row, &state);
    n_rows = made.row[i] < n_rows ? n_rows : made.row[i] + 1;
  }
  made.sets = colorsched_sets_fixed_i64(n, arity, made.row, n_rows);
  return made;
}
