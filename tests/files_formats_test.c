/* Meshes, matrices and graphs, small enough to work out by hand. */
#include "support/inputs.h"
#include "support/plans.h"

#include <math.h>
#include <stdlib.h>

#define MSH2 "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
#define MSH4 "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n"
#define NODES2 "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n"
#define GRID "# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET UNSTRUCTURED_GRID\n"
#define POINTS "POINTS 3 float\n0 0 0 1 0 0 0 1 0\n"
#define BANNER "%%MatrixMarket matrix coordinate "
#define TRIANGLE "1:1-2 1-3|2:1-2 2-3|3:1-3 2-3"

static const struct {
  readable file;
  const char *figures;
  int colors;
} small_cases[] = {
    {{"a.col", "p edge 3 3\ne 2 1\ne 3 1\ne 3 2\n", TRIANGLE, NULL}, "3 6 3 2", 3},
    {{"a.col", "p edge 3 3\ne 2 1\ne 1 2\ne 3 1\ne 1 3\ne 3 2\ne 2 3\n", TRIANGLE, NULL},
     "3 6 3 2",
     3},
    {{"a.col", "p edge 3 6\ne 2 1\ne 1 2\ne 3 1\ne 1 3\ne 3 2\ne 2 3\n", TRIANGLE, NULL},
     "3 6 3 2",
     3},
    {{"a.ws", "0 0 1\n1 2\n", "0:0 0 1|1:1 2", NULL}, "2 4 3 2", 2},
    {{"a.msh",
      MSH4 "$Nodes\n1 4 1 1000000\n2 1 0 4\n1\n2\n1000000\n3\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
           "$EndNodes\n$Elements\n1 2 1 2\n2 1 2 2\n1 1 2 3\n2 2 3 1000000\n$EndElements\n",
      "1:1 2 3|2:2 3 1000000", NULL},
     "2 6 4 2",
     2},
    {{"a.msh", MSH2 NODES2 "$Elements\n2\n1 4 2 7 1 1 2 3 4\n2 4 2 8 1 1 2 3 4\n$EndElements\n",
      "1:1 2 3 4|2:1 2 3 4", "listed twice (1 in all; the first is 1, again as 2)"},
     "2 8 4 2",
     2},
};

START_TEST(small_cases_give_their_answers) {
  assert_reads(&small_cases[_i].file);
  colorsched_input *input = input_at(scratch_path(small_cases[_i].file.name));
  ck_assert_str_eq(figures_of(input), small_cases[_i].figures);
  colorsched_plan_options options = colorsched_plan_options_defaults();
  colorsched_plan *plan = NULL;
  options.method = COLORSCHED_GREEDY;
  ASSERT_OK(colorsched_plan_create(colorsched_input_sets(input), &options, &plan, &error));
  ck_assert_int_eq(info_of(plan).colors, small_cases[_i].colors);
  colorsched_plan_destroy(plan);
  colorsched_input_destroy(input);
}
END_TEST

