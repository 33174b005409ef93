#include "color/color.h"

#include "color/first_fit.h"
#include "support/error.h"

enum { PATIENCE = 1 << 27 };

colorsched_status color_writers(const lists *view, const colorsched_plan_options *options,
                                int32_t lower_bound, const int32_t *weight, int32_t *color,
                                colorsched_error *error) {
  (void)lower_bound;
  (void)weight;
  pool scratch = {0};
  fitter masks;
  bool done = fitter_init(&masks, view, PATIENCE, &scratch);
  if (done && options->method == COLORSCHED_ORDERED)
    dependency_levels(view, &masks, color);
  else if (done)
    first_fit(view, NULL, &masks, color);
  pool_free(&scratch);
  return done ? COLORSCHED_OK : FAIL_MEMORY(error, "coloring");
}
