#include "quick/quick.h"
#include "support/error.h"

colorsched_status quick_label(const quick_request *request, colorsched_error *error) {
  const colorsched_sets *given = request->given;
  allocator memory = {0};
  TRY(find_backend(given->device, &memory.device, error));
  queue own =
      queue_open(memory, given->stream, request->options->threads, request->view->n_entries, error);
  queue *to = &own;
  arena unwanted = own.work;
  own.tables = &unwanted;
  device_sets sets = {*request->view, NULL, given->points, given->point_dims};
  if (given->device != COLORSCHED_CPU) {
    sets = read_exact_sets(to, given);
    sets.sets = with_dense_rows(to, sets.sets, request->options->granule);
  }
  int64_t n = request->view->n_elements;
  uint32_t *color, *step;
  int32_t *tile;
  TAKE(to, color, n);
  TAKE(to, step, n);
  TAKE(to, tile, n + 1);
  tile_labels tiles =
      request->cap ? quick_tiles(to, &sets, true, request->cap, tile) : (tile_labels){0};
  quick_colors(to, &sets.sets, request->cap ? &tiles : NULL, color, step);
  queue_copy(to, request->color, color, n * sizeof *color);
  queue_copy(to, request->tile, tile, request->cap ? n * sizeof *tile : 0);
  queue_copy(to, request->step, step, request->cap ? n * sizeof *step : 0);
  colorsched_status status = queue_close(to);
  arena_free(&unwanted);
  return status;
}