static const readable readable_files[] = {
    {"a.MESH", "% note\n2\n1 2 3\n\n3 4\n", "1:1 2 3|2:3 4", NULL},
    {"a.mesh", "2 2\n7 8 1 2 3\n7 8 3 4\n", "1:1 2 3|2:3 4", NULL},
    {"a.mesh", "1 2\n1 2 3 4\n", "1:1 2 3 4", "METIS 4"},
    {"a.mesh", "3\n1 2 3\n2 3 4\n4 3 2\n", "1:1 2 3|2:2 3 4|3:4 3 2", "the first is 2, again as 3"},
    {"a.mesh", "0\n", "", "no elements"},
    {"a.hgr", "2 3 11\n5 1 2\n6 2 3\n1\n1\n1\n", "1:1 2|2:2 3", NULL},
    {"a.hgr", "2 3 10\n1 2\n1 2\n9\n9\n9\n", "1:1 2|2:1 2", NULL},
    {"a.mtx", BANNER "real general\n3 9 4\n3 9 0\n1 5 inf\n3 2 1\n3 9 2\n", "1:5|2:|3:2 9", NULL},
    {"a.txt", BANNER "Pattern Symmetric\r\n% note\r\n2 2 2\r\n1 1\r\n2 1\r\n", "1:1 2|2:1", NULL},
    {"a.mtx", BANNER "complex hermitian\n2 2 1\n2 1 0.5 -1\n", "1:2|2:1", NULL},
    {"a.mtx", "%%MatrixMarket matrix array real general\n2 1\n0\n5\n", "1:1|2:1", NULL},
    {"a", "c note\np col 3 2\nn 1 5\ne 2 2\ne 3 2\n", "1:|2:2-3|3:2-3", NULL},
    {"a.col", "p edge 3 1\ne 1 2\ne 2 3\n", "1:1-2|2:1-2 2-3|3:2-3", "declares 1 edges"},
    {"a.txt", MSH2 NODES2 "$Elements\n1\n5 1 0 1 2\n$EndElements\n$Periodic\n0\n$EndPeriodic\n",
     "5:1 2", NULL},
    {"a.msh",
     MSH4 "$Nodes\n1 2 1 2\n1 1 1 2\n1 2\n0 0 0 .1\n1 0 0 .9\n$EndNodes\n$Elements\n"
          "1 1 1 1\n1 1 1 1\n1 1 2\n$EndElements\n",
     "1:1 2", NULL},
    {"a.inp", "*ELEMENT,TYPE=COH2D4P\n1,1,2,3,4,5,6\n", "1:1 2 3 4 5 6", NULL},
    {"a.inp", "*ELEMENT,TYPE=D\n1,0,5,6,\n2,6,7,0\n", "1:5 6|2:6 7", NULL},
    {"a.inp", "*Element,type=U7\n1,1,2,\n3\n*Element,type=S3\n2,1,2,4\n", "1:1 2 3|2:1 2 4",
     "type U7"},
    {"a.inp", "*Part,name=P\n*Element,type=STRI65\n4,1,2,3,4,5,6\n*End Part\n", "4:1 2 3 4 5 6",
     NULL},
    {"a.vtk", GRID POINTS "CELLS 2 7\n2 0 1\n3 2 1 0\nCELL_TYPES 2\n3 5\n", "1:2 1 0", NULL},
    {"a.msh", MSH2 NODES2 "$Elements\n3\n1 2 0 1 2 3\n2 1 0 3 4\n3 15 0 4\n$EndElements\n",
     "1:1 2 3|2:3 4", NULL},
    {"a.msh",
     MSH4 "$Nodes\n1 9 1 2\n1 1 0 2\n1 2\n0 0 0\n1 0 0\n$EndNodes\n$Elements\n"
          "1 1 1 1\n1 1 1 1\n1 1 2\n$EndElements\n",
     "1:1 2", "declares 9 nodes but lists 2"},
    {"a.vtk",
     GRID "FIELD f 1\nv 1 2 variant\n6 1\n13 a%20b\n" POINTS
          "METADATA\nCOMPONENT_NAMES\n\ny\n\nINFORMATION 0\n\nCELLS 1 3\n2 0 1\nCELL_TYPES 1\n3\n",
     "0:0 1", NULL},
};

START_TEST(files_give_their_elements) { assert_reads(&readable_files[_i]); }
END_TEST

#define LIMIT COLORSCHED_ERROR_LIMIT
#define UNSUPPORTED COLORSCHED_ERROR_UNSUPPORTED

