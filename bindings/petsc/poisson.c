/* Poisson's equation in a PETSc AIJ matrix, assembled three ways from the same element code and
 * solved by KSP. It takes -side N (6 N^3 cells), -repeats N, and PETSc's own options. */
#include "../../examples/poisson/problem.h"

#include <petscksp.h>

_Static_assert(sizeof(PetscScalar) == sizeof(double) && sizeof(PetscReal) == sizeof(double),
               "this example needs a PETSc with real scalars in double precision");
#define INDEX_TYPE (sizeof(PetscInt) == 8 ? COLORSCHED_I64 : COLORSCHED_I32)

typedef struct problem {
  tet_mesh mesh;
  PetscInt *closures; /* four dofs per cell; as in DMPlex, a constrained one is -1 - dof */
  colorsched_sets dofs;
  colorsched_matrix *map;
  PetscScalar *entries; /* every element matrix */
} problem;

typedef PetscErrorCode stage(problem *p, Mat matrix);

typedef struct method {
  const char *name;
  stage *set_up;
  stage *assemble;
} method;

static PetscInt *find_closures(tet_mesh mesh) {
  const int32_t *unconstrained = free_dofs(mesh).indices;
  PetscInt *closures = zeros(4 * mesh.n_cells, sizeof *closures);
  for (int32_t i = 0; i < 4 * mesh.n_cells; i++)
    closures[i] = unconstrained[i] >= 0 ? mesh.cells[i] : -1 - mesh.cells[i];
  return closures;
}

/* PETSc ignores every negative index, but for colorsched only -1 is padding. */
static colorsched_sets sets_of(const PetscInt *closures, int32_t n_cells, int32_t n_dofs) {
  int32_t *indices = zeros(4 * n_cells, sizeof *indices);
  for (int32_t i = 0; i < 4 * n_cells; i++)
    indices[i] = (int32_t)PetscMax(closures[i], -1);
  return colorsched_sets_fixed_i32(n_cells, 4, indices, n_dofs);
}

static PetscErrorCode create_matrix(const problem *p, MatType type, Mat *matrix) {
  PetscCall(MatCreate(PETSC_COMM_SELF, matrix));
  PetscCall(MatSetSizes(*matrix, p->mesh.n_nodes, p->mesh.n_nodes, PETSC_DECIDE, PETSC_DECIDE));
  return MatSetType(*matrix, type);
}

static PetscErrorCode end_assembly(Mat matrix) {
  PetscCall(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY);
}

static PetscErrorCode set_values(problem *p, Mat matrix) {
  for (int32_t cell = 0; cell < p->mesh.n_cells; cell++) {
    const PetscInt *dofs = p->closures + 4 * cell;
    PetscScalar entries[16];
    cell_stiffness(p->mesh, cell, entries);
    PetscCall(MatSetValues(matrix, 4, dofs, 4, dofs, entries, ADD_VALUES));
  }
  return end_assembly(matrix);
}

static PetscErrorCode preallocate(problem *p, Mat matrix) {
  Mat counter;
  PetscCall(create_matrix(p, MATPREALLOCATOR, &counter));
  PetscCall(MatSetUp(counter));
  PetscCall(set_values(p, counter));
  PetscCall(MatPreallocatorPreallocate(counter, PETSC_TRUE, matrix));
  return MatDestroy(&counter);
}

static PetscErrorCode assemble_by_values(problem *p, Mat matrix) {
  PetscCall(MatZeroEntries(matrix));
  return set_values(p, matrix);
}

static PetscErrorCode set_up_coo(problem *p, Mat matrix) {
  const PetscCount n = 16 * (PetscCount)p->mesh.n_cells;
  PetscInt *rows = zeros(n, sizeof *rows);
  PetscInt *columns = zeros(n, sizeof *columns);
  for (int32_t cell = 0; cell < p->mesh.n_cells; cell++) {
    const PetscInt *dofs = p->closures + 4 * cell;
    for (int i = 0; i < 16; i++) {
      bool dropped = dofs[i / 4] < 0 || dofs[i % 4] < 0;
      rows[16 * cell + i] = dropped ? -1 : dofs[i / 4];
      columns[16 * cell + i] = dropped ? -1 : dofs[i % 4];
    }
  }
  return MatSetPreallocationCOO(matrix, n, rows, columns);
}

