/* The public face of an input. */
#include "files/formats.h"

#include "support/error.h"
#include "support/numbers.h"

static colorsched_status take_boxes(const colorsched_input_options *options, colorsched_sets *sets,
                                    colorsched_error *error) {
  const colorsched_sets *boxes = options->boxes;
  if (boxes->grid_dims < 1 || boxes->grid_dims > 3)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`boxes` has grid_dims %d, not 1 to 3",
                boxes->grid_dims);
  if (options->format)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`boxes` are read from a table of coordinates, and take no `format`");
  if (boxes->offsets || boxes->points || boxes->device != COLORSCHED_CPU)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`boxes` are read into host memory, and take no `offsets`, `points` or `device`");
  *sets = *boxes;
  sets->indices = NULL;
  sets->strict = boxes->strict || options->strict;
  return COLORSCHED_OK;
}

static colorsched_status check_options(const char *path, const colorsched_input_options *options,
                                       colorsched_input *input, colorsched_error *error) {
  if (options->skip_lines < 0)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`skip_lines` is negative");
  if (options->cells != COLORSCHED_CELLS_HIGHEST && options->cells != COLORSCHED_CELLS_ALL)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`cells` %d is no colorsched_cells",
                (int)options->cells);
  if (options->boxes)
    return take_boxes(options, &input->sets, error);
  if (options->format && !format_named(options->format))
    return FAIL(
        error, COLORSCHED_ERROR_UNSUPPORTED,
        "%s: unknown format \"%s\": choose ws, metis, gmsh, inp, vtk, vtu, npy, mtx, hgr or col",
        path, options->format);
  return COLORSCHED_OK;
}

static void read_elements(source *in, const colorsched_input_options *options,
                          column_choice columns, colorsched_input *input) {
  const file_format *format = options->format ? format_named(options->format) : format_detect(in);
  if (!format)
    return;
  if (options->columns && !format->has_columns)
    source_fail(in, "columns can be chosen only in a table, and this is read as %s", format->name);
  input->format = format->name;
  input->first_row_name = format->first_row_name;
  builder mesh = {.in = in,
                  .input = input,
                  .columns = columns,
                  .skipped_lines = options->skip_lines,
                  .wants_geometry = options->geometry,
                  .keeps_all_cells = options->cells == COLORSCHED_CELLS_ALL,
                  .refuses_padding = options->strict};
  builder_start(&mesh);
  if (!in->status)
    format->read(&mesh);
  builder_finish(&mesh, format->has_cells);
  builder_free(&mesh);
}

static colorsched_status read_file(const char *path, const colorsched_input_options *options,
                                   column_choice columns, colorsched_input *input,
                                   colorsched_error *error) {
  source in;
  source_open(&in, path, &input->warnings, error);
  source_skip_lines(&in, options->skip_lines);
  if (options->boxes)
    read_boxes(&in, columns, input);
  else
    read_elements(&in, options, columns, input);
  source_leave(&in);
  if (!input->sets.n_elements)
    source_warn(&in, "the file holds no elements");
  return source_close(&in);
}

colorsched_status colorsched_input_read(const char *path, const colorsched_input_options *options,
                                        colorsched_input **input, colorsched_error *error) {
  if (!input)
    return FAIL_NULL(error, "input");
  *input = NULL;
  if (!path)
    return FAIL_NULL(error, "path");
  colorsched_input_options chosen = colorsched_input_options_defaults();
  if (options)
    chosen = *options;
  colorsched_input *made = calloc(1, sizeof *made);
  if (!made)
    return FAIL_MEMORY(error, "an input");
  made->sets = colorsched_sets_defaults();
  made->geometry = colorsched_geometry_defaults();
  column_choice columns = {0};
  colorsched_status status = check_options(path, &chosen, made, error);
  if (!status && chosen.columns)
    status = columns_parse(chosen.columns, &columns, error);
  if (!status)
    status = read_file(path, &chosen, columns, made, error);
  free(columns.ranges.data);
  if (status)
    colorsched_input_destroy(made);
  else
    *input = made;
  return status;
}

void colorsched_input_destroy(colorsched_input *input) {
  if (!input)
    return;
  notes_free(&input->warnings);
  notes_free(&input->included_paths);
  const void *arrays[] = {input->sets.indices,     input->sets.offsets,
                          input->row_name,         input->row_place,
                          input->element_name,     input->instances.data,
                          input->padding.data,     input->geometry.points,
                          input->geometry.corners, input->geometry.corner_start,
                          input->labels,           input->geometry.cell_type};
  for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
    free((void *)arrays[i]);
  free(input);
}

const colorsched_sets *colorsched_input_sets(const colorsched_input *input) {
  return input ? &input->sets : NULL;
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
