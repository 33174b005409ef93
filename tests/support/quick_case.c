#include "support/quick_case.h"

#include "sets/lists.h"
#include "support/cards.h"
#include "support/plans.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

void *placed_copy(const void *from, size_t bytes, colorsched_device device) {
  void *copy = NULL;
  if (!from)
    return NULL;
  ASSERT_OK(colorsched_device_allocate(device, bytes ? bytes : 1, &copy, &error));
  ASSERT_OK(colorsched_device_copy(device, copy, from, bytes, NULL, &error));
  return copy;
}

static int64_t integer_at(const void *array, colorsched_type type, int64_t at) {
  return type == COLORSCHED_I32 ? ((const int32_t *)array)[at] : ((const int64_t *)array)[at];
}

colorsched_sets place_sets(const colorsched_sets *sets, colorsched_device device) {
  colorsched_sets placed;
  ASSERT_OK(read_sets_fields(sets, &placed, &error));
  int64_t n = sets->n_elements;
  int64_t count = n && sets->arity ? (n - 1) * placed.element_stride +
                                         (sets->arity - 1) * placed.corner_stride + 1
                                   : 0;
  if (sets->offsets)
    count = integer_at(sets->offsets, sets->offset_type, n) -
            integer_at(sets->offsets, sets->offset_type, 0);
  placed.indices =
      placed_copy(sets->indices, count * colorsched_type_size(sets->index_type), device);
  placed.offsets =
      placed_copy(sets->offsets, (n + 1) * colorsched_type_size(sets->offset_type), device);
  placed.points = placed_copy(sets->points, n * sets->point_dims * sizeof(double), device);
  placed.device = device;
  return placed;
}

void free_placed_sets(colorsched_sets *placed) {
  colorsched_device device = placed->device;
  colorsched_device_free(device, (void *)placed->indices);
  colorsched_device_free(device, (void *)placed->offsets);
  colorsched_device_free(device, (void *)placed->points);
}

void assert_holds(colorsched_device device, const void *there, const void *expected,
                  int64_t n_words) {
  void *held = malloc(4 * n_words + 1);
  ck_assert(held);
  ASSERT_OK(colorsched_device_copy(device, held, there, 4 * n_words, NULL, &error));
  ck_assert(!n_words || !memcmp(held, expected, 4 * n_words));
  free(held);
}

colorsched_plan_options random_quick_options(uint64_t seed) {
  colorsched_plan_options options =
      options_for(seed % 3 == 1 ? COLORSCHED_QUICK_FLAT : COLORSCHED_QUICK);
  options.tile_entries =
      random_below(&seed, 4) ? 1 + random_below(&seed, 8 << random_below(&seed, 12)) : 0;
  options.tile_entries *= options.method == COLORSCHED_QUICK;
  options.granule = random_below(&seed, 4) ? 1 : 2 + random_below(&seed, 7);
  options.threads = 3;
  return options;
}

/* None, spread evenly, all equal, or of all magnitudes with some that are not finite. */
static double *add_points(colorsched_sets *sets, uint64_t seed) {
  int64_t kind = random_below(&seed, 6) - 3;
  sets->point_dims = 1 + (int32_t)random_below(&seed, 3);
  int64_t n = sets->n_elements * sets->point_dims;
  double *points = kind < 0 ? NULL : calloc(n + 1, sizeof *points);
  const double odd[] = {NAN, INFINITY, -INFINITY, 1e308, -1e308, 5e-324};
  for (int64_t i = 0; kind >= 0 && kind != 1 && i < n; i++) {
    points[i] = ldexp((double)random_below(&seed, 1000) - 500,
                      kind ? (int)random_below(&seed, 80) - 40 : 0);
    if (kind && !random_below(&seed, 20))
      points[i] = odd[random_below(&seed, sizeof odd / sizeof *odd)];
  }
  return (double *)(sets->points = points);
}

