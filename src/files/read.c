/* Checks the options, and hands a file to its reader. */
#include "formats.h"

#include "support/error.h"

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
  if (options->has_padding)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`boxes` have no `padding`");
  *sets = *boxes;
  sets->indices = NULL;
  sets->strict = boxes->strict || options->strict;
  return COLORSCHED_OK;
}

static colorsched_status check_options(const char *path, const colorsched_input_options *options,
                                       colorsched_input *input, colorsched_error *error) {
  if (options->skip_lines < 0)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`skip_lines` is negative");
  if ((unsigned)options->cells > COLORSCHED_CELLS_HIGHEST)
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
  if ((options->columns || options->has_padding) && !format->has_columns)
    source_fail(in, "%s can be chosen only in a table, and this is read as %s",
                options->columns ? "columns" : "padding", format->name);
  input->info.is_mesh = format->has_cells;
  input->format = format->name;
  input->first_row_name = format->first_row_name;
  builder mesh = {.in = in,
                  .input = input,
                  .columns = columns,
                  .options = options,
                  .wants_geometry = options->geometry,
                  .repeats_points = format->repeats_points};
  builder_start(&mesh);
  if (!in->status)
    format->read(&mesh);
  builder_finish(&mesh);
  builder_free(&mesh);
}

static colorsched_status read_file(const char *path, const colorsched_input_options *options,
                                   column_choice columns, colorsched_input *input,
                                   colorsched_error *error) {
  source in;
  source_open(&in, path, &input->warnings, error);
  source_skip_lines(&in, options->skip_lines);
  if (options->boxes)
    read_boxes(&in, options, columns, input);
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
