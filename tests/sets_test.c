/* Validating and counting write sets, and their conflict graph. */
#include "support/plans.h"
#include "support/suite.h"

#include <stdlib.h>
#include <sys/resource.h>

static sample any_sample(int seed) { return seed % 3 ? sample_lists(seed) : sample_boxes(seed); }

START_TEST(figures_match_a_plain_count) {
  sample made = any_sample(_i);
  struct {
    int64_t last, degree;
  } *rows = calloc((size_t)made.sets.n_rows + 1, sizeof *rows);
  if (!rows)
    abort();
  colorsched_sets_info expected = colorsched_sets_info_defaults();
  expected.elements = made.sets.n_elements;
  expected.listed_entries = made.n_entries;
  for (int64_t e = 0; e < made.sets.n_elements; e++) {
    int64_t arity = made.start[e + 1] - made.start[e];
    expected.min_arity = e == 0 || arity < expected.min_arity ? arity : expected.min_arity;
    expected.max_arity = arity > expected.max_arity ? arity : expected.max_arity;
    for (int64_t i = made.start[e]; i < made.start[e + 1]; i++) {
      int64_t row = made.row[i];
      if (row < 0 || rows[row].last == e + 1)
        continue;
      rows[row].last = e + 1;
      expected.entries++;
      expected.rows_touched += ++rows[row].degree == 1;
      expected.max_row_degree += rows[row].degree > expected.max_row_degree;
    }
  }
  free(rows);
  colorsched_sets_info info = colorsched_sets_info_defaults();
  ASSERT_OK(colorsched_sets_describe(&made.sets, &info, &error));
  ck_assert_mem_eq(&info, &expected, sizeof info);
  sample_free(&made);
}
END_TEST

#define ASSERT_REFUSED(change, status, words)                                                      \
  do {                                                                                             \
    colorsched_sets sets = good;                                                                   \
    colorsched_sets_info info = colorsched_sets_info_defaults();                                   \
    (change);                                                                                      \
    ASSERT_FAILS(colorsched_sets_describe(&sets, &info, &error), COLORSCHED_ERROR_##status,        \
                 words);                                                                           \
  } while (0)

START_TEST(bad_lists_are_refused_by_name) {
  const int64_t rows[] = {0, 1, 1, 4, 2, INT64_MIN};
  const int32_t falling[] = {0, 4, 2, 6};
  colorsched_sets good = colorsched_sets_fixed_i64(3, 2, rows, 5);
  ASSERT_REFUSED(sets.n_rows = 4, INVALID, "element 1 lists row 4");
  ASSERT_REFUSED((sets.n_rows = 3, sets.base = 1), INVALID, "element 1 lists row 4");
  ASSERT_REFUSED(sets.offsets = falling, INVALID, "offsets of element 1 fall");
  ASSERT_REFUSED(sets.offsets = falling + 1, INVALID, "offsets[0]");
  ASSERT_REFUSED(sets.n_elements = -1, INVALID, "`n_elements`");
  ASSERT_REFUSED(sets.n_elements = 1000000000000, LIMIT, "`n_elements`");
  ASSERT_REFUSED(sets.n_elements = INT32_MAX, LIMIT, "n_elements * arity");
  ASSERT_REFUSED(sets.n_rows = INT64_MAX, LIMIT, "`n_rows`");
  ASSERT_REFUSED(sets.indices = NULL, INVALID, "`indices`");
  ASSERT_REFUSED(sets.base = 2, INVALID, "`base`");
  ASSERT_REFUSED(sets.index_type = COLORSCHED_F64, INVALID, "`index_type`");
  ASSERT_REFUSED(sets.element_stride = -2, INVALID, "`element_stride`");
  ASSERT_REFUSED(sets.corner_stride = INT64_MAX, INVALID, "`corner_stride`");
  ASSERT_REFUSED(sets.points = (const double[]){0}, INVALID, "`point_dims`");
}
END_TEST

