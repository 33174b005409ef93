/* What an input lends. */
#include "input.h"

#include "keys.h"
#include "support/error.h"
#include "support/numbers.h"

#include <inttypes.h>

void colorsched_input_destroy(colorsched_input *input) {
  if (!input)
    return;
  notes_free(&input->warnings);
  notes_free(&input->included_paths);
  const void *arrays[] = {input->sets.indices,
                          input->sets.offsets,
                          input->row_name,
                          input->row_place,
                          input->element_name,
                          input->instances.data,
                          input->padding.data,
                          input->geometry.points,
                          input->geometry.corners,
                          input->geometry.corner_start,
                          input->labels,
                          input->geometry.cell_type,
                          input->ties};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
    free((void *)arrays[i]);
  free(input);
}

const colorsched_sets *colorsched_input_sets(const colorsched_input *input) {
  return input ? &input->sets : NULL;
}

const int32_t *colorsched_input_ties(const colorsched_input *input) {
  return input ? input->ties : NULL;
}

colorsched_status colorsched_input_describe(const colorsched_input *input,
                                            colorsched_input_info *info, colorsched_error *error) {
  return input ? GIVE(info, input->info, error) : FAIL_NULL(error, "input");
}

const char *colorsched_input_format(const colorsched_input *input) {
  return input ? input->format : NULL;
}

const char *colorsched_input_warning(const colorsched_input *input, int64_t index) {
  return input ? notes_at(&input->warnings, index) : NULL;
}

const char *colorsched_input_included_path(const colorsched_input *input, int64_t index) {
  return input ? notes_at(&input->included_paths, index) : NULL;
}

static const char *print_name(const colorsched_input *input, int64_t key, char *name) {
  const instance_name *instances = input->instances.data;
  if (input->instances.count && key_high(key))
    snprintf(name, COLORSCHED_NAME_SIZE, "%s.%" PRId64, instances[key_high(key) - 1].text,
             key_low(key));
  else
    snprintf(name, COLORSCHED_NAME_SIZE, "%" PRId64, key);
  return name;
}

const char *colorsched_input_element_name(const colorsched_input *input, int64_t element,
                                          char name[COLORSCHED_NAME_SIZE]) {
  if (!input || !name || element < 0 || element >= input->sets.n_elements)
    return NULL;
  return print_name(input,
                    input->element_name ? input->element_name[element]
                                        : input->first_element_name + element,
                    name);
}

const char *colorsched_input_row_name(const colorsched_input *input, int64_t row,
                                      char name[COLORSCHED_NAME_SIZE]) {
  if (!input || !name || row < 0 || row >= input->sets.n_rows)
    return NULL;
  int64_t key = input->row_name ? input->row_name[row] : row;
  if (!input->rows_are_edges)
    return print_name(input, key, name);
  snprintf(name, COLORSCHED_NAME_SIZE, "%" PRId64 "-%" PRId64, key_high(key), key_low(key));
  return name;
}

int64_t colorsched_input_file_rows(const colorsched_input *input) {
  return input ? max64(input->n_file_rows, input->sets.n_rows) : 0;
}

int64_t colorsched_input_row_place(const colorsched_input *input, int64_t row) {
  if (!input || row < 0 || row >= input->sets.n_rows)
    return -1;
  if (input->row_place)
    return input->row_place[row];
  return input->n_file_rows ? input->row_name[row] - input->first_row_name : row;
}

colorsched_status colorsched_input_geometry(const colorsched_input *input,
                                            colorsched_geometry *geometry,
                                            colorsched_error *error) {
  if (!input)
    return FAIL_NULL(error, "input");
  return GIVE(geometry, input->geometry, error);
}
