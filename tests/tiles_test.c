/* How tight the tiles are, their storage order, and that threads change nothing. */
#include "plan/plan.h"
#include "support/plans.h"
#include "support/suite.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { SIDE = 24, CELLS = SIDE * SIDE * SIDE };

/* The first corner of each cell of a sample_grid. */
static double *corner_points(const sample *grid) {
  static double points[3 * CELLS];
  for (int32_t e = 0; e < CELLS; e++)
    for (int32_t axis = 0, node = ((const int32_t *)grid->indices)[8 * e]; axis < 3; axis++) {
      points[3 * e + axis] = 1e9 + node % (SIDE + 1);
      node /= SIDE + 1;
    }
  return points;
}

static const int32_t *tiles_of_sums(const colorsched_plan *plan) {
  return plan->grown_tile ? plan->grown_tile : labels_of(plan).tile;
}

static bool tiles_are_runs(const colorsched_sets *sets, colorsched_method method) {
  colorsched_plan *plan = plan_with(sets, options_for(method));
  const int32_t *tile = tiles_of_sums(plan);
  int64_t length = info_of(plan).tile_entries / sets->arity;
  bool runs = true;
  for (int64_t e = 0; e < sets->n_elements; e++)
    runs &= tile[e] == e / length;
  colorsched_plan_destroy(plan);
  return runs;
}

/* Cubes of 8^3 cells would put a row in (27/25)^3 = 1.26 tiles, and runs put it in 6.6. */
START_TEST(a_shuffled_grid_gets_full_compact_tiles) {
  sample grid = sample_grid(3, SIDE, true);
  colorsched_plan_options options = options_within(&grid.sets, COLORSCHED_GROW, 8 * 512);
  colorsched_plan_info grown = checked_info(&grid.sets, options);
  colorsched_plan_info cut = checked_info(&grid.sets, options_for(COLORSCHED_METIS));
  grid.sets.points = corner_points(&grid);
  grid.sets.point_dims = 3;
  colorsched_plan_info bisected = checked_info(&grid.sets, options);
  ck_assert_int_eq(cut.tile_entries, 8 * 512);
  ck_assert_int_eq(grown.tiles, CELLS / 512);
  ck_assert_int_eq(bisected.tiles, CELLS / 512);
  ck_assert_double_lt(grown.tiles_per_row, 1.36);
  ck_assert_double_le(cut.tiles_per_row, grown.tiles_per_row);
  ck_assert_double_lt(bisected.tiles_per_row, 1.45);

  corner_points(&grid)[3 * 7 + 1] = NAN;
  colorsched_plan *plan = NULL;
  ASSERT_FAILS(colorsched_plan_create(&grid.sets, NULL, &plan, &error), COLORSCHED_ERROR_INVALID,
               "point of element 7");
  sample_free(&grid);
}
END_TEST

START_TEST(tiles_are_runs_where_growing_gains_nothing) {
  enum { ENTRIES = 240000 };
  static int32_t rows[ENTRIES];
  uint64_t state = 1;
  for (int i = 0; i < ENTRIES; i++) /* a hub, which flat colors would not serve either */
    rows[i] = i % 100 ? (int32_t)random_below(&state, ENTRIES / 8) : 0;
  for (int arity = 1; arity <= 4; arity++) {
    colorsched_sets sets = colorsched_sets_fixed_i32(ENTRIES / arity, arity, rows, ENTRIES / 8);
    ck_assert(tiles_are_runs(&sets, COLORSCHED_GROW));
    ck_assert(tiles_are_runs(&sets, COLORSCHED_METIS));
  }
  for (int i = 0; i < ENTRIES; i++)
    rows[i] = (i + 1) / 2;
  colorsched_sets chain = colorsched_sets_fixed_i32(ENTRIES / 2, 2, rows, ENTRIES);
  ck_assert(tiles_are_runs(&chain, COLORSCHED_GROW));
}
END_TEST

START_TEST(sets_without_locality_get_the_colors_of_greedy) {
  sample sets = sample_scattered(240000 / _i, _i, 30000);
  colorsched_plan *flat = plan_with(&sets.sets, options_for(COLORSCHED_GREEDY));
  for (int m = 0; m < 2; m++) {
    colorsched_plan *plan =
        plan_with(&sets.sets, options_for(m ? COLORSCHED_METIS : COLORSCHED_GROW));
    ASSERT_OK(colorsched_plan_check(plan, &sets.sets, &error));
    ck_assert(info_of(plan).tiled);
    ck_assert_int_eq(info_of(plan).max_steps, 1);
    ck_assert_int_eq(info_of(plan).lower_bound, info_of(flat).lower_bound);
    ck_assert(!memcmp(labels_of(plan).color, labels_of(flat).color,
                      sets.sets.n_elements * sizeof(int32_t)));
    colorsched_plan_destroy(plan);
  }
  colorsched_plan_destroy(flat);
  sample_free(&sets);
}
END_TEST

