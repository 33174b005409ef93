/* Every engine in the list: that some input reaches it, that its tables are sound, and that fused
 * calls fit each GPU. All of it runs without one. */
#include "colorsched/detail/colors/layout.h"
#include "colorsched/detail/grid/bricks.h"
#include "colorsched/detail/strands/layout.h"
#include "engines/gather/kernels.h"
#include "runner/runner.h"
#include "support/cards.h"
#include "support/hard_shapes.h"
#include "support/plans.h"
#include "support/quick_case.h"
#include "support/replay.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <stdlib.h>

static const char *const ways[] = {"tiles",     "tiles-twice", "relay",  "strands",
                                   "warp-sums", "gather",      "colors", "staged",
                                   "bricks",    "panels",      "atomic"};
enum { N_WAYS = sizeof ways / sizeof *ways };

/* Each entry must have a position of its own, on the diagonal of a local row that stands for its
 * row.
 */
static void check_jagged(const colorsched_detail_jagged *jagged, bool in_relay,
                         const sample *sets) {
  for (int32_t t = 0; t < jagged->n_tiles; t++) {
    const colorsched_detail_tile *tile = &jagged->tiles[t];
    int32_t *owner =
        calloc(tile->n_entries + 1, sizeof *owner); /* per position: its local row + 1 */
    bool sound = tile->n_entries <= jagged->max_entries && tile->n_rows <= jagged->max_rows;
    for (int32_t row = 0; row < tile->n_rows; row++)
      for (int32_t j = 0; j < jagged->degrees[tile->first_row + row]; j++)
        owner[jagged->diagonals[(int64_t)t * MAX_DEGREE + j] + row] = row + 1;
    for (int32_t i = tile->first_entry; i < tile->first_entry + tile->n_entries; i++) {
      int32_t size = jagged->unit_size;
      int64_t row = sets->row[jagged->units ? jagged->units[i / size] * size + i % size : i];
      int32_t position = jagged->positions[i];
      sound &= (position == SKIP) == (row < 0) &&
               (position == SKIP || (position < tile->n_entries && owner[position]));
      if (!sound || position == SKIP)
        continue;
      int32_t local_row = owner[position] - 1;
      int32_t target = colorsched_detail_target(jagged, tile, local_row);
      sound &= in_relay ? target == COLORSCHED_DETAIL_NO_TARGET ||
                              colorsched_detail_relayed_row(target) == row
                        : target < 0 || target == row;
      if (jagged->nodes)
        sound &= jagged->nodes[i] < tile->n_rows &&
                 jagged->node_rows[tile->first_row + jagged->nodes[i]] == row;
      owner[position] = 0;
    }
    for (int32_t position = 0; position < tile->n_entries; position++)
      sound &= !owner[position];
    ck_assert_msg(sound, "tile %d is unsound", t);
    free(owner);
  }
}

/* Does what the staged kernel does, and compares with a replay of the plan. */
static void check_stage(const colorsched_detail_walk *walk, const colorsched_plan *plan,
                        const sample *sets) {
  int64_t *rows = calloc(sets->sets.n_rows + 1, sizeof *rows);
  int64_t *copies = calloc(walk->max_rows + 1, sizeof *copies);
  for (int32_t t = 0; t < plan->info.tiles; t++) {
    const int32_t *numbers = walk->rows + walk->row_start[t];
    int32_t n_rows = walk->row_start[t + 1] - walk->row_start[t];
    ck_assert(n_rows <= walk->max_rows &&
              walk->group_start[t + 1] - walk->group_start[t] <= walk->max_steps);
    for (int32_t r = 0; r < n_rows; r++)
      copies[r] = rows[numbers[r]];
    for (int32_t at = walk->step_start[walk->group_start[t]];
         at < walk->step_start[walk->group_start[t + 1]]; at++) {
      int32_t element = walk->elements[at];
      const uint16_t *local = walk->local_rows + (walk->entry_start ? walk->entry_start[at]
                                                                    : at * plan->sets.max_arity);
      int64_t carry = element + 1;
      for (int64_t corner = 0; corner < sets->start[element + 1] - sets->start[element]; corner++)
        if (local[corner] != SKIP)
          copies[local[corner]] = stir(copies[local[corner]], &carry);
    }
    for (int32_t r = 0; r < n_rows; r++)
      rows[numbers[r]] = copies[r];
  }
  int64_t *expected = replayed(sets, plan, 1);
  ck_assert(!memcmp(rows, expected, sets->sets.n_rows * sizeof *rows));
  free(expected);
  free(copies);
  free(rows);
}

