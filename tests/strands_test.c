/* The relay and the strands engine. The GPU's tables are read here as its kernels read
 * them, so all of it runs without one. */
#include "colorsched/detail/strands/layout.h"
#include "runner/runner.h"
#include "support/cards.h"
#include "support/hard_shapes.h"
#include "support/plans.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <stdlib.h>

/* Follows the tiles in their order, and sees that each waits for the last writer of its rows. */
typedef struct witness {
  const sample *sets;
  const colorsched_detail_relay *relay;
  int32_t *last_tile; /* per row, plus 1 */
  bool *has_run;      /* per element */
  int64_t n_run;
  bool sound;
} witness;

static witness witness_of(const sample *sets, const colorsched_detail_relay *relay) {
  witness made = {sets,
                  relay,
                  calloc(sets->sets.n_rows + 1, sizeof(int32_t)),
                  calloc(sets->sets.n_elements + 1, sizeof(bool)),
                  0,
                  true};
  if (!made.last_tile || !made.has_run)
    abort();
  for (int32_t tile = 0; tile < relay->n_tiles; tile++)
    for (int32_t i = relay->start[tile]; i < relay->start[tile + 1]; i++)
      made.sound &= relay->predecessors[i] < tile;
  return made;
}

static void see_element(witness *of, int32_t tile, int32_t element) {
  of->sound &= !of->has_run[element];
  of->has_run[element] = true;
  of->n_run++;
  for (int64_t entry = of->sets->start[element]; entry < of->sets->start[element + 1]; entry++) {
    int64_t row = of->sets->row[entry];
    if (row < 0)
      continue;
    int32_t before = of->last_tile[row] - 1;
    bool waits = before < 0 || before == tile;
    for (int32_t i = of->relay->start[tile]; !waits && i < of->relay->start[tile + 1]; i++)
      waits = of->relay->predecessors[i] == before;
    of->sound &= waits;
    of->last_tile[row] = tile + 1;
  }
}

static void give_verdict(witness *of) {
  ck_assert(of->sound);
  ck_assert_int_eq(of->n_run, of->sets->sets.n_elements);
  free(of->last_tile);
  free(of->has_run);
}

static int32_t element_at(const int32_t *elements, int32_t place) {
  return elements ? elements[place] : place;
}

static int64_t row_at(const sample *sets, int32_t element, int64_t corner) {
  int64_t entry = sets->start[element] + corner;
  return entry < sets->start[element + 1] ? sets->row[entry] : -1;
}

/* How many of the elements from place `first` to before `place` have the same row at the corner. */
static int turn_of(const sample *sets, const int32_t *elements, int32_t first, int32_t place,
                   int64_t corner) {
  int64_t row = row_at(sets, element_at(elements, place), corner);
  int turn = 0;
  for (; first < place; first++)
    turn += row_at(sets, element_at(elements, first), corner) == row;
  return turn;
}

static void check_warp_sums(const colorsched_detail_call *call, const sample *sets) {
  enum { BITS = COLORSCHED_DETAIL_LOCAL_ROW_BITS };
  const colorsched_detail_warp_sums *all = call->tables;
  int64_t arity = call->sets.max_arity;
  witness seen = witness_of(sets, &all->relay);
  for (int32_t t = 0; t < all->relay.n_tiles; t++) {
    colorsched_detail_warp_tile tile = all->tiles[t];
    const int32_t *targets = all->targets + tile.first_target;
    seen.sound &= tile.n_rows <= all->max_rows && tile.first_target % 4 == 0;
    for (int32_t row = 0; row < tile.n_rows; row++) {
      int32_t number = colorsched_detail_relayed_row(targets[row]);
      seen.sound &= !row || colorsched_detail_relayed_row(targets[row - 1]) < number;
      seen.sound &= (targets[row] < 0) == !seen.last_tile[number];
    }
    for (int32_t i = 0; i < (tile.n_elements + 31) / 32 * 32; i++) {
      int32_t place = tile.first + i;
      if (i < tile.n_elements)
        see_element(&seen, t, element_at(all->elements, place));
      for (int64_t corner = 0; corner < arity; corner++) {
        int entry = all->entries[((tile.first_round + i / 32) * arity + corner) * 32 + i % 32];
        int local_row = entry & ((1 << BITS) - 1);
        int64_t row =
            i < tile.n_elements ? row_at(sets, element_at(all->elements, place), corner) : -1;
        seen.sound &= entry == local_row || tile.irregular_rounds >> i / 32 & 1;
        seen.sound &= row < 0 ? entry == SKIP
                              : local_row < tile.n_rows &&
                                    colorsched_detail_relayed_row(targets[local_row]) == row &&
                                    entry >> BITS ==
                                        turn_of(sets, all->elements, place - i % 32, place, corner);
      }
    }
  }
  give_verdict(&seen);
}

