/* Values from text and from .npy files. */
#include "support/inputs.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>

#define EDGES "5 6\n6 7\n9 5\n"
#define RAGGED "0 1 2\n2 3\n4\n"
#define PADDED "0 1 2\n2 -1 3\n-1 -1 -1\n4 -1 -1\n"

static colorsched_status read_values(const char *sets, const char *path, colorsched_type type,
                                     int64_t width, void *values, colorsched_error *error) {
  char *kept_path = strdup(path);
  colorsched_input *input = input_at(saved_text("sets.ws", sets));
  colorsched_status status =
      colorsched_input_read_values(input, kept_path, type, width, values, error);
  colorsched_input_destroy(input);
  free(kept_path);
  return status;
}

static void assert_one_to_six(const char *sets, const char *path, int64_t width) {
  char *kept_path = strdup(path);
  double f64[6];
  float f32[6];
  int32_t i32[6];
  int64_t i64[6];
  ASSERT_OK(read_values(sets, kept_path, COLORSCHED_F64, width, f64, &error));
  ASSERT_OK(read_values(sets, kept_path, COLORSCHED_F32, width, f32, &error));
  ASSERT_OK(read_values(sets, kept_path, COLORSCHED_I32, width, i32, &error));
  ASSERT_OK(read_values(sets, kept_path, COLORSCHED_I64, width, i64, &error));
  for (int i = 1; i <= 6; i++)
    ck_assert(f64[i - 1] == i && f32[i - 1] == (float)i && i32[i - 1] == i && i64[i - 1] == i);
  free(kept_path);
}

static const struct {
  const char *sets;
  const char *values;
  int64_t width;
} saved_values[] = {
    {RAGGED, "1 2 3\n4 5\n6\n", 1},
    {RAGGED, "\xef\xbb\xbfLoads\r\nv1,v2,v3\r\n\"1\",2.0,3e0,\r\n4,5,,\r\n,,,\r\n6,,,\r\n", 1},
    {RAGGED, "1,0;2,00;0,3e1\n4,0;5\n6,0\n", 1},
    {RAGGED, "1 2 3\n4 5 -1\n6 nan 0\n", 1},
    {RAGGED, "element,v1,v2,v3\n1,1,2,3\n2,4,5\n3,6\n", 1},
    {RAGGED, ",0,1,2\n0,1,2,3\n1,4,5,\n2,6,,\n", 1},
    {"id,n1,n2\n9,0,1\n4,1\n", "id,v1,v2\n9,1,2,3,4\n4,5,6\n", 2},
    {RAGGED, "a,b,c,note\n1,2,3,x; y\n4,5,,\n6,,,z\n", 1},
    {"0\n0\n1\n2\n1\n0\n", "element,value\n0,1\n1,2\n2,3\n3,4\n4,5\n5,6\n", 1},
    {EDGES, "left,right\n1,2\n3,4\n5,6\n", 1},
    {EDGES, "mass,heat\n1.0,2.0\n3.0,4.0\n5.0,6.0\n", 1},
    {EDGES, "# flux values\n1 2\n3 4\n5 6\n", 1},
    {EDGES, "# 3 elements\n1 2\n3 4\n5 6\n", 1},
    {PADDED, "1 2 3\n4 5\n6\n", 1},
    {PADDED, "1 2 3\n4 9 5\n9 9 9\n6 9 9\n", 1},
    {PADDED, "element,v1,v2,v3\n0,1,2,3\n1,4,5\n2\n3,6\n", 1},
    {"-1\n0 1 2\n-1\n3 4 5\n-1\n", "1 2 3\n4 5 6\n", 1},
    {"-1 -1\n0 1\n-1 2\n-1 -1\n", "9 9 9 9\n1 2 3 4\n9 9 5 6\n9 9 9 9\n", 2},
    {"%%MatrixMarket matrix coordinate pattern general\n3 2 2\n3 1\n1 2\n", "1 2 3\n4 5 6\n", 3},
};

START_TEST(saved_forms_read_alike) {
  assert_one_to_six(saved_values[_i].sets, saved_text("v.csv", saved_values[_i].values),
                    saved_values[_i].width);
}
END_TEST

START_TEST(signed_infinities_and_fortran_exponents_are_values) {
  double values[4];
  ASSERT_OK(read_values("0 1\n1 2\n", saved_text("v.txt", "-inf +Inf\n1.5D+01 -25d-1\n"),
                        COLORSCHED_F64, 1, values, &error));
  ck_assert(values[0] == -INFINITY && values[1] == INFINITY && values[2] == 15 &&
            values[3] == -2.5);
}
END_TEST

