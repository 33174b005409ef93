/* A plan's own calls from C, on the CPU. */
#include "support/calls_case.h"
#include "support/plans.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

START_TEST(one_plan_serves_every_scatter) { assert_own_scatters_agree(COLORSCHED_CPU, _i); }
END_TEST

START_TEST(a_resident_plan_is_that_of_the_host) { assert_resident_plan_agrees(COLORSCHED_CPU, _i); }
END_TEST

typedef struct counting {
  sample sets;
  colorsched_plan *plan;
  double *y;
  int64_t stray_row; /* the first element adds to it too, unless it is negative */
  atomic_int highest_thread;
} counting;

static counting counting_on(sample sets) {
  return (counting){sets, plan_with(&sets.sets, options_for(COLORSCHED_GROW)),
                    calloc(sets.sets.n_rows + 1, sizeof(double)), .stray_row = -1};
}

static void assert_counts(const counting *job, const double *y, int times) {
  double *expected = calloc(job->sets.sets.n_rows + 1, sizeof *expected);
  for (int64_t i = 0; i < job->sets.n_entries; i++)
    if (job->sets.row[i] >= 0)
      expected[job->sets.row[i]] += times;
  ck_assert_mem_eq(y, expected, job->sets.sets.n_rows * sizeof *y);
  free(expected);
}

static void end_counting(counting *job) {
  colorsched_plan_destroy(job->plan);
  sample_free(&job->sets);
  free(job->y);
}

static int fill_ones(void *context, const int32_t *elements, int32_t n, void *values, int thread) {
  counting *job = context;
  double *next = values;
  if (thread > job->highest_thread)
    job->highest_thread = thread;
  for (int32_t i = 0; i < n; i++) {
    for (int64_t at = job->sets.start[elements[i]]; at < job->sets.start[elements[i] + 1]; at++)
      *next++ = 1;
    if (!elements[i] && job->stray_row >= 0)
      job->y[job->stray_row]++;
  }
  return 0;
}

static int add_ones(void *context, const int32_t *elements, int32_t n, int thread) {
  counting *job = context;
  (void)thread;
  for (int32_t i = 0; i < n; i++) {
    for (int64_t at = job->sets.start[elements[i]]; at < job->sets.start[elements[i] + 1]; at++)
      if (job->sets.row[at] >= 0)
        job->y[job->sets.row[at]]++;
    if (!elements[i] && job->stray_row >= 0)
      job->y[job->stray_row]++;
  }
  return 0;
}

START_TEST(callbacks_run_and_pass_their_check) {
  counting job = counting_on(_i % 3 ? sample_lists(_i) : sample_boxes(_i));
  colorsched_output out = colorsched_output_f64(job.y, 1);
  colorsched_written y = colorsched_written_rows(job.y, COLORSCHED_F64, 1);
  ASSERT_OK(colorsched_plan_accumulate(job.plan, &out, fill_ones, &job, &error));
  ASSERT_OK(colorsched_plan_verify_accumulate(job.plan, &out, fill_ones, &job, &error));
  ASSERT_OK(colorsched_plan_verify_update(job.plan, &y, 1, add_ones, &job, &error));
  ASSERT_OK(colorsched_plan_update(job.plan, add_ones, &job, &error));
  assert_counts(&job, job.y, 2);
  end_counting(&job);
}
END_TEST

START_TEST(the_check_finds_a_stray_write) {
  counting job = counting_on(sample_grid(2, 10, false));
  colorsched_output out = colorsched_output_f64(job.y, 1);
  colorsched_written y = colorsched_written_rows(job.y, COLORSCHED_F64, 1);
  job.stray_row = 77;
  ASSERT_FAILS(colorsched_plan_verify_accumulate(job.plan, &out, fill_ones, &job, &error),
               COLORSCHED_ERROR_CONFLICT, "77");
  ASSERT_FAILS(colorsched_plan_verify_update(job.plan, &y, 1, add_ones, &job, &error),
               COLORSCHED_ERROR_CONFLICT, "77");
  assert_counts(&job, job.y, 0);
  end_counting(&job);
}
END_TEST

