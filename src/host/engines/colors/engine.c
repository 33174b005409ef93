/* The colors engine: the plan's schedule as it is, in a pass per color. */
#include "engines/colors/colors.h"
#include "engines/colors/kernels.h"
#include "support/numbers.h"

/* Tuning. Past MANY_COLORS, launches would dominate, so one block runs each stretch of tiny colors.
 * Below it every color keeps the whole device, since its few elements may be heavy ones. */
enum { MANY_COLORS = 256, TINY_COLOR_ELEMENTS = 256 };

/* `color_start` counts tiles if `tiled`, and otherwise elements. */
static int32_t list_passes(const int32_t *color_start, int32_t n_colors, bool tiled,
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
    if (extends)
      passes[n_passes - 1].count++;
    else
      passes[n_passes - 1] = pass;
    in_stretch = tiny;
  }
  return n_passes;
}

static void stage_tiles(const table_input *from, colorsched_detail_walk *out) {
  queue *to = from->to;
  const lists *sets = from->sets;
  stage_task task = {.tiles = from->schedules->there.tiles};
  int32_t n_tiles = (int32_t)task.tiles.n_tiles;
  TAKE(to, task.first_place, n_tiles + 1LL);
  TAKE_ZEROS(to, task.most_steps, 1);
  enqueue_find_first_places(to, &task, n_tiles + 1LL);
  tile_order order = {
      {task.first_place, (int32_t *)task.tiles.elements}, n_tiles, from->source->plan.tile_entries};
  tiling tiles = list_tiles(to, sets, order, COLORSCHED_MAX_TILE_ENTRIES, false);
  pack_task packed = {.from = list_tile_rows(to, &tiles, to->tables)};
  out->max_steps = (int32_t)queue_read(to, task.most_steps, 0);
  out->max_rows = (int32_t)facts_of_tiles(to, &packed.from).most_rows;
  if (out->max_rows > COLORSCHED_MAX_TILE_ENTRIES) /* only an oversized tile lists more */
    return;
  out->local_rows = packed.from.local;
  out->row_start = queue_keep_copy(to, packed.from.start, n_tiles + 1LL, sizeof(int32_t));
  out->rows = KEEP(to, packed.rows, queue_read(to, packed.from.start + n_tiles, sets->n_entries));
  enqueue_pack_rows(to, &packed, n_tiles, 0);
  if (tiles.entry_start)
    out->entry_start =
        queue_keep_copy(to, tiles.entry_start, sets->n_elements + 1LL, sizeof(int32_t));
}

/* Tiles of a single step gain nothing, so their colors run flat. */
static void build(const table_input *from, built_tables *built) {
  const schedules *there = &from->schedules->there;
  colorsched_detail_walk *out = built->tables;
  bool tiled = from->source->plan.tiled &&
               (there->tiles.n_steps > there->tiles.n_tiles || from->to->only_counts);
  const colorsched_schedule *walked =
      tiled ? &from->schedules->lent.tiles : &from->schedules->lent.flat;
  colorsched_detail_pass *passes = pool_array(from->host, walked->n_colors, sizeof *passes);
  if (!queue_check_memory(from->to, passes))
    return;
  *out = (colorsched_detail_walk){
      .n_passes = list_passes(walked->color_start, (int32_t)walked->n_colors, tiled, passes),
      .passes = passes,
      .group_start = walked->tile_start,
      .step_start = tiled ? walked->step_start : there->flat.color_start,
      .elements = walked->elements};
  if (tiled && from->variant.flavor)
    stage_tiles(from, out);
}

static table_variant variant(const engine_request *request) {
  return (table_variant){.flavor =
                             request->kind == COLORSCHED_DETAIL_UPDATE && request->shared_bytes};
}

/* With a capacity, later sets may not fit where these do. */
static bool writes_in_place(const void *tables, const engine_request *request) {
  return request->has_capacity ||
         !colorsched_detail_is_staged(tables, request->row_bytes, request->shared_bytes);
}

const engine colors_engine = {.name = "colors",
                              .tables = {sizeof(colorsched_detail_walk), build, true},
                              .variant = variant,
                              .writes_in_place = writes_in_place,
                              .run_on_cpu = run_walk};