/* Checks the tables that no CPU loop reads in full, and returns the shared memory of a block. */
static int64_t check_tables(const colorsched_detail_call *call, int kind,
                            const colorsched_plan *plan, const sample *sets) {
  int64_t scalar_bytes = (int64_t)colorsched_type_size(call->type);
  int64_t row_bytes = call->width * scalar_bytes;
  bool is_fused = kind < N_FUSED_KINDS;
  if (call->engine == COLORSCHED_DETAIL_ENGINE_grid && is_fused) /* bricks_test.c checks those */
    return colorsched_detail_brick_bytes(row_bytes);
  if (call->engine == COLORSCHED_DETAIL_ENGINE_strands && is_fused) /* and strands_test.c these */
    return colorsched_detail_warp_bytes(call->tables, call->sets.max_arity, row_bytes);
  if (call->engine == COLORSCHED_DETAIL_ENGINE_colors &&
      colorsched_detail_is_staged(call->tables, row_bytes, call->shared_bytes))
    check_stage(call->tables, plan, sets);
  if (call->engine != COLORSCHED_DETAIL_ENGINE_tiles)
    return 0;
  const colorsched_detail_tiles *tiles = call->tables;
  const colorsched_detail_jagged *jagged = &tiles->jagged;
  ck_assert_int_le(colorsched_detail_tile_bytes(tiles->seams.second.max_entries, scalar_bytes),
                   call->shared_bytes);
  ck_assert(kind != COLORSCHED_DETAIL_APPLY || jagged->nodes);
  check_jagged(jagged, tiles->relay.n_tiles, sets);
  return colorsched_detail_tile_bytes(jagged->max_entries,
                                      kind == COLORSCHED_DETAIL_SCATTER ? scalar_bytes : row_bytes);
}

static void assert_serial(const scatter_case *made, void *result) {
  ck_assert(!memcmp(result, made->serial, made->out_bytes));
  free(result);
}

/* Checks each call that the runner serves, and counts the engines in `reached`. */
static void check_calls(colorsched_runner *runner, const colorsched_plan *plan,
                        const scatter_case *made, int *reached) {
  for (int kind = 0; kind < N_CALL_KINDS; kind++) {
    const colorsched_detail_call *call = call_of(runner, kind);
    if (!call)
      continue;
    const char *way = way_of(runner, kind);
    for (int w = 0; w < N_WAYS; w++)
      reached[w] += !strcmp(way, ways[w]);
    ck_assert_int_le(check_tables(call, kind, plan, made->sets), call->shared_bytes);
    if (kind == COLORSCHED_DETAIL_SCATTER)
      assert_serial(made, scatter_case_run(made, runner, 0));
    if (kind == COLORSCHED_DETAIL_ACCUMULATE && strcmp(way, "bricks") != 0 &&
        strcmp(way, "warp-sums") != 0)
      assert_serial(made, scatter_case_accumulate(made, runner));
  }
}

static sample many_blocks(void) { return sample_slots(sample_grid(2, 150, true)); }

