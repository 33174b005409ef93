/* A result as a NumPy array. It has no row names, so its reader will take position for number. */
#include "result.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct placed_row {
  int32_t place;
  int32_t row;
} placed_row;

static int compare_places(const void *a, const void *b) {
  return ((const placed_row *)a)->place - ((const placed_row *)b)->place;
}

static bool rows_keep_their_places(const colorsched_input *input) {
  int64_t n_rows = colorsched_input_sets(input)->n_rows;
  for (int64_t row = 0; row < n_rows; row++)
    if (colorsched_input_row_place(input, row) != row)
      return false;
  return colorsched_input_file_rows(input) == n_rows;
}

colorsched_status result_prepare_npy(result *r, job *j) {
  int64_t n_rows = colorsched_input_sets(j->input)->n_rows;
  int64_t n_places = colorsched_input_file_rows(j->input);
  if (j->sets.grid_dims || rows_keep_their_places(j->input))
    return COLORSCHED_OK;
  if (!j->request.all_rows && !j->about.is_mesh) {
    char message[256];
    snprintf(message, sizeof message,
             "the .npy file holds the %" PRId64 " touched rows by ascending name, which are not "
             "numbered 0, 1, 2... as the file lists its %" PRId64
             "; --all-rows gives a value for each",
             n_rows, n_places);
    job_warn(j, message);
    return COLORSCHED_OK;
  }
  if (n_places > COLORSCHED_MAX_COUNT)
    return FAILURE(&j->error, COLORSCHED_ERROR_LIMIT,
                   "%s: the .npy file would have more than 2^31 - 1 rows", j->request.path);
  r->by_place = calloc((size_t)n_rows + 1, sizeof *r->by_place);
  if (!r->by_place)
    return NO_MEMORY(&j->error, "the order of the rows");
  for (int32_t row = 0; row < n_rows; row++)
    r->by_place[row] = (placed_row){(int32_t)colorsched_input_row_place(j->input, row), row};
  qsort(r->by_place, (size_t)n_rows, sizeof *r->by_place, compare_places);
  r->by_place[n_rows].place = -1;
  return COLORSCHED_OK;
}

/* NumPy's format 1.0: a magic string, then a Python dict padded to a multiple of 64 bytes. */
static void write_header(const result *r, int64_t length_of_list, FILE *file) {
  enum { PREFIX_BYTES = 10, HEADER_BYTES = 128 - PREFIX_BYTES };
  const colorsched_runner_options *how = &r->job->request.running;
  const colorsched_sets *sets = &r->job->sets;
  fwrite("\x93NUMPY\1\0", 1, PREFIX_BYTES - 2, file);
  int length = fprintf(file, "%c%c{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                       HEADER_BYTES, 0, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<',
                       type_names[how->type][0], colorsched_type_size(how->type)) -
               2;
  if (!sets->grid_dims)
    length += fprintf(file, "%" PRId64 ",", length_of_list);
  for (int axis = sets->grid_dims - 1; axis >= 0; axis--)
    length += fprintf(file, "%" PRId64 ",", sets->grid[axis]);
  if (how->width > 1)
    length += fprintf(file, "%" PRId64 ",", how->width);
  fprintf(file, "%-*s\n", HEADER_BYTES - length - 1, ")}");
}

int write_result_npy(void *context, FILE *file) {
  const result *r = context;
  const job *j = r->job;
  const placed_row *next = r->by_place;
  int64_t length =
      next ? colorsched_input_file_rows(j->input) : colorsched_input_sets(j->input)->n_rows;
  write_header(r, length, file);
  for (int64_t place = 0; place < length && !should_stop(file); place++) {
    if (next && next->place != place) {
      for (size_t i = 0; i < r->row_bytes; i++)
        putc(0, file);
      continue;
    }
    int64_t row = job_row(j, next ? next++->row : place);
    fwrite(r->out + (size_t)row * r->row_bytes, 1, r->row_bytes, file);
  }
  return 0;
}