static const PetscScalar *element_matrices(problem *p) {
#pragma omp parallel for
  for (int32_t cell = 0; cell < p->mesh.n_cells; cell++)
    cell_stiffness(p->mesh, cell, p->entries + 16 * cell);
  return p->entries;
}

static PetscErrorCode assemble_by_coo(problem *p, Mat matrix) {
  return MatSetValuesCOO(matrix, element_matrices(p), INSERT_VALUES);
}

/* Maps the element matrices onto PETSc's own pattern, so any assembled AIJ matrix will do. */
static PetscErrorCode set_up_colorsched(problem *p, Mat matrix) {
  PetscCall(preallocate(p, matrix));
  PetscInt n;
  const PetscInt *offsets;
  const PetscInt *columns;
  PetscBool lent;
  PetscCall(MatGetRowIJ(matrix, 0, PETSC_FALSE, PETSC_FALSE, &n, &offsets, &columns, &lent));
  PetscCheck(lent, PETSC_COMM_SELF, PETSC_ERR_SUP, "the matrix does not lend its pattern");
  colorsched_csr pattern = colorsched_csr_defaults();
  pattern.n_rows = pattern.n_columns = n;
  pattern.offsets = offsets;
  pattern.columns = columns;
  pattern.offset_type = pattern.column_type = INDEX_TYPE;
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.pattern = &pattern;
  CHECK(colorsched_matrix_create(&p->dofs, NULL, &options, &p->map, &error));
  return MatRestoreRowIJ(matrix, 0, PETSC_FALSE, PETSC_FALSE, &n, &offsets, &columns, &lent);
}

static PetscErrorCode assemble_by_colorsched(problem *p, Mat matrix) {
  PetscScalar *values;
  PetscCall(MatSeqAIJGetArray(matrix, &values));
  colorsched_assembly into = colorsched_assembly_into(COLORSCHED_F64, values, NULL);
  CHECK(colorsched_matrix_assemble(p->map, &into, element_matrices(p), NULL, NULL, &error));
  PetscCall(MatSeqAIJRestoreArray(matrix, &values));
  return end_assembly(matrix);
}

/* Prints the set-up's time and the best assembly's. Both include the element code. MatSetValues
 * runs on one thread; for the other two, OpenMP threads first store all element matrices. */
static PetscErrorCode time_method(problem *p, method how, PetscInt repeats, Mat *matrix) {
  PetscCall(create_matrix(p, MATSEQAIJ, matrix));
  double start = MPI_Wtime();
  PetscCall(how.set_up(p, *matrix));
  const double set_up = MPI_Wtime() - start;
  double best = INFINITY;
  for (PetscInt i = 0; i < PetscMax(repeats, 1); i++) {
    start = MPI_Wtime();
    PetscCall(how.assemble(p, *matrix));
    best = fmin(best, MPI_Wtime() - start);
  }
  printf("%-16s set-up %9.2f ms, assembly %8.2f ms\n", how.name, 1e3 * set_up, 1e3 * best);
  return 0;
}

/* A row's diagonal entry is the largest that was summed into it. */
static PetscErrorCode compare_entries(const char *name, Mat matrix, Mat reference, PetscInt n,
                                      int roundings) {
  long long n_entries = 0;
  long long n_wrong = 0;
  for (PetscInt row = 0; row < n; row++) {
    PetscInt length[2];
    const PetscInt *columns[2];
    const PetscScalar *values[2];
    PetscCall(MatGetRow(matrix, row, &length[0], &columns[0], &values[0]));
    PetscCall(MatGetRow(reference, row, &length[1], &columns[1], &values[1]));
    double largest = 0;
    for (PetscInt i = 0; i < length[1]; i++)
      largest = fmax(largest, fabs(values[1][i]));
    n_wrong += length[0] != length[1];
    for (PetscInt i = 0; i < PetscMin(length[0], length[1]); i++, n_entries++)
      n_wrong += columns[0][i] != columns[1][i] || !(fabs(values[0][i] - values[1][i]) <=
                                                     roundings * PETSC_MACHINE_EPSILON * largest);
    PetscCall(MatRestoreRow(matrix, row, &length[0], &columns[0], &values[0]));
    PetscCall(MatRestoreRow(reference, row, &length[1], &columns[1], &values[1]));
  }
  expect(n_entries && !n_wrong, "%s matches MatSetValues %s in all %lld entries", name,
         roundings ? "to rounding" : "exactly", n_entries);
  return 0;
}

