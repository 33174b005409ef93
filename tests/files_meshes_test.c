/* The cells of a mesh that are elements, and the nodes that are tied. */
#include "support/inputs.h"
#include "support/plans.h"
#include "support/random_sets.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define BARS "*Element,type=T2D2\n1,1,2\n2,3,4\n3,5,6\n"
#define PLACED(name) "*Instance,name=" name ",part=P\n*End Instance\n"

static colorsched_input_info about(const colorsched_input *input) {
  colorsched_input_info info;
  ASSERT_OK(colorsched_input_describe(input, &info, &error));
  return info;
}

/* As "row=lowest", for each row that is tied to a lower one; valid until the next call. */
static const char *ties_of(const colorsched_input *input) {
  static char text[1024];
  char names[2][COLORSCHED_NAME_SIZE];
  const int32_t *ties = colorsched_input_ties(input);
  int length = 0;
  text[0] = 0;
  for (int32_t row = 0; ties && row < colorsched_input_sets(input)->n_rows; row++)
    if (ties[row] != row)
      length += snprintf(text + length, sizeof text - (size_t)length, "%s%s=%s", length ? " " : "",
                         colorsched_input_row_name(input, row, names[0]),
                         colorsched_input_row_name(input, ties[row], names[1]));
  return text;
}

static const char *const decks[][2] = {
    {BARS "*Equation\n3,\n6,1,1.,4,2,\n1,1,-.5\n2\n2,1,1.,3,1,-1.\n", "3=2 4=1 6=1"},
    {BARS "*EQUATION\n2\n1,1,1.,99,1,-1.\n2\n6,1,1.,99,1,-1.\n", "6=1"},
    {BARS "*Equation\n2\nL,1,1.,r,1,-1.\n*Nset,nset=L\n2,1\n*Nset,nset=R,generate\n4,6,2\n",
     "4=1 6=2"},
    {BARS "*Nset,nset=L,unsorted\n2,1\n*Nset,nset=R\n4,6\n*MPC\nTIE,L,R\n", "4=2 6=1"},
    {BARS "*Nset,nset=A\n1\n*Nset,nset=L\nA,3\n*MPC\nBEAM,L,6\n", "3=1 6=1"},
    {BARS "*MPC\nLINEAR,1,3\n0,5\nPIN,2,4\n", "3=1 4=2 5=1"},
    {BARS "*MPC\nPLANE,1,3\n5\n", "3=1 5=1"},
    {BARS "*Node,nset=N\n2\n5\n*MPC\nSTRAIGHT,N\n", "5=2"},
    {BARS "*Nset,nset=N\n2,5\n*MPC\nSTRAIGHT,N\n", "5=2"},
    {BARS "*MPC,user\n1,2,3\n5,4,6\n", "3=2 6=4"},
    {BARS "*Elset,elset=E\n3\n*Nset,nset=N,elset=E\n*Rigid Body,nset=N,ref node=1\n", "5=1 6=1"},
    {BARS "*Kinematic Coupling,ref node=9\n2,1,3\n3\n", "3=2"},
    {BARS "*Equation,remove\n1,1,2\n", ""},
    {BARS "*Equation,input=more.txt\n", "5=4"},
    {"*Part,name=P\n" BARS "*MPC\nTIE,3,2\n*End Part\n", "3=2"},
    {"*Part,name=P\n" BARS "*Nset,nset=End\n6\n*MPC\nTIE,3,2\n*End Part\n" PLACED("A")
         PLACED("\"B 2\"") "*Nset,nset=End,instance=A\n1\n*Equation\n2\nEnd,1,1.,\"B "
                           "2\".End,1,-1.\n*MPC\nPIN,A.5,Assembly.A.4\n",
     "A.3=A.2 A.5=A.4 B 2.3=B 2.2 B 2.6=A.1"},
};

START_TEST(constraints_tie_their_nodes) {
  saved_text("more.txt", "2\n4,1,1.,5,1,-1.\n");
  const char *path = saved_text("a.inp", decks[_i][0]);
  colorsched_input *input = input_at(path);
  ck_assert_str_eq(ties_of(input), decks[_i][1]);
  colorsched_input_destroy(input);
  ASSERT_OK(colorsched_input_read(path, &(colorsched_input_options){.no_ties = 1}, &input, &error));
  ck_assert(!colorsched_input_ties(input) && !about(input).tied_rows);
  colorsched_input_destroy(input);
}
END_TEST

/* Gmsh wrote a unit square, whose right side is a copy of the left. */
static const char *const periodic[] = {
    SEEDS "gmsh/periodic-2.2.msh", SEEDS "gmsh/periodic-2.2-binary.msh",
    SEEDS "gmsh/periodic-4.1.msh", SEEDS "gmsh/periodic-4.1-binary.msh"};

