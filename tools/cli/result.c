#include "result.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static void touch(result *r, int64_t row) {
  uint64_t bit = (uint64_t)1 << row % 64;
  r->n_touched += !(r->touched[row / 64] & bit);
  r->touched[row / 64] |= bit;
}

/* Touches a box's cells on `axis` and the axes below it, within the slab that `row` numbers. */
static void touch_box(result *r, const int32_t *center, int axis, int64_t row) {
  const colorsched_sets *sets = &r->job->sets;
  if (axis < 0) {
    touch(r, row);
    return;
  }
  int64_t size = sets->grid[axis];
  int64_t first = center[axis] - sets->anchor[axis];
  for (int64_t at = first; at < first + sets->extent[axis]; at++)
    if (sets->periodic[axis] || (at >= 0 && at < size))
      touch_box(r, center, axis - 1, row * size + (at % size + size) % size);
}

bool result_find_rows(result *r) {
  const job *j = r->job;
  const colorsched_sets *sets = &j->sets;
  r->row_bytes = (size_t)j->request.running.width * colorsched_type_size(j->request.running.type);
  r->touched = calloc((size_t)sets->n_rows / 64 + 1, sizeof *r->touched);
  if (!r->touched)
    return false;
  if (sets->grid_dims)
    for (int64_t box = 0; box < sets->n_elements; box++)
      touch_box(r, (const int32_t *)sets->indices + box * sets->grid_dims, sets->grid_dims - 1, 0);
  else
    for (int64_t row = 0; row < colorsched_input_sets(j->input)->n_rows; row++)
      touch(r, j->spaced_row ? j->spaced_row[row] : row);
  return true;
}

int64_t result_next_row(const result *r, int64_t row) {
  for (; row < r->job->sets.n_rows; row += 64 - row % 64) {
    uint64_t later = r->touched[row / 64] >> row % 64;
    if (later)
      return row + __builtin_ctzll(later);
  }
  return -1;
}

static bool holds_integers(const result *r) {
  colorsched_type type = r->job->request.running.type;
  return type == COLORSCHED_I32 || type == COLORSCHED_I64;
}

static int64_t integer_at(const result *r, int64_t cell) {
  bool narrow = r->job->request.running.type == COLORSCHED_I32;
  return narrow ? ((const int32_t *)r->out)[cell] : ((const int64_t *)r->out)[cell];
}

static double real_at(const result *r, int64_t cell) {
  bool narrow = r->job->request.running.type == COLORSCHED_F32;
  return narrow ? ((const float *)r->out)[cell] : ((const double *)r->out)[cell];
}

/* Few digits if they read back exactly, else as many as always do. A NaN's sign does not repeat. */
static const char *digits_of(const result *r, int64_t cell, char digits[32]) {
  if (holds_integers(r)) {
    snprintf(digits, 32, "%" PRId64, integer_at(r, cell));
    return digits;
  }
  double value = real_at(r, cell);
  if (isnan(value))
    return "nan";
  bool narrow = r->job->request.running.type == COLORSCHED_F32;
  snprintf(digits, 32, "%.*g", narrow ? 7 : 15, value);
  if ((narrow ? strtof(digits, NULL) : strtod(digits, NULL)) != value)
    snprintf(digits, 32, "%.*g", narrow ? 9 : 17, value);
  return digits;
}

int write_result_csv(void *context, FILE *file) {
  const result *r = context;
  int64_t width = r->job->request.running.width;
  fputs(width == 1 ? "row,value" : "row", file);
  for (int64_t w = 0; width > 1 && w < width; w++)
    fprintf(file, ",value%" PRId64, w);
  fputc('\n', file);
  for (int64_t row = 0; (row = result_next_row(r, row)) >= 0 && !should_stop(file); row++) {
    char text[COLORSCHED_NAME_SIZE];
    put_csv(job_row_name(r->job, row, text), file);
    for (int64_t w = 0; w < width; w++)
      fprintf(file, ",%s", digits_of(r, row * width + w, text));
    fputc('\n', file);
  }
  return 0;
}

/* NumPy's format 1.0: a magic string, then a Python dict padded to a multiple of 64 bytes. */
static void write_npy_header(const result *r, FILE *file) {
  static const char *const codes[] = {"f8", "f4", "i4", "i8"};
  enum { PREFIX_BYTES = 10, HEADER_BYTES = 128 - PREFIX_BYTES };
  const colorsched_runner_options *how = &r->job->request.running;
  const colorsched_sets *sets = &r->job->sets;
  fwrite("\x93NUMPY\1\0", 1, PREFIX_BYTES - 2, file);
  int length =
      fprintf(file, "%c%c{'descr': '%c%s', 'fortran_order': False, 'shape': (", HEADER_BYTES, 0,
              __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<', codes[how->type]) -
      2;
  if (!sets->grid_dims)
    length += fprintf(file, "%" PRId64 ",", r->n_touched);
  for (int axis = sets->grid_dims - 1; axis >= 0; axis--)
    length += fprintf(file, "%" PRId64 ",", sets->grid[axis]);
  if (how->width > 1)
    length += fprintf(file, "%" PRId64 ",", how->width);
  fprintf(file, "%-*s\n", HEADER_BYTES - length - 1, ")}");
}

int write_result_npy(void *context, FILE *file) {
  const result *r = context;
  const colorsched_sets *sets = &r->job->sets;
  write_npy_header(r, file);
  for (int64_t row = 0; row < sets->n_rows && !should_stop(file); row++)
    if (sets->grid_dims || r->touched[row / 64] >> row % 64 & 1)
      fwrite(r->out + (size_t)row * r->row_bytes, 1, r->row_bytes, file);
  return 0;
}

void result_report(const result *r, job *j) {
  int64_t width = j->request.running.width;
  job_report(j, "{s:[], s:[]}", "rows", "values");
  for (int64_t row = 0; (row = result_next_row(r, row)) >= 0; row++) {
    char text[COLORSCHED_NAME_SIZE];
    job_report_item(j, "rows", "o", json_text(job_row_name(j, row, text)));
    for (int64_t cell = row * width; cell < (row + 1) * width; cell++)
      if (holds_integers(r))
        job_report_item(j, "values", "I", (json_int_t)integer_at(r, cell));
      else if (isfinite(real_at(r, cell)))
        job_report_item(j, "values", "f", real_at(r, cell));
      else
        job_report_item(j, "values", "s", digits_of(r, cell, text));
  }
}
