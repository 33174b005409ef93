#include "quick/labels.h"

#include "support/error.h"

colorsched_status quick_open_for(quick_planner *planner, const colorsched_sets *sets, int threads,
                                 quick_needs needs, colorsched_error *error) {
  allocator memory = {0};
  TRY(find_backend(sets->device, &memory.device, error));
  TRY(quick_measure(&memory, sets, &needs.most, error));
  TRY(quick_open(planner, memory, threads, needs, sets->stream, error));
  quick_read(planner, sets, sets->stream, error);
  TRY(planner->queue.status);
  return quick_report(planner, sets->stream, error);
}

static colorsched_status label(quick_planner *planner, const quick_request *request,
                               draft_labels labels, colorsched_error *error) {
  quick_needs needs = {.granule = request->granule,
                       .n_tilings = request->cap > 0,
                       .least_cap = request->cap,
                       .colors = request->with_colors};
  TRY(quick_open_for(planner, &request->sets, request->threads, needs, error));
  queue *to = &planner->queue;
  size_t bytes = request->sets.n_elements * sizeof(int32_t);
  if (request->n_tiles) {
    quick_adopt_cut(planner, labels.tile, request->n_tiles, request->cap);
  } else if (request->cap) {
    quick_cut(planner, &planner->conflicts, planner->points ? BY_POINTS : BY_NEIGHBORS,
              request->cap);
    queue_copy(to, labels.tile, planner->work.tile, bytes);
  }
  if (!request->with_colors)
    return to->status;
  quick_tiling tiling = request->cap ? quick_list_tiles(planner, 0, false) : (quick_tiling){0};
  quick_color(planner, request->cap ? &tiling : NULL);
  queue_copy(to, labels.color, planner->work.color, bytes);
  queue_copy(to, labels.step, planner->work.step, request->cap ? bytes : 0);
  return to->status;
}

colorsched_status quick_label(const quick_request *request, draft_labels labels,
                              colorsched_error *error) {
  quick_planner planner = {0};
  colorsched_status status = label(&planner, request, labels, error);
  quick_close(&planner);
  return status;
}