static bool same_numbers(const int32_t *a, const int32_t *b, int64_t n) {
  return !memcmp(a, b, (size_t)n * sizeof *a);
}

START_TEST(a_small_mesh_gets_the_colors_of_greedy_and_keeps_its_tiles_for_sums) {
  static int32_t order[2][CELLS];
  sample grid = sample_grid(3, SIDE, _i > 0);
  if (_i == 2) {
    grid.sets.points = corner_points(&grid);
    grid.sets.point_dims = 3;
  }
  colorsched_plan *plan = plan_with(&grid.sets, options_for(COLORSCHED_GROW));
  colorsched_plan *flat = plan_with(&grid.sets, options_for(COLORSCHED_GREEDY));
  colorsched_plan *tiled = plan_with(
      &grid.sets, options_within(&grid.sets, COLORSCHED_GROW, info_of(plan).tile_entries));
  ASSERT_OK(colorsched_plan_check(plan, &grid.sets, &error));
  ck_assert_int_eq(info_of(plan).max_steps, 1);
  ck_assert_int_gt(info_of(tiled).max_steps, 1);
  ck_assert(same_numbers(plan->schedule.elements, flat->schedule.elements, CELLS));
  ck_assert(same_numbers(tiles_of_sums(plan), labels_of(tiled).tile, CELLS));
  ck_assert(info_of(plan).tiles_per_row == info_of(tiled).tiles_per_row);

  colorsched_plan *moved[2];
  ASSERT_OK(colorsched_plan_reorder(plan, order[0], NULL, &moved[0], &error));
  ASSERT_OK(colorsched_plan_reorder(tiled, order[1], NULL, &moved[1], &error));
  ck_assert(same_numbers(order[0], order[1], CELLS));
  ck_assert(same_numbers(tiles_of_sums(moved[0]), labels_of(moved[1]).tile, CELLS));
  const int32_t *color = labels_of(moved[0]).color;
  const int32_t *elements = moved[0]->schedule.elements;
  bool right = true;
  for (int32_t i = 0; i < CELLS; i++) {
    right &= color[i] == labels_of(plan).color[order[0][i]];
    right &= !i || color[elements[i - 1]] < color[elements[i]] || elements[i - 1] < elements[i];
  }
  ck_assert(right);
  colorsched_plan *all[] = {plan, flat, tiled, moved[0], moved[1]};
  for (int i = 0; i < 5; i++)
    colorsched_plan_destroy(all[i]);
  sample_free(&grid);
}
END_TEST

/* A chain with each link listed 100 times: flat colors are 200, and tiles take 400 steps. */
START_TEST(tiles_keep_their_colors_once_the_job_hides_their_steps) {
  enum { MOST = 400000, COPIES = 100 };
  static int32_t rows[MOST][2];
  for (int32_t e = 0; e < MOST; e++) {
    rows[e][0] = e / COPIES;
    rows[e][1] = e / COPIES + 1;
  }
  colorsched_sets sets = colorsched_sets_fixed_i32(MOST, 2, rows[0], MOST / COPIES + 1);
  ck_assert_int_gt(checked_info(&sets, options_for(COLORSCHED_GROW)).max_steps, 1);
  sets.n_elements = MOST / 4;
  ck_assert_int_eq(checked_info(&sets, options_for(COLORSCHED_GROW)).max_steps, 1);
}
END_TEST

/* Three slabs, of which no tile may be anything but a cube of 2^3 cells. */
START_TEST(the_tiles_of_a_grid_line_up_across_its_slabs) {
  sample grid = sample_grid(3, SIDE, false);
  colorsched_plan_info info =
      checked_info(&grid.sets, options_within(&grid.sets, COLORSCHED_GROW, 8 * 8));
  ck_assert_int_eq(info.tiles, CELLS / 8);
  ck_assert_double_eq_tol(info.tiles_per_row, pow(1.5 * SIDE / (SIDE + 1), 3), 1e-9);
  sample_free(&grid);
}
END_TEST

