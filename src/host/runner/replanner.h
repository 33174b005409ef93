/* What a runner with a capacity holds besides. */
#ifndef COLORSCHED_RUNNER_REPLANNER_H
#define COLORSCHED_RUNNER_REPLANNER_H

#include "runner/kernels.h"
#include "runner/runner.h"

struct replanner {
  colorsched_plan_options planning;
  sets_limits most;
  bool waits; /* for the host's part in a builder */
  arena work;
  arena_mark first_table;
  sets_fault *fault; /* these two lie on the device */
  table_stamp *held_stamp;

  table_stamp stamp;        /* of the last replan that the host has seen */
  colorsched_error failure; /* of that replan, if it failed once it had begun */
  bool is_frozen;
  bool was_captured;       /* a graph can replan it at any time */
  bool replays_may_differ; /* from `stamp` */
};

static inline bool builder_waits(const engine *of) {
  return of == &colors_engine || of == &strands_engine;
}

/* Checks sets that read_sets_fields has left, against a runner and against its capacity. */
colorsched_status check_replanned_sets(const colorsched_runner *runner, const colorsched_sets *sets,
                                       colorsched_error *error);
colorsched_status check_capacity(const colorsched_sets *sets, sets_limits most,
                                 colorsched_error *error);

/* Plans such sets, and reacts to their faults so. */
colorsched_status plan_again(colorsched_runner *runner, const colorsched_sets *sets, void *stream,
                             colorsched_on_bad_index reaction, colorsched_error *error);

#endif