static void assert_same_schedule(const colorsched_schedule *ours, colorsched_device device,
                                 const colorsched_schedule *plans) {
  ck_assert_int_eq(ours->n_colors, plans->n_colors);
  ck_assert_int_eq(ours->n_tiles, plans->n_tiles);
  ck_assert_int_eq(ours->n_steps, plans->n_steps);
  assert_holds(COLORSCHED_CPU, ours->color_start, plans->color_start, plans->n_colors + 1);
  assert_holds(device, ours->tile_start, plans->tile_start, plans->n_tiles + 1);
  assert_holds(device, ours->step_start, plans->step_start, plans->n_steps + 1);
  assert_holds(device, ours->elements, plans->elements, plans->n_elements);
}

static void assert_same_schedules(const colorsched_runner *runner, colorsched_device device,
                                  const colorsched_plan *plan) {
  const colorsched_schedule *ours[2];
  colorsched_schedule plans[2];
  ASSERT_OK(colorsched_runner_live_schedules(runner, ours, ours + 1, &error));
  ASSERT_OK(colorsched_plan_schedule(plan, plans, &error));
  ASSERT_OK(colorsched_plan_tile_schedule(plan, plans + 1, &error));
  for (int i = 0; i < 2; i++)
    assert_same_schedule(ours[i], device, plans + i);
}

/* What a runner with a capacity does to the rows that it does not touch, if it replaces. */
static void clear_untouched(const scatter_case *made, void *out) {
  const sample *sets = made->sets;
  size_t row_bytes = made->options.width * colorsched_type_size(made->options.type);
  char *is_touched = calloc(sets->sets.n_rows + 1, 1);
  ck_assert(is_touched);
  for (int64_t i = 0; i < sets->n_entries; i++)
    if (sets->row[i] >= 0)
      is_touched[sets->row[i]] = 1;
  for (int64_t row = 0; row < sets->sets.n_rows; row++)
    if (!is_touched[row])
      memset((char *)out + row * row_bytes, 0, row_bytes);
  free(is_touched);
}

static void assert_gives(const scatter_case *made, void *result, const void *expected) {
  ck_assert(!memcmp(result, expected, made->out_bytes));
  free(result);
}

static void assert_runs_as_plan(const sample *sets, const colorsched_plan *plan,
                                colorsched_runner *runner, colorsched_runner_options options,
                                uint64_t seed) {
  if (runner_info_of(runner).for_each_engine_name)
    assert_same_schedules(runner, options.device, plan);
  bool clears = options.replace && options.max_elements;
  scatter_case exact = scatter_case_make(sets, options, true, seed);
  if (clears)
    clear_untouched(&exact, exact.serial);
  assert_gives(&exact, scatter_case_run(&exact, runner, seed), exact.serial);
  if (options.device == COLORSCHED_CPU && call_of(runner, COLORSCHED_DETAIL_ACCUMULATE))
    assert_gives(&exact, scatter_case_accumulate(&exact, runner), exact.serial);
  scatter_case_free(&exact);
  if (options.engine == COLORSCHED_ENGINE_ATOMIC ||
      (options.engine == COLORSCHED_ENGINE_COLORS && options.max_elements))
    return;
  scatter_case real = scatter_case_make(sets, options, false, seed);
  void *result = scatter_case_run(&real, runner, ~seed);
  if (clears)
    clear_untouched(&real, real.before);
  real.options.device = COLORSCHED_CPU;
  real.options.threads = 1;
  real.options.allocate = NULL;
  real.options.release = NULL;
  real.options.uses = COLORSCHED_USE_SCATTER;
  real.options.max_elements = real.options.max_entries = real.options.max_arity =
      real.options.max_rows = 0;
  colorsched_runner *on_host = runner_if_supported(plan, &real.options);
  assert_gives(&real, scatter_case_run(&real, on_host, 0), result);
  colorsched_runner_destroy(on_host);
  free(result);
  scatter_case_free(&real);
}

