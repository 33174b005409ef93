#include "support/plans.h"

#include "support/suite.h"

#include <stdlib.h>

colorsched_plan_options options_for(colorsched_method method) {
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = method;
#ifdef WITHOUT_METIS
  if (method == COLORSCHED_METIS)
    options.method = COLORSCHED_GROW;
#endif
  return options;
}

colorsched_plan_options options_within(const colorsched_sets *sets, colorsched_method method,
                                       int64_t tile_entries) {
  bool keeps_method =
      !sets->grid_dims || method == COLORSCHED_GREEDY || method == COLORSCHED_ORDERED;
  colorsched_plan_options options = options_for(keeps_method ? method : COLORSCHED_GROW);
  if (!sets->grid_dims &&
      (method == COLORSCHED_GROW || method == COLORSCHED_METIS || method == COLORSCHED_QUICK))
    options.tile_entries = tile_entries;
  return options;
}

colorsched_plan *plan_with(const colorsched_sets *sets, colorsched_plan_options options) {
  colorsched_plan *plan = NULL;
  ASSERT_OK(colorsched_plan_create(sets, &options, &plan, &error));
  return plan;
}

colorsched_plan_info info_of(const colorsched_plan *plan) {
  colorsched_plan_info info = colorsched_plan_info_defaults();
  ASSERT_OK(colorsched_plan_describe(plan, &info, &error));
  return info;
}

colorsched_coloring labels_of(const colorsched_plan *plan) {
  colorsched_coloring labels = colorsched_coloring_defaults();
  ASSERT_OK(colorsched_plan_tile_coloring(plan, &labels, &error));
  return labels;
}

colorsched_plan_info checked_info(const colorsched_sets *sets, colorsched_plan_options options) {
  colorsched_plan *plan = plan_with(sets, options);
  colorsched_coloring labels = labels_of(plan);
  ASSERT_OK(colorsched_coloring_check(sets, &labels, &error));
  colorsched_plan_info info = info_of(plan);
  colorsched_plan_destroy(plan);
  return info;
}

static bool kept_apart(const colorsched_coloring *labels, int64_t a, int64_t b) {
  return labels->color[a] != labels->color[b] ||
         (labels->tile && labels->tile[a] == labels->tile[b] && labels->step[a] != labels->step[b]);
}

bool obeys_rule(const sample *made, const colorsched_coloring *labels) {
  /* A chain of entries per granule, numbered from 1. */
  int64_t *newest = calloc((size_t)made->sets.n_rows + 1, sizeof *newest);
  struct link {
    int64_t element, older;
  } *chain = calloc((size_t)made->n_entries + 1, sizeof *chain);
  if (!newest || !chain)
    abort();
  bool obeys = true;
  for (int64_t e = 0; e < made->sets.n_elements; e++)
    for (int64_t i = made->start[e]; i < made->start[e + 1]; i++) {
      if (made->row[i] < 0)
        continue;
      int64_t *head = &newest[made->row[i] / labels->granule];
      if (*head && chain[*head].element == e)
        continue;
      for (int64_t at = *head; at; at = chain[at].older)
        obeys &= kept_apart(labels, chain[at].element, e);
      chain[i + 1] = (struct link){e, *head};
      *head = i + 1;
    }
  free(newest);
  free(chain);
  return obeys;
}

bool same_labels(const colorsched_plan *a, const colorsched_plan *b) {
  colorsched_coloring x = labels_of(a);
  colorsched_coloring y = labels_of(b);
  size_t bytes = (size_t)x.n_elements * sizeof *x.color;
  if (x.n_elements != y.n_elements || memcmp(x.color, y.color, bytes) != 0)
    return false;
  if (!x.tile || !y.tile)
    return x.tile == y.tile;
  return !memcmp(x.tile, y.tile, bytes) && !memcmp(x.step, y.step, bytes);
}

/* Takes over `rows`. */
static sample sample_of_rows(int32_t n_elements, int32_t arity, int32_t *rows, int64_t n_rows) {
  sample made = {.sets = colorsched_sets_fixed_i32(n_elements, arity, rows, n_rows),
                 .n_entries = (int64_t)n_elements * arity,
                 .start = calloc(n_elements + 1LL, sizeof(int64_t)),
                 .row = calloc((size_t)n_elements * arity, sizeof(int64_t)),
                 .indices = rows};
  if (!made.start || !made.row)
    abort();
  for (int64_t e = 0; e <= n_elements; e++)
    made.start[e] = e * arity;
  for (int64_t i = 0; i < made.n_entries; i++)
    made.row[i] = rows[i];
  return made;
}

sample sample_slots(sample nodes) {
  colorsched_matrix *matrix = NULL;
  colorsched_sets slots = colorsched_sets_defaults();
  ASSERT_OK(colorsched_matrix_create(&nodes.sets, NULL, NULL, &matrix, &error));
  ASSERT_OK(colorsched_matrix_slots(matrix, &slots, &error));
  size_t bytes = slots.n_elements * slots.arity * sizeof(int32_t);
  int32_t *rows = malloc(bytes);
  if (!rows)
    abort();
  memcpy(rows, slots.indices, bytes);
  colorsched_matrix_destroy(matrix);
  sample_free(&nodes);
  return sample_of_rows((int32_t)slots.n_elements, (int32_t)slots.arity, rows, slots.n_rows);
}

sample sample_scattered(int32_t n_elements, int32_t arity, int32_t n_rows) {
  int32_t *rows = calloc((size_t)n_elements * arity, sizeof *rows);
  if (!rows)
    abort();
  uint64_t state = 1;
  for (int64_t i = 0; i < (int64_t)n_elements * arity; i++)
    rows[i] = (int32_t)random_below(&state, n_rows);
  return sample_of_rows(n_elements, arity, rows, n_rows);
}

sample sample_grid(int dims, int32_t side, bool shuffled) {
  int32_t n = side * side * (dims == 3 ? side : 1);
  int32_t corners = 1 << dims;
  int32_t pitch = side + 1;
  int32_t *rows = calloc((size_t)n * corners, sizeof *rows);
  if (!rows)
    abort();
  uint64_t state = 1;
  for (int32_t e = 0; e < n; e++) {
    int64_t place = shuffled ? random_below(&state, e + 1) : e;
    for (int32_t c = 0; c < corners; c++) {
      rows[(int64_t)e * corners + c] = rows[place * corners + c];
      rows[place * corners + c] =
          e % side + (c & 1) +
          pitch * (e / side % side + (c >> 1 & 1) + pitch * (e / side / side + (c >> 2)));
    }
  }
  int64_t n_rows = (int64_t)pitch * pitch * (dims == 3 ? pitch : 1);
  return sample_of_rows(n, corners, rows, n_rows);
}
