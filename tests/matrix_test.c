#include "support/numbers.h"
#include "support/plans.h"
#include "support/pool.h"
#include "support/suite.h"

#include <stdlib.h>

typedef struct problem {
  sample rows, columns;
  colorsched_matrix_options options;
  pool arrays;
} problem;

static problem random_problem(int seed) {
  uint64_t state = (uint64_t)seed;
  problem made = {sample_lists((uint64_t)seed),
                  sample_lists((uint64_t)(seed % 3 ? seed : seed + 1000)),
                  colorsched_matrix_options_defaults(),
                  {0}};
  int64_t n = min64(made.rows.sets.n_elements, made.columns.sets.n_elements);
  made.rows.sets.n_elements = made.columns.sets.n_elements = min64(n, 300);
  made.options.row_block = 1 + random_below(&state, 3);
  made.options.column_block = 1 + random_below(&state, 3);
  made.options.full_diagonal = (int32_t)random_below(&state, 2);
  return made;
}

static void problem_free(problem *made) {
  sample_free(&made->rows);
  sample_free(&made->columns);
  pool_free(&made->arrays);
}

static int64_t dof_at(const sample *side, int64_t block, int64_t place) {
  int64_t index = side->row[place / block];
  return index < 0 ? -1 : index * block + place % block;
}

typedef struct entry {
  int64_t row, column; /* either is -1 if dropped */
} entry;

/* Every entry of every element matrix, in order, from the plain listings. */
static entry *list_entries(problem *given, int64_t *n) {
  int64_t down = given->options.row_block;
  int64_t across = given->options.column_block;
  const sample *rows = &given->rows;
  const sample *columns = &given->columns;
  entry *all = pool_array(&given->arrays, rows->sets.n_elements * 64 * down * across, sizeof *all);
  *n = 0;
  for (int64_t e = 0; e < rows->sets.n_elements; e++)
    for (int64_t i = rows->start[e] * down; i < rows->start[e + 1] * down; i++)
      for (int64_t j = columns->start[e] * across; j < columns->start[e + 1] * across; j++)
        all[(*n)++] = (entry){dof_at(rows, down, i), dof_at(columns, across, j)};
  return all;
}

typedef struct assembly {
  colorsched_matrix *matrix;
  colorsched_csr pattern;
  colorsched_sets slots;
} assembly;

static assembly assemble(const colorsched_sets *rows, const colorsched_sets *columns,
                         const colorsched_matrix_options *options) {
  assembly made = {NULL, colorsched_csr_defaults(), colorsched_sets_defaults()};
  ASSERT_OK(colorsched_matrix_create(rows, columns, options, &made.matrix, &error));
  ASSERT_OK(colorsched_matrix_slots(made.matrix, &made.slots, &error));
  if (!options || !options->pattern)
    ASSERT_OK(colorsched_matrix_pattern(made.matrix, &made.pattern, &error));
  return made;
}

static bool slots_lie_at_their_entries(const assembly *made, const entry *all, int64_t n,
                                       bool *used) {
  const int32_t *offsets = made->pattern.offsets;
  const int32_t *columns = made->pattern.columns;
  const int32_t *slots = made->slots.indices;
  for (int64_t i = 0; i < n; i++) {
    if (all[i].row < 0 || all[i].column < 0) {
      if (slots[i] != -1)
        return false;
    } else if (slots[i] < offsets[all[i].row] || slots[i] >= offsets[all[i].row + 1] ||
               columns[slots[i]] != all[i].column) {
      return false;
    } else {
      used[slots[i]] = true;
    }
  }
  return true;
}

static bool is_sorted_and_minimal(const colorsched_csr *pattern, const bool *used, bool diagonal) {
  const int32_t *offsets = pattern->offsets;
  const int32_t *columns = pattern->columns;
  for (int32_t row = 0; row < pattern->n_rows; row++) {
    bool lacks_diagonal = diagonal && row < pattern->n_columns;
    for (int32_t slot = offsets[row]; slot < offsets[row + 1]; slot++) {
      lacks_diagonal &= columns[slot] != row;
      if ((slot > offsets[row] && columns[slot - 1] >= columns[slot]) ||
          (!used[slot] && !(diagonal && columns[slot] == row)))
        return false;
    }
    if (lacks_diagonal)
      return false;
  }
  return true;
}

