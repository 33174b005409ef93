/* Fails each allocation in turn. The linker routes our calls to the allocator through here. */
#include "support/hard_shapes.h"
#include "support/plans.h"
#include "support/quick_case.h"
#include "support/suite.h"

#include <stdatomic.h>
#include <stdlib.h>

static atomic_long allocations;
static atomic_long outstanding;
static long doomed = -1;

static bool may_allocate(void) { return allocations++ != doomed; }

static void *counted(void *memory) {
  outstanding += memory != NULL;
  return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t bytes);
void __real_free(void *memory);

void *__wrap_malloc(size_t bytes) { return may_allocate() ? counted(__real_malloc(bytes)) : NULL; }

void *__wrap_calloc(size_t count, size_t size) {
  return may_allocate() ? counted(__real_calloc(count, size)) : NULL;
}

void *__wrap_realloc(void *old, size_t bytes) {
  if (!old)
    return __wrap_malloc(bytes);
  return may_allocate() ? __real_realloc(old, bytes) : NULL;
}

void __wrap_free(void *memory) {
  outstanding -= memory != NULL;
  __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier)

static colorsched_status assemble_pattern(const sample *sets, colorsched_error *error) {
  colorsched_matrix *matrix = NULL;
  colorsched_status status = colorsched_matrix_create(&sets->sets, NULL, NULL, &matrix, error);
  colorsched_matrix_destroy(matrix);
  return status;
}

enum { QUICK_SEEDS = N_HARD_SEEDS + 24 }; /* the first of them */

static colorsched_status plan_and_bind(const sample *sets, int seed, colorsched_error *error) {
  colorsched_plan_options planning =
      seed >= QUICK_SEEDS ? random_quick_options(seed) : options_for((colorsched_method)(seed % 4));
  planning = options_within(&sets->sets, planning.method, 256);
  planning.threads = seed >= QUICK_SEEDS ? 3 : 0;
  planning.granule = 1 + (seed % 7 == 0);
  if (planning.method < COLORSCHED_ORDERED && sets->n_entries < 3000) {
    planning.effort = seed % 3;
    planning.balance = seed % 5 < 2;
  }
  colorsched_plan *plan = NULL;
  colorsched_status status = colorsched_plan_create(&sets->sets, &planning, &plan, error);
  colorsched_runner_options options = random_runner_options(seed);
  for (int engine = 0; !status && engine < N_FAMILIES; engine++) {
    colorsched_runner *runner = NULL;
    options.engine = (colorsched_engine)engine;
    options.uses |= engine == COLORSCHED_ENGINE_STRANDS ? COLORSCHED_USE_ASSEMBLE : 0;
    status = colorsched_runner_create(plan, &options, &runner, error);
    colorsched_runner *sharing = NULL;
    colorsched_runner_options other = random_runner_options(seed + 1);
    if (!status && engine == seed % N_FAMILIES)
      status = colorsched_runner_create_sharing(runner, plan, &other, &sharing, error);
    colorsched_runner_destroy(sharing);
    colorsched_runner_destroy(runner);
    if (status == COLORSCHED_ERROR_UNSUPPORTED)
      status = COLORSCHED_OK;
  }
  colorsched_plan_destroy(plan);
  colorsched_runner *direct = NULL;
  options.engine = COLORSCHED_ENGINE_AUTO;
  if (seed >= QUICK_SEEDS && seed % 2 && !sets->sets.grid_dims) {
    options.uses = COLORSCHED_USE_ALL;
    options.max_elements = sets->sets.n_elements + 1;
  }
  if (!status)
    status = colorsched_runner_create_from_sets(&sets->sets, &planning, &options, &direct, error);
  colorsched_runner_destroy(direct);
  return status || sets->sets.grid_dims ? status : assemble_pattern(sets, error);
}

START_TEST(a_failed_allocation_is_an_error_and_leaks_nothing) {
  sample sets = sample_any(_i);
  for (long nth = 0;; nth++) {
    colorsched_error error;
    allocations = outstanding = 0;
    doomed = nth;
    colorsched_status status = plan_and_bind(&sets, _i, &error);
    doomed = -1;
    long leaked = outstanding;
    bool reached = allocations > nth;
    ck_assert_msg(!leaked, "failing allocation %ld leaks %ld blocks", nth, leaked);
    ck_assert_msg(status == (reached ? COLORSCHED_ERROR_MEMORY : COLORSCHED_OK),
                  "failing allocation %ld gives status %d", nth, status);
    if (!reached)
      break;
    ck_assert_ptr_nonnull(strstr(error.message, "memory"));
  }
  sample_free(&sets);
}
END_TEST

START_TEST(a_run_allocates_nothing) {
  sample sets = sample_hard(SHAPE_HUB);
  colorsched_plan *plan = random_plan(&sets, COLORSCHED_GROW);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = (colorsched_engine)_i;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  scatter_case made = scatter_case_make(&sets, options, true, 1);
  long before = allocations;
  colorsched_status status = colorsched_scatter(runner, made.values, made.before, NULL, NULL);
  long during = allocations - before;
  ck_assert_int_eq(status, COLORSCHED_OK);
  ck_assert_int_eq(during, 0);
  scatter_case_free(&made);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

START_TEST(a_replan_allocates_nothing) {
  sample sets = sample_hard(SHAPE_HUB);
  colorsched_plan_options planning = options_for(_i ? COLORSCHED_QUICK : COLORSCHED_QUICK_FLAT);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.max_elements = sets.sets.n_elements;
  colorsched_sets first = sets.sets;
  first.n_elements = 1;
  colorsched_runner *runner;
  ASSERT_OK(colorsched_runner_create_from_sets(&first, &planning, &options, &runner, &error));
  long before = allocations;
  colorsched_status status = colorsched_runner_replan(runner, &sets.sets, NULL, NULL);
  long during = allocations - before;
  ck_assert_int_eq(status, COLORSCHED_OK);
  ck_assert_int_eq(during, 0);
  colorsched_runner_destroy(runner);
  sample_free(&sets);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("allocation", &tests);
  tcase_add_loop_test(tests, a_failed_allocation_is_an_error_and_leaks_nothing, 0, 2);
  tcase_add_loop_test(tests, a_failed_allocation_is_an_error_and_leaks_nothing,
                      4 * SHAPE_NO_LOCALITY, 4 * SHAPE_NO_LOCALITY + 1);
  tcase_add_loop_test(tests, a_failed_allocation_is_an_error_and_leaks_nothing, N_HARD_SEEDS,
                      QUICK_SEEDS + 8);
  tcase_add_loop_test(tests, a_run_allocates_nothing, 0, N_SCATTER_FAMILIES);
  tcase_add_loop_test(tests, a_replan_allocates_nothing, 0, 2);
  return suite;
}
