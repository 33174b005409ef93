/* The levels engine, for tiled plans whose colors hold few tiles. An element's level is one above
 * the highest among the elements on its rows that the schedule puts before it. Running level by
 * level therefore gives each row its updates in the schedule's order, and the same result. */
#include "color/first_fit.h"
#include "engines/colors/colors.h"
#include "sets/sort.h"
#include "support/numbers.h"

/* Tuning, on an H100. Time is counted in rounds, in each of which a warp updates up to 32 elements
 * of a staged tile. */
enum { ROUNDS_PER_LAUNCH = 12 };

static int64_t rounds_of_tile(const colorsched_schedule *schedule, int32_t tile) {
  int64_t rounds = 0;
  for (int32_t s = schedule->tile_start[tile]; s < schedule->tile_start[tile + 1]; s++)
    rounds += divide_up(schedule->step_start[s + 1] - schedule->step_start[s], ROUND_ELEMENTS);
  return rounds;
}

static int64_t rounds_by_tiles(const colorsched_schedule *schedule) {
  int64_t rounds = 0;
  for (int64_t c = 0; c < schedule->n_colors; c++) {
    int64_t slowest = 0;
    for (int32_t t = schedule->color_start[c]; t < schedule->color_start[c + 1]; t++)
      slowest = max64(slowest, rounds_of_tile(schedule, t));
    rounds += ROUNDS_PER_LAUNCH + slowest;
  }
  return rounds;
}

/* Builds nothing if the tiles are quicker. */
static colorsched_status walk_levels(const colorsched_plan *plan, table_store *store, pool *work,
                                     colorsched_detail_walk *out, colorsched_error *error) {
  int32_t n = plan->sets.n_elements;
  lists view;
  fitter scratch;
  TRY(conflict_view(&plan->sets, plan->info.granule, work, &view, error));
  int32_t *level = pool_array(work, n, sizeof *level);
  TRY(BUILT(level && fitter_init(&scratch, &view, 0, work), error));
  int32_t n_levels = dependency_levels(&view, plan->schedule.elements, &scratch, level);
  if ((int64_t)n_levels * ROUNDS_PER_LAUNCH >= rounds_by_tiles(&plan->schedule))
    return COLORSCHED_OK;
  grouping levels;
  return BUILT(group_by_label(level, n, n_levels, work, &levels) &&
                   STORE_COPY(store, out->elements, levels.members, n) &&
                   walk_flat_colors(levels.start, n_levels, store, out),
               error);
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  if (tiles_fill_a_gpu(from->plan))
    return COLORSCHED_OK;
  pool work = {0};
  colorsched_status status = walk_levels(from->plan, store, &work, tables, error);
  pool_free(&work);
  return status;
}

static const char *why_not(const engine_request *request) {
  return request->plan->tiled ? NULL : "the colors of a flat plan are levels already";
}

static bool accepts(const void *tables, const engine_request *request) {
  (void)request;
  return ((const colorsched_detail_walk *)tables)->n_passes > 0;
}

const engine levels_engine = {.name = "levels",
                              .family = COLORSCHED_ENGINE_COLORS,
                              .why_not = why_not,
                              .tables = {NEEDS_COLORS, sizeof(colorsched_detail_walk), build},
                              .accepts = accepts,
                              .reads_rows = true,
                              .piecemeal = true,
                              .run_on_cpu = run_walk};
