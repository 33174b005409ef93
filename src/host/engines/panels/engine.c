/* The panels engine turns a scatter of boxes into a gather: each panel of the grid lists the boxes
 * over it. */
#include "engines/panels/panels.h"
#include "support/numbers.h"
#include "support/sort.h"

/* A visit sorts as one key: the panel, then the box, then a bit per axis that the box wraps on. */
enum { BOX_SHIFT = 3, PANEL_SHIFT = 34 };

/* The kernels count visits in steps of up to this many, which must not overflow. */
enum { VISITS_AT_ONCE = 1024 };

/* Tuning, on an H200. A panel is crowded past this many visits, and this part of all. Thousands
 * of equal panels fill the card as they are, and take up to three times as long if shared. */
enum { FEW_VISITS = 256, MOST_CROWDED = 2048 };

/* The panels from `first` to before `end` along one axis. */
typedef struct span {
  int64_t first;
  int64_t end;
} span;

static int64_t panels_along(const colorsched_detail_boxes *boxes, int axis) {
  return divide_up(boxes->grid[axis], colorsched_detail_panel_side(boxes->dims, axis));
}

static int64_t image_origin(const colorsched_detail_boxes *boxes, int32_t box, int wraps,
                            int axis) {
  return (int64_t)boxes->origins[3LL * box + axis] - (wraps >> axis & 1 ? boxes->grid[axis] : 0);
}

static bool overlap(const colorsched_detail_boxes *boxes, int32_t box, int wraps, span *spans) {
  for (int axis = 0; axis < 3; axis++) {
    int64_t origin = image_origin(boxes, box, wraps, axis);
    int64_t low = max64(origin, 0);
    int64_t high = min64(origin + boxes->extent[axis], boxes->grid[axis]);
    if (low >= high || (wraps >> axis & 1 && !boxes->periodic[axis]))
      return false;
    int32_t side = colorsched_detail_panel_side(boxes->dims, axis);
    spans[axis] = (span){low / side, divide_up(high, side)};
  }
  return true;
}

/* Only counts the visits if `keys` is NULL. */
static int64_t list_visits(const lists *sets, uint64_t *keys) {
  const colorsched_detail_boxes *boxes = &sets->boxes;
  int64_t across = panels_along(boxes, 0);
  int64_t down = panels_along(boxes, 1);
  int most_wraps = boxes->periodic[0] || boxes->periodic[1] || boxes->periodic[2] ? 7 : 0;
  int64_t n_visits = 0;
  for (int32_t box = 0; box < sets->n_elements; box++)
    for (int wraps = 0; wraps <= most_wraps; wraps++) {
      span on[3];
      if (!overlap(boxes, box, wraps, on))
        continue;
      n_visits += (on[0].end - on[0].first) * (on[1].end - on[1].first) * (on[2].end - on[2].first);
      for (int64_t z = on[2].first; keys && z < on[2].end; z++)
        for (int64_t y = on[1].first; y < on[1].end; y++)
          for (int64_t x = on[0].first; x < on[0].end; x++)
            *keys++ = (uint64_t)(x + across * (y + down * z)) << PANEL_SHIFT |
                      (uint64_t)box << BOX_SHIFT | (uint64_t)wraps;
    }
  return n_visits;
}

static bool opens_panel(const uint64_t *keys, int32_t i) {
  return i == 0 || keys[i] >> PANEL_SHIFT != keys[i - 1] >> PANEL_SHIFT;
}

static colorsched_detail_panel panel_at(const colorsched_detail_boxes *boxes, int64_t number,
                                        int32_t first_visit) {
  colorsched_detail_panel panel = {.first_visit = first_visit};
  for (int axis = 0; axis < 3; axis++) {
    panel.origin[axis] = (int32_t)(number % panels_along(boxes, axis)) *
                         colorsched_detail_panel_side(boxes->dims, axis);
    number /= panels_along(boxes, axis);
  }
  return panel;
}

static bool store_crowded(const colorsched_detail_panel *panels, table_store *store,
                          colorsched_detail_panels *out) {
  out->most_visits = max32(FEW_VISITS, panels[out->n_panels].first_visit / MOST_CROWDED);
  int32_t *crowded = STORE_TABLE(store, out->crowded, min32(out->n_panels, MOST_CROWDED));
  for (int32_t p = 0; crowded && p < out->n_panels; p++)
    if (panels[p + 1].first_visit - panels[p].first_visit > out->most_visits)
      crowded[out->n_crowded++] = p;
  return crowded;
}

static bool store_panels(const colorsched_detail_boxes *boxes, const uint64_t *keys,
                         int32_t n_visits, table_store *store, colorsched_detail_panels *out) {
  for (int32_t i = 0; i < n_visits; i++)
    out->n_panels += opens_panel(keys, i);
  colorsched_detail_panel *panels = STORE_TABLE(store, out->panels, out->n_panels + 1LL);
  colorsched_detail_visit *visits = STORE_TABLE(store, out->visits, n_visits);
  if (!panels || !visits)
    return false;
  colorsched_detail_panel panel = {0};
  for (int32_t i = 0; i < n_visits; i++) {
    if (opens_panel(keys, i))
      *panels++ = panel = panel_at(boxes, (int64_t)(keys[i] >> PANEL_SHIFT), i);
    visits[i].box = (int32_t)(keys[i] >> BOX_SHIFT & INT32_MAX);
    for (int axis = 0; axis < 3; axis++)
      visits[i].offset[axis] =
          (int32_t)(panel.origin[axis] -
                    image_origin(boxes, visits[i].box, (int)(keys[i] & 7), axis));
  }
  *panels = (colorsched_detail_panel){.first_visit = n_visits};
  return store_crowded(panels - out->n_panels, store, out);
}

static colorsched_status build(const table_input *from, table_store *store, void *tables,
                               colorsched_error *error) {
  const lists *sets = &from->plan->sets;
  int64_t n_visits = list_visits(sets, NULL);
  if (n_visits > COLORSCHED_MAX_COUNT - VISITS_AT_ONCE)
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "the boxes overlap panels of 64 cells %lld times, past the limit of 2^31: plan "
                "fewer boxes at a time",
                (long long)n_visits);
  pool work = {0};
  uint64_t *keys = pool_array(&work, n_visits, sizeof *keys);
  uint64_t *spare = pool_array(&work, n_visits, sizeof *spare);
  bool built = keys && spare;
  if (built) {
    list_visits(sets, keys);
    built = store_panels(&sets->boxes, sort_keys(keys, spare, n_visits, PANEL_SHIFT),
                         (int32_t)n_visits, store, tables);
  }
  pool_free(&work);
  return built ? COLORSCHED_OK : FAIL_MEMORY(error, "the boxes' panels");
}

static const char *why_not(const engine_request *request) {
  return request->plan->boxes && !is_fused(request) ? NULL : "it scatters boxes";
}

const engine panels_engine = {.name = "panels",
                              .family = COLORSCHED_ENGINE_GATHER,
                              .why_not = why_not,
                              .tables = {NEEDS_SETS, sizeof(colorsched_detail_panels), build},
                              .run_on_cpu = run_panels};