START_TEST(the_pattern_holds_just_what_the_elements_need) {
  problem given = random_problem(_i);
  assembly made = assemble(&given.rows.sets, _i % 3 ? NULL : &given.columns.sets, &given.options);
  int64_t n = 0;
  const entry *all = list_entries(&given, &n);
  colorsched_sets_info info = colorsched_sets_info_defaults();
  ASSERT_OK(colorsched_sets_describe(&made.slots, &info, &error));
  ck_assert_int_eq(info.listed_entries, n);
  ck_assert_int_eq(info.elements, given.rows.sets.n_elements);
  const int32_t *first = made.slots.offsets;
  for (int64_t e = 0; e < info.elements; e++)
    ck_assert_int_eq(first ? first[e + 1] - first[e] : made.slots.arity,
                     (given.rows.start[e + 1] - given.rows.start[e]) * given.options.row_block *
                         (given.columns.start[e + 1] - given.columns.start[e]) *
                         given.options.column_block);
  ck_assert_int_eq(made.pattern.n_rows, given.rows.sets.n_rows * given.options.row_block);
  ck_assert_int_eq(made.pattern.n_columns, given.columns.sets.n_rows * given.options.column_block);
  bool *used = pool_zeros(&given.arrays, made.slots.n_rows, sizeof *used);
  ck_assert(slots_lie_at_their_entries(&made, all, n, used));
  ck_assert(is_sorted_and_minimal(&made.pattern, used, given.options.full_diagonal));
  colorsched_matrix_destroy(made.matrix);
  problem_free(&given);
}
END_TEST

static colorsched_matrix *pattern_alone(const colorsched_sets *rows, const colorsched_sets *columns,
                                        colorsched_matrix_options options,
                                        colorsched_csr *pattern) {
  colorsched_matrix *matrix = NULL;
  options.pattern_only = 1;
  *pattern = colorsched_csr_defaults();
  ASSERT_OK(colorsched_matrix_create(rows, columns, &options, &matrix, &error));
  ASSERT_OK(colorsched_matrix_pattern(matrix, pattern, &error));
  return matrix;
}

START_TEST(a_search_of_the_pattern_alone_finds_each_slot) {
  problem given = random_problem(_i);
  assembly made = assemble(&given.rows.sets, &given.columns.sets, &given.options);
  colorsched_csr alone;
  colorsched_matrix *matrix =
      pattern_alone(&given.rows.sets, &given.columns.sets, given.options, &alone);
  ck_assert_mem_eq(alone.offsets, made.pattern.offsets, (alone.n_rows + 1) * sizeof(int32_t));
  ck_assert_mem_eq(alone.columns, made.pattern.columns, made.slots.n_rows * sizeof(int32_t));
  int64_t n = 0;
  const entry *all = list_entries(&given, &n);
  int64_t wrong = 0;
  for (int64_t i = 0; i < n; i++)
    wrong +=
        colorsched_csr_find(alone.offsets, alone.columns, (int32_t)all[i].row,
                            (int32_t)all[i].column) != ((const int32_t *)made.slots.indices)[i];
  ck_assert_int_eq(wrong, 0);
  ASSERT_FAILS(colorsched_matrix_slots(matrix, &made.slots, &error), COLORSCHED_ERROR_UNSUPPORTED,
               "pattern_only");
  colorsched_matrix_destroy(matrix);
  colorsched_matrix_destroy(made.matrix);
  problem_free(&given);
}
END_TEST

/* Row r holds the columns whose bits are set in r. */
START_TEST(a_search_tells_every_absent_entry) {
  enum { COLUMNS = 9, ROWS = 1 << COLUMNS };
  int32_t row_start[ROWS + 1] = {0};
  int32_t columns[ROWS * COLUMNS];
  for (int32_t row = 0, n = 0; row < ROWS; row_start[++row] = n)
    for (int32_t column = 0; column < COLUMNS; column++)
      if (row >> column & 1)
        columns[n++] = column;
  for (int32_t row = 0, slot = 0; row < ROWS; row++)
    for (int32_t column = -1; column <= COLUMNS; column++) {
      int32_t expected = column >= 0 && row >> column & 1 ? slot++ : -1;
      ck_assert_int_eq(colorsched_csr_find(row_start, columns, row, column), expected);
    }
}
END_TEST