START_TEST(every_engine_is_reached_and_sound) {
  int reached[N_WAYS] = {0};
  for (int seed = 0; seed <= 110; seed++) {
    bool wide = seed == 90;
    sample sets = wide                     ? many_blocks()
                  : seed < 80 || seed > 90 ? sample_any(seed)
                                           : sample_structured(seed);
    colorsched_plan *plan = wide ? plan_with(&sets.sets, options_for(COLORSCHED_GROW))
                            : seed > 90 && !sets.sets.grid_dims
                                ? plan_with(&sets.sets, random_quick_options(seed))
                                : random_plan(&sets, seed);
    colorsched_runner_options options = random_runner_options(seed);
    if (options.width * sets.n_entries > 500000)
      options.width = 3;
    if (wide)
      options.width = 128 / (int64_t)colorsched_type_size(options.type);
    options.uses |= seed % 8 ? 0 : COLORSCHED_USE_ASSEMBLE;
    scatter_case made = scatter_case_make(&sets, options, true, seed);
    for (int family = 0; family < N_FAMILIES; family++) {
      options.engine = (colorsched_engine)family;
      colorsched_runner *on_cpu = runner_if_supported(plan, &options);
      if (!on_cpu)
        continue;
      colorsched_runner *runner =
          runner_for_card(plan, &options, card_shared_bytes[seed / 4 % N_CARDS]);
      ck_assert_pstr_eq(runner_info_of(runner).scatter_engine_name,
                        runner_info_of(on_cpu).scatter_engine_name);
      check_calls(runner, plan, &made, reached);
      colorsched_runner_destroy(runner);
      colorsched_runner_destroy(on_cpu);
    }
    scatter_case_free(&made);
    colorsched_plan_destroy(plan);
    sample_free(&sets);
  }
  for (int e = 0; e < N_WAYS; e++)
    ck_assert_msg(reached[e], "no input reaches the way %s", ways[e]);
}
END_TEST

static sample hexahedra(void) { return sample_grid(3, 12, true); }
static sample ordered_hexahedra(void) { return sample_grid(3, 12, false); }
static sample quadrilaterals(void) { return sample_grid(2, 60, true); }
static sample blocks_of_tetrahedra(void) { return sample_slots(sample_grid(2, 36, true)); }
static sample blocks_of_hexahedra(void) { return sample_slots(sample_grid(3, 6, true)); }
static sample huge_elements(void) { return sample_scattered(20, 1000, 3000); }
static sample single_rows(void) { return sample_hard(SHAPE_NO_LOCALITY); }
static sample mixed(void) { return sample_hard(SHAPE_HUGE_ELEMENT); }

static sample (*const shapes[])(void) = {
    hexahedra,           ordered_hexahedra, quadrilaterals, blocks_of_tetrahedra,
    blocks_of_hexahedra, huge_elements,     single_rows,    mixed};

