/* The readers close the gaps between row numbers, which would move rows into other granules. So
 * under --granule each granule that the file touches gets its full run of rows back. */
#include "job.h"

#include <stdlib.h>

static colorsched_status space_out(job *j, int64_t *n_spaced) {
  int64_t first_row = strstr("ws npy vtk-1.1 vtu-1.1", colorsched_input_format(j->input)) ? 0 : 1;
  int64_t granule = j->request.planning.granule;
  int64_t n_granules = 0;
  int64_t previous = -1;
  for (int64_t row = 0; row < j->sets.n_rows; row++) {
    char name[COLORSCHED_NAME_SIZE];
    char *end = NULL;
    int64_t number = strtoll(colorsched_input_row_name(j->input, row, name), &end, 10);
    if (*end || number < first_row)
      return BAD_USAGE(&j->error, "%s: --granule needs rows numbered from %d, but one is '%s'",
                       j->request.path, (int)first_row, name);
    number -= first_row;
    n_granules += number / granule != previous;
    previous = number / granule;
    *n_spaced = (n_granules - 1) * granule + number % granule + 1;
    if (*n_spaced > COLORSCHED_MAX_COUNT)
      return FAILURE(&j->error, COLORSCHED_ERROR_LIMIT,
                     "%s: the granules that it touches span more than 2^31 - 1 rows",
                     j->request.path);
    j->spaced_row[row] = (int32_t)(*n_spaced - 1);
  }
  return COLORSCHED_OK;
}

colorsched_status job_space_rows(job *j) {
  colorsched_sets *sets = &j->sets;
  if (j->request.planning.granule == 1 || sets->grid_dims || !sets->n_rows)
    return COLORSCHED_OK;
  const int32_t *offsets = sets->offsets;
  int64_t n_entries = offsets ? offsets[sets->n_elements] : sets->n_elements * sets->arity;
  j->spaced_row = calloc((size_t)sets->n_rows, sizeof(int32_t));
  j->spaced_indices = calloc((size_t)n_entries, sizeof(int32_t));
  if (!j->spaced_row || !j->spaced_indices)
    return NO_MEMORY(&j->error, "the granules");
  int64_t n_spaced = 0;
  CHECK(space_out(j, &n_spaced));
  for (int64_t i = 0; i < n_entries; i++)
    j->spaced_indices[i] = j->spaced_row[((const int32_t *)sets->indices)[i]];
  sets->indices = j->spaced_indices;
  sets->n_rows = n_spaced;
  return COLORSCHED_OK;
}

static int compare_rows(const void *a, const void *b) {
  return *(const int32_t *)a - *(const int32_t *)b;
}

const char *job_row_name(const job *j, int64_t row, char name[COLORSCHED_NAME_SIZE]) {
  if (j->spaced_row && row >= 0) {
    int32_t key = (int32_t)row;
    size_t n_rows = (size_t)colorsched_input_sets(j->input)->n_rows;
    const int32_t *found = bsearch(&key, j->spaced_row, n_rows, sizeof key, compare_rows);
    row = found ? found - j->spaced_row : -1;
  }
  return colorsched_input_row_name(j->input, row, name);
}
