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
      touch(r, job_row(j, row));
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

typedef struct number {
  bool is_integer;
  bool is_float;
  int64_t integer;
  double real;
} number;

static number number_at(const result *r, int64_t cell) {
  switch (r->job->request.running.type) {
  case COLORSCHED_F64:
    return (number){.real = ((const double *)r->out)[cell]};
  case COLORSCHED_F32:
    return (number){.is_float = true, .real = ((const float *)r->out)[cell]};
  case COLORSCHED_I32:
    return (number){.is_integer = true, .integer = ((const int32_t *)r->out)[cell]};
  case COLORSCHED_I64:
    return (number){.is_integer = true, .integer = ((const int64_t *)r->out)[cell]};
  default:
    break;
  }
  return (number){0};
}

/* Few digits if they read back exactly, else as many as always do. A NaN's sign does not repeat. */
static const char *digits_of(number n, char digits[32]) {
  if (n.is_integer) {
    snprintf(digits, 32, "%" PRId64, n.integer);
    return digits;
  }
  if (isnan(n.real))
    return "nan";
  snprintf(digits, 32, "%.*g", n.is_float ? 7 : 15, n.real);
  if ((n.is_float ? strtof(digits, NULL) : strtod(digits, NULL)) != n.real)
    snprintf(digits, 32, "%.*g", n.is_float ? 9 : 17, n.real);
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
      fprintf(file, ",%s", result_digits(r, row * width + w, text));
    fputc('\n', file);
  }
  return 0;
}

const char *result_digits(const result *r, int64_t cell, char digits[32]) {
  return digits_of(number_at(r, cell), digits);
}

void result_report(const result *r, job *j) {
  int64_t width = j->request.running.width;
  job_report(j, "{s:[], s:[]}", "rows", "values");
  for (int64_t row = 0; (row = result_next_row(r, row)) >= 0; row++) {
    char text[COLORSCHED_NAME_SIZE];
    job_report_item(j, "rows", "o", json_text(job_row_name(j, row, text)));
    for (int64_t cell = row * width; cell < (row + 1) * width; cell++) {
      number n = number_at(r, cell);
      if (n.is_integer)
        job_report_item(j, "values", "I", (json_int_t)n.integer);
      else if (isfinite(n.real))
        job_report_item(j, "values", "f", n.real);
      else
        job_report_item(j, "values", "s", digits_of(n, text));
    }
  }
}
