#include "engines/run.h"

#include <omp.h>

void *own_positions(const cpu_run *run) {
  const cpu_workers *workers = run->workers;
  char *scratch = run->operands.call->scratch; /* NULL if no buffer has a size */
  return !scratch ? NULL
                  : scratch + workers->first_byte +
                        omp_get_thread_num() * (workers->tile_bytes + workers->batch_bytes);
}

cpu_operands own_operands(const cpu_run *run) {
  cpu_operands operands = run->operands;
  if (run->fill) {
    operands.values = colorsched_array_strided(
        (char *)own_positions(run) + run->workers->tile_bytes, operands.call->width, 1);
    operands.batched = true;
  }
  return operands;
}

cpu_operands reading_partials(const cpu_run *run) {
  cpu_operands operands = run->operands;
  operands.values = colorsched_array_strided(operands.call->scratch, operands.call->width, 1);
  return operands;
}

static bool succeeded(cpu_run *run, int returned) {
  if (returned)
    atomic_store_explicit(&run->failure, returned, memory_order_relaxed);
  return !returned;
}

GENERIC void fill_identity(arithmetic how, void *values, int64_t n_scalars) {
  for (int64_t i = 0; i < n_scalars; i++)
    set_identity(how, scalar_at(how, values, i));
}

bool fill_batch(cpu_run *run, const cpu_operands *operands, const int32_t *elements, int32_t n,
                int64_t *n_filled) {
  const colorsched_detail_call *call = operands->call;
  int64_t n_entries = 0;
  for (int32_t i = 0; i < n; i++)
    n_entries += colorsched_detail_arity(&call->sets, elements[i]);
  void *values = scalar_at(run->how, operands->values.data, *n_filled * call->width);
  *n_filled += n_entries;
  SPECIALIZE(run->how, fill_identity, values, n_entries * call->width)
  return going_on(run) &&
         succeeded(run, run->fill(run->context, elements, n, values, omp_get_thread_num()));
}

GENERIC void combine_elements(arithmetic how, const cpu_operands *with, const int32_t *elements,
                              int32_t n, bool atomically) {
  const colorsched_detail_sets *sets = &with->call->sets;
  for (int32_t w = 0; w < with->call->width; w++) {
    const void *values = component(how, &with->values, w);
    void *out = component(how, &with->out, w);
    int64_t in_batch = 0;
    for (int32_t i = 0; i < n; i++) {
      int32_t arity = colorsched_detail_arity(sets, elements[i]);
      int64_t first = with->batched ? in_batch : colorsched_detail_first(sets, elements[i]);
      int64_t at = colorsched_detail_offset(&with->values, sets->max_arity, first);
      for (int32_t corner = 0; corner < arity; corner++, at += with->values.stride) {
        int32_t row = colorsched_detail_row(sets, elements[i], corner);
        if (row < 0)
          continue;
        void *held = scalar_at(how, out, row * with->out.stride);
        if (atomically)
          combine_atomically(how, held, scalar_at(how, values, at));
        else
          combine_into(how, held, scalar_at(how, values, at));
      }
      in_batch += arity;
    }
  }
}

void run_batch(cpu_run *run, const int32_t *elements, int32_t n, bool atomically) {
  if (run->update && !atomically) {
    if (going_on(run))
      succeeded(run, run->update(run->context, elements, n, omp_get_thread_num()));
    return;
  }
  cpu_operands operands = own_operands(run);
  int64_t n_filled = 0;
  if (!run->fill || fill_batch(run, &operands, elements, n, &n_filled))
    SPECIALIZE(run->how, combine_elements, &operands, elements, n, atomically)
}

GENERIC void reset_row(arithmetic how, const cpu_operands *with, int32_t row) {
  for (int32_t w = 0; row >= 0 && w < with->call->width; w++)
    set_identity(how, scalar_at(how, component(how, &with->out, w), row * with->out.stride));
}

void reset_rows(const cpu_run *run) {
  const colorsched_detail_call *call = run->operands.call;
  if (!call->resets)
    return;
#pragma omp for schedule(static)
  for (int32_t i = 0; i < call->n_touched; i++)
    SPECIALIZE(run->how, reset_row, &run->operands, call->touched[i])
}