/* Makes the very call that it is in the middle of. */
static int fill_and_call_again(void *context, const int32_t *elements, int32_t n, void *values,
                               int thread) {
  counting *job = context;
  colorsched_output out = colorsched_output_f64(job->y, 1);
  out.threads = 1;
  for (int32_t i = 0; i < n; i++)
    if (!elements[i] && colorsched_plan_accumulate(job->plan, &out, fill_ones, job, NULL))
      return 1;
  return fill_ones(context, elements, n, values, thread);
}

START_TEST(a_callback_may_call_the_plan) {
  counting job = counting_on(sample_grid(2, 10, false));
  double outer[121] = {0};
  colorsched_output out = colorsched_output_f64(outer, 1);
  out.threads = 1;
  ASSERT_OK(colorsched_plan_accumulate(job.plan, &out, fill_and_call_again, &job, &error));
  assert_counts(&job, outer, 1);
  assert_counts(&job, job.y, 1);
  end_counting(&job);
}
END_TEST

enum { CALLS_PER_THREAD = 20 };

static void *accumulate_often(void *context) {
  counting *job = context;
  colorsched_output out = colorsched_output_f64(job->y, 1);
  for (int call = 0; call < CALLS_PER_THREAD; call++)
    colorsched_plan_accumulate(job->plan, &out, fill_ones, job, NULL);
  return NULL;
}

START_TEST(threads_take_turns) {
  counting job = counting_on(sample_grid(2, 100, true));
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    pthread_create(threads + i, NULL, accumulate_often, &job);
  for (int i = 0; i < 4; i++)
    pthread_join(threads[i], NULL);
  assert_counts(&job, job.y, 4 * CALLS_PER_THREAD);
  end_counting(&job);
}
END_TEST

START_TEST(calls_follow_the_default_of_openmp) {
  counting job = counting_on(sample_grid(2, 300, true));
  colorsched_output out = colorsched_output_f64(job.y, 1);
  int usual = omp_get_max_threads();
  for (int threads = 8; threads; threads /= 8) {
    omp_set_num_threads(threads);
    job.highest_thread = 0;
    ASSERT_OK(colorsched_plan_accumulate(job.plan, &out, fill_ones, &job, &error));
    ck_assert_int_lt(job.highest_thread, threads);
  }
  omp_set_num_threads(usual);
  end_counting(&job);
}
END_TEST

START_TEST(slips_are_refused) {
  counting job = counting_on(sample_grid(2, 2, false));
  double values[16] = {0};
  colorsched_output out = colorsched_output_f64(job.y, 1);
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  ASSERT_FAILS(colorsched_plan_scatter(NULL, values, &out, NULL, &error), invalid, "`plan`");
  ASSERT_FAILS(colorsched_plan_scatter(job.plan, NULL, &out, NULL, &error), invalid, "`values`");
  ASSERT_FAILS(colorsched_plan_scatter(job.plan, values, NULL, NULL, &error), invalid, "`out`");
  ASSERT_FAILS(colorsched_plan_scatter(job.plan, values, &out, values, &error), invalid,
               "has a stream, but `out` lies in host memory");
  ASSERT_FAILS(colorsched_plan_accumulate(job.plan, &out, NULL, NULL, &error), invalid, "`fill`");
  out.engine = COLORSCHED_ENGINE_ATOMIC;
  ASSERT_FAILS(colorsched_sets_scatter(&job.sets.sets, values, &out, NULL, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "`engine`");
  out.width = 0;
  ASSERT_FAILS(colorsched_plan_scatter(job.plan, values, &out, NULL, &error), invalid, "`width`");
  end_counting(&job);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("calls", &tests);
  tcase_add_loop_test(tests, one_plan_serves_every_scatter, 0, 40);
  tcase_add_loop_test(tests, a_resident_plan_is_that_of_the_host, 0, 40);
  tcase_add_loop_test(tests, callbacks_run_and_pass_their_check, 0, 24);
  tcase_add_test(tests, the_check_finds_a_stray_write);
  tcase_add_test(tests, a_callback_may_call_the_plan);
  tcase_add_test(tests, threads_take_turns);
  tcase_add_test(tests, calls_follow_the_default_of_openmp);
  tcase_add_test(tests, slips_are_refused);
  return suite;
}
