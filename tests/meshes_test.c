#include "../tools/meshes/meshes.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static double volume_of(const mesh *m, int64_t cell) {
  const int32_t *nodes = m->cells + 4 * cell;
  double edge[3][3];
  for (int i = 0; i < 9; i++)
    edge[i / 3][i % 3] = m->xyz[3 * nodes[1 + i / 3] + i % 3] - m->xyz[3 * nodes[0] + i % 3];
  double volume = 0;
  for (int i = 0; i < 3; i++)
    volume += edge[0][i] * (edge[1][(i + 1) % 3] * edge[2][(i + 2) % 3] -
                            edge[1][(i + 2) % 3] * edge[2][(i + 1) % 3]);
  return volume / 6;
}

START_TEST(each_child_has_an_eighth_of_the_signed_volume) {
  mesh coarse, fine;
  ASSERT_OK(mesh_read("datasets/holes-small.msh", &coarse, &error));
  ASSERT_OK(mesh_refine(&coarse, &fine, &error));
  ck_assert_int_eq(fine.n_cells, 8 * coarse.n_cells);
  double worst = 0;
  for (int64_t cell = 0; cell < fine.n_cells; cell++)
    worst = fmax(worst, fabs(8 * volume_of(&fine, cell) / volume_of(&coarse, cell / 8) - 1));
  ck_assert_double_lt(worst, 1e-9);
  mesh_free(&coarse);
  mesh_free(&fine);
}
END_TEST

START_TEST(edge_nodes_are_shared_and_ordered_by_their_ends) {
  double xyz[15] = {1, 0, 0, 2, 0, 0, 4, 0, 0, 8, 0, 0, 16, 0, 0};
  int32_t cells[] = {4, 2, 3, 1, 3, 0, 1, 2};
  const double end_sums[] = {3, 5, 9, 6, 10, 18, 12, 20, 24};
  mesh fine;
  ASSERT_OK(mesh_refine(&(mesh){5, 2, 4, xyz, cells}, &fine, &error));
  ck_assert_int_eq(fine.n_nodes, 5 + 9);
  for (int edge = 0; edge < 9; edge++)
    ck_assert_double_eq(2 * fine.xyz[3 * (5 + edge)], end_sums[edge]);
  mesh_free(&fine);
}
END_TEST

START_TEST(a_grid_is_in_row_order_and_reads_back) {
  mesh grid, read, fine;
  ASSERT_OK(mesh_grid(3, &grid, &error));
  const int32_t fifth_cell[] = {5, 6, 10, 9, 21, 22, 26, 25};
  ck_assert_int_eq(grid.n_cells, 27);
  ck_assert_mem_eq(grid.cells + 4 * 8, fifth_cell, sizeof fifth_cell);

  char path[] = "/tmp/colorsched-grid-XXXXXX";
  ck_assert_int_eq(close(mkstemp(path)), 0);
  ASSERT_OK(mesh_write_gmsh(&grid, path, &error));
  ASSERT_OK(mesh_read(path, &read, &error));
  unlink(path);
  ck_assert_int_eq(read.n_nodes, 64);
  ck_assert_mem_eq(read.cells, grid.cells, sizeof(int32_t[27][8]));
  ck_assert_mem_eq(read.xyz, grid.xyz, sizeof(double[64][3]));
  ASSERT_FAILS(mesh_refine(&grid, &fine, &error), COLORSCHED_ERROR_UNSUPPORTED, "tetrahedra");
  mesh_free(&grid);
  mesh_free(&read);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("meshes", &tests);
  tcase_add_test(tests, each_child_has_an_eighth_of_the_signed_volume);
  tcase_add_test(tests, edge_nodes_are_shared_and_ordered_by_their_ends);
  tcase_add_test(tests, a_grid_is_in_row_order_and_reads_back);
  return suite;
}