static colorsched_runner_options any_options(colorsched_device device, uint64_t seed) {
  colorsched_runner_options options = random_runner_options(seed);
  options.device = device;
  options.engine = random_below(&seed, 2)
                       ? COLORSCHED_ENGINE_AUTO
                       : (colorsched_engine)random_below(&seed, N_SCATTER_FAMILIES);
  options.uses = random_below(&seed, 3) ? COLORSCHED_USE_ALL : COLORSCHED_USE_SCATTER;
  options.uses |= random_below(&seed, 4) ? 0 : COLORSCHED_USE_ASSEMBLE;
  return options;
}

void assert_quick_agrees(const sample *sets, colorsched_plan_options planning,
                         colorsched_device device, uint64_t seed) {
  colorsched_sets given = sets->sets;
  double *points = add_points(&given, seed);
  colorsched_sets placed = place_sets(&given, device);
  colorsched_plan *there = plan_with(&placed, planning);
  colorsched_plan_options alone = planning;
  alone.threads = 1;
  colorsched_plan *plan = plan_with(&given, alone);
  ASSERT_OK(colorsched_plan_check(plan, &placed, &error));
  ck_assert(same_labels(plan, there));

  colorsched_runner_options options = any_options(device, seed);
  if (options.width * (sets->n_entries + given.n_rows) > 500000)
    options.width = 1;
  if (seed % 2)
    options.max_elements = given.n_elements + 1;
  colorsched_runner *runner;
  ASSERT_OK(colorsched_runner_create_from_sets(&placed, &planning, &options, &runner, &error));
  free_placed_sets(&placed);
  if (!options.max_elements) {
    colorsched_runner *first = runner;
    ASSERT_OK(colorsched_runner_create_sharing(first, NULL, NULL, &runner, &error));
    colorsched_runner_destroy(first);
  }
  assert_runs_as_plan(sets, plan, runner, options, seed);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  colorsched_plan_destroy(there);
  free(points);
}

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

/* Mixed sets, of which one element fits no tile. */
static sample sample_with_a_long_element(void) {
  enum { N = 50, LONG = COLORSCHED_MAX_QUICK_TILE_ENTRIES + 900 };
  sample made = sample_scattered(3 * N + LONG, 1, 70);
  int32_t *offsets = made.offsets = calloc(N + 1, sizeof *offsets);
  ck_assert(offsets);
  for (int32_t e = 0; e <= N; e++)
    made.start[e] = offsets[e] = 3 * e + (e > N / 2) * LONG;
  made.sets.offsets = offsets;
  made.sets.offset_type = COLORSCHED_I32;
  made.sets.n_elements = N;
  return made;
}

typedef struct counted_memory {
  colorsched_device device;
  int n_calls;
} counted_memory;

static void *allocate_counted(void *context, size_t bytes) {
  counted_memory *from = context;
  from->n_calls++;
  return dirty_workspace(bytes, from->device);
}

static void release_counted(void *context, void *memory, size_t bytes) {
  (void)bytes;
  colorsched_device_free(((counted_memory *)context)->device, memory);
}