START_TEST(periodic_nodes_are_tied) {
  colorsched_input *input = input_at(periodic[_i]);
  colorsched_geometry geometry = colorsched_geometry_defaults();
  ASSERT_OK(colorsched_input_geometry(input, &geometry, &error));
  const int32_t *ties = colorsched_input_ties(input);
  for (int32_t a = 0; a < colorsched_input_sets(input)->n_rows; a++)
    for (int32_t b = 0; b < a; b++) {
      const double *p = geometry.points + 3 * a;
      const double *q = geometry.points + 3 * b;
      ck_assert_int_eq(ties[a] == ties[b], fabs(p[0] - q[0]) == 1 && fabs(p[1] - q[1]) < 1e-9);
    }
  ck_assert_int_eq(about(input).tied_rows, 6);
  colorsched_input_destroy(input);
}
END_TEST

static FILE *new_file(const char *name) {
  FILE *out = fopen(scratch_path(name), "w");
  if (!out)
    abort();
  return out;
}

/* Random cells of a grid, each with points of its own that are rounded apart. */
START_TEST(points_are_tied_where_they_are_one_node) {
  enum { CELLS = 60, SIDE = 5 };
  uint64_t state = (uint64_t)_i;
  double step = ldexp(0.1, (int)random_below(&state, 40) - 20);
  int node[4 * CELLS];
  FILE *out = new_file("a.vtk");
  fprintf(out, "# vtk DataFile Version 2.0\n\nASCII\nDATASET POLYDATA\nPOINTS %d double\n",
          4 * CELLS);
  for (int i = 0, x = 0, y = 0; i < 4 * CELLS; i++) {
    x = i % 4 ? x + (i % 4 == 1) - (i % 4 == 3) : (int)random_below(&state, SIDE) - 2;
    y = i % 4 ? y + (i % 4 == 2) : (int)random_below(&state, SIDE) - 2;
    node[i] = 100 * x + y;
    double noise = 1e-7 * (double)(random_below(&state, 21) - 10);
    fprintf(out, "%.9g %.9g %g\n", step * (x + noise), step * (y - noise), step * noise);
  }
  fprintf(out, "POLYGONS %d %d\n", CELLS, 5 * CELLS);
  for (int i = 0; i < 4 * CELLS; i += 4)
    fprintf(out, "4 %d %d %d %d\n", i, i + 1, i + 2, i + 3);
  fclose(out);
  colorsched_input *input = input_at(scratch_path("a.vtk"));
  const int32_t *ties = colorsched_input_ties(input);
  for (int i = 0; i < 4 * CELLS; i++) {
    int first = 0;
    while (node[first] != node[i])
      first++;
    ck_assert_int_eq(ties[i], first);
  }
  colorsched_input_destroy(input);
}
END_TEST

/* Every subset of a cube's corners that is a point, line, triangle or quadrilateral, beside the
 * cube. Its edges and faces are those whose corners differ along one axis, or two. */
