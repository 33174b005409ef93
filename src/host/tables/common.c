/* The tables that belong to no one engine. */
#include "plan/sketch.h"
#include "support/numbers.h"
#include "tables/kind.h"

static colorsched_status build_shape(const table_input *from, table_store *store, void *tables,
                                     colorsched_error *error) {
  const lists *sets = &from->plan->sets;
  colorsched_detail_sets *out = tables;
  *out = (colorsched_detail_sets){.n_entries = sets->n_entries,
                                  .n_elements = sets->n_elements,
                                  .max_arity = sets->max_arity,
                                  .boxes = sets->boxes};
  out->boxes.origins = NULL;
  return BUILT(!sets->start || STORE_COPY(store, out->start, sets->start, sets->n_elements + 1LL),
               error);
}

static colorsched_status build_rows(const table_input *from, table_store *store, void *tables,
                                    colorsched_error *error) {
  const lists *sets = &from->plan->sets;
  row_list *out = tables;
  if (sets->boxes.dims)
    return BUILT(STORE_COPY(store, out->rows, sets->boxes.origins, 3LL * sets->n_elements), error);
  int32_t *rows = STORE_TABLE(store, out->rows, sets->n_entries);
  for (int64_t i = 0; rows && i < sets->n_entries; i++)
    rows[i] = lists_caller_row(sets, sets->rows[i]);
  return BUILT(rows, error);
}

static int32_t mark_touched(const lists *sets, uint64_t *marks) {
  int32_t n_touched = 0;
  for (int32_t element = 0; element < sets->n_elements; element++)
    for (int32_t corner = 0; corner < lists_arity(sets, element); corner++) {
      int32_t row = sets->boxes.dims ? colorsched_detail_box_row(&sets->boxes, element, corner)
                                     : sets->rows[lists_first(sets, element) + corner];
      if (row >= 0 && !(marks[row / 64] >> row % 64 & 1)) {
        marks[row / 64] |= 1ULL << row % 64;
        n_touched++;
      }
    }
  return n_touched;
}

static colorsched_status build_touched(const table_input *from, table_store *store, void *tables,
                                       colorsched_error *error) {
  const lists *sets = &from->plan->sets;
  row_list *out = tables;
  pool work = {0};
  int32_t *touched = NULL;
  int64_t n_words = divide_up(sets->n_rows, 64);
  uint64_t *marks = pool_zeros(&work, n_words, sizeof *marks);
  if (marks) {
    out->count = mark_touched(sets, marks);
    touched = STORE_TABLE(store, out->rows, out->count);
  }
  for (int64_t word = 0, n = 0; touched && word < n_words; word++)
    for (uint64_t left = marks[word]; left; left &= left - 1)
      touched[n++] = lists_caller_row(sets, (int32_t)(word * 64 + __builtin_ctzll(left)));
  pool_free(&work);
  return BUILT(touched, error);
}

static colorsched_status copy_schedule(const colorsched_schedule *plans, table_store *store,
                                       colorsched_schedule *out, colorsched_error *error) {
  *out = *plans;
  out->color_start =
      pool_copy(store->host, plans->color_start, plans->n_colors + 1, sizeof(int32_t));
  TRY(BUILT(out->color_start &&
                STORE_COPY(store, out->elements, plans->elements, plans->n_elements) &&
                STORE_COPY(store, out->tile_start, plans->tile_start, plans->n_tiles + 1),
            error));
  if (plans->step_start != plans->tile_start)
    return BUILT(STORE_COPY(store, out->step_start, plans->step_start, plans->n_steps + 1), error);
  STORE_ALIAS(store, out->step_start, out->tile_start); /* both count 0, 1, 2 */
  return COLORSCHED_OK;
}

static colorsched_status build_schedule(const table_input *from, table_store *store, void *tables,
                                        colorsched_error *error) {
  return copy_schedule(&from->plan->schedule, store, tables, error);
}

static colorsched_status build_flat_schedule(const table_input *from, table_store *store,
                                             void *tables, colorsched_error *error) {
  return copy_schedule(&from->plan->flat_schedule, store, tables, error);
}

static colorsched_status build_sketch(const table_input *from, table_store *store, void *tables,
                                      colorsched_error *error) {
  return BUILT(sketch_sets(&from->plan->sets, store->host, tables), error);
}

const table_kind shape_tables = {NEEDS_SETS, sizeof(colorsched_detail_sets), build_shape};
const table_kind rows_tables = {NEEDS_SETS, sizeof(row_list), build_rows};
const table_kind touched_tables = {NEEDS_SETS, sizeof(row_list), build_touched};
const table_kind schedule_tables = {NEEDS_COLORS, sizeof(colorsched_schedule), build_schedule};
const table_kind flat_schedule_tables = {NEEDS_COLORS, sizeof(colorsched_schedule),
                                         build_flat_schedule};
const table_kind sketch_tables = {NEEDS_SETS, sizeof(sets_sketch), build_sketch};