/* Enough tiles for every shell, from elements that are mixed, empty, padded, too large for a tile,
 * or list a row twice. */
START_TEST(eight_shells_give_one_plan_on_any_number_of_threads) {
  enum { N = 150000, ROWS = N / 5, LARGE = 40 };
  static int32_t start[N + 1];
  static int32_t rows[8 * N];
  uint64_t state = 1;
  for (int32_t e = 0, next = 0; e < N; start[++e] = next) {
    int64_t near = random_below(&state, ROWS - 4);
    for (int64_t left = e % 1000 ? random_below(&state, 8) : LARGE; left > 0; left--, next++)
      rows[next] = next % 50 ? (int32_t)(near + random_below(&state, 4)) : -1;
  }
  colorsched_sets sets = colorsched_sets_mixed_i32(N, start, rows, ROWS);
  colorsched_plan_options options = options_within(&sets, COLORSCHED_GROW, LARGE - 1);
  options.threads = 1;
  colorsched_plan *alone = plan_with(&sets, options);
  options.threads = _i;
  colorsched_plan *plan = plan_with(&sets, options);
  ASSERT_OK(colorsched_plan_check(plan, &sets, &error));
  ck_assert_int_gt(info_of(plan).max_steps, 1);
  ck_assert(same_labels(alone, plan));
  ck_assert(same_numbers(alone->flat_schedule.elements, plan->flat_schedule.elements, N));
  ck_assert(info_of(alone).tiles_per_row == info_of(plan).tiles_per_row);
  colorsched_plan_destroy(alone);
  colorsched_plan_destroy(plan);
}
END_TEST

/* On a sample_grid: over a thousand tiles, and rows with many writers. */
static colorsched_plan_options for_two_fronts(void) {
  colorsched_plan_options options = options_for(COLORSCHED_GROW);
  options.tile_entries = 8 * 12;
  options.granule = 2;
  return options;
}

START_TEST(two_fronts_leave_one_short_tile_at_most) {
  sample grid = sample_grid(3, SIDE, true);
  int32_t *rows = grid.indices;
  /* The second time, islands of 12 cells, where the search for a shell must start anew. */
  for (int32_t i = 0; _i && i < 8 * CELLS; i++)
    rows[i] = i / 8 % (CELLS / 12) * 8 + i % 8;
  colorsched_plan_info info = checked_info(&grid.sets, for_two_fronts());
  ck_assert_int_le(info.tiles, CELLS / 12 + 1);
  ck_assert_double_lt(info.tiles_per_row, _i ? 1.1 : 4.2);
  sample_free(&grid);
}
END_TEST

typedef struct permuted {
  int32_t old_element[3000];
  int32_t new_row[200000];
  int64_t start[3001];
  int64_t indices[30000];
} permuted;

static colorsched_sets permute(const sample *made, bool rows_move, permuted *to) {
  colorsched_sets sets = made->sets;
  size_t box_bytes = (size_t)sets.arity * colorsched_type_size(sets.index_type);
  for (int64_t e = 0, next = 0; e < sets.n_elements; e++) {
    int32_t old = to->old_element[e];
    if (sets.grid_dims)
      memcpy((char *)to->indices + e * box_bytes, (char *)made->indices + old * box_bytes,
             box_bytes);
    for (int64_t i = made->start[old]; !sets.grid_dims && i < made->start[old + 1]; i++)
      to->indices[next++] =
          rows_move && made->row[i] >= 0 ? to->new_row[made->row[i]] : made->row[i];
    to->start[e + 1] = next;
  }
  sets.indices = to->indices;
  return sets.grid_dims
             ? sets
             : colorsched_sets_mixed_i64(sets.n_elements, to->start, to->indices, sets.n_rows);
}

static void assert_first_touch_order(const permuted *to, int64_t n_entries, int64_t n_rows) {
  int64_t touched = 0;
  bool right = true;
  for (int64_t i = 0; i < n_entries; i++) {
    right &= to->indices[i] <= touched;
    touched += to->indices[i] == touched;
  }
  int64_t next_untouched = touched;
  for (int64_t row = 0; row < n_rows; row++)
    right &= to->new_row[row] < touched || to->new_row[row] == next_untouched++;
  ck_assert(right && next_untouched == n_rows);
}

