#include "support/random_sets.h"

#include <stdbool.h>
#include <stdlib.h>

uint64_t random_next(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  uint64_t mixed = (*state ^ *state >> 32) * 0xd6e8feb86659fd93U;
  return mixed ^ mixed >> 32;
}

int64_t random_below(uint64_t *state, int64_t bound) {
  return (int64_t)(random_next(state) % (uint64_t)bound);
}

static int64_t *zeros(int64_t count) {
  int64_t *array = calloc((size_t)count + 1, sizeof *array);
  if (!array)
    abort();
  return array;
}

static void store(void *array, colorsched_type type, int64_t at, int64_t value) {
  if (type == COLORSCHED_I32)
    ((int32_t *)array)[at] = (int32_t)value;
  else
    ((int64_t *)array)[at] = value;
}

static sample with_random_encoding(uint64_t *state, int64_t n_elements) {
  sample made = {.sets = colorsched_sets_defaults(), .start = zeros(n_elements)};
  made.sets.n_elements = n_elements;
  made.sets.index_type = random_below(state, 2) ? COLORSCHED_I32 : COLORSCHED_I64;
  made.sets.offset_type = random_below(state, 2) ? COLORSCHED_I32 : COLORSCHED_I64;
  made.sets.base = (int32_t)random_below(state, 2);
  return made;
}

static void draw_rows(sample *made, uint64_t *state) {
  enum { LOCAL, SCATTERED, SPARSE, HUB };
  int64_t kind = random_below(state, 4);
  int64_t n_elements = made->sets.n_elements;
  int64_t used = 1 + random_below(state, n_elements + 8);
  int64_t spacing = kind == SPARSE ? 60 : 1;
  bool skips = random_below(state, 2);
  made->sets.n_rows = used * spacing + random_below(state, 3);
  made->row = zeros(made->n_entries);
  for (int64_t e = 0; e < n_elements; e++)
    for (int64_t i = made->start[e]; i < made->start[e + 1]; i++) {
      int64_t row = kind == SCATTERED ? random_below(state, used)
                                      : (e * used / n_elements + random_below(state, 12)) % used;
      if (kind == HUB && random_below(state, 3) == 0)
        row = used / 2;
      made->row[i] = skips && random_below(state, 9) == 0 ? -1 : row * spacing;
    }
}

sample sample_lists(uint64_t seed) {
  uint64_t state = seed;
  sample made = with_random_encoding(&state, random_below(&state, seed % 5 ? 3000 : 4));
  colorsched_sets *sets = &made.sets;
  int64_t n = sets->n_elements;
  bool mixed = random_below(&state, 2);
  sets->arity = 1 + random_below(&state, 8);
  for (int64_t e = 0; e < n; e++)
    made.start[e + 1] =
        made.start[e] + (mixed ? random_below(&state, sets->arity + 1) : sets->arity);
  made.n_entries = made.start[n];
  draw_rows(&made, &state);

  int64_t layout = mixed ? 0 : random_below(&state, 3);
  if (layout) {
    sets->element_stride = layout == 1 ? sets->arity + 2 : 1;
    sets->corner_stride = layout == 1 ? 1 : n;
  }
  sets->indices = made.indices = zeros(made.n_entries + 2 * n);
  for (int64_t e = 0; e < n; e++)
    for (int64_t i = made.start[e]; i < made.start[e + 1]; i++)
      store(made.indices, sets->index_type,
            layout ? e * sets->element_stride + (i - made.start[e]) * sets->corner_stride : i,
            made.row[i] + sets->base);
  if (mixed) {
    sets->offsets = made.offsets = zeros(n);
    for (int64_t e = 0; e <= n; e++)
      store(made.offsets, sets->offset_type, e, made.start[e] + sets->base);
  }
  return made;
}

static int64_t row_of_cell(const colorsched_sets *sets, const int64_t *first, int64_t cell) {
  int64_t row = 0;
  int64_t pitch = 1;
  for (int axis = 0; axis < sets->grid_dims; axis++) {
    int64_t size = sets->grid[axis];
    int64_t at = first[axis] + cell % sets->extent[axis];
    cell /= sets->extent[axis];
    if (sets->periodic[axis])
      at = (at % size + size) % size;
    if (at < 0 || at >= size)
      return -1;
    row += pitch * at;
    pitch *= size;
  }
  return row;
}

