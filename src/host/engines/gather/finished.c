/* The gather engine's CPU loop for 16-bit types and means. It combines in the order of cpu.c. */
#include "engines/gather/gather.h"
#include "support/numbers.h"
#include "support/stored.h"

enum { STRIPE = 256 };

typedef struct row_stripe {
  const cpu_operands *with;
  int32_t first;
  int32_t n;
  void *results;
} row_stripe;

GENERIC void combine_value(arithmetic how, colorsched_type stored, row_stripe row, int64_t offset) {
  const colorsched_array values = row.with->values;
  for (int32_t w = 0; w < row.n; w++) {
    any_scalar value;
    store_real(how.type, &value,
               load_real(stored, scalar_in(&values, real_bytes(stored), offset, row.first + w)));
    combine_into(how, scalar_at(how, row.results, w), &value);
  }
}

GENERIC void finish(arithmetic how, row_stripe row, int32_t target, int32_t degree) {
  const cpu_operands *with = row.with;
  colorsched_type stored = with->call->stored;
  for (int32_t w = 0; w < row.n; w++) {
    void *result = scalar_at(how, row.results, w);
    if (target < 0) {
      deliver(how, with, target, row.first + w, result);
      continue;
    }
    void *to = scalar_in(&with->out, real_bytes(stored), target * with->out.stride, row.first + w);
    if (!with->replace) {
      any_scalar old;
      store_real(how.type, &old, load_real(stored, to));
      combine_into(how, result, &old);
    }
    double whole = load_real(how.type, result);
    store_real(stored, to, with->call->is_mean ? whole / degree : whole);
  }
}

GENERIC void gather_row(arithmetic how, row_stripe row, const colorsched_detail_level *level,
                        int32_t number) {
  if (how.type != COLORSCHED_F32 && how.type != COLORSCHED_F64)
    return;
  const colorsched_detail_call *call = row.with->call;
  colorsched_type stored = level->degrees ? how.type : call->stored;
  int32_t degree = 0;
  for (int32_t w = 0; w < row.n; w++)
    set_identity(how, scalar_at(how, row.results, w));
  for (int64_t j = level->slice_start[number / SLICE]; j < level->slice_start[number / SLICE + 1];
       j++, degree++) {
    int32_t source = level->sources[j * SLICE + number % SLICE];
    if (source < 0)
      break;
    int64_t offset = colorsched_detail_offset(&row.with->values, call->sets.max_arity, source);
    if (stored == COLORSCHED_F16)
      combine_value(how, COLORSCHED_F16, row, offset);
    else if (stored == COLORSCHED_BF16)
      combine_value(how, COLORSCHED_BF16, row, offset);
    else
      combine_value(how, how.type, row, offset);
  }
  finish(how, row, level->targets[number], level->degrees ? level->degrees[number] : degree);
}

void gather_finished_slice(arithmetic how, const cpu_operands *with,
                           const colorsched_detail_level *level, int32_t slice) {
  any_scalar results[STRIPE];
  int32_t width = with->call->width;
  int32_t n_rows = rows_in_slice(level, slice);
  for (int32_t r = 0; r < n_rows; r++)
    for (int32_t first = 0; first < width; first += STRIPE)
      SPECIALIZE(how, gather_row, (row_stripe){with, first, min32(STRIPE, width - first), results},
                 level, slice * SLICE + r)
}