/* Element e lists the nodes e to e + REACH, which makes a band. */
START_TEST(a_band_of_too_many_entries_for_slots_is_built_on_any_threads) {
  enum { ELEMENTS = 1500, REACH = 127, NODES = ELEMENTS + REACH, DOWN = 8, ACROSS = 11 };
  int32_t nodes[NODES];
  colorsched_sets band =
      colorsched_sets_fixed_i32(ELEMENTS, REACH + 1, count_from(0, NODES, nodes), NODES);
  band.element_stride = 1;
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.row_block = DOWN;
  options.column_block = ACROSS;
  options.threads = _i;
  colorsched_matrix *matrix = NULL;
  colorsched_sets slots;
  ASSERT_OK(colorsched_matrix_create(&band, NULL, &options, &matrix, &error));
  ASSERT_FAILS(colorsched_matrix_slots(matrix, &slots, &error), COLORSCHED_ERROR_LIMIT,
               "too many to list");
  colorsched_matrix_destroy(matrix);
  colorsched_csr pattern;
  matrix = pattern_alone(&band, NULL, options, &pattern);
  int64_t wrong = 0;
  for (int32_t row = 0, slot = 0; row < NODES * DOWN; row++) {
    int32_t end = min32(row / DOWN + REACH + 1, NODES) * ACROSS;
    for (int32_t column = max32(row / DOWN - REACH, 0) * ACROSS; column < end; column++)
      wrong += ((const int32_t *)pattern.columns)[slot++] != column;
    wrong += ((const int32_t *)pattern.offsets)[row + 1] != slot;
  }
  ck_assert_int_eq(wrong, 0);
  colorsched_matrix_destroy(matrix);
}
END_TEST

static void *encoded(pool *owner, const int32_t *numbers, int64_t n, colorsched_type type,
                     int64_t base) {
  void *array = pool_array(owner, n, colorsched_type_size(type));
  for (int64_t i = 0; i < n; i++)
    if (type == COLORSCHED_I32)
      ((int32_t *)array)[i] = numbers[i] + (int32_t)base;
    else
      ((int64_t *)array)[i] = numbers[i] + base;
  return array;
}

/* Each row of the built pattern backwards, then its first column again, then a column too many. */
START_TEST(elements_map_onto_the_callers_unsorted_pattern) {
  problem given = random_problem(_i);
  assembly built = assemble(&given.rows.sets, &given.columns.sets, &given.options);
  colorsched_csr own = built.pattern;
  const int32_t *offsets = own.offsets;
  int32_t *starts = pool_zeros(&given.arrays, own.n_rows + 1, sizeof *starts);
  int32_t *columns =
      pool_array(&given.arrays, built.slots.n_rows + 2 * own.n_rows, sizeof(int32_t));
  int32_t *moved = pool_array(&given.arrays, built.slots.n_rows, sizeof *moved);
  int32_t n = 0;
  for (int32_t row = 0; row < own.n_rows; starts[++row] = n) {
    for (int32_t slot = offsets[row + 1] - 1; slot >= offsets[row]; slot--) {
      moved[slot] = n;
      columns[n++] = ((const int32_t *)own.columns)[slot];
    }
    if (n > starts[row])
      columns[n++] = columns[starts[row]];
    columns[n++] = (int32_t)own.n_columns;
  }
  own.n_columns++;
  own.base = _i % 2;
  own.offset_type = _i / 2 % 2 ? COLORSCHED_I64 : COLORSCHED_I32;
  own.column_type = _i / 4 % 2 ? COLORSCHED_I64 : COLORSCHED_I32;
  own.offsets = encoded(&given.arrays, starts, own.n_rows + 1, own.offset_type, own.base);
  own.columns = encoded(&given.arrays, columns, n, own.column_type, own.base);
  given.options.pattern = &own;
  assembly mapped = assemble(&given.rows.sets, &given.columns.sets, &given.options);
  ck_assert_int_eq(mapped.slots.n_rows, n);
  int64_t n_entries = 0;
  list_entries(&given, &n_entries);
  int64_t wrong = 0;
  for (int64_t i = 0; i < n_entries; i++) {
    int32_t slot = ((const int32_t *)built.slots.indices)[i];
    wrong += ((const int32_t *)mapped.slots.indices)[i] != (slot < 0 ? -1 : moved[slot]);
  }
  ck_assert_int_eq(wrong, 0);
  ASSERT_FAILS(colorsched_matrix_pattern(mapped.matrix, &own, &error), COLORSCHED_ERROR_UNSUPPORTED,
               "caller's pattern");
  colorsched_matrix_destroy(mapped.matrix);
  colorsched_matrix_destroy(built.matrix);
  problem_free(&given);
}
END_TEST

