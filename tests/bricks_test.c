/* Structured grids: their detection, and the seams of their bricks. */
#include "engines/gather/gather.h"
#include "sets/grid.h"
#include "support/cards.h"
#include "support/plans.h"
#include "support/random_sets.h"
#include "support/suite.h"

#include <stdlib.h>

static bool is_grid(const sample *sets, colorsched_detail_grid *grid) {
  pool memory = {0};
  lists listed;
  ASSERT_OK(lists_from_sets(&sets->sets, &memory, &listed, &error));
  bool found = find_grid_on_host(&listed, 3, grid);
  pool_free(&memory);
  return found;
}

START_TEST(a_grid_is_found_until_one_index_changes) {
  sample sets = sample_structured(_i);
  colorsched_detail_grid grid;
  ck_assert(is_grid(&sets, &grid));
  ck_assert_int_eq(grid.cells[0] * grid.cells[1] * grid.cells[2], sets.sets.n_elements);
  for (int corner = 0; corner < sets.sets.arity; corner++) {
    int32_t shift = grid.corner_shift[corner];
    ck_assert_int_eq(sets.row[corner], grid.first_row + grid.corner_row[corner]);
    ck_assert_int_eq(grid.corner_row[corner],
                     colorsched_detail_grid_point(&grid, shift & 1, shift >> 1 & 1, shift >> 2));
  }
  uint64_t state = _i;
  int64_t changed = _i % 2 ? random_below(&state, sets.n_entries) : random_below(&state, 8);
  sets.row[changed] = _i % 4 < 2 ? -1 : (sets.row[changed] + 1) % sets.sets.n_rows;
  ck_assert(!is_grid(&sets, &grid));
  sample_free(&sets);
}
END_TEST

/* Counts each row's writers as the GPU would: by brick, then through the seams' table. */
static void count_by_bricks(const colorsched_detail_bricks *bricks, int64_t arity, int32_t *scratch,
                            int32_t *rows) {
  for (int32_t number = 0; number < bricks->n_bricks; number++) {
    colorsched_detail_brick brick = colorsched_detail_brick_at(bricks, number);
    for (int32_t cell = 0; cell < brick.cells[0] * brick.cells[1] * brick.cells[2]; cell++)
      for (int32_t corner = 0; corner < arity; corner++) {
        int32_t line = cell / brick.cells[0];
        int32_t target = colorsched_detail_brick_target(
            bricks, &brick, cell % brick.cells[0] + corner % 2, line % brick.cells[1] + corner / 4,
            line / brick.cells[1] + corner / 2 % 2);
        (*(target < 0 ? &scratch[~target] : &rows[target]))++;
      }
  }
  const colorsched_detail_level *level = &bricks->seams.gather.levels[0];
  for (int32_t r = 0; r < level->n_rows; r++)
    for (int32_t j = level->slice_start[r / SLICE]; j < level->slice_start[r / SLICE + 1]; j++)
      if (level->sources[j * SLICE + r % SLICE] >= 0)
        rows[level->targets[r]] += scratch[level->sources[j * SLICE + r % SLICE]];
}

START_TEST(bricks_and_seams_reach_each_row_once_per_writer) {
  sample sets = sample_structured(_i);
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  colorsched_runner_options options = colorsched_runner_defaults();
  colorsched_runner *runner = runner_for_card(plan, &options, SM_90_SHARED);
  ck_assert_str_eq(way_of(runner, COLORSCHED_DETAIL_ACCUMULATE), "bricks");
  const colorsched_detail_bricks bricks =
      *(const colorsched_detail_bricks *)call_of(runner, COLORSCHED_DETAIL_ACCUMULATE)->tables;
  pool memory = {0};
  ck_assert_int_le((bricks.brick[0] + 1) * (bricks.grid.line_pitch ? bricks.brick[1] + 1 : 1),
                   COLORSCHED_DETAIL_BRICK_THREADS);
  int32_t *rows = pool_zeros(&memory, sets.sets.n_rows, sizeof *rows);
  count_by_bricks(&bricks, sets.sets.arity,
                  pool_zeros(&memory, bricks.n_bricks * bricks.brick_partials, sizeof *rows), rows);
  for (int64_t i = 0; i < sets.n_entries; i++)
    rows[sets.row[i]]--;
  int64_t wrong = 0;
  for (int64_t row = 0; row < sets.sets.n_rows; row++)
    wrong += rows[row] != 0;
  ck_assert_int_eq(wrong, 0);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  pool_free(&memory);
  sample_free(&sets);
}
END_TEST

START_TEST(reordering_leaves_a_grid_as_it_is) {
  sample sets = sample_structured(1);
  colorsched_plan *plan = NULL;
  colorsched_plan *reordered = NULL;
  int32_t *old_element = calloc(sets.sets.n_elements + sets.sets.n_rows, sizeof *old_element);
  ASSERT_OK(colorsched_plan_create(&sets.sets, NULL, &plan, &error));
  ASSERT_OK(colorsched_plan_reorder(plan, old_element, old_element + sets.sets.n_elements,
                                    &reordered, &error));
  ASSERT_OK(colorsched_plan_check(reordered, &sets.sets, &error));
  colorsched_plan_destroy(reordered);
  colorsched_plan_destroy(plan);
  free(old_element);
  sample_free(&sets);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("bricks", &tests);
  tcase_add_loop_test(tests, a_grid_is_found_until_one_index_changes, 0, 24);
  tcase_add_loop_test(tests, bricks_and_seams_reach_each_row_once_per_writer, 0, 24);
  tcase_add_test(tests, reordering_leaves_a_grid_as_it_is);
  return suite;
}
