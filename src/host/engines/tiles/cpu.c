/* A thread takes a tile, one component at a time, with the positions in a buffer of its own. */
#include "engines/tiles/tiles.h"
#include "support/numbers.h"

enum { UNITS_AHEAD = 128 }; /* to prefetch; the values of a tile lie all over the input */

GENERIC void position_values(arithmetic how, const void *from, int64_t stride,
                             const uint16_t *positions, int32_t n, void *buffer) {
#pragma GCC unroll 4
  for (int32_t i = 0; i < n; i++)
    if (positions[i] != SKIP)
      copy_scalar(how, scalar_at(how, buffer, positions[i]), scalar_at(how, from, i * stride));
}

GENERIC void fill_positions(arithmetic how, const cpu_operands *with,
                            const colorsched_detail_jagged *jagged,
                            const colorsched_detail_tile *tile, int32_t w, void *buffer) {
  const uint16_t *positions = jagged->positions + tile->first_entry;
  const int32_t *units = jagged->units;
  const void *values = component(how, &with->values, w);
  int64_t stride = with->values.stride;
  int32_t size = jagged->unit_size;
  int32_t first = tile->first_entry / size;
  int32_t end = first + tile->n_entries / size;
  if (with->values.element_stride) {
    for (int32_t u = first; u < end; u++, positions += size) {
      int64_t at = colorsched_detail_offset(&with->values, with->call->sets.max_arity,
                                            (int64_t)(units ? units[u] : u) * size);
      position_values(how, scalar_at(how, values, at), stride, positions, size, buffer);
    }
  } else if (with->batched || !units) {
    position_values(how, scalar_at(how, values, with->batched ? 0 : tile->first_entry * stride),
                    stride, positions, tile->n_entries, buffer);
  } else {
    /* The prefetch runs on into the next tile, which this thread is likely to take. */
    int32_t prefetch_end = jagged->n_units - UNITS_AHEAD;
    int64_t unit_stride = size * stride;
    for (int32_t u = first; u < end; u++, positions += size) {
      if (u < prefetch_end)
        __builtin_prefetch(scalar_at(how, values, units[u + UNITS_AHEAD] * unit_stride), 0, 2);
      const void *from = scalar_at(how, values, units[u] * unit_stride);
      if (size == 4) /* tetrahedra and quadrilaterals, whose loop then unrolls away */
        position_values(how, from, stride, positions, 4, buffer);
      else
        position_values(how, from, stride, positions, size, buffer);
    }
  }
}

/* Leaves the total of local row r in position r. */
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
                      const colorsched_detail_jagged *jagged, int32_t t, bool in_relay,
                      void *buffer) {
  const colorsched_detail_tile *tile = &jagged->tiles[t];
  cpu_operands own = *with;
  for (int32_t w = 0; w < with->call->width; w++) {
    const void *out = component(how, &with->out, w);
    for (int32_t row = 0; jagged->targets && row < tile->n_rows; row++) {
      int32_t target = jagged->targets[tile->first_row + row];
      target = in_relay ? colorsched_detail_relayed_row(target) : max32(target, 0);
      __builtin_prefetch(scalar_at(how, out, target % INT32_MAX * with->out.stride), 1);
    }
    fill_positions(how, with, jagged, tile, w, buffer);
    fold_diagonals(how, jagged->diagonals + (int64_t)t * MAX_DEGREE,
                   jagged->degrees + tile->first_row, tile->n_rows, buffer);
    const uint16_t *next = jagged->next_piece ? jagged->next_piece + tile->first_row : NULL;
    for (int32_t row = 0; row < tile->n_rows; row++) {
      int32_t target = colorsched_detail_target(jagged, tile, row);
      if (target == COLORSCHED_DETAIL_NO_TARGET)
        continue;
      for (int32_t piece = next ? next[row] : SKIP; piece != SKIP; piece = next[piece])
        combine_into(how, scalar_at(how, buffer, row), scalar_at(how, buffer, piece));
      if (in_relay) {
        own.replace = with->replace && target < 0;
        target = colorsched_detail_relayed_row(target);
      }
      deliver(how, &own, target, w, scalar_at(how, buffer, row));
    }
  }
}

static bool call_back(cpu_run *run, const cpu_operands *with,
                      const colorsched_detail_jagged *jagged, int32_t t) {
  int64_t end = jagged->tiles[t].first_element + jagged->tiles[t].n_elements;
  int64_t n_filled = 0;
  for (int64_t first = jagged->tiles[t].first_element; first < end; first += MAX_BATCH_ELEMENTS) {
    int32_t numbers[MAX_BATCH_ELEMENTS];
    int32_t n = (int32_t)min64(MAX_BATCH_ELEMENTS, end - first);
    const int32_t *elements =
        jagged->elements ? jagged->elements + first : count_from(first, n, numbers);
    if (!fill_batch(run, with, elements, n, &n_filled))
      return false;
  }
  return true;
}

static void run_one(cpu_run *run, const colorsched_detail_jagged *jagged, const cpu_operands *with,
                    int32_t tile, bool in_relay) {
  if (!with->batched || call_back(run, with, jagged, tile))
    SPECIALIZE(run->how, run_tile, with, jagged, tile, in_relay, own_positions(run))
}

static void run_in_relay(cpu_run *run, const void *jagged, int32_t tile) {
  cpu_operands with = own_operands(run);
  run_one(run, jagged, &with, tile, true);
}

static void run_side_by_side(cpu_run *run, const colorsched_detail_jagged *jagged,
                             cpu_operands with) {
#pragma omp for schedule(guided)
  for (int32_t tile = 0; tile < jagged->n_tiles; tile++)
    run_one(run, jagged, &with, tile, false);
}

void run_tiles(cpu_run *run, const void *tables) {
  const colorsched_detail_tiles *all = tables;
  if (all->relay.n_tiles) {
    run_relay(run, &all->relay, run_in_relay, &all->jagged);
    return;
  }
  run_side_by_side(run, &all->jagged, own_operands(run));
  if (!going_on(run)) /* after the tiles' barrier, so all threads agree */
    return;
  if (all->seams.second.n_tiles)
    run_side_by_side(run, &all->seams.second, reading_partials(run));
  run_gather(run, &all->seams.gather, reading_partials(run));
}
