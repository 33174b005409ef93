/* The other ways to make a runner: from sets, on another's tables, and in the caller's memory. Each
 * must give the bits of a runner that is made plainly. */
#include "runner/runner.h"
#include "support/cards.h"
#include "support/hard_shapes.h"
#include "support/plans.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static colorsched_runner_options repeating_options(const sample *sets, uint64_t seed) {
  colorsched_runner_options options = random_runner_options(seed);
  if (options.width * (sets->n_entries + sets->sets.n_rows) > 500000)
    options.width = 3;
  options.engine = (colorsched_engine)random_below(&seed, COLORSCHED_ENGINE_ATOMIC);
  options.uses = COLORSCHED_USE_SCATTER | random_below(&seed, COLORSCHED_USE_ALL + 1);
  return options;
}

static void assert_same_result(const scatter_case *made, void *result, void *expected) {
  ck_assert(!memcmp(result, expected, made->out_bytes));
  free(result);
  free(expected);
}

/* Destroys both. */
static void assert_alike(const sample *sets, colorsched_runner *runner, colorsched_runner *plain) {
  colorsched_runner_info info = runner_info_of(runner);
  colorsched_runner_info plain_info = runner_info_of(plain);
  ck_assert_pstr_eq(info.scatter_engine_name, plain_info.scatter_engine_name);
  ck_assert_pstr_eq(info.accumulate_engine_name, plain_info.accumulate_engine_name);
  ck_assert_pstr_eq(info.for_each_engine_name, plain_info.for_each_engine_name);
  scatter_case made = scatter_case_make(sets, plain->options, false, 1);
  assert_same_result(&made, scatter_case_run(&made, runner, 0), scatter_case_run(&made, plain, 0));
  if (info.accumulate_engine && made.options.uses & COLORSCHED_USE_ACCUMULATE)
    assert_same_result(&made, scatter_case_accumulate(&made, runner),
                       scatter_case_accumulate(&made, plain));
  scatter_case_free(&made);
  colorsched_runner_destroy(runner);
  colorsched_runner_destroy(plain);
}

START_TEST(a_runner_from_sets_is_the_runner_of_their_plan) {
  sample sets = _i % 10 == 9 ? sample_scattered(9000, 2 + _i % 3, 2000) : sample_any(_i);
  uint64_t state = _i;
  colorsched_plan_options planning =
      options_within(&sets.sets, _i % 2 ? COLORSCHED_GROW : (colorsched_method)(_i / 2 % 4),
                     4 << random_below(&state, 9));
  planning.granule = 1 + (_i % 7 == 0);
  colorsched_plan *plan = plan_with(&sets.sets, planning);
  colorsched_runner_options options = repeating_options(&sets, _i);
  colorsched_runner *plain = runner_if_supported(plan, &options);
  colorsched_runner *direct = NULL;
  ck_assert_int_eq(
      colorsched_runner_create_from_sets(&sets.sets, &planning, &options, &direct, NULL),
      plain ? COLORSCHED_OK : COLORSCHED_ERROR_UNSUPPORTED);
  if (plain)
    assert_alike(&sets, direct, plain);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

/* The grown tiles are in neither the labels nor a plan file, so they must come back by themselves.
 */
START_TEST(a_saved_plan_of_flat_colors_gives_the_same_sums) {
  sample sets = sample_scattered(200000 / _i, _i, 8000);
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  ck_assert_int_eq(info_of(plan).max_steps, 1);
  char path[] = "/tmp/colorsched-sharing-XXXXXX";
  ck_assert(!close(mkstemp(path)));
  colorsched_plan *loaded = NULL;
  ASSERT_OK(colorsched_plan_save(plan, path, &error));
  ASSERT_OK(colorsched_plan_load(path, &sets.sets, &loaded, &error));
  remove(path);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = COLORSCHED_ENGINE_TILES;
  options.uses = COLORSCHED_USE_SCATTER;
  colorsched_runner *direct = NULL;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets.sets, NULL, &options, &direct, &error));
  assert_alike(&sets, direct, runner_if_supported(plan, &options));
  assert_alike(&sets, runner_if_supported(loaded, &options), runner_if_supported(plan, &options));
  colorsched_plan_destroy(loaded);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

