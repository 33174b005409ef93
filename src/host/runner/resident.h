/* What a resident runner holds in place of a plan and a shelf. */
#ifndef COLORSCHED_RUNNER_RESIDENT_H
#define COLORSCHED_RUNNER_RESIDENT_H

#include "colorsched/detail/engines/colors.h"
#include "quick/planner.h"
#include "runner/runner.h"

struct resident {
  quick_planner planner;
  colorsched_plan_options planning;
  colorsched_detail_quick_tiles sums[MOST_TILINGS];
  colorsched_detail_walk walk;
  colorsched_schedule schedule;
  colorsched_schedule tile_schedule;
  pool host;
  int32_t *color_start;
  int32_t *tile_color_start;
  colorsched_detail_pass *passes;

  table_stamp stamp;        /* of the last replan that the host has seen */
  colorsched_error failure; /* of that replan, if it failed once it had begun */
  bool is_frozen;
  bool was_captured;       /* a graph can replan it at any time */
  bool replays_may_differ; /* from `stamp` */
};

/* Both check sets for a runner, which are then as read_sets_fields leaves them. */
colorsched_status check_resident_sets(const colorsched_runner *runner, const colorsched_sets *given,
                                      colorsched_sets *sets, colorsched_error *error);
colorsched_status check_capacity(const colorsched_sets *sets, quick_capacity most,
                                 colorsched_error *error);

/* Plans such sets. It waits only for colors, and leaves their faults for quick_report. */
colorsched_status plan_sets(colorsched_runner *runner, const colorsched_sets *sets, void *stream,
                            colorsched_error *error);

/* Stamps the tables that plan_sets has just made. With `asserts`, their sets must have no fault. */
void stamp_tables(colorsched_runner *runner, bool asserts);

#endif
