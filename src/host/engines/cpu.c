/* Runs a call's engine on OpenMP threads. */
#include "engines/engine.h"
#include "support/numbers.h"
#include "support/threads.h"

#define ADDRESS_OF(name) &name##_engine,
const engine *const engines[N_ENGINES] = {COLORSCHED_DETAIL_ENGINES(ADDRESS_OF)};

enum { BATCH_VALUES = 16384, CACHE_LINE = 64 };

/* Below this many values, waking the threads takes longer than the work. */
enum { PARALLEL_VALUES = 2048 };

static int64_t whole_lines(int64_t bytes) { return divide_up(bytes, CACHE_LINE) * CACHE_LINE; }

int64_t prepare_workers(prepared_call *prepared, int threads, int64_t partial_bytes,
                        int32_t most_entries, bool has_callback) {
  const colorsched_detail_call *call = &prepared->call;
  cpu_workers *workers = &prepared->workers;
  int64_t size = scalar_size(call->type);
  int32_t arity = max32(call->sets.max_arity, 1);
  workers->threads = threads;
  workers->batch_elements = max32(1, min32(MAX_BATCH_ELEMENTS, BATCH_VALUES / arity / call->width));
  int64_t batch_entries = most_entries ? most_entries : (int64_t)workers->batch_elements * arity;
  workers->first_byte = whole_lines(partial_bytes);
  workers->tile_bytes = whole_lines(most_entries * size);
  /* Past the cap no allocation succeeds, and the sum below could overflow. */
  workers->batch_bytes =
      has_callback ? min64(whole_lines(batch_entries * call->width * size), INT64_C(1) << 50) : 0;
  return workers->first_byte + threads * (workers->tile_bytes + workers->batch_bytes);
}

static void run_on_thread(void *context) {
  cpu_run *run = context;
  reset_rows(run);
  engines[run->operands.call->engine]->run_on_cpu(run, run->operands.call->tables);
}

static int run_on_workers(const prepared_call *prepared, cpu_run *run) {
  const colorsched_detail_call *call = &prepared->call;
  run->how = (arithmetic){call->type, call->op};
  run->operands.call = call;
  run->operands.replace = call->replace && !call->resets;
  run->workers = &prepared->workers;
  /* A callback's elements may be heavy, however few. */
  bool parallel = run->fill || run->update || call->sets.n_entries >= PARALLEL_VALUES / call->width;
  run_as_callers_loop(parallel ? run->workers->threads : 1, run_on_thread, run);
  return atomic_load(&run->failure);
}

void cpu_scatter(const prepared_call *prepared, const colorsched_array *values,
                 const colorsched_array *out) {
  run_on_workers(prepared, &(cpu_run){.operands = {.values = *values, .out = *out}});
}

int cpu_accumulate(const prepared_call *prepared, colorsched_fill_fn *fill,
                   colorsched_batch_fn *in_place, void *context, const colorsched_array *out) {
  return run_on_workers(
      prepared,
      &(cpu_run){.operands.out = *out, .fill = fill, .update = in_place, .context = context});
}

int cpu_for_each(const prepared_call *prepared, colorsched_batch_fn *update, void *context) {
  return run_on_workers(prepared, &(cpu_run){.update = update, .context = context});
}
