/* Each effort does all that the one below does, then more, so it is never worse. */
#include "color/color.h"

#include "color/search.h"
#include "support/error.h"
#include "support/numbers.h"

/* Work is counted in entries or writers visited, a few nanoseconds each. */
enum {
  EXACT_FIT_WORK = 1 << 27,
  RECOLORING_WORK = 1 << 25,
  SHORT_SEARCH_WORK = 1 << 27,
  SEARCH_WORK_PER_ENTRY = 1 << 11, /* so that small sets end soon */
  LONG_SEARCH_FACTOR = 8
};

/* Boxes have no table of each row's writers to search with. */
static bool recolor_further(search *s, int effort) {
  return try_recoloring(s, 4 * (int64_t)RECOLORING_WORK) &&
         (effort < 3 || try_recoloring(s, 16 * (int64_t)RECOLORING_WORK));
}

static bool search_neighbors(search *s, int effort, pool *scratch) {
  neighborhood near;
  if (!neighborhood_init(&near, s->view, scratch))
    return false;
  bool affordable = neighborhood_cost(&near) <= 8 * (int64_t)SHORT_SEARCH_WORK;
  if (affordable && !try_most_constrained_first(s, &near))
    return false;
  int64_t work = min64(SHORT_SEARCH_WORK, SEARCH_WORK_PER_ENTRY * s->view->n_entries);
  return try_evictions(s, &near, work) &&
         (effort < 3 || try_evictions(s, &near, LONG_SEARCH_FACTOR * work));
}

static bool reduce_colors(search *s, int effort, pool *scratch) {
  if (effort < 1 || !can_improve(s))
    return true;
  if (!try_busiest_first(s) || !try_recoloring(s, RECOLORING_WORK))
    return false;
  if (effort < 2 || !can_improve(s))
    return true;
  return s->view->boxes.dims ? recolor_further(s, effort) : search_neighbors(s, effort, scratch);
}

static bool color_all(search *s, const colorsched_plan_options *options, const int32_t *weight,
                      pool *scratch) {
  if (!fitter_init(&s->masks, s->view, EXACT_FIT_WORK, scratch))
    return false;
  if (options->method == COLORSCHED_ORDERED) {
    dependency_levels(s->view, &s->masks, s->color);
    return true;
  }
  s->n_colors = first_fit(s->view, NULL, &s->masks, s->color);
  if (s->n_colors < 2 || (!options->effort && !options->balance))
    return true;
  s->trial = pool_array(scratch, s->view->n_elements, sizeof *s->trial);
  return s->trial && reduce_colors(s, options->effort, scratch) &&
         (!options->balance || balance_colors(s, weight));
}

colorsched_status color_writers(const lists *view, const colorsched_plan_options *options,
                                int32_t lower_bound, const int32_t *weight, int32_t *color,
                                colorsched_error *error) {
  pool scratch = {0};
  search s = {.view = view, .color = color, .lower_bound = lower_bound, .random = 1};
  bool done = color_all(&s, options, weight, &scratch);
  pool_free(&scratch);
  return done ? COLORSCHED_OK : FAIL_MEMORY(error, "coloring");
}
