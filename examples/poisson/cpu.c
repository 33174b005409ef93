/* Poisson's equation in plain C: assembles CSR and the right-hand side, and solves by CG. */
#include "problem.h"

static void assemble(colorsched_matrix *matrix, tet_mesh mesh, double *values, double *load) {
  double *matrices = zeros(16 * mesh.n_cells, sizeof *matrices);
  double *vectors = zeros(4 * mesh.n_cells, sizeof *vectors);
#pragma omp parallel for
  for (int32_t cell = 0; cell < mesh.n_cells; cell++)
    cell_system(mesh, cell, matrices + 16 * cell, vectors + 4 * cell);
  colorsched_assembly into = colorsched_assembly_into(COLORSCHED_F64, values, load);
  CHECK(colorsched_matrix_assemble(matrix, &into, matrices, vectors, NULL, &error));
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
  colorsched_matrix_info info;
  colorsched_csr pattern;
  CHECK(colorsched_matrix_create(&dofs, NULL, NULL, &matrix, &error));
  CHECK(colorsched_matrix_describe(matrix, &info, &error));
  CHECK(colorsched_matrix_pattern(matrix, &pattern, &error));

  double *values = zeros(info.n_values, sizeof *values);
  double *load = zeros(info.n_rows, sizeof *load);
  assemble(matrix, mesh, values, load);
  const double *u = conjugate_gradients(&pattern, values, load);
  colorsched_matrix_destroy(matrix);
  return u;
}

int main(void) {
  check_convergence(solve);
  return finish();
}
