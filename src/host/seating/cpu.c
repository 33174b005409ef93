/* A thread takes a tile, one component at a time, with the seats in a buffer of its own. */
#include "seating/seating.h"
#include "support/numbers.h"

enum { UNITS_AHEAD = 128 }; /* to prefetch; the values of a tile lie all over the input */

GENERIC void seat_values(arithmetic how, const void *from, int64_t stride, const uint16_t *seats,
                         int32_t n, void *buffer) {
#pragma GCC unroll 4
  for (int32_t i = 0; i < n; i++)
    if (seats[i] != SKIP)
      copy_scalar(how, scalar_at(how, buffer, seats[i]), scalar_at(how, from, i * stride));
}

GENERIC void fill_seats(arithmetic how, const cpu_operands *with,
                        const colorsched_detail_seating *seating,
                        const colorsched_detail_tile *tile, int32_t w, void *buffer) {
  const uint16_t *seats = seating->seats + tile->first_entry;
  const int32_t *units = seating->units;
  const void *values = component(how, &with->values, w);
  int64_t stride = with->values.stride;
  int32_t size = seating->unit_size;
  int32_t first = tile->first_entry / size;
  int32_t end = first + tile->n_entries / size;
  if (with->values.element_stride) {
    for (int32_t u = first; u < end; u++, seats += size) {
      int64_t at = colorsched_detail_offset(&with->values, with->call->sets.max_arity,
                                            (int64_t)(units ? units[u] : u) * size);
      seat_values(how, scalar_at(how, values, at), stride, seats, size, buffer);
    }
  } else if (with->batched || !units) {
    seat_values(how, scalar_at(how, values, with->batched ? 0 : tile->first_entry * stride), stride,
                seats, tile->n_entries, buffer);
  } else {
    /* The prefetch runs on into the next tile, which this thread is likely to take. */
    int32_t prefetch_end = seating->n_units - UNITS_AHEAD;
    int64_t unit_stride = size * stride;
    for (int32_t u = first; u < end; u++, seats += size) {
      if (u < prefetch_end)
        __builtin_prefetch(scalar_at(how, values, units[u + UNITS_AHEAD] * unit_stride), 0, 2);
      const void *from = scalar_at(how, values, units[u] * unit_stride);
      if (size == 4) /* tetrahedra and quadrilaterals, whose loop then unrolls away */
        seat_values(how, from, stride, seats, 4, buffer);
      else
        seat_values(how, from, stride, seats, size, buffer);
    }
  }
}

/* Leaves the total of local row r in seat r. */
GENERIC void fold_diagonals(arithmetic how, const uint16_t *diagonals, const uint8_t *degrees,
                            int32_t n_rows, void *buffer) {
  for (int32_t rank = 1, longer = n_rows; longer && rank < degrees[0]; rank++) {
    while (degrees[longer - 1] <= rank)
      longer--;
    const void *diagonal = scalar_at(how, buffer, diagonals[rank]);
#pragma omp simd
    for (int32_t row = 0; row < longer; row++)
      combine_into(how, scalar_at(how, buffer, row), scalar_at(how, diagonal, row));
  }
}

GENERIC void run_tile(arithmetic how, const cpu_operands *with,
                      const colorsched_detail_seating *seating, int32_t t, void *buffer) {
  const colorsched_detail_tile *tile = &seating->tiles[t];
  for (int32_t w = 0; w < with->call->width; w++) {
    const void *out = component(how, &with->out, w);
    for (int32_t row = 0; row < tile->n_targets; row++) {
      int32_t target = seating->targets[tile->first_target + row];
      __builtin_prefetch(scalar_at(how, out, max32(target, 0) * with->out.stride), 1);
    }
    fill_seats(how, with, seating, tile, w, buffer);
    fold_diagonals(how, seating->diagonals + (int64_t)t * MAX_DEGREE,
                   seating->degrees + tile->first_row, tile->n_rows, buffer);
    const uint16_t *next = seating->next_piece ? seating->next_piece + tile->first_row : NULL;
    for (int32_t row = 0; row < tile->n_rows; row++) {
      int32_t target = colorsched_detail_target(seating, tile, row);
      if (next && target < 0)
        continue;
      for (int32_t piece = next ? next[row] : SKIP; piece != SKIP; piece = next[piece])
        combine_into(how, scalar_at(how, buffer, row), scalar_at(how, buffer, piece));
      deliver(how, with, target, w, scalar_at(how, buffer, row));
    }
  }
}

static bool call_back(cpu_run *run, const cpu_operands *with,
                      const colorsched_detail_seating *seating, int32_t t) {
  int64_t end = seating->tiles[t].first_element + seating->tiles[t].n_elements;
  int64_t n_filled = 0;
  for (int64_t first = seating->tiles[t].first_element; first < end; first += MAX_BATCH_ELEMENTS) {
    int32_t numbers[MAX_BATCH_ELEMENTS];
    int32_t n = (int32_t)min64(MAX_BATCH_ELEMENTS, end - first);
    const int32_t *elements =
        seating->elements ? seating->elements + first : count_from(first, n, numbers);
    if (!fill_batch(run, with, elements, n, &n_filled))
      return false;
  }
  return true;
}

void run_seated_tile(cpu_run *run, const colorsched_detail_seating *seating,
                     const cpu_operands *with, int32_t tile) {
  if (!with->batched || call_back(run, with, seating, tile))
    SPECIALIZE(run->how, run_tile, with, seating, tile, own_seats(run))
}

void run_seating(cpu_run *run, const colorsched_detail_seating *seating, cpu_operands with) {
#pragma omp for schedule(guided)
  for (int32_t tile = 0; tile < seating->n_tiles; tile++)
    run_seated_tile(run, seating, &with, tile);
}
