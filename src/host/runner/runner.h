/* What a runner holds. */
#ifndef COLORSCHED_RUNNER_RUNNER_H
#define COLORSCHED_RUNNER_RUNNER_H

#include "backend/arrays.h"
#include "engines/engine.h"
#include "order_free/rounding.h"
#include "plan/sketch.h"
#include "tables/cache.h"

enum {
  N_CALL_KINDS = COLORSCHED_DETAIL_TEAM_ASSEMBLE + 1,
  N_FUSED_KINDS = COLORSCHED_DETAIL_ACCUMULATE + 1
};

typedef struct served_call {
  const engine *engine; /* NULL if the runner does not serve the call */
  const char *refusal;  /* then the reason, unless the call is not among the uses */
  engine_request request;
  prepared_call prepared;
  int64_t n_partials; /* these two are the most that it has had, or has room for */
  int32_t most_entries;
} served_call;

typedef struct replanner replanner;

/* While element code is being verified. */
typedef struct run_observer {
  const prepared_call *stand_ins; /* by kind; NULL lets the runner's own calls run */
  int n_runs;
  colorsched_detail_run last;
} run_observer;

struct colorsched_runner {
  colorsched_runner_options options;
  colorsched_runner_info info;
  allocator memory;
  device_facts device;
  plan_outline plan;
  table_cache *tables;
  replanner *replans; /* NULL unless it has a capacity */
  bool scratch_is_sized;
  void *own_scratch;
  served_call calls[N_CALL_KINDS];
  served_call heavy_calls[N_FUSED_KINDS];
  schedules lent; /* for exclusive updates */
  /* To verify element code by. Both are NULL if it only shares the tables of a scatter. */
  const sets_sketch *sketch;
  const row_list *listed_rows;
  run_observer *observer;
};

/* The flag of `uses` that a call needs, and its name after COLORSCHED_USE_. */
typedef struct use_flag {
  uint32_t flag;
  const char *name;
} use_flag;

colorsched_status check_runner_options(const colorsched_runner_options *options,
                                       colorsched_error *error);

use_flag use_of(colorsched_detail_call_kind kind);

colorsched_status check_current_device(const colorsched_runner *runner, colorsched_error *error);

/* choose.c */

/* Refuses a family of engines that cannot run the runner's plan at all. */
colorsched_status check_family(const colorsched_runner *runner, colorsched_error *error);

/* Gives each call its engine or its refusal. Some engines must build their tables to tell whether
 * they serve. `source` is NULL if the tables that the runner shares must do. */
void choose_engines(colorsched_runner *runner, queue *to, table_source *source);

/* The tables of a call's engine; NULL if it does not serve after all, or the queue has failed. */
const built_tables *provide_tables(colorsched_runner *runner, queue *to, table_source *source,
                                   const served_call *served);

/* prepare.c */

/* Hands each call its tables. */
void prepare_calls(colorsched_runner *runner, queue *to, table_source *source);

/* Gives the runner's info the scratch for the most that its calls have needed so far. Later tables
 * must fit that. */
void size_scratch(colorsched_runner *runner);

/* capacity.c and replan.c */

/* Sets up a runner with a capacity, and plans its first sets. */
colorsched_status begin_replans(colorsched_runner *runner, const colorsched_sets *sets,
                                const colorsched_plan_options *planning, colorsched_error *error);
void end_replans(replanner *own);

/* Repeats the failure of the last replan, if it had one. */
colorsched_status check_last_replan(const replanner *own, colorsched_error *error);

/* From now on it refuses to replan. */
void freeze_replans(replanner *own);

/* What a runner with a capacity does before each run. */
colorsched_status begin_after_replans(const colorsched_detail_run *run, colorsched_error *error);

/* bounded.c */

/* Refuses a bound that the run's runner does not expect, and the lack of one that it does. */
colorsched_status check_bound_of_run(const colorsched_detail_run *run, colorsched_error *error);
colorsched_status round_rows_of_run(const colorsched_detail_run *run, rounding_kind kind,
                                    colorsched_error *error);

/* colorsched_runner_create, with `device` in place of the options' own if it is not NULL. Tests use
 * that to simulate a GPU. `source` is NULL if `other` must have all the tables, and `other` may be
 * NULL. */
colorsched_status runner_create(table_source *source, const colorsched_runner *other,
                                const colorsched_runner_options *options, const backend *device,
                                colorsched_runner **runner, colorsched_error *error);

#endif
