/* VTK's XML files, and write sets in .npy. */
#include "support/inputs.h"

#include <stdlib.h>

#define ROOT(more) "<VTKFile type='UnstructuredGrid' " more "><UnstructuredGrid>\n"
#define END "</UnstructuredGrid></VTKFile>\n"
#define ARRAY(name, format, text)                                                                  \
  "<DataArray type='UInt8' Name='" name "' format='" format "'>" text "</DataArray>"
#define PIECE(connectivity)                                                                        \
  "<Piece NumberOfPoints='3' NumberOfCells='1'><Points>" ARRAY(                                    \
      "p", "ascii", "0 0 0 1 0 0 0 1 0") "</Points><Cells>" ARRAY("types", "ascii", "5")           \
      connectivity ARRAY("offsets", "ascii", "3") "</Cells></Piece>"
#define TEXT(numbers) PIECE(ARRAY("connectivity", "ascii", numbers))
#define PARALLEL(pieces)                                                                           \
  "<VTKFile type='PUnstructuredGrid'><PUnstructuredGrid>" pieces "</PUnstructuredGrid></VTKFile>"
#define FACES "5 4 0 1 2 3 3 0 1 4 3 1 2 4 3 2 3 4 3 3 0 4"
#define BASE64(text) PIECE(ARRAY("connectivity", "binary", text))

static const readable readable_files[] = {
    {"a.vtk", "\n<?xml version='1.0'?>" ROOT("") TEXT("2\t1\r\n0") END, "0:2 1 0", NULL},
    {"a.vtu", ROOT("") TEXT("2 1 0<InformationKey><Value>9</Value></InformationKey>") END,
     "0:2 1 0", NULL},
    {"a.vtu", ROOT("") BASE64(" AwAAAAIBAA==\n") END, "0:2 1 0", NULL},
    {"a.vtu", ROOT("") BASE64("AwAAAA==\n AgEA") END, "0:2 1 0", NULL},
    {"a.vtu", ROOT("compressor='vtkLZ4DataCompressor'") TEXT("2 1 0") END, "0:2 1 0", NULL},
    {"a.vtu",
     ROOT("") TEXT("2 1 0") "<Piece NumberOfPoints='0' NumberOfCells='0'/>" TEXT("0 1 2") END,
     "0:2 1 0|1:3 4 5", NULL},
    {"a.vtu", ROOT("") BASE64("AwAAAP==Av==AQD=") END, "0:2 1 0", NULL}, /* spare bits are set */
};

static const unreadable unreadable_files[] = {
    {"a.vtu", ROOT("") TEXT("2\n1\n3") END, "a.vtu:4: expected a point from 0 to 2, found 3", 0},
    {"a.vtu", ROOT("") TEXT("2 1") END, "connectivity has too few numbers", 0},
    {"a.vtu", ROOT("") PIECE("") END, "connectivity is missing", 0},
    {"a.vtu", ROOT("") TEXT("2 1 0"), "a.vtu:2: the XML is damaged or cut short", 0},
    {"a.vtu", ROOT("") BASE64("Aw!AAA==") END, "no base64", 0},
    {"a.vtu", ROOT("") "<Piece NumberOfPoints='1' NumberOfCells='9999999999'/>" END,
     "past the limit", COLORSCHED_ERROR_LIMIT},
    {"a.vtu", "<!DOCTYPE a [<!ENTITY b '2 1 0'>]>" ROOT("") TEXT("&b;") END, "DOCTYPE", 0},
    {"a.vtu", ROOT("compressor='vtkZstdCompressor'") BASE64("") END, "vtkZstdCompressor",
     COLORSCHED_ERROR_UNSUPPORTED},
    {"a.vtu", ROOT("compressor='vtkLZ4DataCompressor'") BASE64("AQAAAAMAAAAAAAAAAwAAAA==////") END,
     "damaged compressed", 0},
    {"a.vtu", ROOT("") TEXT("2 1 0 1") END, "connectivity holds more numbers", 0},
    {"a.vtu", ROOT("") BASE64("BAAAAAIBAAE=") END, "connectivity holds more numbers", 0},
    {"a.vtu",
     ROOT("") "<Piece NumberOfPoints='3' NumberOfCells='0'><Cells>" ARRAY(
         "offsets", "ascii", "3") "</Cells></Piece>" END,
     "offsets holds more numbers", 0},
    {"a.pvtu", PARALLEL("<Piece Source='b.vtu'/>"), "b.vtu is missing", 0},
    {"a.pvtu", PARALLEL("<Piece Source='a.pvtu'/>"), "must be a .vtu file", 0},
    {"a.vtk", "<VTKFile type='PolyData'>", "\"PolyData\"", COLORSCHED_ERROR_UNSUPPORTED},
    {"a.npy", "0 1 2\n", "no NumPy .npy file", 0},
};

START_TEST(files_give_their_elements) { assert_reads(&readable_files[_i]); }
END_TEST

START_TEST(bad_files_name_their_cause) { assert_refused(&unreadable_files[_i]); }
END_TEST

/* VTK wrote them from the legacy file. */
static const char *const houses[] = {
    SEEDS "vtu/house-ascii.vtu",       SEEDS "vtu/house-inline-big-endian.vtu",
    SEEDS "vtu/house-raw.vtu",         SEEDS "vtu/house-raw-zlib-big-endian.vtu",
    SEEDS "vtu/house-base64-zlib.vtu", SEEDS "vtu/house-lz4.vtu",
    SEEDS "vtu/house-lzma.vtu"};

