#include "tables/source.h"

#include "partition/tile.h"
#include "plan/resident.h"
#include "support/error.h"

static plan_outline outline_of(const lists *sets, const colorsched_plan_info *info, bool quick) {
  return (plan_outline){.tiled = info->tiled,
                        .ordered = info->method == COLORSCHED_ORDERED,
                        .quick = quick,
                        .boxes = sets->boxes.dims,
                        .mixed = sets->start,
                        .n_entries = sets->n_entries,
                        .n_caller_rows = sets->n_caller_rows,
                        .max_arity = sets->max_arity,
                        .tile_entries =
                            quick ? quick_cap(info->tile_entries, sets->n_elements, sets->max_arity)
                                  : (int32_t)info->tile_entries,
                        .granule = info->granule};
}

static void take_outline(table_source *source, const colorsched_plan *plan) {
  source->on_host = &plan->sets;
  source->plan = outline_of(&plan->sets, &plan->info, has_quick_tiles(plan));
  source->plan.serial = plan->serial;
}

void source_from_plan(table_source *source, const colorsched_plan *plan) {
  source->draft = (plan_draft){.plan = plan, .scratch = &source->scratch};
  take_outline(source, plan);
}

colorsched_status source_from_sets(table_source *source, const colorsched_sets *sets,
                                   const colorsched_plan_options *planning,
                                   colorsched_error *error) {
  colorsched_sets on_host = *sets;
  source->own = empty_plan();
  TRY(download_sets(&on_host, &source->scratch, error));
  TRY(draft_from_sets(&on_host, planning, &source->own, &source->scratch, &source->draft, error));
  take_outline(source, &source->own);
  if (source->plan.quick) {
    source->given = on_host;
    source->draft.plan = NULL;
  }
  return COLORSCHED_OK;
}

static void adopt_sets(table_source *source, queue *to, device_sets sets) {
  int64_t granule = source->plan.granule;
  source->to = to;
  source->there = sets;
  source->conflicts =
      granule > 1 && !source->plan.boxes ? with_dense_rows(to, sets.sets, granule) : sets.sets;
  if (!source->draft.plan)
    TAKE(to, source->tile, sets.sets.n_elements + 1LL);
}

static void take_device_sets(table_source *source, device_sets sets,
                             const colorsched_plan_options *planning, uint64_t serial) {
  colorsched_plan_info info = {.method = planning->method,
                               .tiled = planning->method == COLORSCHED_QUICK,
                               .tile_entries = planning->tile_entries,
                               .granule = planning->granule};
  source->plan = outline_of(&sets.sets, &info, true);
  source->plan.serial = serial;
  source->there = sets;
}

void source_from_resident(table_source *source, const colorsched_plan *plan) {
  take_device_sets(source, plan->resident->copy, &plan->resident->planning, plan->serial);
}

void source_on_device(table_source *source, queue *to, device_sets sets,
                      const colorsched_plan_options *planning) {
  take_device_sets(source, sets, planning, empty_plan().serial);
  source_place(source, to);
}

void source_place(table_source *source, queue *to) {
  if (source->to)
    return;
  device_sets sets = source->there;
  if (source->on_host)
    sets = borrow_sets(to, source->on_host, source->given.points, source->given.point_dims);
  else
    sets.sets = with_dense_rows(to, sets.sets, 1);
  adopt_sets(source, to, sets);
}

static tile_labels borrow_tiles(queue *to, const int32_t *tile, int32_t n, int32_t cap) {
  tile_labels out = {queue_borrow(to, tile, n, sizeof *tile), .cap = cap, .ascend = true};
  if (to->status)
    return out;
  out.n_tiles = count_labels(tile, n);
  for (int32_t element = 1; out.ascend && element < n; element++)
    out.ascend = tile[element - 1] <= tile[element];
  return out;
}

static tile_labels other_tiles(table_source *source, int32_t cap) {
  queue *to = source->to;
  int32_t n = source->there.sets.n_elements;
  if (source->plan.quick) {
    device_sets without_points = {.sets = source->there.sets, .facts = source->there.facts};
    return quick_tiles(to, &without_points, cap, cap ? cap : source->plan.tile_entries,
                       queue_take(to, &to->work, n + 1LL, sizeof(int32_t)));
  }
  int32_t *tile = pool_array(&to->scratch, n, sizeof *tile);
  bool has_locality;
  if (queue_check_memory(to, tile) && source->on_host->max_arity <= 1)
    tile_runs(source->on_host, NULL, n, cap, 0, tile);
  else if (!to->status)
    to->status = tile_by_growth(source->on_host, cap, to->threads, tile, &has_locality, to->error);
  return borrow_tiles(to, tile, n, cap);
}

tile_labels source_tiles(table_source *source, int32_t cap) {
  queue *to = source->to;
  if (cap || !source->plan.tiled)
    return other_tiles(source, cap);
  cap = source->plan.tile_entries;
  if (source->draft.plan) {
    const int32_t *tile = NULL;
    if (!to->status)
      to->status = draft_sum_tiles(&source->draft, to->threads, &tile, to->error);
    return borrow_tiles(to, tile, source->on_host->n_elements, cap);
  }
  device_sets sets = source->there;
  sets.sets = source->conflicts;
  if (!source->quick_tiles.tile)
    source->quick_tiles = quick_tiles(to, &sets, true, cap, source->tile);
  return source->quick_tiles;
}

static const int32_t *keep(queue *to, const int32_t *from, int64_t count) {
  return queue_upload(to, to->tables, from, count, sizeof *from);
}

schedules source_schedules(table_source *source) {
  queue *to = source->to;
  int64_t n = source->there.sets.n_elements;
  if (!source->draft.plan) {
    tile_labels tiles = source->plan.tiled ? source_tiles(source, 0) : (tile_labels){0};
    uint32_t *color, *step;
    TAKE(to, color, n);
    TAKE(to, step, n);
    return quick_colors(to, &source->conflicts, source->plan.tiled ? &tiles : NULL, color, step);
  }
  if (!to->status)
    to->status = draft_complete(&source->draft, to->error);
  schedules out = {source->draft.plan->schedule, source->draft.plan->flat_schedule};
  out.flat.tile_start = out.flat.step_start = queue_numbers(to, to->tables, n + 1);
  out.flat.color_start = keep(to, out.flat.color_start, out.flat.n_colors + 1);
  out.flat.elements = keep(to, out.flat.elements, n);
  if (!source->plan.tiled)
    return (schedules){out.flat, out.flat};
  out.tiles.color_start = keep(to, out.tiles.color_start, out.tiles.n_colors + 1);
  out.tiles.tile_start = keep(to, out.tiles.tile_start, out.tiles.n_tiles + 1);
  out.tiles.step_start = keep(to, out.tiles.step_start, out.tiles.n_steps + 1);
  out.tiles.elements = keep(to, out.tiles.elements, n);
  return out;
}

void source_free(table_source *source) {
  pool_free(&source->own.memory);
  pool_free(&source->scratch);
}
