/* What the engines' CPU loops share. Every thread of a run enters the engine's loop, which shares
 * out the work, and combines values in the same order as the engine's kernel. */
#ifndef COLORSCHED_ENGINES_RUN_H
#define COLORSCHED_ENGINES_RUN_H

#include "backend/backend.h"
#include "support/arithmetic.h"

#include <stdatomic.h>

enum { MAX_BATCH_ELEMENTS = 256 };

/* Sizes the threads' buffers, which follow `partial_bytes` of the scratch, and returns where they
 * end. `most_entries` is 0 for an engine with no tiles. */
int64_t prepare_workers(prepared_call *prepared, int threads, int64_t partial_bytes,
                        int32_t most_entries, bool has_callback);

/* These return what a failed callback returned, or 0. `in_place`, unless NULL, combines its
 * elements into `out` itself, for the engines that would do just that with the values of `fill`. */
int cpu_accumulate(const prepared_call *prepared, colorsched_fill_fn *fill,
                   colorsched_batch_fn *in_place, void *context, const colorsched_array *out);
int cpu_for_each(const prepared_call *prepared, colorsched_batch_fn *update, void *context);

typedef struct cpu_operands {
  const colorsched_detail_call *call;
  colorsched_array values;
  colorsched_array out;
  bool replace;
  bool batched; /* `values` holds only the elements at hand, one after another */
} cpu_operands;

typedef struct cpu_run {
  arithmetic how;
  cpu_operands operands;
  const cpu_workers *workers;
  colorsched_fill_fn *fill;    /* set if a callback computes the values */
  colorsched_batch_fn *update; /* set if one can write in place; preferred to `fill` */
  void *context;
  atomic_llong next_tile; /* of a relay */
  atomic_int failure;     /* what a callback returned */
} cpu_run;

static inline bool going_on(cpu_run *run) {
  return !atomic_load_explicit(&run->failure, memory_order_relaxed);
}

/* The calling thread's buffer for one component of a tile's positions. */
void *own_positions(const cpu_run *run);

/* The run's operands, with the calling thread's batch as the values if a callback fills them. */
cpu_operands own_operands(const cpu_run *run);

/* The run's operands, with the partials as the values. */
cpu_operands reading_partials(const cpu_run *run);

/* Has the callback write its values from entry `*n_filled` of the batch on. False if it failed. */
bool fill_batch(cpu_run *run, const cpu_operands *operands, const int32_t *elements, int32_t n,
                int64_t *n_filled);

/* Combines each element's values straight into `out`, or hands the elements to `update`. */
void run_batch(cpu_run *run, const int32_t *elements, int32_t n, bool atomically);

/* If the call asks for it. All threads must call it. */
void reset_rows(const cpu_run *run);

GENERIC void *component(arithmetic how, const colorsched_array *array, int64_t w) {
  return array->data ? scalar_at(how, array->data, w * array->component_stride)
                     : array->separate[w];
}

/* Sends component w of a finished value to its target. */
GENERIC void deliver(arithmetic how, const cpu_operands *with, int32_t target, int32_t w,
                     const void *value) {
  void *to = target < 0
                 ? scalar_at(how, with->call->scratch, (int64_t)~target * with->call->width + w)
                 : scalar_at(how, component(how, &with->out, w), target * with->out.stride);
  if (target < 0 || with->replace)
    copy_scalar(how, to, value);
  else
    combine_into(how, to, value);
}

#endif
