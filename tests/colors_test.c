/* How many colors, and how even. */
#include "support/plans.h"
#include "support/suite.h"

#include <stdlib.h>

static colorsched_plan_options greedy(int effort, int balance) {
  colorsched_plan_options options = options_for(COLORSCHED_GREEDY);
  options.effort = effort;
  options.balance = balance;
  return options;
}

/* Triangles around node 0, with a rim that closes. */
static sample fan(int32_t n) {
  int32_t *rows = calloc((size_t)n * 3, sizeof *rows);
  for (int32_t e = 0; rows && e < n; e++) {
    rows[3 * e + 1] = 1 + e;
    rows[3 * e + 2] = 1 + (e + 1) % n;
  }
  return (sample){.sets = colorsched_sets_fixed_i32(n, 3, rows, n + 1), .indices = rows};
}

START_TEST(effort_0_is_first_fit_in_input_order) {
  sample made = _i % 4 ? sample_lists(_i) : sample_boxes(_i);
  colorsched_plan *plan = plan_with(&made.sets, greedy(0, 0));
  colorsched_graph *graph = NULL;
  ASSERT_OK(colorsched_graph_create(&made.sets, 0, &graph, &error));
  const int32_t *color = labels_of(plan).color;
  const int64_t *offsets = colorsched_graph_offsets(graph);
  const int32_t *neighbors = colorsched_graph_neighbors(graph);
  int64_t *seen_by = calloc((size_t)made.sets.n_elements + 1, sizeof *seen_by);
  bool lowest = seen_by != NULL;
  for (int64_t e = 0; lowest && e < made.sets.n_elements; e++) {
    for (int64_t i = offsets[e]; i < offsets[e + 1] && neighbors[i] < e; i++)
      seen_by[color[neighbors[i]]] = e + 1;
    int32_t expected = 0;
    while (seen_by[expected] == e + 1)
      expected++;
    lowest = color[e] == expected;
  }
  free(seen_by);
  ck_assert(lowest);
  colorsched_graph_destroy(graph);
  colorsched_plan_destroy(plan);
  sample_free(&made);
}
END_TEST

START_TEST(known_shapes_get_their_optimum) {
  sample around = fan(200);
  sample quads = sample_grid(2, 20, false);
  ck_assert_int_eq(checked_info(&around.sets, greedy(_i, _i % 2)).colors, 200);
  ck_assert_int_eq(checked_info(&quads.sets, greedy(_i, _i % 2)).colors, 4);
  sample_free(&around);
  sample_free(&quads);
}
END_TEST

START_TEST(more_effort_is_never_worse_and_repeats) {
  sample made = _i % 2 ? sample_lists(_i) : sample_boxes(_i);
  if (made.sets.n_elements > 60)
    made.sets.n_elements = 60;
  colorsched_plan_options options =
      options_within(&made.sets, _i % 4 == 1 ? COLORSCHED_GROW : COLORSCHED_GREEDY, 12);
  for (int64_t before = INT64_MAX; options.effort <= 3; options.effort++) {
    colorsched_plan *plan = plan_with(&made.sets, options);
    colorsched_plan *again = plan_with(&made.sets, options);
    colorsched_coloring labels = labels_of(plan);
    ck_assert(obeys_rule(&made, &labels));
    ck_assert(same_labels(plan, again));
    ck_assert_int_le(info_of(plan).tile_colors, before);
    ck_assert(info_of(plan).smallest_color > 0 || !made.sets.n_elements);
    before = info_of(plan).tile_colors;
    colorsched_plan_destroy(plan);
    colorsched_plan_destroy(again);
  }
  sample_free(&made);
}
END_TEST

START_TEST(search_undoes_most_of_a_shuffle) {
  sample hexahedra = sample_grid(3, 12, true);
  ck_assert_int_ge(checked_info(&hexahedra.sets, greedy(0, 0)).colors, 15);
  ck_assert_int_le(checked_info(&hexahedra.sets, greedy(1, 0)).colors, 13);
  ck_assert_int_le(checked_info(&hexahedra.sets, greedy(2, 0)).colors, 10);
  sample_free(&hexahedra);
}
END_TEST