START_TEST(only_points_faces_and_edges_are_left_out) {
  static const int place[] = {0, 1, 3, 2, 4, 5, 7, 6}; /* a bit per axis */
  static const int gmsh_type[] = {0, 15, 1, 2, 3};
  for (int subset = 1; subset < 256; subset++) {
    int size = __builtin_popcount((unsigned)subset);
    if (size > 4)
      continue;
    FILE *out = new_file("a.msh");
    fprintf(out, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Elements\n2\n1 %d 0", gmsh_type[size]);
    int axes = 0;
    for (int corner = 0; corner < 8; corner++)
      if (subset >> corner & 1) {
        axes |= place[corner] ^ place[__builtin_ctz((unsigned)subset)];
        fprintf(out, " %d", corner + 1);
      }
    fputs("\n2 5 0 1 2 3 4 5 6 7 8\n$EndElements\n", out);
    fclose(out);
    for (colorsched_cells cells = 0; cells <= COLORSCHED_CELLS_HIGHEST; cells++) {
      colorsched_input *input = NULL;
      ASSERT_OK(colorsched_input_read(scratch_path("a.msh"),
                                      &(colorsched_input_options){.cells = cells}, &input, &error));
      bool left_out = cells ? cells == COLORSCHED_CELLS_HIGHEST
                            : size == 1 << __builtin_popcount((unsigned)axes);
      ck_assert_int_eq(about(input).cells_left_out, left_out);
      ck_assert_int_eq(colorsched_input_sets(input)->n_elements, 2 - left_out);
      colorsched_input_destroy(input);
    }
  }
}
END_TEST

/* A tetrahedron with a face and an edge; and a fin with an edge, which only the fin explains. */
START_TEST(an_edge_of_a_kept_surface_is_left_out) {
  colorsched_input *input =
      input_at(saved_text("a.inp", "*Element,type=B31\n1,5,1\n2,3,4\n3,5,4\n*Element,type=S3\n4,1,"
                                   "2,5\n5,4,2,1\n*Element,type=C3D4\n6,1,2,3,4\n"));
  ck_assert_str_eq(listing_of(input), "3:5 4|4:1 2 5|6:1 2 3 4");
  ck_assert_int_eq(about(input).cells_left_out, 3);
  colorsched_input_destroy(input);
}
END_TEST

START_TEST(a_plan_of_merged_rows_serves_the_rows_apart) {
  enum { N = 3000, ROWS = 1500 };
  static const colorsched_method methods[] = {COLORSCHED_GROW, COLORSCHED_GREEDY,
                                              COLORSCHED_ORDERED, COLORSCHED_QUICK,
                                              COLORSCHED_QUICK_FLAT};
  static int32_t apart[3 * N];
  static int32_t merged[3 * N];
  uint64_t state = (uint64_t)_i;
  for (int i = 0; i < 3 * N; i++) {
    apart[i] = (int32_t)((i / 6 + random_below(&state, 8)) % ROWS);
    merged[i] = apart[i] % 7 ? apart[i] : apart[i] / 2;
  }
  colorsched_sets sets = colorsched_sets_fixed_i32(N, 3, apart, ROWS);
  colorsched_sets tied = colorsched_sets_fixed_i32(N, 3, merged, ROWS);
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = methods[_i % 5];
  options.tile_entries = _i >= 5 ? 96 : 0;
  colorsched_plan *plan = NULL;
  colorsched_plan *moved = NULL;
  ASSERT_OK(colorsched_plan_create(&tied, &options, &plan, &error));
  ASSERT_OK(colorsched_plan_transfer(plan, &sets, &moved, &error));
  ASSERT_OK(colorsched_plan_save(moved, scratch_path("a.plan"), &error));
  colorsched_plan_destroy(moved);
  ASSERT_OK(colorsched_plan_load(scratch_path("a.plan"), &sets, &moved, &error));
  ASSERT_OK(colorsched_verify_plan(moved, &sets, NULL, NULL, &error));
  colorsched_coloring coloring = colorsched_coloring_defaults();
  ASSERT_OK(colorsched_plan_coloring(moved, &coloring, &error));
  ASSERT_OK(colorsched_coloring_check(&tied, &coloring, &error));
  ck_assert_int_eq(info_of(moved).method, options.method);
  ck_assert_int_eq(info_of(moved).tile_entries, info_of(plan).tile_entries);
  colorsched_plan_destroy(moved);
  colorsched_plan_destroy(plan);
}
END_TEST

START_TEST(a_transfer_is_checked) {
  colorsched_sets sets = colorsched_sets_fixed_i32(3, 1, (int32_t[]){0, 0, 1}, 2);
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = COLORSCHED_ORDERED;
  colorsched_plan *plan = NULL;
  colorsched_plan *moved = NULL;
  ASSERT_OK(colorsched_plan_create(&sets, &options, &plan, &error));
  sets.indices = (int32_t[]){0, 1, 0};
  ASSERT_FAILS(colorsched_plan_transfer(plan, &sets, &moved, &error), COLORSCHED_ERROR_CONFLICT,
               "row 0");
  sets.indices = (int32_t[]){0, 1, 1};
  ASSERT_OK(colorsched_plan_transfer(plan, &sets, &moved, &error));
  ck_assert_int_eq(info_of(moved).method, COLORSCHED_IMPORTED);
  colorsched_plan_destroy(moved);
  sets.n_elements = 2;
  ASSERT_FAILS(colorsched_plan_transfer(plan, &sets, &moved, &error), COLORSCHED_ERROR_STALE,
               "elements");
  colorsched_plan_destroy(plan);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("cells and ties", &tests);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, constraints_tie_their_nodes, 0, N_CASES(decks));
  tcase_add_loop_test(tests, periodic_nodes_are_tied, 0, N_CASES(periodic));
  tcase_add_loop_test(tests, points_are_tied_where_they_are_one_node, 0, 20);
  tcase_add_test(tests, only_points_faces_and_edges_are_left_out);
  tcase_add_test(tests, an_edge_of_a_kept_surface_is_left_out);
  tcase_add_loop_test(tests, a_plan_of_merged_rows_serves_the_rows_apart, 0, 6);
  tcase_add_test(tests, a_transfer_is_checked);
  return suite;
}