static const struct effort {
  uint64_t uses;
  colorsched_engine family;
  bool boxes;
  bool tiles;
  bool colors;
} efforts[] = {{COLORSCHED_USE_SCATTER, COLORSCHED_ENGINE_AUTO, true, false, false},
               {COLORSCHED_USE_SCATTER, COLORSCHED_ENGINE_GATHER, false, false, false},
               {COLORSCHED_USE_ACCUMULATE, COLORSCHED_ENGINE_ATOMIC, false, false, false},
               {COLORSCHED_USE_SCATTER | COLORSCHED_USE_ACCUMULATE, COLORSCHED_ENGINE_AUTO, false,
                true, false},
               {COLORSCHED_USE_SCATTER, COLORSCHED_ENGINE_COLORS, false, true, false},
               {COLORSCHED_USE_EXCLUSIVE, COLORSCHED_ENGINE_AUTO, false, true, true}};

START_TEST(a_runner_from_sets_plans_only_what_it_reads) {
  sample sets = efforts[_i].boxes ? sample_boxes(5) : sample_grid(3, 12, true);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = efforts[_i].family;
  options.uses = efforts[_i].uses;
  table_source source = {0};
  colorsched_runner *runner = NULL;
  colorsched_plan_options planning = options_for(COLORSCHED_GROW);
  ASSERT_OK(source_from_sets(&source, &sets.sets, &planning, &error));
  ASSERT_OK(runner_create(&source, NULL, &options, NULL, &runner, &error));
  ck_assert_int_eq(source.draft.tiles.n > 0, efforts[_i].tiles);
  ck_assert_int_eq(source.draft.plan->info.colors > 0, efforts[_i].colors);
  source_free(&source);
  colorsched_runner_destroy(runner);
  sample_free(&sets);
}
END_TEST