static const unreadable unreadable_files[] = {
    {"a.mesh", "1000000000000\n1 2\n", "a.mesh:1: 1000000000000 elements are past the limit",
     LIMIT},
    {"a.hgr", "1000000000000 5\n", "past the limit", LIMIT},
    {"a.col", "p edge 1000000000000 0\n", "past the limit", LIMIT},
    {"a.col", "p edge 2000000000 1\ne 1 2\n", "more elements than entries", LIMIT},
    {"a.mtx", BANNER "pattern general\n1000000000000 1 0\n", "past the limit", LIMIT},
    {"a.mtx", BANNER "pattern general\n2000000000 1 0\n", "more elements than entries", LIMIT},
    {"a.msh", MSH2 "$Elements\n1000000000000\n", "a.msh:5: 1000000000000 elements", LIMIT},
    {"a.msh", MSH4 "$Nodes\n1 1000000000000 1 1\n", "past the limit", LIMIT},
    {"a.vtk", GRID POINTS "CELLS 1000000000000 1\n", "past the limit", LIMIT},
    {"a.mesh", "2000000000\n1 2\n", "ends after 1 of its 2000000000 elements", 0},
    {"a.mesh", "1\n1 2\n2 3\n", "a.mesh:3: more lines than", 0},
    {"a.mesh", "1\n0 1\n", "a node of 1 or more, found 0", 0},
    {"a.mesh", "1 2 3\n", "give the format as ws", 0},
    {"a.mesh", "2 1\n1 2 3\n1 2 3 4\n", "METIS 4", 0},
    {"a.hgr", "1 2\n1 3\n", "a.hgr:2: expected a vertex from 1 to 2, found 3", 0},
    {"a.hgr", "1 2 10\n1 2\n5\n", "1 of its 2 vertex weights", 0},
    {"a.hgr", "1 2 7\n1 2\n", "weight code", 0},
    {"a.col", "e 1 2\n", "an edge before", 0},
    {"a.col", "p edge 3 3\ne 1 2\n", "1 of its 3 edges", 0},
    {"a.col", "p cnf 3 3\n", "found \"p cnf\"", 0},
    {"a.mtx", "2 2 1\n1 1 1\n", "banner", 0},
    {"a.mtx", BANNER "real general\n2 2 2\n1 1\n2 2 1\n", "a.mtx:3: the entry lacks its value", 0},
    {"a.mtx", BANNER "real general\n2 2 1\n0 1 1\n", "a row from 1 to 2, found 0", 0},
    {"a.mtx", BANNER "real symmetric\n2 3 0\n", "square", 0},
    {"a.mtx", BANNER "pattern general\n2 2 1\n1 1\n2 2\n", "more entries", 0},
    {"a.msh", MSH2 NODES2 "$Elements\n1\n1 2 0 1 2 5\n$EndElements\n",
     "a.msh:13: element 1 lists node 5", 0},
    {"a.msh", MSH2 NODES2 "$Elements\n2\n1 2 0 1 2\n2 2 0 1 2 3\n", "a.msh:13: expected a node", 0},
    {"a.msh", MSH2 "$Elements\n1\n1 1 0 1 2\n2 1 0 1 2\n$EndElements\n", "expected $EndElements",
     0},
    {"a.msh", MSH2 NODES2, "no $Elements", 0},
    {"a.msh", MSH2 "$Elements\n1\n1 999 0 1\n", "element type 999", UNSUPPORTED},
    {"a.msh", "$MeshFormat\n4 0 8\n", "-format msh41", UNSUPPORTED},
    {"a.inp", "*Element, type=C3D4\n1, 1, 2, 3\n*Step\n", "element 1 has 3 nodes", 0},
    {"a.inp", "*Element, type=C3D4\n1, 1, 2, 3, 4, 5\n", "a.inp:2: element 1 has 5 nodes", 0},
    {"a.inp", "*Element,type=U1\n1,1,2,\n2,2,3,\n", "a.inp:3: every line from element 1", 0},
    {"a.inp", "*Element\n", "parameter TYPE", 0},
    {"a.inp", "*Elgen\n", "*Elgen is not read", UNSUPPORTED},
    {"a.inp", "*Include, input=a.inp\n", "include itself", LIMIT},
    {"a.inp", "*Include, input=b.inp\n", "b.inp is missing", 0},
    {"a.inp", "*Instance, name=A, part=B\n", "no part above is named B", 0},
    {"a.vtk", GRID POINTS "CELLS 1 4\n3 0 1 3\nCELL_TYPES 1\n5\n", "a.vtk:8: cell 0 lists point 3",
     0},
    {"a.vtk", GRID POINTS "CELLS 1 4\n3 0 1 2\nCELL_TYPES 1\n10\n", "too few", 0},
    {"a.vtk", GRID POINTS "CELLS 1 4\n3 0 1 2\n", "without CELL_TYPES", 0},
    {"a.vtk", "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_GRID\n", "meshio",
     UNSUPPORTED},
    {"a.mesh", "# note\n MeshVersionFormatted 2\n", "Medit", UNSUPPORTED},
    {"a.mesh", "MFEM NC mesh v1.0\n", "MFEM", UNSUPPORTED},
    {"a.txt", "% note\nNDIME= 2\n", "SU2", UNSUPPORTED},
    {"a.ELE", "1 3 0\n1 1 2 3\n", "TetGen", UNSUPPORTED},
    {"a.obj.gz", "v 0 0 0\n", "OBJ", UNSUPPORTED},
    {"a.unv", "    -1\n  2411\n", "I-DEAS", UNSUPPORTED},
    {"a.dat", "TITLE = \"a\"\nVARIABLES = \"X\", \"Y\"\n", "Tecplot", UNSUPPORTED},
    {"a", "CDF\x02", "Exodus", UNSUPPORTED},
    {"a.csv", "PK\x03\x04", "save the sheet as CSV", UNSUPPORTED},
};