START_TEST(a_scatter_into_the_slots_equals_a_dense_assembly) {
  enum { N = 64, CELLS = 27, CORNERS = 8, ENTRIES = CORNERS * CORNERS };
  uint64_t state = (uint64_t)_i;
  sample grid = sample_grid(3, 3, true);
  int32_t *dofs = grid.indices;
  for (int i = 0; i < CELLS * CORNERS; i++)
    dofs[i] = dofs[i] % 8 == _i ? -1 : dofs[i];
  double values[CELLS * ENTRIES];
  double dense[N][N] = {{0}};
  for (int i = 0; i < CELLS * ENTRIES; i++) {
    int32_t row = dofs[i / CORNERS];
    int32_t column = dofs[i / ENTRIES * CORNERS + i % CORNERS];
    values[i] = (double)(1 + random_below(&state, 1000));
    if (row >= 0 && column >= 0)
      dense[row][column] += values[i];
  }
  assembly made = assemble(&grid.sets, NULL, NULL);
  colorsched_plan *plan = plan_with(&made.slots, options_for((colorsched_method)(_i % 4)));
  colorsched_runner_options how = colorsched_runner_defaults();
  colorsched_runner *runner = NULL;
  double sparse[N * N] = {0};
  ASSERT_OK(colorsched_runner_create(plan, &how, &runner, &error));
  ASSERT_OK(colorsched_scatter(runner, values, sparse, NULL, &error));
  double expanded[N][N] = {{0}};
  const int32_t *offsets = made.pattern.offsets;
  for (int row = 0; row < N; row++)
    for (int32_t slot = offsets[row]; slot < offsets[row + 1]; slot++)
      expanded[row][((const int32_t *)made.pattern.columns)[slot]] = sparse[slot];
  for (int i = 0; i < N * N; i++)
    ck_assert_double_eq(expanded[i / N][i % N], dense[i / N][i % N]);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  colorsched_matrix_destroy(made.matrix);
  sample_free(&grid);
}
END_TEST

/* Searching or sorting the hub's row by insertion would outlast the timeout. */
START_TEST(a_hub_row_among_two_billion_columns_is_sorted) {
  enum { SPOKES = 1000000, SPACING = 2000 };
  pool arrays = {0};
  int32_t *hub = pool_zeros(&arrays, SPOKES, sizeof *hub);
  int32_t *ends = pool_array(&arrays, SPOKES, sizeof *ends);
  for (int32_t e = 0; e < SPOKES; e++)
    ends[e] = (SPOKES - 1 - e) * SPACING;
  colorsched_sets rows = colorsched_sets_fixed_i32(SPOKES, 1, hub, 1);
  colorsched_sets columns = colorsched_sets_fixed_i32(SPOKES, 1, ends, (int64_t)SPOKES * SPACING);
  assembly made = assemble(&rows, &columns, NULL);
  ck_assert_int_eq(made.slots.n_rows, SPOKES);
  int32_t wrong = 0;
  for (int32_t e = 0; e < SPOKES; e++)
    wrong += ((const int32_t *)made.pattern.columns)[e] != e * SPACING ||
             ((const int32_t *)made.slots.indices)[e] != SPOKES - 1 - e;
  ck_assert_int_eq(wrong, 0);
  colorsched_matrix_destroy(made.matrix);
  pool_free(&arrays);
}
END_TEST

static void assert_refused(const colorsched_sets *rows, const colorsched_sets *columns,
                           const colorsched_matrix_options *options, colorsched_status status,
                           const char *words) {
  colorsched_matrix *matrix = NULL;
  ASSERT_FAILS(colorsched_matrix_create(rows, columns, options, &matrix, &error), status, words);
  ck_assert_ptr_null(matrix);
}

static const int32_t two_bars[] = {0, 1, 1, 2};

