#include "seating/nodes.h"

#include "support/numbers.h"

/* A read is one corner of 8 neighboring elements. Shared memory serves it at once, 16 bytes to a
 * thread, if its nodes differ modulo 8. */
enum { BANKS = 8 };

static void list_reads(node_numberer *numberer, const colorsched_detail_tile *tile,
                       const uint8_t *degrees, int32_t arity, const uint16_t *local_rows) {
  for (int32_t row = 0, start = 0; row < tile->n_rows; start += degrees[row++])
    numberer->end[row] = (uint16_t)start;
  for (int32_t i = 0, element = 0; i < tile->n_entries; element++)
    for (int32_t read = element / BANKS * arity, end = i + arity; i < end; i++, read++) {
      numberer->banks[read] = 0;
      if (local_rows[i] != SKIP)
        numberer->reads[numberer->end[local_rows[i]]++] = (uint16_t)read;
    }
}

void number_nodes(node_numberer *numberer, const colorsched_detail_tile *tile,
                  const uint8_t *degrees, int32_t arity, const uint16_t *local_rows,
                  uint16_t *nodes) {
  list_reads(numberer, tile, degrees, arity, local_rows);
  int32_t next[BANKS];
  for (int bank = 0; bank < BANKS; bank++)
    next[bank] = bank;
  for (int32_t row = 0; row < tile->n_rows; row++) {
    const uint16_t *reads = numberer->reads + numberer->end[row] - degrees[row];
    uint64_t clashes = 0; /* a byte for each bank, which holds any degree */
    for (int i = 0; i < degrees[row]; i++)
      clashes += numberer->banks[reads[i]];
    /* The fewest clashes, and then the lowest number. */
    int32_t best = INT32_MAX;
    for (int bank = 0; bank < BANKS; bank++, clashes >>= 8)
      if (next[bank] < tile->n_rows)
        best = min32(best, (int32_t)(clashes & 0xff) << 16 | next[bank]);
    numberer->node[row] = (uint16_t)best;
    next[best % BANKS] += BANKS;
    for (int i = 0; i < degrees[row]; i++)
      numberer->banks[reads[i]] |= 1ULL << 8 * (best % BANKS);
  }
  for (int32_t i = 0; i < tile->n_entries; i++)
    nodes[i] = local_rows[i] == SKIP ? SKIP : numberer->node[local_rows[i]];
}
