/* Turns a scatter of boxes into a gather: each panel of the grid lists the boxes over it. */
#include "engines/grid/grid.h"
#include "parallel/kernels.h"
#include "support/error.h"
#include "support/numbers.h"

/* The kernels count visits in steps of up to this many, which must not overflow. */
enum { VISITS_AT_ONCE = 1024 };

/* Tuning, on an H200. A panel is crowded past this many visits, and this part of all. Thousands
 * of equal panels fill the card as they are, and take up to three times as long if shared. */
enum { FEW_VISITS = 256, MOST_CROWDED = 2048 };

void build_panels(const table_input *from, built_tables *built) {
  queue *to = from->to;
  colorsched_detail_panels *out = built->tables;
  visit_task task = {.boxes = from->sets->boxes, .n_boxes = (uint32_t)from->sets->n_elements};
  TAKE(to, task.first_visit, task.n_boxes + 1LL);
  TAKE_ZEROS(to, task.total, 1);
  enqueue_list_visits(to, &task, task.n_boxes);
  enqueue_starts(to, task.first_visit, task.n_boxes);
  enqueue_find_most_visits(to, &task, task.n_boxes);
  int64_t n = task.n_visits = (uint32_t)queue_read(to, task.total, 0);
  if (n > COLORSCHED_MAX_COUNT - VISITS_AT_ONCE)
    to->status =
        FAIL(to->error, COLORSCHED_ERROR_LIMIT,
             "the boxes overlap panels of 64 cells more often than the limit of 2^31: plan "
             "fewer boxes at a time");
  keyed_items sorted;
  TAKE(to, task.panel_of, n);
  TAKE(to, task.listed, n);
  TAKE(to, sorted.keys, n);
  task.order = TAKE(to, sorted.items, n);
  enqueue_list_visits(to, &task, task.n_boxes);
  int64_t all_panels = (int64_t)panels_along(&task.boxes, 0) * panels_along(&task.boxes, 1) *
                       panels_along(&task.boxes, 2);
  enqueue_sort(to, (keyed_items){task.panel_of, NULL}, sorted, n, bit_length(all_panels - 1));
  group_task by_panel = {task.n_visits, sorted.items, .sorted_keys = sorted.keys};
  task.panel_start = TAKE(to, by_panel.group_start, min64(n, all_panels) + 1);
  task.n_panels = (uint32_t)queue_read(to, enqueue_groups(to, by_panel), 0);
  task.most_visits = (uint32_t)max64(FEW_VISITS, n / MOST_CROWDED);
  out->n_panels = (int32_t)task.n_panels;
  out->most_visits = (int32_t)task.most_visits;
  out->panels = KEEP(to, task.panels, task.n_panels + 1LL);
  out->visits = KEEP(to, task.visits, n);
  out->crowded = (int32_t *)KEEP(to, task.crowded, 1 + min32(out->n_panels, MOST_CROWDED)) + 1;
  enqueue_clear(to, task.crowded, sizeof *task.crowded);
  enqueue_list_panels(to, &task, n + 1);
  out->n_crowded = (int32_t)queue_read(to, task.crowded, 0);
}
