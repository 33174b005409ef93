/* "I need a critical section with wait and broadcast." A Gauss-Seidel sweep over a grid, for 32
 * right-hand sides at once: each unknown must wait for its earlier neighbors. And the worst case,
 * a chain in which every link waits for the one before. */
#include "../support/example.h"

enum { SIDE = 32, N_UNKNOWNS = SIDE * SIDE, STENCIL = 5, N_SYSTEMS = 32, SWEEPS = 3 };
enum { N_VALUES = N_UNKNOWNS * N_SYSTEMS };

typedef struct equations {
  int32_t *stencil; /* an unknown, then its four neighbors; -1 off the grid */
  double *weight;   /* likewise: the diagonal, then the negated couplings */
  double *b, *x;    /* N_SYSTEMS per unknown */
} equations;

static inline equations random_equations(void) {
  equations made = {(int32_t *)zeros(STENCIL * N_UNKNOWNS, sizeof(int32_t)),
                    (double *)zeros(STENCIL * N_UNKNOWNS, sizeof(double)),
                    (double *)zeros(N_VALUES, sizeof(double)),
                    (double *)zeros(N_VALUES, sizeof(double))};
  for (int i = 0; i < N_UNKNOWNS; i++) {
    const int32_t around[STENCIL] = {i, i % SIDE ? i - 1 : -1, (i + 1) % SIDE ? i + 1 : -1,
                                     i >= SIDE ? i - SIDE : -1,
                                     i + SIDE < N_UNKNOWNS ? i + SIDE : -1};
    for (int k = 0; k < STENCIL; k++) {
      made.stencil[STENCIL * i + k] = around[k];
      made.weight[STENCIL * i + k] = (k ? 0 : 4) + random_below(1000) * 1e-3;
    }
  }
  for (int i = 0; i < N_VALUES; i++)
    made.b[i] = random_below(1000) * 1e-3;
  return made;
}

/* An element lists the rows that it reads as well as the one that it writes. */
static inline colorsched_sets sweep_sets(const int32_t *stencil) {
  return colorsched_sets_fixed_i32(N_UNKNOWNS, STENCIL, stencil, N_UNKNOWNS);
}

HOST_DEVICE static inline double inverse_diagonal(equations all, int unknown) {
  return 1 / all.weight[STENCIL * unknown];
}

HOST_DEVICE static inline void relax(equations all, int unknown, int system, double inverse) {
  double sum = all.b[N_SYSTEMS * unknown + system];
  for (int k = STENCIL * unknown + 1; k < STENCIL * (unknown + 1); k++)
    if (all.stencil[k] >= 0)
      sum += all.weight[k] * all.x[N_SYSTEMS * all.stencil[k] + system];
  all.x[N_SYSTEMS * unknown + system] = sum * inverse;
}

static inline void relax_all_systems(equations all, int unknown) {
  for (int system = 0; system < N_SYSTEMS; system++)
    relax(all, unknown, system, inverse_diagonal(all, unknown));
}

/* The GPU's bits equal the host's only if neither compiler fuses multiplies and adds. */
static inline void check_sweeps(equations all, int64_t n_levels, const double *x) {
  all.x = (double *)zeros(N_VALUES, sizeof(double));
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    for (int unknown = 0; unknown < N_UNKNOWNS; unknown++)
      relax_all_systems(all, unknown);
  expect(same_bits(x, all.x, N_VALUES * sizeof *x),
         "sweeps over %d unknowns in %d levels have the serial loop's bits", N_UNKNOWNS,
         (int)n_levels);
}

/* Link i reads row i and writes row i + 1. */
static inline colorsched_sets chain_sets(int n_links) {
  int32_t *rows = (int32_t *)zeros(n_links + 1, sizeof *rows);
  for (int i = 0; i <= n_links; i++)
    rows[i] = i;
  colorsched_sets sets = colorsched_sets_fixed_i32(n_links, 2, rows, n_links + 1);
  sets.element_stride = 1;
  return sets;
}

HOST_DEVICE static inline void follow_link(int64_t *sums, int link) {
  sums[link + 1] = sums[link] + link + 1;
}

static inline void check_chain(int64_t n_links, int64_t n_levels, const int64_t *sums) {
  expect(n_levels == n_links && sums[n_links] == n_links * (n_links + 1) / 2,
         "a chain of %d levels adds up 1 to %d", (int)n_levels, (int)n_links);
}