static sample random_boxes(uint64_t seed, bool is_crowded) {
  static const int64_t longest_axis[] = {0, 900, 70, 20};
  uint64_t state = seed;
  sample made = with_random_encoding(&state, is_crowded ? 300 + random_below(&state, 1500)
                                                        : random_below(&state, seed % 5 ? 300 : 4));
  colorsched_sets *sets = &made.sets;
  int dims = 1 + (int)random_below(&state, 3);
  int64_t volume = 1;
  sets->arity = sets->grid_dims = dims;
  sets->n_rows = 1;
  for (int axis = 0; axis < dims; axis++) {
    sets->grid[axis] = 1 + random_below(&state, longest_axis[dims]);
    sets->extent[axis] = 1 + random_below(&state, dims == 3 ? 5 : 11);
    sets->anchor[axis] = random_below(&state, sets->extent[axis]);
    sets->periodic[axis] = sets->extent[axis] <= sets->grid[axis] && random_below(&state, 2);
    sets->n_rows *= sets->grid[axis];
    volume *= sets->extent[axis];
  }
  made.n_entries = sets->n_elements * volume;
  made.row = zeros(made.n_entries);
  sets->indices = made.indices = zeros(sets->n_elements * dims);
  for (int64_t e = 0; e < sets->n_elements; e++) {
    int64_t first[3] = {0};
    for (int axis = 0; axis < dims; axis++) {
      int64_t at = random_below(&state, sets->grid[axis] + 8) - 4;
      if (is_crowded && e % 16)
        at = (int64_t)(seed >> axis) % 3 * (sets->grid[axis] - 1) / 2 + at % 2;
      store(made.indices, sets->index_type, e * dims + axis, at + sets->base);
      first[axis] = at - sets->anchor[axis];
    }
    made.start[e + 1] = (e + 1) * volume;
    for (int64_t cell = 0; cell < volume; cell++)
      made.row[e * volume + cell] = row_of_cell(sets, first, cell);
  }
  return made;
}

sample sample_boxes(uint64_t seed) { return random_boxes(seed, false); }

sample sample_crowded_boxes(uint64_t seed) { return random_boxes(seed, true); }

sample sample_structured(uint64_t seed) {
  uint64_t state = seed;
  bool flat = seed % 3 == 0;
  int64_t arity = flat ? 4 : 8;
  int64_t across = flat ? 64 + random_below(&state, 600) : 8 + random_below(&state, 70);
  int64_t lines = flat ? 1 : 8 + random_below(&state, 20);
  int64_t layers = 1 + random_below(&state, flat && seed % 2 ? 3000 : 12);
  int64_t line_pitch = flat ? 0 : across + 1 + random_below(&state, 3);
  int64_t layer_pitch = lines * line_pitch + across + 1 + random_below(&state, 3);
  int64_t first_row = random_below(&state, 5);
  int64_t shifts[8];
  for (int64_t corner = 0; corner < arity; corner++) {
    int64_t other = random_below(&state, corner + 1);
    shifts[corner] = other < corner ? shifts[other] : 0;
    shifts[other] = corner % 2 + corner / 2 % 2 * layer_pitch + corner / 4 * line_pitch;
  }
  int64_t n = across * lines * layers;
  sample made = {.n_entries = n * arity, .start = zeros(n), .row = zeros(n * arity)};
  for (int64_t e = 0; e < n; e++) {
    made.start[e + 1] = (e + 1) * arity;
    for (int64_t corner = 0; corner < arity; corner++)
      made.row[e * arity + corner] = first_row + shifts[corner] + e % across +
                                     e / across % lines * line_pitch +
                                     e / across / lines * layer_pitch;
  }
  made.sets = colorsched_sets_fixed_i64(n, arity, made.row, first_row + (layers + 1) * layer_pitch);
  return made;
}

void sample_free(sample *made) {
  free(made->start);
  free(made->row);
  free(made->indices);
  free(made->offsets);
}
