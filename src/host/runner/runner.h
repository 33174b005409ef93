/* What a runner holds. */
#ifndef COLORSCHED_RUNNER_RUNNER_H
#define COLORSCHED_RUNNER_RUNNER_H

#include "backend/arrays.h"
#include "engines/engine.h"
#include "order_free/rounding.h"
#include "plan/sketch.h"
#include "tables/shelf.h"

enum {
  N_CALL_KINDS = COLORSCHED_DETAIL_TEAM_ASSEMBLE + 1,
  N_FUSED_KINDS = COLORSCHED_DETAIL_ACCUMULATE + 1
};

typedef struct served_call {
  const engine *engine; /* NULL if the runner does not serve the call */
  const char *refusal;  /* then the reason, unless the call is not among the uses */
  prepared_call prepared;
} served_call;

typedef struct resident resident;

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
  shelf *tables;
  resident *resident; /* in place of the shelf */
  void *own_scratch;
  served_call calls[N_CALL_KINDS];
  served_call heavy_calls[N_FUSED_KINDS];
  const colorsched_schedule *schedule; /* both NULL without exclusive updates */
  const colorsched_schedule *tile_schedule;
  const sets_sketch *sketch; /* NULL if it is resident; may be if it shares tables */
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

engine_request request_for(const colorsched_runner *runner, colorsched_detail_call_kind kind);

/* Raises the runner's scratch to what one call needs. */
void reserve_scratch(colorsched_runner *runner, colorsched_detail_call_kind kind,
                     prepared_call *prepared, int64_t n_partials, int32_t most_seats);

/* Refuses a family of engines that cannot run the runner's plan at all. */
colorsched_status check_family(const colorsched_runner *runner, colorsched_error *error);

/* Sets the engine of a call or its refusal, and finds or builds the engine's own tables. */
colorsched_status choose_engine(const colorsched_runner *runner, colorsched_detail_call_kind kind,
                                plan_source *source, served_call *served, shelved_tables *tables,
                                colorsched_error *error);

/* The same for GPU code of many registers, once the call itself is served. Often there is none. */
colorsched_status choose_heavy_engine(const colorsched_runner *runner,
                                      colorsched_detail_call_kind kind, plan_source *source,
                                      served_call *served, shelved_tables *tables,
                                      colorsched_error *error);

/* Sets the engine or the refusal of each call. A resident runner has only some engines. */
colorsched_status choose_resident_engines(colorsched_runner *runner, colorsched_error *error);

colorsched_status resident_set_up(colorsched_runner *runner, const colorsched_sets *given,
                                  const colorsched_plan_options *planning, colorsched_error *error);
void resident_destroy(resident *own);

/* The rows that the runner has now, where they lie. */
colorsched_sets resident_sets(const colorsched_runner *runner);

/* Repeats the failure of the last replan, if it had one. */
colorsched_status check_last_replan(const resident *own, colorsched_error *error);

/* From now on it refuses to replan. */
void resident_freeze(resident *own);

/* Refuses a bound that the run's runner does not expect, and the lack of one that it does. */
colorsched_status check_bound_of_run(const colorsched_detail_run *run, colorsched_error *error);
colorsched_status round_rows_of_run(const colorsched_detail_run *run, rounding_kind kind,
                                    colorsched_error *error);

/* What a runner with a capacity does before each run. */
colorsched_status begin_after_replans(const colorsched_detail_run *run, colorsched_error *error);

/* colorsched_runner_create, with `device` in place of the options' own if it is not NULL. Tests use
 * that to simulate a GPU. `source` is NULL if `other` must have all the tables, and `other` may be
 * NULL. */
colorsched_status runner_create(plan_source *source, const colorsched_runner *other,
                                const colorsched_runner_options *options, const backend *device,
                                colorsched_runner **runner, colorsched_error *error);

#endif
