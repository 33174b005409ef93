/* Each effort does all that the one below does, then more, so it is never worse.
 *
 * The figures are the colors of 17 public meshes, matrices, hypergraphs and graphs, on which the
 * best of four orderings of ColPack 1.0.10 takes 634; and those of a shuffled 40^3 grid of
 * hexahedra, whose optimum is 8.
 *
 *   effort  adds                                                    files  grid
 *   0       first fit in input order                                708    17
 *   1       the busiest rows first, then iterated greedy            643    14
 *   2       the most constrained elements first, then local search  621    10
 *   3       eight times more local search                           620    10 */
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

static bool search_further(search *s, neighborhood *near, int effort) {
  bool affordable = neighborhood_cost(near) <= 8 * (int64_t)SHORT_SEARCH_WORK;
  if (affordable && !try_most_constrained_first(s, near))
    return false;
  int64_t work = min64(SHORT_SEARCH_WORK, SEARCH_WORK_PER_ENTRY * s->view->n_entries);
  return try_evictions(s, near, work) &&
         (effort < 3 || try_evictions(s, near, LONG_SEARCH_FACTOR * work));
}

static bool reduce_colors(search *s, int64_t free_work, int effort, pool *scratch) {
  neighborhood near;
  if (!can_improve(s))
    return true;
  if (free_work &&
      !(neighborhood_init(&near, s->view, scratch) && try_evictions(s, &near, free_work)))
    return false;
  if (effort < 1 || !can_improve(s))
    return true;
  if (!try_busiest_first(s) || !try_recoloring(s, RECOLORING_WORK))
    return false;
  if (effort < 2 || !can_improve(s))
    return true;
  if (s->view->boxes.dims)
    return recolor_further(s, effort);
  return (free_work || neighborhood_init(&near, s->view, scratch)) &&
         search_further(s, &near, effort);
}

static bool color_all(color_task task, const colorsched_plan_options *options, int32_t *color,
                      pool *scratch) {
  search s = {.view = task.view, .color = color, .lower_bound = task.lower_bound, .random = 1};
  if (!fitter_init(&s.masks, s.view, EXACT_FIT_WORK, scratch))
    return false;
  if (options->method == COLORSCHED_ORDERED) {
    dependency_levels(s.view, NULL, &s.masks, color);
    return true;
  }
  s.n_colors = first_fit(s.view, NULL, &s.masks, color);
  if (s.n_colors < 2 || !(task.free_work || options->effort || options->balance))
    return true;
  s.trial = pool_array(scratch, s.view->n_elements, sizeof *s.trial);
  return s.trial && reduce_colors(&s, task.free_work, options->effort, scratch) &&
         (!options->balance || balance_colors(&s, task.weight));
}

colorsched_status color_writers(color_task task, const colorsched_plan_options *options,
                                int32_t *color, colorsched_error *error) {
  if (task.lower_bound == task.view->n_elements) { /* one row has every writer */
    for (int32_t writer = 0; writer < task.lower_bound; writer++)
      color[writer] = writer;
    return COLORSCHED_OK;
  }
  pool scratch = {0};
  bool done = color_all(task, options, color, &scratch);
  pool_free(&scratch);
  return done ? COLORSCHED_OK : FAIL_MEMORY(error, "coloring");
}
