/* Each option of the readers is obeyed or refused, in each format. */
#include "support/inputs.h"

#include <stdbool.h>
#include <stdlib.h>

static const struct {
  const char *format;
  const char *path;
  bool is_table;
  bool has_geometry;
} samples[] = {{"ws", SEEDS "ws/plain.ws", true, false},
               {"npy", SEEDS "npy/cells.npy", true, false},
               {"metis", SEEDS "metis/weighted.mesh", false, false},
               {"gmsh", SEEDS "gmsh/house-2.2.msh", false, true},
               {"gmsh", SEEDS "gmsh/house-4.1-binary.msh", false, true},
               {"inp", SEEDS "inp/house.inp", false, true},
               {"vtk", SEEDS "vtk/house-5.1-binary.vtk", false, true},
               {"vtu", SEEDS "vtu/house-ascii.vtu", false, true},
               {"vtu", SEEDS "vtu/house-raw.vtu", false, true},
               {"mtx", SEEDS "mtx/hermitian.mtx", false, false},
               {"hgr", SEEDS "hgr/weighted.hgr", false, false},
               {"col", SEEDS "col/triangle.col", false, false}};

static colorsched_input *read_with(const char *path, colorsched_input_options options) {
  colorsched_input *input = NULL;
  ASSERT_OK(colorsched_input_read(path, &options, &input, &error));
  return input;
}

static void assert_listing(const char *path, colorsched_input_options options,
                           const char *listing) {
  colorsched_input *input = read_with(path, options);
  ck_assert_str_eq(listing_of(input), listing);
  colorsched_input_destroy(input);
}

static char *plain_listing(const char *path) {
  colorsched_input *input = input_at(path);
  char *listing = strdup(listing_of(input));
  colorsched_input_destroy(input);
  return listing;
}

START_TEST(lines_are_skipped) {
  static const char junk[] = "1 2 3\n<no part of it>\n";
  size_t size = 0;
  char *content = content_of(samples[_i].path, &size);
  char *bytes = malloc(sizeof junk + size);
  memcpy(bytes, junk, sizeof junk);
  memcpy(bytes + strlen(junk), content, size);
  char *listing = plain_listing(samples[_i].path);
  colorsched_input_options options = colorsched_input_options_defaults();
  options.format = samples[_i].format;
  options.skip_lines = 2;
  assert_listing(saved_bytes("a", bytes, strlen(junk) + size), options, listing);
  free(listing);
  free(bytes);
  free(content);
}
END_TEST

START_TEST(only_tables_have_columns) {
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input *input = NULL;
  options.columns = "1";
  if (!samples[_i].is_table) {
    ASSERT_FAILS(colorsched_input_read(samples[_i].path, &options, &input, &error),
                 COLORSCHED_ERROR_INVALID, "only in a table");
    return;
  }
  input = read_with(samples[_i].path, options);
  ck_assert_ptr_null(strchr(listing_of(input), ' '));
  colorsched_input_destroy(input);
}
END_TEST

START_TEST(only_tables_have_padding) {
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input *input = NULL;
  options.has_padding = 1;
  options.padding = 1;
  if (!samples[_i].is_table) {
    ASSERT_FAILS(colorsched_input_read(samples[_i].path, &options, &input, &error),
                 COLORSCHED_ERROR_INVALID, "only in a table");
    return;
  }
  char *listing = plain_listing(samples[_i].path);
  ck_assert_ptr_nonnull(strstr(listing, " 1 "));
  input = read_with(samples[_i].path, options);
  ck_assert_ptr_null(strstr(listing_of(input), " 1 "));
  colorsched_input_destroy(input);
  free(listing);
}
END_TEST

START_TEST(geometry_is_kept_if_asked_for_and_present) {
  colorsched_input_options options = colorsched_input_options_defaults();
  for (options.geometry = 0; options.geometry < 2; options.geometry++) {
    colorsched_input *input = read_with(samples[_i].path, options);
    colorsched_geometry geometry = colorsched_geometry_defaults();
    ASSERT_OK(colorsched_input_geometry(input, &geometry, &error));
    ck_assert_int_eq(geometry.points != NULL, options.geometry && samples[_i].has_geometry);
    colorsched_input_destroy(input);
  }
}
END_TEST