static void check_strands(const colorsched_detail_call *call, const sample *sets, int longest) {
  const colorsched_detail_strands *all = call->tables;
  witness seen = witness_of(sets, &all->relay);
  for (int32_t t = 0; t < all->relay.n_tiles; t++) {
    colorsched_detail_strand strand = all->strands[t];
    seen.sound &= strand.n_elements <= longest;
    for (int32_t place = strand.first; place < strand.first + strand.n_elements; place++) {
      int32_t element = element_at(all->elements, place);
      see_element(&seen, t, element);
      for (int64_t entry = sets->start[element]; entry < sets->start[element + 1]; entry++)
        seen.sound &= (all->turns ? all->turns[entry] : 0) ==
                      (sets->row[entry] < 0 ? COLORSCHED_DETAIL_NO_TURN
                                            : turn_of(sets, all->elements, strand.first, place,
                                                      entry - sets->start[element]));
    }
  }
  give_verdict(&seen);
}

static void check_relay(const colorsched_detail_call *call, const sample *sets) {
  const colorsched_detail_tiles *all = call->tables;
  witness seen = witness_of(sets, &all->relay);
  for (int32_t t = 0; t < all->relay.n_tiles; t++)
    for (int32_t i = 0; i < all->jagged.tiles[t].n_elements; i++)
      see_element(&seen, t,
                  element_at(all->jagged.elements, all->jagged.tiles[t].first_element + i));
  give_verdict(&seen);
}

static sample any_lists(int seed) {
  if (seed < N_HARD_SEEDS)
    return sample_any(seed);
  return seed % 8 < 2 ? sample_grid(3, seed / 4, seed % 2) : sample_lists(seed);
}

static colorsched_runner_options serving(uint64_t uses, colorsched_engine family, int threads) {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.uses = uses;
  options.engine = family;
  options.threads = threads;
  return options;
}