void assert_replans_agree(colorsched_device device, uint64_t seed) {
  enum { N_SAMPLES = 4 };
  sample samples[N_SAMPLES];
  colorsched_plan_options planning = random_quick_options(seed);
  colorsched_runner_options options = any_options(device, seed);
  options.max_elements = 1;
  for (int i = 0; i < N_SAMPLES; i++) {
    samples[i] =
        seed % 8 == 7 && i == 2 ? sample_with_a_long_element() : sample_lists(seed * N_SAMPLES + i);
    colorsched_sets_info info = colorsched_sets_info_defaults();
    ASSERT_OK(colorsched_sets_describe(&samples[i].sets, &info, &error));
    options.max_elements = larger(options.max_elements, info.elements);
    options.max_entries = larger(options.max_entries, info.listed_entries);
    options.max_arity = larger(options.max_arity, larger(info.max_arity, samples[i].sets.arity));
    options.max_rows = larger(options.max_rows, samples[i].sets.n_rows);
  }
  options.max_arity += seed % 8 == 3 ? 2 * COLORSCHED_MAX_QUICK_TILE_ENTRIES : 0;
  if (options.width * (options.max_entries + options.max_rows) > 500000)
    options.width = 1;
  counted_memory memory = {device, 0};
  options.allocate = allocate_counted;
  options.release = release_counted;
  options.allocator_context = &memory;
  colorsched_runner *runner = NULL;
  for (int i = 0; i < N_SAMPLES; i++) {
    colorsched_sets given = samples[i].sets;
    double *points = add_points(&given, seed + i);
    colorsched_sets placed = place_sets(&given, device);
    memory.n_calls = 0;
    if (runner)
      ASSERT_OK(colorsched_runner_replan(runner, &placed, NULL, &error));
    else
      ASSERT_OK(colorsched_runner_create_from_sets(&placed, &planning, &options, &runner, &error));
    ck_assert(!i || !memory.n_calls || options.uses & COLORSCHED_USE_ASSEMBLE);
    ASSERT_OK(colorsched_runner_replan_status(runner, NULL, &error));
    free_placed_sets(&placed);
    colorsched_plan *plan = plan_with(&given, planning);
    assert_runs_as_plan(&samples[i], plan, runner, options, seed + i);
    colorsched_plan_destroy(plan);
    sample_free(&samples[i]);
    free(points);
  }
  colorsched_runner_destroy(runner);
}

void assert_small_sets_fit(colorsched_device device, int number) {
  static const struct {
    colorsched_method method;
    uint32_t uses;
    int32_t granule, width, max_elements, max_entries, n_elements, arity, n_rows;
  } cases[N_ROOMY_CAPACITIES] = {
      {COLORSCHED_QUICK_FLAT, COLORSCHED_USE_SCATTER, 1, 1, 29484, 29485, 29484, 1, 65390},
      {COLORSCHED_QUICK_FLAT, COLORSCHED_USE_ALL, 2, 1, 1859, 0, 1859, 8, 81365},
      {COLORSCHED_QUICK, COLORSCHED_USE_ACCUMULATE, 1, 3, 200000, 0, 1000, 4, 1000},
      {COLORSCHED_QUICK, COLORSCHED_USE_ACCUMULATE, 1, 10, 200000, 0, 1000, 4, 1000}};
  sample made =
      sample_scattered(cases[number].n_elements, cases[number].arity, cases[number].n_rows);
  colorsched_sets placed = place_sets(&made.sets, device);
  colorsched_sets first = placed;
  first.n_elements = 1;
  colorsched_plan_options planning = options_for(cases[number].method);
  planning.granule = cases[number].granule;
  counted_memory memory = {device, 0};
  colorsched_runner_options options = {.device = device,
                                       .width = cases[number].width,
                                       .uses = cases[number].uses,
                                       .allocate = allocate_counted,
                                       .release = release_counted,
                                       .allocator_context = &memory,
                                       .max_elements = cases[number].max_elements,
                                       .max_entries = cases[number].max_entries,
                                       .max_rows = 500001};
  colorsched_runner *runner;
  ASSERT_OK(colorsched_runner_create_from_sets(&first, &planning, &options, &runner, &error));
  memory.n_calls = 0;
  ASSERT_OK(colorsched_runner_replan(runner, &placed, NULL, &error));
  ck_assert_int_eq(memory.n_calls, 0);
  colorsched_runner_destroy(runner);
  free_placed_sets(&placed);
  sample_free(&made);
}