static const struct {
  const char *values;
  colorsched_type type;
  const char *message;
} bad_values[] = {
    {"1 2 3\n4\n6\n", COLORSCHED_F64, "v.csv:2: element 1 lists 2 rows, so at width 1 it takes 2"},
    {"1 2 3\n4 5 7\n6\n", COLORSCHED_F64, "but it has 3"},
    {"1 2 3\n4 5\n", COLORSCHED_F64, "end after 2 of 3 elements"},
    {"1 2 3\n4 5\n6\n7\n", COLORSCHED_F64, "v.csv:4: more lines"},
    {"1,5,2,5,3,5\n", COLORSCHED_F64, "decimal comma"},
    {"1,5 2,5 3,5\n", COLORSCHED_F64, "decimal comma"},
    {"1,5;2.500;3\n", COLORSCHED_F64, "both decimal commas and points"},
    {"v3,v2,v1\n3,2,1\n", COLORSCHED_F64, "v.csv:1: the columns are not in the order"},
    {"edge,left,right\n30,0.5,1\n10,0.25\n20\n", COLORSCHED_F64,
     "v.csv:1: the column \"edge\" could hold labels"},
    {"1 2 3kg\n", COLORSCHED_F64, "found \"3kg\""},
    {"1 2 1e999\n", COLORSCHED_F64, "too large for f64"},
    {"1 2 1e39\n", COLORSCHED_F32, "too large for f32"},
    {"1 2 3.5\n", COLORSCHED_I64, "not a whole number"},
    {"1 2 2147483648\n", COLORSCHED_I32, "found 2147483648"},
    {"element,v1,v2,v3\n0,1,2,3\n2,4,5\n", COLORSCHED_F64, "labelled \"2\""},
};

START_TEST(bad_values_name_their_cause) {
  double values[6];
  ASSERT_FAILS(read_values(RAGGED, saved_text("v.csv", bad_values[_i].values), bad_values[_i].type,
                           1, values, &error),
               COLORSCHED_ERROR_INVALID, bad_values[_i].message);
}
END_TEST

static const char *const labelled_values[][2] = {
    {"0 0.5\n1 0.25\n2 4\n", "v:1: column 1 counts up"},
    {"0 5\n1 7\n2 4\n", "v:1: column 1 counts up"},
    {"0.0e+00 5.0e-01\n1.0e+00 2.5e-01\n2.0e+00 4.0e+00\n", "v:1: column 1 counts up"},
    {"Var1,Var2\n1,0.5\n2,0.25\n3,4\n", "v:2: column 1 counts up"},
    {",0,1\n0,0,0.5\n1,1,0.25\n2,2,4\n", "v:2: column 2 counts up"},
    {"# the flux of each\n10 0.5\n20 0.25\n30 4\n", "v:2: column 1 counts up"},
    {"flux edge\n0.5 10\n0.25 20\n4 30\n", "\"edge\" could hold labels"},
    {"# edge flux\n3.0e+01 0.5\n2.0e+01 0.25\n1.0e+01 4\n", "\"edge\" could hold labels"},
    {"Unnamed: 0,flux\n0,0.5\n1,0.25\n2,4\n", "\"Unnamed: 0\" could hold labels"},
    {"element,node,flux\n0,5,0.5\n1,6,0.25\n2,9,4\n", "\"node\" could hold labels"}};

START_TEST(labels_are_not_summed) {
  double values[6];
  ASSERT_FAILS(read_values(EDGES, saved_text("v", labelled_values[_i][0]), COLORSCHED_F64, 1,
                           values, &error),
               COLORSCHED_ERROR_INVALID, labelled_values[_i][1]);
}
END_TEST

START_TEST(extreme_values_are_exact) {
  int64_t integers[3];
  double reals[6];
  const char *text = "-9223372036854775808 9223372036854775807 9007199254740993\n";
  ASSERT_OK(read_values("0 1 2\n", saved_text("v", text), COLORSCHED_I64, 1, integers, &error));
  ck_assert(integers[0] == INT64_MIN && integers[1] == INT64_MAX);
  ck_assert_int_eq(integers[2], 9007199254740993);
  text = "nan -inf -0.0\n5e-324 9007199254740993\n1e-999\n";
  ASSERT_OK(read_values(RAGGED, saved_text("v", text), COLORSCHED_F64, 1, reals, &error));
  ck_assert(isnan(reals[0]) && reals[1] == -INFINITY && reals[2] == 0 && signbit(reals[2]));
  ck_assert(reals[3] == 0x1p-1074 && reals[4] == 0x1p53 && reals[5] == 0);
}
END_TEST

/* Just above the midpoint of two floats, where rounding to a double first would give a tie. */
START_TEST(reals_are_rounded_once) {
  float value = 0;
  const char *path = saved_text("v", "1.0000000596046447753906251");
  ASSERT_OK(read_values("0\n", path, COLORSCHED_F32, 1, &value, &error));
  ck_assert(value == 1 + 0x1p-23F);
}
END_TEST

