#include "tables/local_rows.h"

#include "support/sort.h"

int32_t row_sorter_number(row_sorter *sorter, uint16_t *local, int32_t *rows, uint8_t *degrees) {
  const uint64_t *keys = sort_keys(sorter->keys, sorter->spare, sorter->n_keys, 16);
  int32_t n_rows = 0;
  int32_t previous = -1;
  int32_t degree = 0;
  for (int32_t i = 0; i < sorter->n_keys; i++) {
    int32_t row = (int32_t)(keys[i] >> 16) - 1;
    if (row != previous || (degrees && degree == MAX_DEGREE)) {
      rows[n_rows++] = previous = row;
      degree = 0;
    }
    local[(uint16_t)keys[i]] = row < 0 ? SKIP : (uint16_t)(n_rows - 1);
    if (degrees && row >= 0)
      degrees[n_rows - 1] = (uint8_t)++degree;
  }
  sorter->n_keys = 0;
  return n_rows;
}