/* Without cells of several dimensions, and without padding, there is nothing to change. */
START_TEST(some_demands_are_met_anyway) {
  char *listing = plain_listing(samples[_i].path);
  colorsched_input_options options = colorsched_input_options_defaults();
  options.cells = samples[_i].has_geometry ? COLORSCHED_CELLS_AUTO : COLORSCHED_CELLS_ALL;
  options.strict = !samples[_i].is_table;
  assert_listing(samples[_i].path, options, listing);
  free(listing);
}
END_TEST

static const unreadable padded[] = {
    {"a.ws", "1 2\n3 -1\n", "a.ws:2: element 1 lists -1 or a missing value at corner 1", 0},
    {"a.csv", "1,2\nnan,3\n", "a.csv:2: element 1 lists -1 or a missing value at corner 0", 0},
    {"a.inp", "*Element,type=D\n7,0,1,2\n", "a.inp:2: element 7 lists node 0 at corner 0", 0},
    {SEEDS "npy/cells.npy", NULL, "element 1 lists -1 or a missing value at corner 1", 0}};

START_TEST(strict_refuses_all_padding) {
  const char *path =
      padded[_i].text ? saved_text(padded[_i].name, padded[_i].text) : padded[_i].name;
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input_destroy(read_with(path, options));
  colorsched_input *input = NULL;
  options.strict = 1;
  ASSERT_FAILS(colorsched_input_read(path, &options, &input, &error), COLORSCHED_ERROR_INVALID,
               padded[_i].message);
}
END_TEST

START_TEST(boxes_obey_or_refuse) {
  const char *path = saved_text("centers.txt", "title\n9 2\n9 0\n");
  colorsched_sets boxes = colorsched_sets_patches_i32(0, 1, NULL, (int64_t[]){4}, 1);
  colorsched_input_options options = colorsched_input_options_defaults();
  options.boxes = &boxes;
  options.skip_lines = options.strict = 1;
  options.columns = "2";
  colorsched_input *input = read_with(path, options);
  colorsched_sets_info info = colorsched_sets_info_defaults();
  ASSERT_FAILS(colorsched_sets_describe(colorsched_input_sets(input), &info, &error),
               COLORSCHED_ERROR_INVALID, "box 1 lies at 0");
  colorsched_input_destroy(input);

  options.format = "gmsh";
  ASSERT_FAILS(colorsched_input_read(path, &options, &input, &error), COLORSCHED_ERROR_INVALID,
               "no `format`");
  options.format = NULL;
  boxes.device = COLORSCHED_CUDA;
  ASSERT_FAILS(colorsched_input_read(path, &options, &input, &error), COLORSCHED_ERROR_INVALID,
               "`device`");
  boxes.device = COLORSCHED_CPU;
  boxes.points = (double[]){0, 1};
  ASSERT_FAILS(colorsched_input_read(path, &options, &input, &error), COLORSCHED_ERROR_INVALID,
               "`points`");
}
END_TEST

START_TEST(a_copy_of_the_lent_sets_obeys_every_field) {
  colorsched_input *input = input_at(saved_text("a.ws", "5 6\n"));
  colorsched_sets copy = *colorsched_input_sets(input);
  colorsched_sets_info info = colorsched_sets_info_defaults();
  copy.indices = (const int32_t[]){0, -1};
  ASSERT_OK(colorsched_sets_describe(&copy, &info, &error));
  ck_assert_int_eq(info.entries, 1);
  copy.strict = 1;
  ASSERT_FAILS(colorsched_sets_describe(&copy, &info, &error), COLORSCHED_ERROR_INVALID,
               "`strict`");
  copy = *colorsched_input_sets(input);
  copy.device = COLORSCHED_CUDA;
  size_t bytes = 0;
  ASSERT_FAILS(colorsched_order_free_workspace(&copy, NULL, &bytes, &error),
               COLORSCHED_ERROR_INVALID, "the device of `how`");
  colorsched_input_destroy(input);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("the readers' options", &tests);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, lines_are_skipped, 0, N_CASES(samples));
  tcase_add_loop_test(tests, only_tables_have_columns, 0, N_CASES(samples));
  tcase_add_loop_test(tests, only_tables_have_padding, 0, N_CASES(samples));
  tcase_add_loop_test(tests, geometry_is_kept_if_asked_for_and_present, 0, N_CASES(samples));
  tcase_add_loop_test(tests, some_demands_are_met_anyway, 0, N_CASES(samples));
  tcase_add_loop_test(tests, strict_refuses_all_padding, 0, N_CASES(padded));
  tcase_add_test(tests, boxes_obey_or_refuse);
  tcase_add_test(tests, a_copy_of_the_lent_sets_obeys_every_field);
  return suite;
}