void assert_halves_are_cleared(colorsched_device device) {
  enum { ONE = 0x3c00, TWO = 0x4000 };
  const uint16_t ones[] = {ONE, ONE, ONE, ONE, ONE, ONE};
  const uint16_t expected[] = {0, TWO, 0, ONE, ONE, ONE};
  colorsched_sets given = colorsched_sets_fixed_i32(2, 1, (const int32_t[]){1, 1}, 3);
  colorsched_sets placed = place_sets(&given, device);
  colorsched_plan_options planning = options_for(COLORSCHED_QUICK);
  colorsched_runner_options options = {.device = device,
                                       .type = COLORSCHED_F16,
                                       .width = 1,
                                       .replace = 1,
                                       .uses = COLORSCHED_USE_SCATTER,
                                       .max_elements = 10};
  colorsched_runner *runner;
  ASSERT_OK(colorsched_runner_create_from_sets(&placed, &planning, &options, &runner, &error));
  void *values = placed_copy(ones, sizeof ones, device);
  void *out = placed_copy(ones, sizeof ones, device);
  ASSERT_OK(colorsched_scatter(runner, values, out, NULL, &error));
  assert_holds(device, out, expected, 3);
  colorsched_device_free(device, values);
  colorsched_device_free(device, out);
  colorsched_runner_destroy(runner);
  free_placed_sets(&placed);
}

static int64_t count_listed(const colorsched_sets *sets) {
  return sets->offsets ? ((const int32_t *)sets->offsets)[sets->n_elements]
                       : sets->n_elements * sets->arity;
}

static void lend(const colorsched_matrix *matrix, colorsched_csr *pattern, colorsched_sets *slots) {
  ASSERT_OK(colorsched_matrix_pattern(matrix, pattern, &error));
  ASSERT_OK(colorsched_matrix_slots(matrix, slots, &error));
}

static void assert_same_matrix(const colorsched_matrix *expected, colorsched_device device,
                               const colorsched_matrix *there) {
  colorsched_csr hosts, pattern;
  colorsched_sets listed, slots;
  lend(expected, &hosts, &listed);
  lend(there, &pattern, &slots);
  ck_assert(pattern.n_rows == hosts.n_rows && pattern.n_columns == hosts.n_columns);
  ck_assert(pattern.device == device && slots.device == device && slots.n_rows == listed.n_rows);
  assert_holds(device, pattern.offsets, hosts.offsets, hosts.n_rows + 1);
  assert_holds(device, pattern.columns, hosts.columns, listed.n_rows);
  assert_holds(device, slots.indices, listed.indices, count_listed(&listed));
  if (listed.offsets)
    assert_holds(device, slots.offsets, listed.offsets, listed.n_elements + 1);
}

void assert_matrices_agree(colorsched_device device, uint64_t seed) {
  sample made[2] = {sample_lists(2 * seed), sample_lists(2 * seed + 1)};
  colorsched_sets sides[2] = {made[0].sets, made[seed % 2].sets};
  sides[0].n_elements = sides[1].n_elements = -larger(-sides[0].n_elements, -sides[1].n_elements);
  colorsched_matrix_options options = colorsched_matrix_options_defaults();
  options.row_block = 1 + (int64_t)(seed / 2 % 3);
  options.column_block = 1 + (int64_t)(seed / 6 % 2);
  options.full_diagonal = seed % 5 == 0;
  colorsched_matrix *expected, *there;
  ASSERT_OK(colorsched_matrix_create(sides, sides + 1, &options, &expected, &error));
  colorsched_sets placed[2] = {place_sets(sides, device), place_sets(sides + 1, device)};
  ASSERT_OK(
      colorsched_matrix_create(placed, seed % 2 ? placed + 1 : NULL, &options, &there, &error));
  assert_same_matrix(expected, device, there);
  colorsched_matrix_destroy(there);
  colorsched_matrix_destroy(expected);
  for (int i = 0; i < 2; i++) {
    free_placed_sets(placed + i);
    sample_free(made + i);
  }
}

void *dirty_workspace(size_t bytes, colorsched_device device) {
  void *dirt = malloc(bytes + 1);
  if (!dirt)
    abort();
  void *workspace = placed_copy(memset(dirt, 0xa5, bytes), bytes, device);
  free(dirt);
  return workspace;
}
