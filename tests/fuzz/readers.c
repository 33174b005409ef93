/* Any bytes give either a clear refusal or an input that keeps the promises of files.h. */
#include "fuzz/fuzz.h"

#include <math.h>
#include <stdbool.h>

static bool target_is(const char *name) { return !strcmp(FUZZ_TARGET, name); }

static void check_geometry(const colorsched_input *input) {
  const colorsched_sets *sets = colorsched_input_sets(input);
  colorsched_geometry geometry = colorsched_geometry_defaults();
  REQUIRE(!colorsched_input_geometry(input, &geometry, NULL));
  if (!geometry.points)
    return;
  for (int64_t i = 0; i < 3 * sets->n_rows; i++)
    REQUIRE(isfinite(geometry.points[i]));
  for (int64_t e = 0; e < sets->n_elements; e++) {
    REQUIRE(geometry.cell_type[e] >= 1 && geometry.cell_type[e] <= 16);
    for (int32_t i = geometry.corner_start[e]; i < geometry.corner_start[e + 1]; i++)
      REQUIRE(geometry.corners[i] >= 0 && geometry.corners[i] < sets->n_rows);
  }
}

static void check_input(const colorsched_input *input) {
  const colorsched_sets *sets = colorsched_input_sets(input);
  colorsched_sets_info info = colorsched_sets_info_defaults();
  char name[COLORSCHED_NAME_SIZE];
  REQUIRE(!colorsched_sets_describe(sets, &info, NULL));
  REQUIRE(sets->grid_dims || info.rows_touched == sets->n_rows);
  for (int64_t e = 0; e < sets->n_elements; e += 1 + e / 4)
    REQUIRE(colorsched_input_element_name(input, e, name));
  for (int64_t row = 0; row < sets->n_rows; row += 1 + row / 4) {
    int64_t place = colorsched_input_row_place(input, row);
    REQUIRE(colorsched_input_row_name(input, row, name));
    REQUIRE(place >= 0 && (place < colorsched_input_file_rows(input) || place == INT64_MAX));
  }
  const int32_t *ties = colorsched_input_ties(input);
  for (int32_t row = 0; ties && row < sets->n_rows; row++)
    REQUIRE(ties[row] >= 0 && ties[row] <= row && ties[ties[row]] == ties[row]);
  check_geometry(input);
}

/* Whether a piece of a .pvtu file could lie outside the working folder. */
static bool names_a_folder(const uint8_t *data, size_t size) {
  bool in_source = false;
  for (size_t i = 0; i + 1 < size; i++) {
    in_source = (in_source && data[i] != '<') || (size - i > 6 && !memcmp(data + i, "Source", 6));
    if (in_source && (data[i] == '&' || (data[i] == '/' && data[i + 1] != '>')))
      return true;
  }
  return false;
}

static void fuzz_input(const uint8_t *data, size_t size) {
  static const int64_t grid[] = {9, 9};
  colorsched_sets boxes = colorsched_sets_patches_i32(0, 2, NULL, grid, 1);
  colorsched_input_options options = colorsched_input_options_defaults();
  options.boxes = target_is("boxes") ? &boxes : NULL;
  options.format = target_is("detect") || options.boxes ? NULL : FUZZ_TARGET;
  /* Keeps *INCLUDE within the working folder. */
  if ((target_is("inp") || target_is("detect")) && memchr(data, '/', size))
    return;
  if (names_a_folder(data, size))
    return;
  const char *path = fuzz_file(data, size);
  for (options.geometry = 0; options.geometry < 2; options.geometry++) {
    colorsched_input *input = NULL;
    colorsched_error error;
    options.cells = options.geometry && size % 2 ? COLORSCHED_CELLS_ALL : COLORSCHED_CELLS_AUTO;
    options.strict = options.geometry && size % 3 == 0 && !options.boxes;
    options.columns = options.geometry && target_is("ws") ? "1,3-" : NULL;
    if (colorsched_input_read(path, &options, &input, &error))
      require_clear(&error);
    else
      check_input(input);
    colorsched_input_destroy(input);
  }
}

/* Ragged, with padding and an empty element: 4 elements of 6 entries. */
static colorsched_input *companion(void) {
  static const char text[] = "0 1 2\n2 -1 3\n-1 -1 -1\n4\n";
  static colorsched_input *input;
  if (!input)
    REQUIRE(!colorsched_input_read(fuzz_file(text, sizeof text - 1), NULL, &input, NULL));
  return input;
}

static void fuzz_values(const uint8_t *data, size_t size) {
  const colorsched_input *input = companion();
  const char *path = fuzz_file(data, size);
  for (int type = COLORSCHED_F64; type <= COLORSCHED_I64; type++)
    for (int64_t width = 1; width <= 2; width++) {
      void *values = malloc(6 * (size_t)width * colorsched_type_size(type));
      colorsched_error error;
      if (colorsched_input_read_values(input, path, type, width, values, &error))
        require_clear(&error);
      free(values);
    }
}

static void fuzz_coloring(const uint8_t *data, size_t size) {
  colorsched_input *input = companion();
  colorsched_coloring coloring = colorsched_coloring_defaults();
  colorsched_error error;
  if (colorsched_input_read_coloring(input, fuzz_file(data, size), &coloring, &error)) {
    require_clear(&error);
    return;
  }
  for (int64_t e = 0; e < coloring.n_elements; e++)
    REQUIRE(coloring.color[e] >= 0 &&
            (!coloring.tile || (coloring.tile[e] | coloring.step[e]) >= 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (target_is("values") || target_is("npy"))
    fuzz_values(data, size);
  if (target_is("coloring"))
    fuzz_coloring(data, size);
  else if (!target_is("values"))
    fuzz_input(data, size);
  return 0;
}