START_TEST(a_sharing_runner_is_the_plain_runner_and_outlives_the_other) {
  sample sets = sample_any(_i);
  colorsched_plan *plan = random_plan(&sets, _i);
  colorsched_runner_options first = repeating_options(&sets, _i);
  colorsched_runner_options second = repeating_options(&sets, ~(uint64_t)_i);
  colorsched_runner *other = runner_if_supported(plan, &first);
  colorsched_runner *plain = runner_if_supported(plan, &second);
  if (other && plain) {
    colorsched_runner *sharing = NULL;
    colorsched_runner *twin = NULL;
    ASSERT_OK(colorsched_runner_create_sharing(other, plan, &second, &sharing, &error));
    colorsched_runner_destroy(other);
    ASSERT_OK(colorsched_runner_create_sharing(sharing, NULL, NULL, &twin, &error));
    colorsched_runner_destroy(sharing);
    assert_alike(&sets, twin, plain);
  } else {
    colorsched_runner_destroy(other);
    colorsched_runner_destroy(plain);
  }
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

typedef struct ledger {
  int64_t bytes;
  int calls_left; /* until it fails; negative for never */
  size_t misalignment;
} ledger;

static void *take(void *context, size_t bytes) {
  ledger *books = context;
  char *memory = books->calls_left-- ? malloc(bytes + books->misalignment) : NULL;
  books->bytes += memory ? (int64_t)bytes : 0;
  return memory ? memset(memory + books->misalignment, 0x5a, bytes) : NULL;
}

static void give_back(void *context, void *memory, size_t bytes) {
  ledger *books = context;
  books->bytes -= (int64_t)bytes;
  free((char *)memory - books->misalignment);
}

static colorsched_runner_options counted_by(ledger *books) {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = COLORSCHED_ENGINE_TILES;
  options.threads = 2;
  options.allocate = take;
  options.release = give_back;
  options.allocator_context = books;
  return options;
}

START_TEST(a_second_width_takes_only_scratch_from_the_allocator) {
  sample sets = sample_grid(3, 12, true);
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  ledger books = {.calls_left = -1};
  colorsched_runner_options options = counted_by(&books);
  colorsched_runner *narrow = runner_if_supported(plan, &options);
  colorsched_runner_info info = runner_info_of(narrow);
  int64_t before = books.bytes;
  ck_assert_int_ge(before, info.table_bytes + info.scratch_bytes);
  options.width = 3;
  options.type = COLORSCHED_F32;
  colorsched_runner *wide = NULL;
  ASSERT_OK(colorsched_runner_create_sharing(narrow, NULL, &options, &wide, &error));
  ck_assert_int_eq(books.bytes - before, runner_info_of(wide).scratch_bytes);
  ck_assert_int_eq(runner_info_of(wide).table_bytes, info.table_bytes);
  colorsched_runner_destroy(narrow);
  options.allocate = NULL;
  options.release = NULL;
  assert_alike(&sets, wide, runner_if_supported(plan, &options));
  ck_assert_int_eq(books.bytes, 0);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

START_TEST(a_failing_allocator_is_an_error_and_gets_all_back) {
  sample sets = sample_grid(3, 12, true);
  ledger books = {.calls_left = -1, .misalignment = 4};
  colorsched_runner_options options = counted_by(&books);
  colorsched_runner *runner = NULL;
  ASSERT_FAILS(colorsched_runner_create_from_sets(&sets.sets, NULL, &options, &runner, &error),
               COLORSCHED_ERROR_INVALID, "aligned");
  for (int calls = 0; !runner; calls++) {
    ck_assert_int_eq(books.bytes, 0);
    books = (ledger){.calls_left = calls};
    colorsched_status status =
        colorsched_runner_create_from_sets(&sets.sets, NULL, &options, &runner, NULL);
    ck_assert_int_eq(status, books.calls_left < 0 ? COLORSCHED_ERROR_MEMORY : COLORSCHED_OK);
  }
  colorsched_runner_destroy(runner);
  ck_assert_int_eq(books.bytes, 0);
  sample_free(&sets);
}
END_TEST

START_TEST(the_callers_scratch_serves_whatever_it_held) {
  sample sets = sample_any(_i);
  colorsched_plan *plan = random_plan(&sets, _i);
  colorsched_runner_options options = repeating_options(&sets, _i);
  colorsched_runner *plain = runner_if_supported(plan, &options);
  if (plain) {
    options.caller_scratch = 1;
    colorsched_runner *runner = runner_if_supported(plan, &options);
    size_t bytes = runner_info_of(runner).scratch_bytes;
    void *scratch = bytes ? malloc(bytes) : NULL;
    if (scratch)
      ASSERT_OK(colorsched_runner_set_scratch(runner, memset(scratch, 0xff, bytes), bytes, &error));
    assert_alike(&sets, runner, plain);
    free(scratch);
  }
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

START_TEST(misuse_is_named) {
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  sample sets = sample_hard(SHAPE_HUB);
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  colorsched_plan *another = plan_with(&sets.sets, options_for(COLORSCHED_GREEDY));
  colorsched_runner_options options = colorsched_runner_defaults();
  options.uses = COLORSCHED_USE_SCATTER;
  colorsched_runner *owner = runner_if_supported(plan, &options);
  colorsched_runner *runner = NULL;
  static _Alignas(COLORSCHED_ALIGNMENT) double room[4000];
  ASSERT_FAILS(colorsched_runner_set_scratch(owner, room, sizeof room, &error), invalid,
               "caller_scratch");
  ASSERT_FAILS(colorsched_runner_create_sharing(NULL, plan, NULL, &runner, &error), invalid,
               "`other`");
  ASSERT_FAILS(colorsched_runner_create_sharing(owner, another, NULL, &runner, &error),
               COLORSCHED_ERROR_STALE, "`plan`");
  ASSERT_FAILS(colorsched_runner_create_from_sets(NULL, NULL, NULL, &runner, &error), invalid,
               "`sets`");
  options.engine = COLORSCHED_ENGINE_TILES;
  ASSERT_FAILS(colorsched_runner_create_sharing(owner, NULL, &options, &runner, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "pass its plan");
  options.device = COLORSCHED_CUDA;
  ASSERT_FAILS(colorsched_runner_create_sharing(owner, plan, &options, &runner, &error), invalid,
               "`device`");
  options = colorsched_runner_defaults();
  options.release = give_back;
  ASSERT_FAILS(colorsched_runner_create(plan, &options, &runner, &error), invalid, "`allocate`");
  options.release = NULL;
  options.caller_scratch = 1;
  ASSERT_OK(colorsched_verify_plan(plan, &sets.sets, &options, NULL, &error));
  options.uses = COLORSCHED_USE_SCATTER;
  runner = runner_if_supported(plan, &options);
  ASSERT_FAILS(colorsched_runner_set_scratch(runner, room, 8, &error), invalid, "has 8 bytes");
  ASSERT_FAILS(colorsched_runner_set_scratch(runner, room + 1, sizeof room - 8, &error), invalid,
               "aligned");
  ASSERT_FAILS(colorsched_scatter(runner, room, room, NULL, &error), invalid, "set_scratch");
  colorsched_runner_destroy(runner);
  colorsched_runner_destroy(owner);
  colorsched_plan_destroy(another);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

typedef struct errand {
  const colorsched_runner *other;
  const scatter_case *made;
  bool right;
} errand;

static void *share_and_run(void *context) {
  errand *job = context;
  const scatter_case *made = job->made;
  void *out = malloc(made->out_bytes);
  job->right = out;
  for (int run = 0; job->right && run < 20; run++) {
    colorsched_runner *runner = NULL;
    job->right = !colorsched_runner_create_sharing(job->other, NULL, NULL, &runner, NULL) &&
                 !colorsched_scatter(runner, made->values,
                                     memcpy(out, made->before, made->out_bytes), NULL, NULL) &&
                 !memcmp(out, made->serial, made->out_bytes);
    colorsched_runner_destroy(runner);
  }
  free(out);
  return NULL;
}

START_TEST(threads_run_at_once_on_one_set_of_tables) {
  enum { N_THREADS = 4 };
  sample sets = sample_hard(SHAPE_NO_LOCALITY);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = COLORSCHED_ENGINE_TILES;
  options.threads = 1;
  colorsched_runner *other = NULL;
  ASSERT_OK(colorsched_runner_create_from_sets(&sets.sets, NULL, &options, &other, &error));
  pthread_t threads[N_THREADS];
  scatter_case cases[N_THREADS];
  errand errands[N_THREADS];
  for (int t = 0; t < N_THREADS; t++) {
    cases[t] = scatter_case_make(&sets, options, true, t);
    errands[t] = (errand){other, &cases[t], false};
    ck_assert(!pthread_create(&threads[t], NULL, share_and_run, &errands[t]));
  }
  for (int t = 0; t < N_THREADS; t++) {
    ck_assert(!pthread_join(threads[t], NULL) && errands[t].right);
    scatter_case_free(&cases[t]);
  }
  colorsched_runner_destroy(other);
  sample_free(&sets);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("sharing", &tests);
  tcase_add_loop_test(tests, a_runner_from_sets_is_the_runner_of_their_plan, 0, 200);
  tcase_add_loop_test(tests, a_runner_from_sets_plans_only_what_it_reads, 0,
                      sizeof efforts / sizeof *efforts);
  tcase_add_loop_test(tests, a_sharing_runner_is_the_plain_runner_and_outlives_the_other, 0, 120);
  tcase_add_test(tests, a_second_width_takes_only_scratch_from_the_allocator);
  tcase_add_test(tests, a_failing_allocator_is_an_error_and_gets_all_back);
  tcase_add_loop_test(tests, the_callers_scratch_serves_whatever_it_held, 0, 60);
  tcase_add_loop_test(tests, a_saved_plan_of_flat_colors_gives_the_same_sums, 2, 5);
  tcase_add_test(tests, misuse_is_named);
  tcase_add_test(tests, threads_run_at_once_on_one_set_of_tables);
  return suite;
}
