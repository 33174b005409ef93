/* Dividing sets into shells, one around the other, so that tiles can grow in all at once. */
#ifndef COLORSCHED_PARTITION_SHELLS_H
#define COLORSCHED_PARTITION_SHELLS_H

#include "graph/neighbors.h"

enum { MOST_SHELLS = 8 };

typedef struct shell_task {
  const lists *view;
  const grouping *writers;
  int32_t center; /* a row of the innermost shell */
  int32_t cap;    /* of a tile */
  int threads;
} shell_task;

typedef struct shells {
  int n;
  uint8_t *outside; /* per element: how many shells lie outside its own */
} shells;

/* The shells have about equally many entries, and some may be empty. Returns false if
 * memory ran out. */
bool cut_shells(shell_task task, pool *owner, shells *out);

#endif