static PetscErrorCode assemble_load(const problem *p, Vec load) {
  double *shares = zeros(4 * p->mesh.n_cells, sizeof *shares);
  for (int32_t i = 0; i < 4 * p->mesh.n_cells; i++)
    shares[i] = i % 4 ? shares[i - 1] : cell_load(p->mesh, i / 4);
  colorsched_plan *plan;
  CHECK(colorsched_plan_create(&p->dofs, NULL, &plan, &error));
  PetscScalar *sums;
  PetscCall(VecSet(load, 0));
  PetscCall(VecGetArray(load, &sums));
  colorsched_output out = colorsched_output_f64(sums, 1);
  CHECK(colorsched_plan_scatter(plan, shares, &out, NULL, &error));
  colorsched_plan_destroy(plan);
  return VecRestoreArray(load, &sums);
}

static PetscErrorCode check_solution(const problem *p, Vec u, PetscInt side) {
  const PetscScalar *found;
  PetscCall(VecGetArrayRead(u, &found));
  double sum = 0;
  for (int32_t node = 0; node < p->mesh.n_nodes; node++)
    sum += pow(found[node] - solution(p->mesh.xyz + 3 * node), 2);
  const double error = sqrt(sum / pow(side, 3));
  expect(error < 2 * pow(side, -2), "KSP's solution is off by %.2f h^2", error * pow(side, 2));
  return VecRestoreArrayRead(u, &found);
}

static PetscErrorCode solve(const problem *p, Mat matrix, PetscInt side) {
  Vec u;
  Vec load;
  KSP solver;
  PC preconditioner;
  PetscCall(MatCreateVecs(matrix, &u, &load));
  PetscCall(assemble_load(p, load));
  PetscCall(KSPCreate(PETSC_COMM_SELF, &solver));
  PetscCall(KSPSetOperators(solver, matrix, matrix));
  PetscCall(KSPSetType(solver, KSPCG));
  PetscCall(KSPGetPC(solver, &preconditioner));
  PetscCall(PCSetType(preconditioner, PCJACOBI)); /* it takes the boundary's empty rows */
  PetscCall(KSPSetTolerances(solver, 1e-9, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetErrorIfNotConverged(solver, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(solver));
  PetscCall(KSPSolve(solver, load, u));
  PetscCall(check_solution(p, u, side));
  PetscCall(KSPDestroy(&solver));
  PetscCall(VecDestroy(&load));
  return VecDestroy(&u);
}

int main(int argc, char **argv) {
  enum { REFERENCE, COO, OURS, N_METHODS };
  const method methods[N_METHODS] = {{"MatSetValues", preallocate, assemble_by_values},
                                     {"MatSetValuesCOO", set_up_coo, assemble_by_coo},
                                     {"colorsched", set_up_colorsched, assemble_by_colorsched}};
  PetscInt side = 32;
  PetscInt repeats = 5;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-side", &side, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-repeats", &repeats, NULL));
  PetscCheck(side >= 4 && side <= 200, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "-side must be from 4 to 200");
  problem p = {.mesh = mesh_unit_cube((int32_t)side)};
  p.entries = zeros(16 * p.mesh.n_cells, sizeof *p.entries);
  p.closures = find_closures(p.mesh);
  p.dofs = sets_of(p.closures, p.mesh.n_cells, p.mesh.n_nodes);
  printf("%d cells\n", p.mesh.n_cells);

  Mat matrices[N_METHODS];
  for (int m = 0; m < N_METHODS; m++)
    PetscCall(time_method(&p, methods[m], repeats, &matrices[m]));
  for (int m = COO; m < N_METHODS; m++)
    PetscCall(compare_entries(methods[m].name, matrices[m], matrices[REFERENCE], p.mesh.n_nodes,
                              m == OURS ? 0 : 32));
  PetscCall(solve(&p, matrices[OURS], side));
  for (int m = 0; m < N_METHODS; m++)
    PetscCall(MatDestroy(&matrices[m]));
  colorsched_matrix_destroy(p.map);
  PetscCall(PetscFinalize());
  return finish();
}
