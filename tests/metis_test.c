/* What only METIS does, and how it lives with a program's signals and its own METIS. */
#include "support/inputs.h"
#include "support/plans.h"

#include <metis.h>
#include <signal.h>
#include <stdlib.h>

/* The linker sends the library's calls of METIS here. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
typedef int kway_fn(idx_t *, idx_t *, idx_t *, idx_t *, idx_t *, idx_t *, idx_t *, idx_t *,
                    real_t *, real_t *, idx_t *, idx_t *, idx_t *);
kway_fn __real_METIS_PartGraphKway, __wrap_METIS_PartGraphKway;
int __real_METIS_SetDefaultOptions(idx_t *options);
int __wrap_METIS_SetDefaultOptions(idx_t *options);

static enum { AS_IT_IS, WIDE, TERMINATED } metis;

int __wrap_METIS_SetDefaultOptions(idx_t *options) {
  if (metis == WIDE)
    memset(options, -1, METIS_NOPTIONS * sizeof(int64_t));
  return __real_METIS_SetDefaultOptions(options);
}

static void narrow(void *indices, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    int64_t index = 0;
    memcpy(&index, (int64_t *)indices + i, sizeof index);
    memcpy((idx_t *)indices + i, &(idx_t){(idx_t)index}, sizeof(idx_t));
  }
}

int __wrap_METIS_PartGraphKway(idx_t *n, idx_t *constraints, idx_t *start, idx_t *neighbors,
                               idx_t *weights, idx_t *sizes, idx_t *edge_weights, idx_t *parts,
                               real_t *shares, real_t *slack, idx_t *options, idx_t *cut,
                               idx_t *part) {
  if (metis == TERMINATED)
    return METIS_ERROR; /* as after METIS's own handler has taken the signal */
  if (metis == WIDE) {
    narrow(n, 1);
    narrow(constraints, 1);
    narrow(parts, 1);
    narrow(options, METIS_NOPTIONS);
    narrow(start, *n + 1);
    narrow(weights, *n);
    narrow(neighbors, start[*n]);
    narrow(edge_weights, start[*n]);
  }
  int result = __real_METIS_PartGraphKway(n, constraints, start, neighbors, weights, sizes,
                                          edge_weights, parts, shares, slack, options, cut, part);
  for (int64_t v = *n - 1; metis == WIDE && v >= 0; v--)
    memcpy(part + 2 * v, &(int64_t){part[v]}, sizeof(int64_t));
  return result;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

START_TEST(a_64_bit_metis_gives_the_same_plan) {
  colorsched_input *mesh = input_at("datasets/holes-small.msh");
  const colorsched_sets *sets = colorsched_input_sets(mesh);
  colorsched_plan *usual = plan_with(sets, options_for(COLORSCHED_METIS));
  colorsched_plan *grown =
      plan_with(sets, options_within(sets, COLORSCHED_GROW, info_of(usual).tile_entries));
  metis = WIDE;
  colorsched_plan *wide = plan_with(sets, options_for(COLORSCHED_METIS));
  ck_assert(same_labels(usual, wide) && !same_labels(usual, grown));
  colorsched_plan_destroy(grown);
  colorsched_plan_destroy(usual);
  colorsched_plan_destroy(wide);
  colorsched_input_destroy(mesh);
}
END_TEST

static volatile sig_atomic_t received;

static void receive(int number) { received = number; }

START_TEST(a_sigterm_that_metis_took_reaches_the_program) {
  sample grid = sample_grid(3, 20, true);
  colorsched_plan_options options = options_for(COLORSCHED_METIS);
  colorsched_plan *plan = NULL;
  signal(SIGTERM, receive);
  metis = TERMINATED;
  ASSERT_FAILS(colorsched_plan_create(&grid.sets, &options, &plan, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "interrupted");
  ck_assert_int_eq(received, SIGTERM);
  sample_free(&grid);
}
END_TEST

/* Pairs of particles on a ring, with 120 neighbors each. */
START_TEST(metis_leaves_a_dense_graph_to_the_grower) {
  enum { PARTICLES = 1000, REACH = 60 };
  static int32_t rows[PARTICLES * REACH][2];
  for (int32_t e = 0; e < PARTICLES * REACH; e++) {
    rows[e][0] = e / REACH;
    rows[e][1] = (e / REACH + 1 + e % REACH) % PARTICLES;
  }
  colorsched_sets sets = colorsched_sets_fixed_i32(PARTICLES * REACH, 2, rows[0], PARTICLES);
  colorsched_plan *grown = plan_with(&sets, options_within(&sets, COLORSCHED_GROW, 2048));
  colorsched_plan *cut = plan_with(&sets, options_for(COLORSCHED_METIS));
  ck_assert(same_labels(cut, grown));
  colorsched_plan_destroy(grown);
  colorsched_plan_destroy(cut);
}
END_TEST

static void ignore_signal(int number, siginfo_t *info, void *context) {
  (void)number, (void)info, (void)context;
}

START_TEST(metis_leaves_rand_and_signals_as_they_were) {
  sample grid = sample_grid(2, 60, true);
  struct sigaction ours = {.sa_sigaction = ignore_signal, .sa_flags = SA_SIGINFO};
  struct sigaction before;
  ck_assert_int_eq(sigaction(SIGTERM, &ours, &before), 0);
  srand(7);
  int expected = rand();
  srand(7);
  colorsched_plan *cut = plan_with(&grid.sets, options_for(COLORSCHED_METIS));
  ck_assert_int_eq(rand(), expected);
  ck_assert_int_eq(sigaction(SIGTERM, &before, &ours), 0);
  ck_assert(ours.sa_sigaction == ignore_signal && ours.sa_flags & SA_SIGINFO);
  colorsched_plan *grown =
      plan_with(&grid.sets, options_within(&grid.sets, COLORSCHED_GROW, info_of(cut).tile_entries));
  ck_assert_msg(!same_labels(cut, grown), "METIS did not run");
  colorsched_plan_destroy(cut);
  colorsched_plan_destroy(grown);
  sample_free(&grid);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("METIS", &tests);
  tcase_add_test(tests, a_64_bit_metis_gives_the_same_plan);
  tcase_add_test(tests, a_sigterm_that_metis_took_reaches_the_program);
  tcase_add_test(tests, metis_leaves_a_dense_graph_to_the_grower);
  tcase_add_test(tests, metis_leaves_rand_and_signals_as_they_were);
  return suite;
}