START_TEST(bad_files_name_their_cause) { assert_refused(&unreadable_files[_i]); }
END_TEST

/* One mesh: Gmsh and VTK themselves wrote all but the first and the last of these. */
static const char *const houses[] = {SEEDS "gmsh/house-2.2.msh", SEEDS "gmsh/house-2.2-binary.msh",
                                     SEEDS "gmsh/house-4.1.msh", SEEDS "gmsh/house-4.1-binary.msh",
                                     SEEDS "vtk/house-4.2.vtk",  SEEDS "vtk/house-4.2-binary.vtk",
                                     SEEDS "vtk/house-5.1.vtk",  SEEDS "vtk/house-5.1-binary.vtk",
                                     SEEDS "inp/house.inp"};

static colorsched_geometry geometry_of(const colorsched_input *input) {
  colorsched_geometry geometry = colorsched_geometry_defaults();
  ASSERT_OK(colorsched_input_geometry(input, &geometry, &error));
  return geometry;
}

START_TEST(every_encoding_gives_one_geometry) {
  static const uint8_t types[] = {10, 12, 13, 14};
  static const int32_t starts[] = {0, 4, 12, 18, 23};
  static const double lean_to[6][3] = {{1, 0, 0}, {2, 0, 0}, {1, 1, 0},
                                       {1, 0, 1}, {2, 0, 1}, {1, 1, 1}};
  static const double ridge[] = {0.5, 0.5, 2};
  colorsched_input *input = input_at(houses[_i]);
  colorsched_geometry geometry = geometry_of(input);
  ck_assert_str_eq(figures_of(input), "4 23 12 4");
  ck_assert_int_eq(geometry.dimension, 3);
  ck_assert_mem_eq(geometry.cell_type, types, sizeof types);
  ck_assert_mem_eq(geometry.corner_start, starts, sizeof starts);
  for (int c = 0; c < 6; c++)
    ck_assert_mem_eq(geometry.points + 3 * geometry.corners[12 + c], lean_to[c], sizeof lean_to[c]);
  ck_assert_mem_eq(geometry.points + 3 * geometry.corners[22], ridge, sizeof ridge);
  colorsched_input_destroy(input);

  ASSERT_OK(colorsched_input_read(houses[_i], NULL, &input, &error));
  ck_assert_str_eq(figures_of(input), "4 23 12 4");
  ck_assert_ptr_null(geometry_of(input).points);
  colorsched_input_destroy(input);
}
END_TEST

/* Only the last newlines can go unmissed. */
START_TEST(a_mesh_cut_at_any_length_is_refused) {
  size_t size = 0;
  char *bytes = content_of(houses[_i], &size);
  while (strchr(" \n", bytes[size - 1]))
    size--;
  for (size_t length = 0; length < size; length++) {
    colorsched_input *input = NULL;
    const char *path = saved_bytes(strrchr(houses[_i], '/') + 1, bytes, length);
    ck_assert_msg(colorsched_input_read(path, NULL, &input, NULL), "%zu bytes were read", length);
  }
  free(bytes);
}
END_TEST

