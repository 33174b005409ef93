/* Poisson's equation in plain C: assembles CSR and the right-hand side, and solves by CG. */
#include "problem.h"

static int fill_matrices(void *mesh, const int32_t *cells, int32_t n, void *values, int thread) {
  (void)thread;
  for (int32_t i = 0; i < n; i++)
    cell_stiffness(*(const tet_mesh *)mesh, cells[i], (double *)values + 16 * i);
  return 0;
}

static int fill_loads(void *mesh, const int32_t *cells, int32_t n, void *values, int thread) {
  double *next = values;
  (void)thread;
  for (int32_t i = 0; i < n; i++) {
    double load = cell_load(*(const tet_mesh *)mesh, cells[i]);
    for (int corner = 0; corner < 4; corner++)
      *next++ = load;
  }
  return 0;
}

static double *assemble(const colorsched_sets *sets, colorsched_fill_fn *fill, tet_mesh mesh) {
  colorsched_runner *runner = runner_on(COLORSCHED_CPU, plan_with(sets, NULL), COLORSCHED_F64, 1);
  double *sums = zeros(sets->n_rows, sizeof *sums);
  colorsched_array out = colorsched_array_strided(sums, 0, 0);
  CHECK(colorsched_accumulate(runner, fill, &mesh, &out, &error));
  return sums;
}

static double dot(const double *a, const double *b, int64_t n) {
  double sum = 0;
  for (int64_t i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

static void multiply(const colorsched_csr *pattern, const double *values, const double *x,
                     double *y) {
  const int32_t *offsets = pattern->offsets;
  const int32_t *columns = pattern->columns;
  for (int32_t row = 0; row < pattern->n_rows; row++) {
    y[row] = 0;
    for (int32_t slot = offsets[row]; slot < offsets[row + 1]; slot++)
      y[row] += values[slot] * x[columns[slot]];
  }
}

/* `r` arrives as the right-hand side, and leaves as the residual. */
static double *conjugate_gradients(const colorsched_csr *pattern, const double *values, double *r) {
  const int64_t n = pattern->n_rows;
  double *u = zeros(n, sizeof *u);
  double *p = memcpy(zeros(n, sizeof *p), r, n * sizeof *p);
  double *q = zeros(n, sizeof *q);
  double residual = dot(r, r, n);
  const double goal = residual * RESIDUAL_SQUARED_DROP;
  for (int iteration = 0; residual > goal && iteration < MOST_ITERATIONS; iteration++) {
    multiply(pattern, values, p, q);
    double before = residual;
    double step = before / dot(p, q, n);
    for (int64_t i = 0; i < n; i++) {
      u[i] += step * p[i];
      r[i] -= step * q[i];
    }
    residual = dot(r, r, n);
    for (int64_t i = 0; i < n; i++)
      p[i] = r[i] + residual / before * p[i];
  }
  return u;
}

static const double *solve(tet_mesh mesh) {
  colorsched_sets dofs = free_dofs(mesh);
  colorsched_matrix *matrix;
  colorsched_csr pattern = colorsched_csr_defaults();
  colorsched_sets slots = colorsched_sets_defaults();
  CHECK(colorsched_matrix_create(&dofs, NULL, NULL, &matrix, &error));
  CHECK(colorsched_matrix_pattern(matrix, &pattern, &error));
  CHECK(colorsched_matrix_slots(matrix, &slots, &error));

  double *values = assemble(&slots, fill_matrices, mesh);
  double *load = assemble(&dofs, fill_loads, mesh);
  const double *u = conjugate_gradients(&pattern, values, load);
  colorsched_matrix_destroy(matrix);
  return u;
}

int main(void) {
  check_convergence(solve);
  return finish();
}
