/* The colors engine: the plan's schedule as it is, in a pass per color. */
#include "engines/colors/colors.h"
#include "support/numbers.h"

/* Tuning. Past MANY_COLORS, launches would dominate, so one block runs each stretch of tiny colors.
 * Below it every color keeps the whole device, since its few elements may be heavy ones. */
enum { MANY_COLORS = 256, TINY_COLOR_ELEMENTS = 256 };

int32_t list_passes(const int32_t *color_start, int32_t n_colors, bool tiled,
                    colorsched_detail_pass *passes) {
  int32_t n_passes = 0;
  bool in_stretch = false;
  for (int32_t color = 0; color < n_colors; color++) {
    int32_t first = color_start[color];
    int32_t count = color_start[color + 1] - first;
    bool tiny = n_colors > MANY_COLORS && count <= (tiled ? 1 : TINY_COLOR_ELEMENTS);
    colorsched_detail_pass pass = {tiled ? COLORSCHED_DETAIL_GROUPS : COLORSCHED_DETAIL_ELEMENTS,
                                   first, count};
    if (tiny)
      pass = (colorsched_detail_pass){COLORSCHED_DETAIL_IN_TURN, tiled ? first : color, 1};
    bool extends = tiny && in_stretch;
    n_passes += !extends;
    if (passes && extends)
      passes[n_passes - 1].count++;
    else if (passes)
      passes[n_passes - 1] = pass;
    in_stretch = tiny;
  }
  return n_passes;
}

static bool store_passes(const int32_t *color_start, int32_t n_colors, bool tiled,
                         table_store *store, colorsched_detail_walk *out) {
  out->n_passes = list_passes(color_start, n_colors, tiled, NULL);
  colorsched_detail_pass *passes = pool_zeros(store->host, out->n_passes, sizeof *passes);
  if (passes)
    list_passes(color_start, n_colors, tiled, passes);
  out->passes = passes;
  return passes;
}

bool walk_tiles(const colorsched_schedule *schedule, table_store *store,
                colorsched_detail_walk *out) {
  out->group_start = schedule->tile_start;
  out->step_start = schedule->step_start;
  out->elements = schedule->elements;
  return store_passes(schedule->color_start, (int32_t)schedule->n_colors, true, store, out);
}

bool walk_flat_colors(const int32_t *color_start, int32_t n_colors, table_store *store,
                      colorsched_detail_walk *out) {
  int32_t *group_start = STORE_TABLE(store, out->group_start, n_colors + 1LL);
  if (group_start)
    count_from(0, n_colors + 1LL, group_start);
  return group_start && STORE_COPY(store, out->step_start, color_start, n_colors + 1LL) &&
         store_passes(color_start, n_colors, false, store, out);
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  const colorsched_schedule *schedule = from->schedule;
  colorsched_detail_walk *out = tables;
  if (from->plan->info.tiled)
    return BUILT(walk_tiles(schedule, store, out), error);
  out->elements = schedule->elements;
  return BUILT(walk_flat_colors(schedule->color_start, (int32_t)schedule->n_colors, store, out),
               error);
}

const engine colors_engine = {.name = "colors",
                              .family = COLORSCHED_ENGINE_COLORS,
                              .tables = {NEEDS_SCHEDULE, sizeof(colorsched_detail_walk), build},
                              .reads_rows = true,
                              .piecemeal = true,
                              .run_on_cpu = run_walk};
