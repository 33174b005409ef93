#include "engines/gather/gather.h"
#include "support/numbers.h"
#include "support/stored.h"

/* From this width on, reading a value from end to end beats a pass per component. */
enum { WIDE_ROW = 8 };

/* A stripe of results stays in the first cache, beside the values that are fetched ahead. */
enum { STRIPE = 512, BYTES_AHEAD = 4096, CACHE_LINE = 64 };

GENERIC void gather_slice(arithmetic how, const cpu_operands *with,
                          const colorsched_detail_level *level, int32_t slice) {
  int32_t n_rows = rows_in_slice(level, slice);
  int32_t arity = with->call->sets.max_arity;
  for (int32_t w = 0; w < with->call->width; w++) {
    const void *values = component(how, &with->values, w);
    any_scalar results[SLICE];
    for (int32_t r = 0; r < SLICE; r++)
      set_identity(how, &results[r]);
    for (int64_t j = level->slice_start[slice]; j < level->slice_start[slice + 1]; j++) {
      const int32_t *sources = level->sources + j * SLICE;
      for (int32_t r = 0; r < n_rows; r++)
        if (sources[r] >= 0)
          combine_into(
              how, &results[r],
              scalar_at(how, values, colorsched_detail_offset(&with->values, arity, sources[r])));
    }
    for (int32_t r = 0; r < n_rows; r++)
      deliver(how, with, level->targets[slice * SLICE + r], w, &results[r]);
  }
}

/* Where a slice's values lie, row after row, so that later ones can be fetched early. */
typedef struct slice_values {
  int32_t n_rows;
  int32_t n_values;
  int32_t row_end[SLICE];
  int64_t offset[SLICE * MAX_DEGREE];
} slice_values;

static void list_values(const cpu_operands *with, const colorsched_detail_level *level,
                        int32_t slice, slice_values *out) {
  const int32_t *sources = level->sources + (int64_t)level->slice_start[slice] * SLICE;
  const int32_t end = (level->slice_start[slice + 1] - level->slice_start[slice]) * SLICE;
  const colorsched_array layout = with->values;
  const int32_t arity = with->call->sets.max_arity;
  const int32_t n_rows = rows_in_slice(level, slice);
  int32_t n = 0;
  for (int32_t r = 0; r < n_rows; r++) {
    for (int32_t at = r; at < end && sources[at] >= 0; at += SLICE)
      out->offset[n++] = colorsched_detail_offset(&layout, arity, sources[at]);
    out->row_end[r] = n;
  }
  out->n_rows = n_rows;
  out->n_values = n;
}

GENERIC void prefetch_bytes(const char *first, int64_t bytes) {
  for (int64_t at = 0; at < bytes; at += CACHE_LINE)
    __builtin_prefetch(first + at);
  __builtin_prefetch(first + bytes - 1);
}

GENERIC void combine_each(arithmetic how, void *held, const void *values, int32_t n) {
#pragma omp simd
  for (int32_t w = 0; w < n; w++)
    combine_into(how, scalar_at(how, held, w), scalar_at(how, values, w));
}

/* Does the `n` components from `first` on, each in the order of gather_slice. */
GENERIC void gather_stripe(arithmetic how, const cpu_operands *with, const slice_values *listed,
                           const int32_t *targets, int32_t first, int32_t n) {
  const void *values = component(how, &with->values, first);
  const int64_t bytes = n * scalar_size(how.type);
  const int32_t ahead = (int32_t)divide_up(BYTES_AHEAD, bytes);
  const int32_t n_values = listed->n_values;
  for (int32_t i = 0; i < min32(ahead, n_values); i++)
    prefetch_bytes(scalar_at(how, values, listed->offset[i]), bytes);
  for (int32_t r = 0, i = 0; r < listed->n_rows; r++) {
    int32_t target = targets[r];
    void *to = target < 0 ? scalar_at(how, with->call->scratch,
                                      (int64_t)~target * with->call->width + first)
                          : scalar_at(how, with->out.data, target * with->out.stride + first);
    prefetch_bytes(to, bytes);
    any_scalar results[STRIPE];
#pragma omp simd
    for (int32_t w = 0; w < n; w++)
      set_identity(how, scalar_at(how, results, w));
    for (int32_t end = listed->row_end[r]; i < end; i++) {
      if (i + ahead < n_values)
        prefetch_bytes(scalar_at(how, values, listed->offset[i + ahead]), bytes);
      combine_each(how, results, scalar_at(how, values, listed->offset[i]), n);
    }
    if (target < 0 || with->replace)
      memcpy(to, results, (size_t)bytes);
    else
      combine_each(how, to, results, n);
  }
}

/* Apart, so that it takes no registers from the loops for narrow rows. */
__attribute__((noinline)) static void gather_wide_slice(arithmetic how, const cpu_operands *with,
                                                        const colorsched_detail_level *level,
                                                        int32_t slice) {
  slice_values listed;
  list_values(with, level, slice, &listed);
  const int32_t width = with->call->width;
  for (int32_t first = 0; first < width; first += STRIPE)
    SPECIALIZE(how, gather_stripe, with, &listed, level->targets + (int64_t)slice * SLICE, first,
               min32(STRIPE, width - first))
}

static bool is_contiguous(const colorsched_array *array) {
  return array->data && array->component_stride == 1;
}

void run_gather(const cpu_run *run, const colorsched_detail_gather *gather, cpu_operands first) {
  cpu_operands later = reading_partials(run);
  for (int32_t t = 0; t < gather->n_levels; t++) {
    int32_t n_slices = (int32_t)divide_up(gather->levels[t].n_rows, SLICE);
    const cpu_operands *with = t ? &later : &first;
    bool wide =
        with->call->width >= WIDE_ROW && is_contiguous(&with->values) && is_contiguous(&with->out);
#pragma omp for schedule(guided)
    for (int32_t slice = 0; slice < n_slices; slice++)
      if (is_finished_once(with->call))
        gather_finished_slice(run->how, with, &gather->levels[t], slice);
      else if (wide)
        gather_wide_slice(run->how, with, &gather->levels[t], slice);
      else
        SPECIALIZE(run->how, gather_slice, with, &gather->levels[t], slice)
  }
}