/* Only the tags after appended data can go unmissed. */
START_TEST(a_file_is_read_whole_or_refused) {
  colorsched_input *legacy = input_at(SEEDS "vtk/house-4.2.vtk");
  colorsched_geometry expected = colorsched_geometry_defaults();
  colorsched_geometry found = expected;
  colorsched_input_options options = colorsched_input_options_defaults();
  options.geometry = 1;
  ASSERT_OK(colorsched_input_geometry(legacy, &expected, &error));
  char *listing = strdup(listing_of(legacy));
  size_t size = 0;
  char *bytes = content_of(houses[_i], &size);
  for (size_t length = 0; length <= size; length++) {
    colorsched_input *input = NULL;
    if (colorsched_input_read(saved_bytes("a.vtu", bytes, length), &options, &input, NULL)) {
      ck_assert(length < size);
      continue;
    }
    ck_assert_str_eq(listing_of(input), listing);
    ASSERT_OK(colorsched_input_geometry(input, &found, &error));
    ck_assert_mem_eq(found.points, expected.points, sizeof(double[12][3]));
    ck_assert_mem_eq(found.cell_type, expected.cell_type, 4);
    colorsched_input_destroy(input);
  }
  free(bytes);
  free(listing);
  colorsched_input_destroy(legacy);
}
END_TEST

START_TEST(pieces_count_on_and_are_tied) {
  saved_text("a 0.vtu", ROOT("") TEXT("2 1 0") END);
  saved_text("a1.vtu", ROOT("") BASE64("AwAAAAIBAA==") END);
  colorsched_input *input =
      input_at(saved_text("a.pvtu", PARALLEL("<Piece Source='a 0.vtu'/><Piece Source='a1.vtu'/>")));
  ck_assert_str_eq(listing_of(input), "0:2 1 0|1:5 4 3");
  ck_assert_mem_eq(colorsched_input_ties(input), ((int32_t[]){0, 1, 2, 0, 1, 2}),
                   sizeof(int32_t[6]));
  ck_assert_str_eq(colorsched_input_included_path(input, 1), scratch_path("a1.vtu"));
  colorsched_input_destroy(input);
}
END_TEST

/* A pyramid with its base, an edge, a diagonal and a cut. VTK wrote the first. */
START_TEST(a_polyhedron_has_its_points_once_and_its_faces) {
  const char *path =
      _i == 0 ? SEEDS "vtu/polyhedron.vtu"
      : _i == 1
          ? saved_text(
                "a.vtk",
                "# vtk DataFile Version 4.2\n\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 5 float\n"
                "0 0 0 1 0 0 1 1 0 0 1 0 .5 .5 1\nCELLS 5 38\n22 " FACES
                "\n4 0 1 2 3 2 0 4 2 0 2 3 0 2 4\nCELL_TYPES 5\n42 9 3 3 5\n")
          : saved_text("a.vtu",
                       ROOT("") "<Piece NumberOfPoints='5' NumberOfCells='5'><Cells>" ARRAY(
                           "connectivity", "ascii", "0 1 2 3 0 4 0 1 2 3 0 4 0 2 0 2 4")
                           ARRAY("offsets", "ascii", "6 10 12 14 17")
                               ARRAY("types", "ascii", "42 9 3 3 5")
                                   ARRAY("faces", "ascii", FACES) "</Cells></Piece>" END);
  colorsched_input *input = NULL;
  ASSERT_OK(colorsched_input_read(path, NULL, &input, &error));
  ck_assert_str_eq(listing_of(input), "0:0 1 2 3 4|4:0 2 4");
  colorsched_input_destroy(input);
}
END_TEST

/* NumPy saved [[7, 1, 12], [12, -1, 3]], big-endian and in Fortran order. */
START_TEST(an_array_is_a_table_of_rows) {
  colorsched_input *input = input_at(SEEDS "npy/cells.npy");
  ck_assert_str_eq(listing_of(input), "0:7 1 12|1:12 3");
  int32_t values[5] = {0};
  ASSERT_OK(colorsched_input_read_values(input, SEEDS "npy/cells.npy", COLORSCHED_I32, 1, values,
                                         &error));
  ck_assert(!memcmp(values, (int32_t[]){7, 1, 12, 12, 3}, sizeof values));
  colorsched_input_destroy(input);
  colorsched_input_options options = colorsched_input_options_defaults();
  options.columns = "2-";
  ASSERT_OK(colorsched_input_read(SEEDS "npy/cells.npy", &options, &input, &error));
  ck_assert_str_eq(listing_of(input), "0:1 12|1:3");
  colorsched_input_destroy(input);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("VTK XML and NumPy files", &tests);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, files_give_their_elements, 0, N_CASES(readable_files));
  tcase_add_loop_test(tests, bad_files_name_their_cause, 0, N_CASES(unreadable_files));
  tcase_add_loop_test(tests, a_file_is_read_whole_or_refused, 0, N_CASES(houses));
  tcase_add_test(tests, pieces_count_on_and_are_tied);
  tcase_add_loop_test(tests, a_polyhedron_has_its_points_once_and_its_faces, 0, 3);
  tcase_add_test(tests, an_array_is_a_table_of_rows);
  return suite;
}