START_TEST(default_options_fit_every_card) {
  static const int widths[] = {1, 2, 3, 4, 9, 32, 33, 128};
  sample sets = shapes[_i]();
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  for (size_t w = 0; w < sizeof widths / sizeof *widths; w++) {
    colorsched_runner_options options = colorsched_runner_defaults();
    options.width = widths[w];
    options.threads = 2;
    scatter_case made = scatter_case_make(&sets, options, true, 1);
    for (int card = 0; card < N_CARDS; card++) {
      int reached[N_WAYS] = {0};
      colorsched_runner *runner = runner_for_card(plan, &options, card_shared_bytes[card]);
      for (int kind = 0; kind <= COLORSCHED_DETAIL_UPDATE; kind++)
        ck_assert_ptr_nonnull(call_of(runner, kind));
      check_calls(runner, plan, &made, reached);
      colorsched_runner_destroy(runner);
    }
    scatter_case_free(&made);
  }
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

START_TEST(tiles_shrink_only_where_they_must_and_never_for_values_in_memory) {
  sample sets = hexahedra();
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  colorsched_runner_options options = colorsched_runner_defaults();
  options.width = 3;
  options.threads = 1;
  options.engine = COLORSCHED_ENGINE_TILES;
  scatter_case made = scatter_case_make(&sets, options, false, 1);
  colorsched_runner *on_cpu = runner_if_supported(plan, &options);
  colorsched_runner *runner = runner_for_card(plan, &options, card_shared_bytes[_i]);
  void *expected = scatter_case_run(&made, on_cpu, 0);
  void *stored = scatter_case_run(&made, runner, 0);
  void *computed = scatter_case_accumulate(&made, runner);
  ck_assert(!memcmp(stored, expected, made.out_bytes));
  ck_assert_int_eq(!memcmp(computed, expected, made.out_bytes),
                   card_shared_bytes[_i] != SM_75_SHARED);
  free(expected);
  free(stored);
  free(computed);
  colorsched_runner_destroy(runner);
  colorsched_runner_destroy(on_cpu);
  scatter_case_free(&made);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

static sample random_rows(void) { return sample_scattered(30000, 4, 5000); }
static sample hub(void) { return sample_hard(SHAPE_HUB); }
static sample boxes(void) { return sample_boxes(5); }

static const struct naming {
  sample (*sets)(void);
  colorsched_engine family;
  bool keeps_tiles;  /* names `tile_entries`, so that a small mesh does not get flat colors */
  const char *names; /* for scatter, accumulate, for_each and update */
} namings[] = {
    {hexahedra, COLORSCHED_ENGINE_AUTO, false, "gather tiles colors colors"},
    {hexahedra, COLORSCHED_ENGINE_AUTO, true, "gather tiles colors staged"},
    {hexahedra, COLORSCHED_ENGINE_COLORS, false, "relay relay colors colors"},
    {hexahedra, COLORSCHED_ENGINE_GATHER, false, "gather - - -"},
    {hexahedra, COLORSCHED_ENGINE_ATOMIC, false, "atomic atomic - -"},
    {ordered_hexahedra, COLORSCHED_ENGINE_TILES, false, "tiles bricks colors colors"},
    {random_rows, COLORSCHED_ENGINE_TILES, false, "tiles-twice tiles-twice colors colors"},
    {single_rows, COLORSCHED_ENGINE_COLORS, false, "colors colors colors colors"},
    {hub, COLORSCHED_ENGINE_COLORS, false, "relay relay colors staged"},
    {boxes, COLORSCHED_ENGINE_AUTO, false, "panels colors colors colors"},
};

START_TEST(describe_names_the_engine_that_runs) {
  sample sets = namings[_i].sets();
  colorsched_plan_options planning = options_for(COLORSCHED_GROW);
  planning.tile_entries = namings[_i].keeps_tiles ? 4096 : 0;
  colorsched_plan *plan = plan_with(&sets.sets, planning);
  colorsched_runner_options options = colorsched_runner_defaults();
  options.engine = namings[_i].family;
  colorsched_runner *runner = runner_for_card(plan, &options, SM_90_SHARED);
  colorsched_runner_info info = runner_info_of(runner);
  char names[80];
  snprintf(names, sizeof names, "%s %s %s %s", way_of(runner, COLORSCHED_DETAIL_SCATTER),
           way_of(runner, COLORSCHED_DETAIL_ACCUMULATE), way_of(runner, COLORSCHED_DETAIL_FOR_EACH),
           way_of(runner, COLORSCHED_DETAIL_UPDATE));
  ck_assert_str_eq(info.scatter_engine_name,
                   engines[call_of(runner, COLORSCHED_DETAIL_SCATTER)->engine]->name);
  ck_assert_str_eq(names, namings[_i].names);
  ck_assert(!options.engine || info.scatter_engine == options.engine);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

START_TEST(without_locality_updates_take_as_many_passes_as_greedy) {
  sample sets = sample_scattered(200000 / _i, _i, 8000);
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  colorsched_runner *runner = runner_for_card(
      plan, &(colorsched_runner_options){.width = 1, .uses = COLORSCHED_USE_EXCLUSIVE},
      SM_90_SHARED);
  const colorsched_detail_walk *walk = call_of(runner, COLORSCHED_DETAIL_UPDATE)->tables;
  ck_assert_int_eq(walk->n_passes, checked_info(&sets.sets, options_for(COLORSCHED_GREEDY)).colors);
  ck_assert_int_eq(walk->passes[0].spread, COLORSCHED_DETAIL_ELEMENTS);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("engines", &tests);
  tcase_add_test(tests, every_engine_is_reached_and_sound);
  tcase_add_loop_test(tests, default_options_fit_every_card, 0, sizeof shapes / sizeof *shapes);
  tcase_add_loop_test(tests, tiles_shrink_only_where_they_must_and_never_for_values_in_memory, 0,
                      N_CARDS);
  tcase_add_loop_test(tests, describe_names_the_engine_that_runs, 0,
                      sizeof namings / sizeof *namings);
  tcase_add_loop_test(tests, without_locality_updates_take_as_many_passes_as_greedy, 1, 5);
  return suite;
}
