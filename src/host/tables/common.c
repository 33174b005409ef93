/* The tables that belong to no one engine. */
#include "plan/sketch.h"
#include "support/error.h"
#include "support/numbers.h"
#include "tables/kind.h"

int32_t take_partials(queue *to, built_tables *of, int64_t n) {
  if (of->n_partials + n <= COLORSCHED_MAX_COUNT)
    return (int32_t)((of->n_partials += n) - n);
  if (!to->status)
    to->status = FAIL(to->error, COLORSCHED_ERROR_LIMIT,
                      "this plan has more than 2^31 partial results: use the gather engine");
  return 0;
}

static void build_shape(const table_input *from, built_tables *built) {
  const lists *sets = from->sets;
  colorsched_detail_sets *out = built->tables;
  *out = (colorsched_detail_sets){.n_entries = sets->n_entries,
                                  .n_elements = sets->n_elements,
                                  .max_arity = sets->max_arity,
                                  .boxes = sets->boxes};
  out->boxes.origins = NULL;
  if (sets->start)
    out->start = queue_keep_copy(from->to, sets->start, sets->n_elements + 1LL, sizeof(int32_t));
}

static void build_rows(const table_input *from, built_tables *built) {
  const lists *sets = from->sets;
  row_list *out = built->tables;
  row_task task = {*sets, .granule = 1};
  if (sets->boxes.dims) {
    out->rows =
        queue_keep_copy(from->to, sets->boxes.origins, sets->n_elements, sizeof(int32_t[3]));
    return;
  }
  out->rows = KEEP(from->to, task.rows, sets->n_entries);
  enqueue_list_caller_rows(from->to, &task, sets->n_entries);
}

/* A grid may be far larger than its boxes, so it gets only a bit per cell. */
static void list_touched_cells(queue *to, const lists *sets, row_list *out) {
  int64_t n_words = divide_up(sets->n_rows, 64);
  uint64_t *marks = pool_zeros(&to->scratch, n_words, sizeof *marks);
  for (int32_t box = 0; marks && box < sets->n_elements; box++)
    for (int32_t cell = 0; cell < sets->max_arity; cell++) {
      int32_t row = colorsched_detail_box_row(&sets->boxes, box, cell);
      if (row >= 0 && !(marks[row / 64] >> row % 64 & 1)) {
        marks[row / 64] |= 1ULL << row % 64;
        out->count++;
      }
    }
  int32_t *rows = marks ? pool_array(&to->scratch, out->count, sizeof *rows) : NULL;
  for (int64_t word = 0, n = 0; rows && word < n_words; word++)
    for (uint64_t left = marks[word]; left; left &= left - 1)
      rows[n++] = (int32_t)(word * 64 + __builtin_ctzll(left));
  queue_check_memory(to, rows);
  out->rows = queue_upload(to, to->tables, rows, out->count, sizeof *rows);
}

static void build_touched(const table_input *from, built_tables *built) {
  row_list *out = built->tables;
  row_task task = {.sets = *from->sets};
  if (task.sets.boxes.dims) {
    list_touched_cells(from->to, from->source->on_host, out);
    return;
  }
  out->rows = KEEP(from->to, task.touched, out->count = task.sets.n_rows);
  enqueue_fill(from->to, task.touched, 0xff, out->count * sizeof *task.touched);
  enqueue_list_caller_rows(from->to, &task, task.sets.n_entries);
}

static void lend_color_starts(const table_input *from, colorsched_schedule *of) {
  int32_t *start = pool_zeros(from->host, of->n_colors + 1, sizeof *start);
  queue_check_memory(from->to, start);
  queue_copy(from->to, start, of->color_start, (of->n_colors + 1) * sizeof *start);
  of->color_start = start;
}

static void build_schedules(const table_input *from, built_tables *built) {
  device_schedules *out = built->tables;
  out->lent = out->there = source_schedules(from->source);
  lend_color_starts(from, &out->lent.tiles);
  lend_color_starts(from, &out->lent.flat);
}

static void build_sketch(const table_input *from, built_tables *built) {
  queue_check_memory(from->to, sketch_sets(from->source->on_host, from->host, built->tables));
}

const table_kind shape_tables = {sizeof(colorsched_detail_sets), build_shape, false};
const table_kind rows_tables = {sizeof(row_list), build_rows, false};
const table_kind touched_tables = {sizeof(row_list), build_touched, false};
const table_kind schedule_tables = {sizeof(device_schedules), build_schedules, false};
const table_kind sketch_tables = {sizeof(sets_sketch), build_sketch, false};