START_TEST(big_endian_gmsh_reads_and_errors_count_bytes) {
  char bytes[] = "$MeshFormat\n2.2 1 8\n\0\0\0\1\n$EndMeshFormat\n$Elements\n1\n"
                 "\0\0\0\1\0\0\0\1\0\0\0\0\0\0\0\7\0\0\1\0\0\0\0\2\n$EndElements\n";
  colorsched_input *input = input_at(saved_bytes("a.msh", bytes, sizeof bytes - 1));
  ck_assert_str_eq(listing_of(input), "7:256 2");
  colorsched_input_destroy(input);
  bytes[68] = (char)0xff;
  ASSERT_FAILS(
      colorsched_input_read(saved_bytes("a.msh", bytes, sizeof bytes - 1), NULL, &input, &error),
      COLORSCHED_ERROR_INVALID, "a.msh: byte 72: expected a node");
}
END_TEST

START_TEST(cells_reduce_to_their_corners) {
  static const int32_t voxel[] = {0, 1, 3, 2, 4, 5, 7, 6};
  colorsched_input *input = input_at(SEEDS "vtk/polyhedron.vtk");
  colorsched_geometry geometry = geometry_of(input);
  ck_assert_str_eq(listing_of(input), "0:4 6 5 8|1:0 1 2 3 4 5 6 7");
  ck_assert_mem_eq(geometry.cell_type, "\2\14", 2);
  ck_assert_mem_eq(geometry.corners + geometry.corner_start[1], voxel, sizeof voxel);
  colorsched_input_destroy(input);

  input = input_at(SEEDS "vtk/surface.vtk");
  ck_assert_str_eq(listing_of(input), "0:0 5|1:0 1 3|2:1 2 5 4 3");
  ck_assert_mem_eq(geometry_of(input).cell_type, "\3\5\7", 3);
  colorsched_input_destroy(input);

  input = input_at(saved_text("a.msh", MSH2 NODES2 "$Elements\n1\n1 8 0 1 3 2\n$EndElements\n"));
  ck_assert_int_eq(geometry_of(input).corner_start[1], 2);
  ck_assert_int_eq(geometry_of(input).corners[1], 2);
  colorsched_input_destroy(input);
}
END_TEST

START_TEST(instances_have_their_own_rows_and_places) {
  static const double turned[] = {2, 0, 0, 2, 1, 0, 1, 0, 0};
  colorsched_input *input = input_at(SEEDS "inp/instances.inp");
  ck_assert_str_eq(listing_of(input), "Left.7:Left.1 Left.2 Left.3|Right, turned.7:Right, turned.1 "
                                      "Right, turned.2 Right, turned.3");
  for (int i = 0; i < 9; i++)
    ck_assert_double_eq_tol(geometry_of(input).points[9 + i], turned[i], 1e-12);
  colorsched_input_destroy(input);
}
END_TEST

START_TEST(included_files_are_read_in_place) {
  saved_text("nodes.txt", "1, 0\n2, 1\n3, 2\n");
  saved_text("More cells.inp", "2, 2, 3\n");
  const char *deck = "*NODE, INPUT=nodes.txt\n*ELEMENT, TYPE=T3D2\n1, 1, 2\n"
                     "*INCLUDE, INPUT=\"More cells.inp\"\n3, 3, 1\n";
  colorsched_input *input = input_at(saved_text("a.inp", deck));
  ck_assert_str_eq(listing_of(input), "1:1 2|2:2 3|3:3 1");
  ck_assert_double_eq(geometry_of(input).points[6], 2);
  colorsched_input_destroy(input);
  saved_text("More cells.inp", "\n2, x\n");
  assert_refused(&(unreadable){"a.inp", deck, "More cells.inp:2: expected a node", 0});
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("file formats", &tests);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, small_cases_give_their_answers, 0, N_CASES(small_cases));
  tcase_add_loop_test(tests, files_give_their_elements, 0, N_CASES(readable_files));
  tcase_add_loop_test(tests, bad_files_name_their_cause, 0, N_CASES(unreadable_files));
  tcase_add_loop_test(tests, every_encoding_gives_one_geometry, 0, N_CASES(houses));
  tcase_add_loop_test(tests, a_mesh_cut_at_any_length_is_refused, 0, N_CASES(houses) - 1);
  tcase_add_test(tests, big_endian_gmsh_reads_and_errors_count_bytes);
  tcase_add_test(tests, cells_reduce_to_their_corners);
  tcase_add_test(tests, instances_have_their_own_rows_and_places);
  tcase_add_test(tests, included_files_are_read_in_place);
  return suite;
}
