#include "engines/grid/grid.h"
#include "support/numbers.h"

/* Combines one box into the panel's cells. `seen` has a bit for each that holds a value already. */
GENERIC void visit_box(arithmetic how, const cpu_operands *with,
                       const colorsched_detail_panel *panel, const colorsched_detail_visit *visit,
                       int32_t w, uint64_t *seen) {
  const colorsched_detail_sets *sets = &with->call->sets;
  const int32_t *grid = sets->boxes.grid;
  const int32_t *extent = sets->boxes.extent;
  const int32_t *offset = visit->offset;
  const int32_t *origin = panel->origin;
  int32_t side = colorsched_detail_panel_side(sets->boxes.dims, 0);
  int64_t high[3];
  for (int axis = 0; axis < 3; axis++)
    high[axis] =
        min64(min32(side, grid[axis] - origin[axis]), (int64_t)extent[axis] - offset[axis]);
  const void *values =
      scalar_at(how, component(how, &with->values, w),
                colorsched_detail_offset(&with->values, sets->max_arity,
                                         colorsched_detail_first(sets, visit->box)));
  void *out = component(how, &with->out, w);
  for (int64_t z = max32(0, -offset[2]); z < high[2]; z++)
    for (int64_t y = max32(0, -offset[1]); y < high[1]; y++)
      for (int64_t x = max32(0, -offset[0]); x < high[0]; x++) {
        int64_t cell = x + offset[0] + extent[0] * (y + offset[1] + extent[1] * (z + offset[2]));
        int64_t row = x + origin[0] + grid[0] * (y + origin[1] + grid[1] * (z + origin[2]));
        uint64_t bit = 1ULL << (x + side * (y + side * z));
        const void *value = scalar_at(how, values, cell * with->values.stride);
        void *held = scalar_at(how, out, row * with->out.stride);
        if (*seen & bit)
          combine_into(how, held, value);
        else
          copy_scalar(how, held, value);
        *seen |= bit;
      }
}

GENERIC void gather_panel(arithmetic how, const cpu_operands *with,
                          const colorsched_detail_panels *panels, int32_t p) {
  for (int32_t w = 0; w < with->call->width; w++) {
    uint64_t seen = with->replace ? 0 : UINT64_MAX;
    for (int32_t v = panels->panels[p].first_visit; v < panels->panels[p + 1].first_visit; v++)
      visit_box(how, with, &panels->panels[p], &panels->visits[v], w, &seen);
  }
}

void run_panels(cpu_run *run, const void *tables) {
  const colorsched_detail_panels *panels = tables;
#pragma omp for schedule(guided)
  for (int32_t p = 0; p < panels->n_panels; p++)
    SPECIALIZE(run->how, gather_panel, &run->operands, panels, p)
}