START_TEST(reordering_keeps_the_schedule) {
  static permuted to;
  sample made = _i % 7 ? sample_lists(_i) : sample_boxes(_i);
  colorsched_plan_options options = options_within(&made.sets, (colorsched_method)(_i % 4), 100);
  options.granule = _i % 9 ? 1 : 4;
  colorsched_plan *plan = plan_with(&made.sets, options);
  colorsched_plan *reordered = NULL;
  bool pinned = made.sets.grid_dims || options.granule > 1;
  bool rows_move = !pinned && _i % 3;
  if (pinned)
    ASSERT_FAILS(colorsched_plan_reorder(plan, to.old_element, to.new_row, &reordered, &error),
                 COLORSCHED_ERROR_UNSUPPORTED, "`new_row`");
  ASSERT_OK(colorsched_plan_reorder(plan, to.old_element, rows_move ? to.new_row : NULL, &reordered,
                                    &error));
  colorsched_sets sets = permute(&made, rows_move, &to);
  ASSERT_OK(colorsched_plan_check(reordered, &sets, &error));
  if (rows_move)
    assert_first_touch_order(&to, made.n_entries, sets.n_rows);
  colorsched_coloring old = labels_of(plan);
  colorsched_coloring now = labels_of(reordered);
  const int32_t *key = now.tile ? now.tile : now.color;
  bool right = true;
  for (int64_t e = 0; e < sets.n_elements; e++) {
    int32_t was = to.old_element[e];
    right &= now.color[e] == old.color[was];
    right &= !now.tile || (now.tile[e] == old.tile[was] && now.step[e] == old.step[was]);
    right &= !e || key[e - 1] < key[e] || (key[e - 1] == key[e] && to.old_element[e - 1] < was);
  }
  ck_assert(right);
  ck_assert_int_eq(info_of(reordered).method, options.method);
  colorsched_plan_destroy(plan);
  colorsched_plan_destroy(reordered);
  sample_free(&made);
}
END_TEST

typedef struct job {
  const colorsched_sets *sets;
  colorsched_plan_options options;
  colorsched_plan *plan;
} job;

static void *plan_job(void *context) {
  job *mine = context;
  colorsched_plan_create(mine->sets, &mine->options, &mine->plan, NULL);
  return NULL;
}

START_TEST(eight_threads_at_once_get_the_plan_that_one_gets) {
  enum { JOBS = 8, WITH_POINTS = 4, TWO_FRONTS = 5 };
  sample grid = sample_grid(3, SIDE, true);
  if (_i == WITH_POINTS) {
    grid.sets.points = corner_points(&grid);
    grid.sets.point_dims = 3;
  }
  colorsched_plan_options options =
      _i == TWO_FRONTS ? for_two_fronts() : options_for((colorsched_method)(_i % WITH_POINTS));
  options.effort = options.balance = options.method != COLORSCHED_ORDERED;
  options.threads = 1;
  colorsched_plan *alone = plan_with(&grid.sets, options);
  job jobs[JOBS];
  pthread_t threads[JOBS];
  for (int i = 0; i < JOBS; i++) {
    options.threads = i;
    jobs[i] = (job){&grid.sets, options, NULL};
    ck_assert_int_eq(pthread_create(&threads[i], NULL, plan_job, &jobs[i]), 0);
  }
  for (int i = 0; i < JOBS; i++) {
    ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    ck_assert(same_labels(alone, jobs[i].plan));
    colorsched_plan_destroy(jobs[i].plan);
  }
  colorsched_plan_destroy(alone);
  sample_free(&grid);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("tiles", &tests);
  tcase_add_test(tests, a_shuffled_grid_gets_full_compact_tiles);
  tcase_add_test(tests, tiles_are_runs_where_growing_gains_nothing);
  tcase_add_loop_test(tests, sets_without_locality_get_the_colors_of_greedy, 2, 5);
  tcase_add_loop_test(tests, a_small_mesh_gets_the_colors_of_greedy_and_keeps_its_tiles_for_sums, 0,
                      3);
  tcase_add_test(tests, tiles_keep_their_colors_once_the_job_hides_their_steps);
  tcase_add_test(tests, the_tiles_of_a_grid_line_up_across_its_slabs);
  tcase_add_loop_test(tests, eight_shells_give_one_plan_on_any_number_of_threads, 7, 9);
  tcase_add_loop_test(tests, two_fronts_leave_one_short_tile_at_most, 0, 2);
  tcase_add_loop_test(tests, reordering_keeps_the_schedule, 0, 60);
  tcase_add_loop_test(tests, eight_threads_at_once_get_the_plan_that_one_gets, 0, 6);
  return suite;
}
