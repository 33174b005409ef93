/* Start here for C: one product, in each of the ways that a plan offers. */
#include "problem.h"

typedef struct product {
  tet_mesh mesh;
  const double *x;
  double *y;
} product;

static product new_product(tet_mesh mesh) {
  return (product){mesh, linear_field(mesh), zeros(mesh.n_nodes, sizeof(double))};
}

static void scatter_from_memory(const char *way, colorsched_plan *plan, product job) {
  double *values = zeros(4 * job.mesh.n_cells, sizeof *values);
  for (int cell = 0; cell < job.mesh.n_cells; cell++)
    laplace(job.mesh, job.x, cell, values + 4 * cell);

  colorsched_output out = colorsched_output_f64(job.y, 1);
  CHECK(colorsched_plan_scatter(plan, values, &out, NULL, &error));
  check_product(way, job.mesh, job.y);
}

static void scatter_corner_major(colorsched_plan *plan, product job) {
  const int n_cells = job.mesh.n_cells;
  double *values = zeros(4 * n_cells, sizeof *values);
  for (int cell = 0; cell < n_cells; cell++) {
    double flux[4];
    laplace(job.mesh, job.x, cell, flux);
    for (int corner = 0; corner < 4; corner++)
      values[corner * n_cells + cell] = flux[corner];
  }
  colorsched_output out = colorsched_output_f64(job.y, 1);
  colorsched_array from = colorsched_array_strided(values, n_cells, 0);
  from.element_stride = 1;
  CHECK(colorsched_plan_scatter_strided(plan, &from, &out, NULL, &error));
  check_product("corner-major values", job.mesh, job.y);
}

static int fill_cells(void *context, const int32_t *cells, int32_t n, void *values, int thread) {
  const product *job = context;
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    laplace(job->mesh, job->x, cells[i], (double *)values + 4 * i);
  return 0;
}

static void accumulate_in_batches(colorsched_plan *plan, product job) {
  colorsched_output out = colorsched_output_f64(job.y, 1);
  CHECK(colorsched_plan_accumulate(plan, &out, fill_cells, &job, &error));
  CHECK(colorsched_plan_verify_accumulate(plan, &out, fill_cells, &job, &error));
  check_product("a callback that fills batches", job.mesh, job.y);
}

static int add_cells(void *context, const int32_t *cells, int32_t n, int thread) {
  const product *job = context;
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    add_cell(job->mesh, job->x, cells[i], job->y);
  return 0;
}

static void update_in_place(colorsched_plan *plan, product job) {
  CHECK(colorsched_plan_update(plan, add_cells, &job, &error));
  colorsched_written y = colorsched_written_rows(job.y, COLORSCHED_F64, 1);
  CHECK(colorsched_plan_verify_update(plan, &y, 1, add_cells, &job, &error));
  check_product("a callback that writes in place", job.mesh, job.y);
}

static void loop_over_colors(colorsched_sets sets, product job) {
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = COLORSCHED_GREEDY;
  colorsched_plan *plan;
  colorsched_schedule schedule;
  CHECK(colorsched_plan_create(&sets, &options, &plan, &error));
  CHECK(colorsched_plan_schedule(plan, &schedule, &error));
  for (int color = 0; color < schedule.n_colors; color++) {
#pragma omp parallel for
    for (int i = schedule.color_start[color]; i < schedule.color_start[color + 1]; i++)
      add_cell(job.mesh, job.x, schedule.elements[i], job.y);
  }
  colorsched_plan_destroy(plan);
  check_product("an OpenMP loop per color", job.mesh, job.y);
}

static void store_in_plan_order(const colorsched_plan *plan, tet_mesh mesh) {
  int32_t *old_cell = zeros(mesh.n_cells, sizeof *old_cell);
  int32_t *new_node = zeros(mesh.n_nodes, sizeof *new_node);
  colorsched_plan *reordered;
  CHECK(colorsched_plan_reorder(plan, old_cell, new_node, &reordered, &error));
  scatter_from_memory("in plan order", reordered, new_product(permuted(mesh, old_cell, new_node)));
  colorsched_plan_destroy(reordered);
}

int main(void) {
  tet_mesh mesh = mesh_unit_cube(16);
  colorsched_sets sets = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, mesh.n_nodes);
  colorsched_plan *plan;
  CHECK(colorsched_plan_create(&sets, NULL, &plan, &error));

  scatter_from_memory("values in memory", plan, new_product(mesh));
  scatter_corner_major(plan, new_product(mesh));
  accumulate_in_batches(plan, new_product(mesh));
  update_in_place(plan, new_product(mesh));
  loop_over_colors(sets, new_product(mesh));
  store_in_plan_order(plan, mesh);

  colorsched_plan_destroy(plan);
  return finish();
}