START_TEST(the_locale_changes_nothing) {
  double values[2];
  if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
    puts("skipped a test: the locale de_DE.UTF-8 is not installed");
    return;
  }
  ASSERT_OK(
      read_values("0 1\n", saved_text("v", "1.5 2.5e300\n"), COLORSCHED_F64, 1, values, &error));
  ck_assert(values[0] == 1.5 && values[1] == 2.5e300);
  ck_assert_double_eq(strtod("1,5", NULL), 1.5);
  setlocale(LC_ALL, "C");
}
END_TEST

START_TEST(boxes_take_a_value_per_cell) {
  static const int64_t grid[] = {4};
  colorsched_sets boxes = colorsched_sets_patches_i32(0, 1, NULL, grid, 1);
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input *input = NULL;
  int32_t values[6];
  options.boxes = &boxes;
  ASSERT_OK(colorsched_input_read(saved_text("centers", "0\n2\n"), &options, &input, &error));
  ASSERT_OK(colorsched_input_read_values(input, saved_text("v", "1 2 3\n4 5 6\n"), COLORSCHED_I32,
                                         1, values, &error));
  ck_assert(values[0] == 1 && values[5] == 6);
  colorsched_input_destroy(input);
}
END_TEST

static const char *saved_npy(const char *type, const char *shape, const void *data, size_t size) {
  char bytes[256] = "\x93NUMPY\1\0\x76";
  snprintf(bytes + 10, 118, "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", type,
           shape);
  memcpy(bytes + 128, data, size);
  return saved_bytes("v.npy", bytes, 128 + size);
}

/* NumPy itself wrote the two seeds. */
START_TEST(npy_files_read_in_any_layout) {
  assert_one_to_six(RAGGED, SEEDS "npy/flat.npy", 1);
  assert_one_to_six("0 1\n2\n", SEEDS "npy/flat.npy", 2);
  assert_one_to_six(PADDED, SEEDS "npy/padded-fortran.npy", 1);
  assert_one_to_six(RAGGED, saved_npy("|i1", "3, 3", "\1\2\3\4\5\xff\6\0\0", 9), 1);
  assert_one_to_six("0 1\n2 3\n4 5\n", saved_npy("|u1", "3, 2", "\1\2\3\4\5\6", 6), 1);
  assert_one_to_six("0 1\n2\n", saved_npy("|u1", "3, 2", "\1\2\3\4\5\6", 6), 2);
  assert_one_to_six("0 1 2\n", saved_npy("|u1", "1, 3, 2", "\1\2\3\4\5\6", 6), 2);
}
END_TEST

START_TEST(bad_npy_files_name_their_cause) {
  double values[6];
  ASSERT_FAILS(read_values("0 1\n2 3\n4 5\n", saved_npy("|u1", "2, 3", "123456", 6), COLORSCHED_F64,
                           1, values, &error),
               COLORSCHED_ERROR_INVALID, "2 along its first axis");
  ASSERT_FAILS(read_values(RAGGED, saved_npy("<f8", "1000000000000,", "", 0), COLORSCHED_F64, 1,
                           values, &error),
               COLORSCHED_ERROR_INVALID, "1000000000000 values");
  ASSERT_FAILS(
      read_values(RAGGED, saved_npy("|u1", "6,", "12345", 5), COLORSCHED_F64, 1, values, &error),
      COLORSCHED_ERROR_INVALID, "v.npy: byte 133: the file ends");
  ASSERT_FAILS(
      read_values(RAGGED, saved_npy("<c16", "6,", "", 0), COLORSCHED_F64, 1, values, &error),
      COLORSCHED_ERROR_UNSUPPORTED, "<c16");
  ASSERT_FAILS(read_values("0\n", saved_npy(">f4", "1,", "\x3f\xc0\0\0", 4), COLORSCHED_I64, 1,
                           values, &error),
               COLORSCHED_ERROR_INVALID, "not a whole number");
  ASSERT_FAILS(
      read_values("0\n", saved_npy("<u4", "", "\0\0\0\x80", 4), COLORSCHED_I32, 1, values, &error),
      COLORSCHED_ERROR_INVALID, "that the type can hold");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("values in files", &tests);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, saved_forms_read_alike, 0, N_CASES(saved_values));
  tcase_add_loop_test(tests, bad_values_name_their_cause, 0, N_CASES(bad_values));
  tcase_add_loop_test(tests, labels_are_not_summed, 0, N_CASES(labelled_values));
  tcase_add_test(tests, extreme_values_are_exact);
  tcase_add_test(tests, reals_are_rounded_once);
  tcase_add_test(tests, the_locale_changes_nothing);
  tcase_add_test(tests, boxes_take_a_value_per_cell);
  tcase_add_test(tests, npy_files_read_in_any_layout);
  tcase_add_test(tests, bad_npy_files_name_their_cause);
  tcase_add_test(tests, signed_infinities_and_fortran_exponents_are_values);
  return suite;
}
