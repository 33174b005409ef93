/* Start here for C: one product, in each of the ways that docs/embedding.md describes. */
#include "problem.h"

typedef struct product {
  tet_mesh mesh;
  const double *x;
  double *y;
  colorsched_runner *runner;
} product;

static product new_product(tet_mesh mesh) {
  return (product){mesh, linear_field(mesh), zeros(mesh.n_nodes, sizeof(double)), NULL};
}

static void scatter_from_memory(colorsched_runner *runner, product job) {
  double *values = zeros(4 * job.mesh.n_cells, sizeof *values);
  for (int cell = 0; cell < job.mesh.n_cells; cell++)
    laplace(job.mesh, job.x, cell, values + 4 * cell);
  CHECK(colorsched_scatter(runner, values, job.y, NULL, &error));
  check_product("values in memory", job.mesh, job.y);
}

static void scatter_corner_major(colorsched_runner *runner, product job) {
  const int n_cells = job.mesh.n_cells;
  double *values = zeros(4 * n_cells, sizeof *values);
  for (int cell = 0; cell < n_cells; cell++) {
    double flux[4];
    laplace(job.mesh, job.x, cell, flux);
    for (int corner = 0; corner < 4; corner++)
      values[corner * n_cells + cell] = flux[corner];
  }
  colorsched_array from = colorsched_array_strided(values, n_cells, 0);
  from.element_stride = 1;
  colorsched_array to = colorsched_array_strided(job.y, 0, 0);
  CHECK(colorsched_scatter_strided(runner, &from, &to, NULL, &error));
  check_product("corner-major values", job.mesh, job.y);
}

static void share_tables(colorsched_sets sets, product job) {
  colorsched_runner_options how = colorsched_runner_defaults();
  how.uses = COLORSCHED_USE_SCATTER;
  colorsched_runner *first;
  CHECK(colorsched_runner_create_from_sets(&sets, NULL, &how, &first, &error));

  how.caller_scratch = 1;
  colorsched_runner *second;
  colorsched_runner_info info = colorsched_runner_info_defaults();
  CHECK(colorsched_runner_create_sharing(first, NULL, &how, &second, &error));
  CHECK(colorsched_runner_describe(second, &info, &error));
  void *scratch = zeros(info.scratch_bytes, 1);
  CHECK(colorsched_runner_set_scratch(second, scratch, info.scratch_bytes, &error));

  colorsched_runner_destroy(first);
  scatter_from_memory(second, job);
  colorsched_runner_destroy(second);
}

static int fill_cells(void *context, const int32_t *cells, int32_t n, void *values, int thread) {
  const product *job = context;
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    laplace(job->mesh, job->x, cells[i], (double *)values + 4 * i);
  return 0;
}

static void accumulate_in_batches(colorsched_runner *runner, product job) {
  colorsched_array out = colorsched_array_strided(job.y, 0, 0);
  CHECK(colorsched_accumulate(runner, fill_cells, &job, &out, &error));
  check_product("a callback that fills batches", job.mesh, job.y);
}

static int add_cells(void *context, const int32_t *cells, int32_t n, int thread) {
  const product *job = context;
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    add_cell(job->mesh, job->x, cells[i], job->y);
  return 0;
}

static colorsched_status add_all_cells(void *context, colorsched_error *error) {
  product *job = context;
  return colorsched_for_each(job->runner, add_cells, job, error);
}

static void update_in_place(const colorsched_sets *sets, colorsched_runner *runner, product job) {
  job.runner = runner;
  colorsched_written y = colorsched_written_rows(job.y, COLORSCHED_F64, 1);
  CHECK(colorsched_verify_code(runner, sets, &y, 1, add_all_cells, &job, NULL, &error));

  CHECK(add_all_cells(&job, &error));
  check_product("a callback that writes in place", job.mesh, job.y);
}

static void loop_over_colors(const colorsched_plan *plan, product job) {
  colorsched_schedule schedule = colorsched_schedule_defaults();
  CHECK(colorsched_plan_schedule(plan, &schedule, &error));
  for (int color = 0; color < schedule.n_colors; color++) {
#pragma omp parallel for
    for (int i = schedule.color_start[color]; i < schedule.color_start[color + 1]; i++)
      add_cell(job.mesh, job.x, schedule.elements[i], job.y);
  }
  check_product("an OpenMP loop per color", job.mesh, job.y);
}

int main(void) {
  tet_mesh mesh = mesh_unit_cube(16);
  colorsched_sets sets = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, mesh.n_nodes);
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_plan *plan;
  colorsched_runner *runner;
  CHECK(colorsched_plan_create(&sets, NULL, &plan, &error));
  CHECK(colorsched_runner_create(plan, &how, &runner, &error));

  scatter_from_memory(runner, new_product(mesh));
  scatter_corner_major(runner, new_product(mesh));
  share_tables(sets, new_product(mesh));
  accumulate_in_batches(runner, new_product(mesh));
  update_in_place(&sets, runner, new_product(mesh));
  loop_over_colors(plan, new_product(mesh));

  tet_mesh stored;
  colorsched_plan *reordered = store_in_plan_order(plan, mesh, &stored);
  product job = new_product(stored);
  CHECK(colorsched_for_each(runner_with(reordered, &how), add_cells, &job, &error));
  check_product("in plan order", stored, job.y);

  colorsched_plan_destroy(reordered);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  return finish();
}