START_TEST(a_bad_pattern_is_named) {
  colorsched_sets bars = colorsched_sets_fixed_i32(2, 2, two_bars, 3);
  int32_t offsets[] = {1, 3, 6, 8};
  int32_t columns[] = {2, 1, 3, 1, 2, 3, 1};
  colorsched_csr own = {3, 3, offsets, columns, COLORSCHED_I32, COLORSCHED_I32, 1, 0};
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.pattern = &own;
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  assert_refused(&bars, NULL, &options, invalid, "element 1 couples row 3, column 2,");
  colorsched_matrix *matrix = NULL;
  colorsched_error missing;
  ck_assert_int_eq(colorsched_matrix_create(&bars, NULL, &options, &matrix, &missing), invalid);
  ck_assert(missing.element == 1 && missing.row == 3);
  columns[6] = 4;
  assert_refused(&bars, NULL, &options, invalid, "row 3 lists column 4");
  columns[0] = 0;
  assert_refused(&bars, NULL, &options, invalid, "row 1 lists column 0");
  own.columns = NULL;
  assert_refused(&bars, NULL, &options, invalid, "`columns` is NULL");
  offsets[3] = 5;
  assert_refused(&bars, NULL, &options, invalid, "row 3 fall from 6 to 5");
  own.base = 0;
  assert_refused(&bars, NULL, &options, invalid, "offsets[0] is 1");
  own.offsets = NULL;
  assert_refused(&bars, NULL, &options, invalid, "`offsets` is NULL");
  own.n_rows = INT64_MAX;
  assert_refused(&bars, NULL, &options, COLORSCHED_ERROR_LIMIT, "rows or columns");
  own.n_rows = 2;
  assert_refused(&bars, NULL, &options, invalid, "is 2 by 3, but the sets need 3 by 3");
  own.base = 2;
  assert_refused(&bars, NULL, &options, invalid, "`base` is 2");
  own.column_type = COLORSCHED_F64;
  assert_refused(&bars, NULL, &options, invalid, "types");
}
END_TEST

START_TEST(bad_sets_and_options_are_refused) {
  colorsched_sets bars = colorsched_sets_fixed_i32(2, 2, two_bars, 3);
  colorsched_sets one_bar = colorsched_sets_fixed_i32(1, 2, two_bars, 3);
  colorsched_sets too_few_rows = colorsched_sets_fixed_i32(2, 2, two_bars, 2);
  colorsched_sets boxes = colorsched_sets_patches_i32(2, 2, two_bars, (int64_t[]){4, 4}, 1);
  const colorsched_status invalid = COLORSCHED_ERROR_INVALID;
  assert_refused(NULL, NULL, NULL, invalid, "`rows` is NULL");
  assert_refused(&bars, &one_bar, NULL, invalid, "`columns` has 1");
  assert_refused(&bars, &too_few_rows, NULL, invalid, "element 1 lists row 2");
  assert_refused(&boxes, NULL, NULL, COLORSCHED_ERROR_UNSUPPORTED, "not boxes");
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.row_block = options.column_block = 30000;
  assert_refused(&bars, NULL, &options, COLORSCHED_ERROR_LIMIT, "slots number");
  options.pattern_only = 1;
  assert_refused(&bars, NULL, &options, COLORSCHED_ERROR_LIMIT, "slots number");
  options.column_block = INT64_MAX;
  assert_refused(&bars, NULL, &options, COLORSCHED_ERROR_LIMIT, "column_block");
  options.row_block = 0;
  assert_refused(&bars, NULL, &options, invalid, "`row_block` is 0");
  options.threads = -1;
  assert_refused(&bars, NULL, &options, invalid, "`threads` is -1");
  options.pattern = &(colorsched_csr){0};
  assert_refused(&bars, NULL, &options, invalid, "`pattern` must be NULL");
  ASSERT_FAILS(colorsched_matrix_create(&bars, NULL, NULL, NULL, &error), invalid, "matrix");
  ASSERT_FAILS(colorsched_matrix_slots(NULL, &bars, &error), invalid, "matrix");
  ASSERT_FAILS(colorsched_matrix_pattern(NULL, NULL, &error), invalid, "matrix");
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("matrix", &tests);
  tcase_add_loop_test(tests, the_pattern_holds_just_what_the_elements_need, 0, 90);
  tcase_add_loop_test(tests, a_search_of_the_pattern_alone_finds_each_slot, 0, 30);
  tcase_add_test(tests, a_search_tells_every_absent_entry);
  tcase_add_loop_test(tests, a_band_of_too_many_entries_for_slots_is_built_on_any_threads, 1, 4);
  tcase_add_loop_test(tests, elements_map_onto_the_callers_unsorted_pattern, 0, 48);
  tcase_add_loop_test(tests, a_scatter_into_the_slots_equals_a_dense_assembly, 0, 8);
  tcase_add_test(tests, a_hub_row_among_two_billion_columns_is_sorted);
  tcase_add_test(tests, a_bad_pattern_is_named);
  tcase_add_test(tests, bad_sets_and_options_are_refused);
  return suite;
}