START_TEST(strict_names_the_first_skipped_index) {
  sample made = any_sample(_i);
  int64_t entry = 0;
  while (entry < made.n_entries && made.row[entry] >= 0)
    entry++;
  made.sets.strict = 1;
  colorsched_sets_info info = colorsched_sets_info_defaults();
  colorsched_error error;
  colorsched_status status = colorsched_sets_describe(&made.sets, &info, &error);
  ck_assert_int_eq(status, entry < made.n_entries ? COLORSCHED_ERROR_INVALID : COLORSCHED_OK);
  ck_assert(!status ||
            (made.start[error.element] <= entry && entry < made.start[error.element + 1]));
  if (status && !made.sets.grid_dims) {
    ck_assert_int_lt(error.row, made.sets.base);
    char words[64];
    snprintf(words, sizeof words, "lists %lld at corner %d,", (long long)error.row,
             (int)(entry - made.start[error.element]));
    ck_assert_ptr_nonnull(strstr(error.message, words));
  }
  sample_free(&made);
}
END_TEST

#define ASSERT_STRICT(call) ASSERT_FAILS(call, COLORSCHED_ERROR_INVALID, words)

/* Padding under `strict`, and indices such as the signed dofs of MFEM and of Fortran codes. */
static const struct {
  int32_t index, base, strict;
} bad_indices[] = {{-1, 0, 1}, {0, 1, 1}, {-3, 0, 0}, {-2, 0, 0}, {-1, 1, 0}, {INT32_MIN, 1, 0}};

START_TEST(a_bad_index_is_refused_wherever_sets_are_taken) {
  const int32_t indices[] = {2, 1, bad_indices[_i].index, 1};
  char words[64];
  snprintf(words, sizeof words, "element 1 lists %d at corner 0", indices[2]);
  colorsched_sets lax = colorsched_sets_fixed_i32(2, 2, indices, 3);
  lax.base = bad_indices[_i].base;
  colorsched_sets strict = lax;
  strict.strict = bad_indices[_i].strict;
  lax.on_bad_index = COLORSCHED_ON_BAD_SKIP;
  colorsched_plan *plan = plan_with(&lax, options_for(COLORSCHED_GREEDY));
  colorsched_coloring coloring = colorsched_coloring_defaults();
  ASSERT_OK(colorsched_plan_coloring(plan, &coloring, &error));
  colorsched_plan *none = NULL;
  colorsched_runner *runner = NULL;
  colorsched_matrix *matrix = NULL;
  colorsched_graph *graph = NULL;
  ASSERT_STRICT(colorsched_plan_create(&strict, NULL, &none, &error));
  ASSERT_STRICT(colorsched_plan_import(&strict, &coloring, &none, &error));
  ASSERT_STRICT(colorsched_plan_check(plan, &strict, &error));
  ASSERT_STRICT(colorsched_coloring_check(&strict, &coloring, &error));
  ASSERT_STRICT(colorsched_runner_create_from_sets(&strict, NULL, NULL, &runner, &error));
  ASSERT_STRICT(colorsched_matrix_create(&strict, NULL, NULL, &matrix, &error));
  ASSERT_STRICT(colorsched_matrix_create(&lax, &strict, NULL, &matrix, &error));
  ASSERT_STRICT(colorsched_graph_create(&strict, 0, &graph, &error));
  ASSERT_STRICT(colorsched_verify_plan(plan, &strict, NULL, NULL, &error));
  double values[4] = {0};
  double rows[3] = {0};
  _Alignas(COLORSCHED_ALIGNMENT) char workspace[256];
  ASSERT_STRICT(colorsched_fetch_rows(&strict, NULL, rows, values, NULL, &error));
  ASSERT_STRICT(colorsched_order_free_scatter(&strict, NULL, values, rows, workspace,
                                              sizeof workspace, NULL, &error));
  lax.n_rows = 2 - lax.base; /* so that the first index is skipped too */
  colorsched_plan_destroy(plan);
  plan = plan_with(&lax, options_for(COLORSCHED_GROW));
  ASSERT_OK(colorsched_verify_plan(plan, &lax, NULL, NULL, &error));
  colorsched_plan_destroy(plan);
}
END_TEST

