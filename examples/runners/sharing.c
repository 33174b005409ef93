/* Runners, for those who must control set-up and memory: one that builds only what its calls need,
 * and a second, such as for another stream, that shares its tables and borrows its scratch. */
#include "../laplace/problem.h"

int main(void) {
  tet_mesh mesh = mesh_unit_cube(16);
  const double *x = linear_field(mesh);
  double *values = zeros(4 * mesh.n_cells, sizeof *values);
  double *y = zeros(mesh.n_nodes, sizeof *y);
  double *z = zeros(mesh.n_nodes, sizeof *z);
  for (int cell = 0; cell < mesh.n_cells; cell++)
    laplace(mesh, x, cell, values + 4 * cell);
  colorsched_sets sets = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, mesh.n_nodes);

  colorsched_runner_options how = colorsched_runner_defaults();
  how.uses = COLORSCHED_USE_SCATTER;
  colorsched_runner *first;
  CHECK(colorsched_runner_create_from_sets(&sets, NULL, &how, &first, &error));
  CHECK(colorsched_scatter(first, values, y, NULL, &error));
  check_product("a runner", mesh, y);

  how.caller_scratch = 1;
  colorsched_runner *second;
  colorsched_runner_info info;
  CHECK(colorsched_runner_create_sharing(first, NULL, &how, &second, &error));
  CHECK(colorsched_runner_describe(second, &info, &error));
  void *scratch = zeros(info.scratch_bytes, 1);
  CHECK(colorsched_runner_set_scratch(second, scratch, info.scratch_bytes, &error));

  colorsched_runner_destroy(first); /* the tables stay until the second is gone too */
  CHECK(colorsched_scatter(second, values, z, NULL, &error));
  expect(same_bits(y, z, mesh.n_nodes * sizeof *y), "the second gives the same bits");
  colorsched_runner_destroy(second);
  return finish();
}