START_TEST(each_tile_waits_for_its_rows_and_each_lane_for_its_turn) {
  sample sets = any_lists(_i);
  colorsched_plan *plan = random_plan(&sets, unordered(_i));
  colorsched_runner_options options =
      serving(COLORSCHED_USE_ACCUMULATE | COLORSCHED_USE_ASSEMBLE | COLORSCHED_USE_TEAM_ASSEMBLE,
              COLORSCHED_ENGINE_STRANDS, 2);
  colorsched_runner *runner = runner_for_card(plan, &options, card_shared_bytes[_i / 4 % N_CARDS]);
  const served_call *sums = &runner->calls[COLORSCHED_DETAIL_ACCUMULATE];
  if (plan->sets.max_arity <= 8)
    ck_assert_ptr_nonnull(sums->engine);
  check_strands(&runner->calls[COLORSCHED_DETAIL_ASSEMBLE].prepared.call, &sets, 32);
  check_strands(&runner->calls[COLORSCHED_DETAIL_TEAM_ASSEMBLE].prepared.call, &sets, 1);
  if (sums->engine)
    check_warp_sums(&sums->prepared.call, &sets);
  colorsched_runner_destroy(runner);
  options = serving(COLORSCHED_USE_SCATTER, COLORSCHED_ENGINE_COLORS, 1 + _i % 3);
  runner = runner_if_supported(plan, &options);
  const colorsched_detail_call *scatter = &runner->calls[COLORSCHED_DETAIL_SCATTER].prepared.call;
  if (scatter->engine == COLORSCHED_DETAIL_ENGINE_tiles && plan->sets.max_arity <= 8)
    check_relay(scatter, &sets);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

static void *accumulated(const scatter_case *made, const colorsched_plan *plan, int threads) {
  colorsched_runner_options options = made->options;
  options.threads = threads;
  colorsched_runner *runner = runner_if_supported(plan, &options);
  void *result = scatter_case_accumulate(made, runner);
  colorsched_runner_destroy(runner);
  return result;
}

START_TEST(sums_are_right_and_the_same_on_any_threads) {
  sample sets = any_lists(_i);
  colorsched_plan *plan = random_plan(&sets, unordered(_i));
  colorsched_runner_options options = random_runner_options(_i);
  options.width = options.width * sets.n_entries > 500000 ? 3 : options.width;
  options.engine = COLORSCHED_ENGINE_STRANDS;
  options.uses = COLORSCHED_USE_ACCUMULATE;
  options.threads = 4;
  for (int exact = 0; exact < 2; exact++) {
    scatter_case made = scatter_case_make(&sets, options, exact, _i);
    void *alone = accumulated(&made, plan, 1);
    void *together = accumulated(&made, plan, 4);
    ck_assert(!memcmp(together, exact ? made.serial : alone, made.out_bytes));
    free(alone);
    free(together);
    scatter_case_free(&made);
  }
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

static const struct offer {
  int32_t side;
  bool shuffled;
  bool is_short; /* of its last element, and so no grid */
  const char *light;
  const char *heavy;
} offers[] = {{16, false, false, "bricks", NULL},
              {102, false, false, "bricks", "strands"},
              {102, false, true, "warp-sums", "strands"},
              {102, true, false, "relay", NULL}};

START_TEST(auto_takes_strands_for_heavy_code_and_for_large_structured_meshes) {
  sample sets = sample_grid(3, offers[_i].side, offers[_i].shuffled);
  sets.sets.n_elements -= offers[_i].is_short;
  sets.n_entries = sets.start[sets.sets.n_elements];
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  colorsched_runner_options options = serving(COLORSCHED_USE_ACCUMULATE, COLORSCHED_ENGINE_AUTO, 2);
  colorsched_runner *runner = runner_for_card(plan, &options, SM_90_SHARED);
  ck_assert_str_eq(way_of(runner, COLORSCHED_DETAIL_ACCUMULATE), offers[_i].light);
  ck_assert_pstr_eq(runner_info_of(runner).heavy_engine_name, offers[_i].heavy);
  const colorsched_detail_call *call = &runner->calls[COLORSCHED_DETAIL_ACCUMULATE].prepared.call;
  if (call->engine == COLORSCHED_DETAIL_ENGINE_tiles)
    check_relay(call, &sets);
  else if (call->engine == COLORSCHED_DETAIL_ENGINE_strands)
    check_warp_sums(call, &sets);
  else if (call->heavy)
    check_warp_sums(call->heavy, &sets);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

START_TEST(a_sharing_runner_without_the_plan_keeps_to_the_tiles) {
  sample sets = sample_grid(3, 42, true);
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  colorsched_runner_options options = serving(COLORSCHED_USE_SCATTER, COLORSCHED_ENGINE_AUTO, 2);
  colorsched_runner *other = runner_if_supported(plan, &options);
  options.uses = COLORSCHED_USE_ACCUMULATE;
  for (int with_plan = 0; with_plan < 2; with_plan++) {
    colorsched_runner *sharing = NULL;
    ASSERT_OK(colorsched_runner_create_sharing(other, with_plan ? plan : NULL, &options, &sharing,
                                               &error));
    ck_assert_str_eq(runner_info_of(sharing).accumulate_engine_name,
                     with_plan ? "strands" : "tiles");
    colorsched_runner_destroy(sharing);
  }
  colorsched_runner_destroy(other);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

START_TEST(an_assemblys_tables_follow_the_nodes) {
  sample sets = sample_grid(3, 20, _i);
  colorsched_plan *plan = plan_with(&sets.sets, options_for(COLORSCHED_GROW));
  colorsched_runner_options options =
      serving(COLORSCHED_USE_ASSEMBLE | COLORSCHED_USE_TEAM_ASSEMBLE, COLORSCHED_ENGINE_AUTO, 1);
  colorsched_runner *runner = runner_for_card(plan, &options, SM_90_SHARED);
  int64_t elasticity_bytes = (int64_t)sizeof(double) * 9 * 61 * 61 * 61;
  ck_assert_int_lt(runner_info_of(runner).table_bytes, elasticity_bytes / 16);
  colorsched_runner_destroy(runner);
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}
END_TEST

static int refuse_batch(void *context, const int32_t *elements, int32_t n, int thread) {
  (void)context;
  return n > 0 && elements[0] >= 0 && thread >= 0 ? 42 : 0;
}

START_TEST(refusals_are_named) {
  sample sets = sample_hard(SHAPE_CHAIN);
  sample boxes = sample_boxes(5);
  colorsched_runner_options options =
      serving(COLORSCHED_USE_ALL | COLORSCHED_USE_ASSEMBLE, COLORSCHED_ENGINE_STRANDS, 3);
  colorsched_runner *runner = NULL;
  ASSERT_FAILS(colorsched_runner_create_from_sets(&boxes.sets, NULL, &options, &runner, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "not boxes");
  ASSERT_OK(colorsched_runner_create_from_sets(&sets.sets, NULL, &options, &runner, &error));
  double unread[2];
  ASSERT_FAILS(colorsched_scatter(runner, unread, unread + 1, NULL, &error),
               COLORSCHED_ERROR_UNSUPPORTED, "values in memory");
  ASSERT_FAILS(colorsched_assemble(runner, NULL, NULL, &error), COLORSCHED_ERROR_INVALID, "`add`");
  ASSERT_FAILS(colorsched_assemble(runner, refuse_batch, NULL, &error), COLORSCHED_ERROR_CALLBACK,
               "42");
  colorsched_runner_destroy(runner);
  sample_free(&boxes);
  sample_free(&sets);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("strands", &tests);
  tcase_add_loop_test(tests, each_tile_waits_for_its_rows_and_each_lane_for_its_turn, 0, 120);
  tcase_add_loop_test(tests, sums_are_right_and_the_same_on_any_threads, 0, 90);
  tcase_add_loop_test(tests, auto_takes_strands_for_heavy_code_and_for_large_structured_meshes, 0,
                      sizeof offers / sizeof *offers);
  tcase_add_test(tests, a_sharing_runner_without_the_plan_keeps_to_the_tiles);
  tcase_add_loop_test(tests, an_assemblys_tables_follow_the_nodes, 0, 2);
  tcase_add_test(tests, refusals_are_named);
  return suite;
}