START_TEST(bad_boxes_are_refused_by_name) {
  const int32_t centers[] = {0, 0};
  colorsched_sets good = colorsched_sets_patches_i32(1, 2, centers, (const int64_t[]){4, 9}, 2);
  ASSERT_REFUSED(sets.n_rows = 35, INVALID, "the grid has 36 cells");
  ASSERT_REFUSED(sets.grid[1] = INT64_MAX, LIMIT, "the grid has more than");
  ASSERT_REFUSED(sets.extent[1] = INT32_MAX, LIMIT, "a box has more than");
  ASSERT_REFUSED(sets.extent[1] = 0, INVALID, "axis 1");
  ASSERT_REFUSED(sets.anchor[1] = 5, INVALID, "anchor[1]");
  ASSERT_REFUSED(sets.grid_dims = 4, INVALID, "`grid_dims`");
  ASSERT_REFUSED(sets.arity = 3, INVALID, "`arity`");
}
END_TEST

START_TEST(far_boxes_wrap_or_vanish) {
  const int64_t corners[] = {INT64_MIN, INT64_MAX};
  colorsched_sets sets = colorsched_sets_patches_i32(2, 1, NULL, (const int64_t[]){8}, 1);
  sets.indices = corners;
  sets.index_type = COLORSCHED_I64;
  colorsched_sets_info info = colorsched_sets_info_defaults();
  ASSERT_OK(colorsched_sets_describe(&sets, &info, &error));
  ck_assert_int_eq(info.entries, 0);
  sets.periodic[0] = 1; /* the centers are now 0 and 7 */
  ASSERT_OK(colorsched_sets_describe(&sets, &info, &error));
  ck_assert(info.entries == 6 && info.rows_touched == 4);
}
END_TEST

static bool has_marked_row(const sample *made, int64_t element, const int64_t *mark, int64_t by) {
  for (int64_t i = made->start[element]; i < made->start[element + 1]; i++)
    if (made->row[i] >= 0 && mark[made->row[i]] == by + 1)
      return true;
  return false;
}

START_TEST(the_graph_joins_exactly_the_elements_that_share_a_row) {
  sample made = any_sample(_i);
  colorsched_graph *graph = NULL;
  ASSERT_OK(colorsched_graph_create(&made.sets, 0, &graph, &error));
  ck_assert_int_eq(colorsched_graph_vertices(graph), made.sets.n_elements);
  const int64_t *offsets = colorsched_graph_offsets(graph);
  const int32_t *neighbors = colorsched_graph_neighbors(graph);
  int64_t *mark = calloc((size_t)made.sets.n_rows + 1, sizeof *mark);
  bool same = mark && offsets[0] == 0;
  int64_t at = 0;
  for (int64_t a = 0; same && a < made.sets.n_elements; a++) {
    for (int64_t i = made.start[a]; i < made.start[a + 1]; i++)
      if (made.row[i] >= 0)
        mark[made.row[i]] = a + 1;
    for (int64_t b = 0; same && b < made.sets.n_elements; b++)
      if (b != a && has_marked_row(&made, b, mark, a)) {
        same = at < offsets[a + 1] && neighbors[at] == b;
        at++;
      }
    same &= at == offsets[a + 1];
  }
  free(mark);
  ck_assert(same);
  ck_assert_int_eq(colorsched_graph_edges(graph), at / 2);
  colorsched_graph_destroy(graph);
  ASSERT_OK(colorsched_graph_create(&made.sets, at / 2, &graph, &error));
  colorsched_graph_destroy(graph);
  if (at / 2 > 1)
    ASSERT_FAILS(colorsched_graph_create(&made.sets, at / 2 - 1, &graph, &error),
                 COLORSCHED_ERROR_LIMIT, "edges");
  sample_free(&made);
}
END_TEST

