#include "engines/quick_tiles/quick_tiles.h"
#include "seating/seating.h"

enum { LANES = COLORSCHED_DETAIL_SEAM_LANES };

GENERIC void combine_partials(arithmetic how, const cpu_operands *with, const int32_t *partials,
                              int32_t w, int64_t first, int32_t end, int32_t step, void *result) {
  set_identity(how, result);
  for (int64_t at = first; at < end; at += step)
    combine_into(
        how, result,
        scalar_at(how, with->call->scratch, (int64_t)partials[at] * with->call->width + w));
}

GENERIC void join_seams(arithmetic how, const cpu_operands *with,
                        const colorsched_detail_seams *seams, int32_t first_id, int32_t end_id) {
  any_scalar lanes[LANES];
  for (int32_t id = first_id; id < end_id; id++) {
    int32_t first = seams->start[id];
    int32_t end = seams->start[id + 1];
    int32_t n_lanes = end - first > COLORSCHED_DETAIL_SHORT_SEAM ? LANES : 1;
    for (int32_t w = 0; end - first > 1 && w < with->call->width; w++) {
      for (int32_t lane = 0; lane < n_lanes; lane++)
        combine_partials(how, with, seams->partials, w, (int64_t)first + lane, end, n_lanes,
                         &lanes[lane]);
      for (int32_t half = n_lanes / 2; half; half /= 2)
        for (int32_t lane = 0; lane < half; lane++)
          combine_into(how, &lanes[lane], &lanes[lane + half]);
      deliver(how, with, seams->row_of_id ? seams->row_of_id[id] : id, w, lanes);
    }
  }
}

void run_quick_tiles(cpu_run *run, const void *tables) {
  enum { IDS_AT_A_TIME = 1024 };
  const colorsched_detail_quick_tiles *all = tables;
  int32_t n_ids = all->seams.n_ids;
  run_seating(run, &all->seating, own_operands(run));
  if (!going_on(run)) /* after the tiles' barrier, so all threads agree */
    return;
#pragma omp for schedule(guided)
  for (int64_t first = 0; first < n_ids; first += IDS_AT_A_TIME)
    SPECIALIZE(run->how, join_seams, &run->operands, &all->seams, (int32_t)first,
               (int32_t)(first + IDS_AT_A_TIME < n_ids ? first + IDS_AT_A_TIME : n_ids))
}