START_TEST(balance_evens_a_mesh_and_adds_no_color) {
  sample hexahedra = sample_grid(3, 30, true);
  colorsched_plan_info plain = checked_info(&hexahedra.sets, greedy(0, 0));
  colorsched_plan_info even = checked_info(&hexahedra.sets, greedy(0, 1));
  ck_assert_int_eq(even.colors, plain.colors);
  ck_assert_int_gt(plain.largest_color, 2 * plain.smallest_color);
  ck_assert_int_le(100 * even.largest_color, 101 * even.smallest_color);
  sample_free(&hexahedra);
}
END_TEST

START_TEST(balance_spreads_one_color_over_thousands) {
  enum { COLORS = 5000, ELEMENTS = 40 * COLORS };
  static int32_t rows[ELEMENTS];
  for (int32_t e = COLORS; e < ELEMENTS; e++)
    rows[e] = e;
  colorsched_sets sets = colorsched_sets_fixed_i32(ELEMENTS, 1, rows, ELEMENTS);
  colorsched_plan_info even = checked_info(&sets, greedy(0, 1));
  ck_assert_int_eq(even.colors, COLORS);
  ck_assert_int_le(even.largest_color - even.smallest_color, 2);
}
END_TEST

/* A quadratic method would not end. */
START_TEST(a_hub_a_chain_and_one_huge_element_plan_by_every_method) {
  enum { N = 300000 };
  colorsched_plan_options options = options_for((colorsched_method)_i);
  sample around = fan(N);
  colorsched_plan_info hub = checked_info(&around.sets, options);
  ck_assert_int_eq(hub.tile_colors, hub.tiles);

  colorsched_sets chain = around.sets; /* the rim, left open */
  chain.indices = (const int32_t *)around.indices + 1;
  chain.element_stride = 3;
  chain.arity = 2;
  chain.n_elements = N - 1;
  int64_t colors = checked_info(&chain, options).tile_colors;
  ck_assert(_i == COLORSCHED_ORDERED ? colors == N - 1 : colors <= 3);

  colorsched_sets huge = around.sets;
  huge.arity = 3 * N;
  huge.n_elements = 1;
  ck_assert_int_eq(checked_info(&huge, options).tiles, 1);
  huge.n_elements = 0;
  ck_assert_int_eq(checked_info(&huge, options).colors, 0);
  sample_free(&around);
}
END_TEST

START_TEST(tangled_hubs_get_valid_colors) {
  enum { N = 200000, ROWS = 30 };
  static int32_t rows[2 * N];
  uint64_t state = 1;
  for (int32_t i = 0; i < 2 * N; i++)
    rows[i] = (int32_t)random_below(&state, ROWS);
  colorsched_sets sets = colorsched_sets_fixed_i32(N, 2, rows, ROWS);
  colorsched_plan_info info = checked_info(&sets, greedy(_i, _i));
  ck_assert_int_lt(info.colors, 2 * info.lower_bound);
  ck_assert_int_gt(info.smallest_color, 0);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("colors", &tests);
  tcase_add_loop_test(tests, effort_0_is_first_fit_in_input_order, 0, 30);
  tcase_add_loop_test(tests, known_shapes_get_their_optimum, 0, 4);
  tcase_add_loop_test(tests, more_effort_is_never_worse_and_repeats, 0, 30);
  tcase_add_test(tests, search_undoes_most_of_a_shuffle);
  tcase_add_test(tests, balance_evens_a_mesh_and_adds_no_color);
  tcase_add_test(tests, balance_spreads_one_color_over_thousands);
  tcase_add_loop_test(tests, a_hub_a_chain_and_one_huge_element_plan_by_every_method, 0, 4);
  tcase_add_loop_test(tests, tangled_hubs_get_valid_colors, 0, 2);
  return suite;
}