/* For the rest of this test's process. The address sanitizer reserves far more than any cap. */
static void cap_memory(rlim_t mebibytes) {
#ifndef __SANITIZE_ADDRESS__
  struct rlimit limit;
  ck_assert_int_eq(getrlimit(RLIMIT_AS, &limit), 0);
  limit.rlim_cur = mebibytes << 20;
  ck_assert_int_eq(setrlimit(RLIMIT_AS, &limit), 0);
#endif
  (void)mebibytes;
}

START_TEST(a_graph_of_a_trillion_edges_is_refused) {
  enum { WRITERS = 1500000 };
  static int32_t zeros[WRITERS];
  cap_memory(1024);
  colorsched_sets sets = colorsched_sets_fixed_i32(WRITERS, 1, zeros, 1);
  colorsched_graph *graph = NULL;
  ASSERT_FAILS(colorsched_graph_create(&sets, 0, &graph, &error), COLORSCHED_ERROR_LIMIT,
               "at least 1124999250000 edges");
}
END_TEST

/* No one row shows that nearly all of the elements meet. Listing their neighbors takes minutes. */
START_TEST(a_graph_of_many_hubs_is_refused) {
  enum { ELEMENTS = 50000, FEATURES = 32 };
  static int32_t rows[ELEMENTS * FEATURES];
  uint64_t state = 1;
  for (int32_t i = 0; i < ELEMENTS * FEATURES; i++)
    rows[i] = 2 * (i % FEATURES) + (int32_t)random_below(&state, 2);
  colorsched_sets sets = colorsched_sets_fixed_i32(ELEMENTS, FEATURES, rows, 2 * FEATURES);
  colorsched_graph *graph = NULL;
  ASSERT_FAILS(colorsched_graph_create(&sets, 700000000, &graph, &error), COLORSCHED_ERROR_LIMIT,
               "at least 9"); /* the busiest rows alone give 630 million */
}
END_TEST

START_TEST(memory_follows_the_entries_and_not_the_rows) {
  enum { ENTRIES = 200000, ROWS = 2000000000 };
  static int32_t rows[ENTRIES];
  uint64_t state = 1;
  for (int i = 0; i < ENTRIES; i++)
    rows[i] = i % 4 ? (int32_t)random_below(&state, 40000) : 39999;
  cap_memory(200);
  colorsched_sets boxes =
      colorsched_sets_patches_i32(1000, 2, rows, (const int64_t[]){40000, 40000}, 2);
  ck_assert_int_ge(checked_info(&boxes, options_for(COLORSCHED_GREEDY)).colors, 2);
  for (int i = 0; i < ENTRIES; i++)
    rows[i] *= 50000;
  colorsched_sets sets = colorsched_sets_fixed_i32(ENTRIES / 4, 4, rows, ROWS);
  for (colorsched_method method = COLORSCHED_GROW; method <= COLORSCHED_ORDERED; method++) {
    colorsched_plan_options options = options_for(method);
    options.threads = 1; /* each thread reserves a stack and a heap */
    options.granule = 1 + method % 2;
    ck_assert_int_eq(checked_info(&sets, options).rows, ROWS);
  }
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("sets", &tests);
  tcase_add_loop_test(tests, figures_match_a_plain_count, 0, 90);
  tcase_add_test(tests, bad_lists_are_refused_by_name);
  tcase_add_loop_test(tests, strict_names_the_first_skipped_index, 0, 90);
  tcase_add_loop_test(tests, a_bad_index_is_refused_wherever_sets_are_taken, 0,
                      sizeof bad_indices / sizeof *bad_indices);
  tcase_add_test(tests, bad_boxes_are_refused_by_name);
  tcase_add_test(tests, far_boxes_wrap_or_vanish);
  tcase_add_loop_test(tests, the_graph_joins_exactly_the_elements_that_share_a_row, 0, 18);
  tcase_add_test(tests, a_graph_of_a_trillion_edges_is_refused);
  tcase_add_test(tests, a_graph_of_many_hubs_is_refused);
  tcase_add_test(tests, memory_follows_the_entries_and_not_the_rows);
  return suite;
}
