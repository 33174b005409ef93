/* One thread's search for numbers in a tile that spread a warp's accesses over the banks of shared
 * memory. `local` has each entry's local row, and a GPU thread takes `arity` entries. */
#ifndef COLORSCHED_ENGINES_TILES_BANKS_H
#define COLORSCHED_ENGINES_TILES_BANKS_H

#include "tiling/kernels.h"

/* Shared memory serves 16 threads' 8-byte stores at once if their positions differ modulo 16, and
 * 8 threads' 16-byte reads if their nodes differ modulo 8. */
enum { STORE_BANKS = 16, READ_BANKS = 8 };

/* Gives each entry its position. A row's values may take its positions in any order, so each takes
 * one in a bank that is still free. `free_ranks` has a bit for each, by row. */
PORTABLE void pick_positions(uint16_t *local, int32_t n, int32_t arity, const uint16_t *diagonals,
                             uint64_t *free_ranks) {
  for (int32_t first = 0; first < n; first += STORE_BANKS * arity) {
    int32_t end = (int32_t)lesser(n, first + STORE_BANKS * arity);
    for (int32_t corner = 0; corner < arity; corner++) {
      uint32_t busy = 0;
      for (int32_t i = first + corner; i < end; i += arity) {
        uint32_t row = local[i];
        if (row == SKIP)
          continue;
        uint64_t left = free_ranks[row];
        int rank = lowest_bit(left);
        while (busy >> (diagonals[rank] + row) % STORE_BANKS & 1 && (left &= left - 1))
          rank = lowest_bit(left);
        free_ranks[row] &= ~(UINT64_C(1) << rank);
        local[i] = (uint16_t)(diagonals[rank] + row);
        busy |= 1U << local[i] % STORE_BANKS;
      }
    }
  }
}

/* Gives each local row its node. A read is one corner of 8 neighboring elements. Rows of a higher
 * degree get lower numbers, more or less. `spare` has 5 bytes per entry. */
PORTABLE void number_nodes(const uint16_t *local, int32_t n, int32_t arity, const uint8_t *degrees,
                           int32_t n_rows, uint16_t *node, uint16_t *spare) {
  uint16_t *end = spare; /* per row, in `reads` */
  uint16_t *reads = end + n;
  uint8_t *busy = (uint8_t *)(reads + n); /* per read: a bit for each bank */
  for (int32_t row = 0, start = 0; row < n_rows; start += degrees[row++])
    end[row] = (uint16_t)start;
  for (int32_t i = 0, element = 0; i < n; element++)
    for (int32_t read = element / READ_BANKS * arity, last = i + arity; i < last; i++, read++) {
      busy[read] = 0;
      if (local[i] != SKIP)
        reads[end[local[i]]++] = (uint16_t)read;
    }
  uint32_t next[READ_BANKS] = {0, 1, 2, 3, 4, 5, 6, 7};
  for (int32_t row = 0, first = 0; row < n_rows; first = end[row++]) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t clashes = 0; /* a byte for each bank, which holds any degree */
    for (int32_t i = first; i < end[row]; i++)
      clashes += ((busy[reads[i]] * ones & UINT64_C(0x8040201008040201)) + 0x7f * ones) >> 7 & ones;
    uint32_t best = UINT32_MAX; /* the fewest clashes, and then the lowest number */
    for (int bank = 0; bank < READ_BANKS; bank++, clashes >>= 8)
      if (next[bank] < (uint32_t)n_rows)
        best = lesser(best, (uint32_t)(clashes & 0xff) << 16 | next[bank]);
    node[row] = (uint16_t)best;
    for (uint32_t bank = 0; bank < READ_BANKS; bank++)
      next[bank] += bank == best % READ_BANKS ? READ_BANKS : 0;
    for (int32_t i = first; i < end[row]; i++)
      busy[reads[i]] |= (uint8_t)(1U << best % READ_BANKS);
  }
}

#endif
