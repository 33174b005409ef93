/* Sets on a queue's device. */
#ifndef COLORSCHED_SETS_READ_H
#define COLORSCHED_SETS_READ_H

#include "sets/read_kernels.h"

/* The most that sets may have. */
typedef struct sets_limits {
  int32_t elements;
  int32_t entries;
  int32_t arity;
  int32_t rows;
  bool is_mixed;
} sets_limits;

typedef struct device_sets {
  lists sets;              /* if it has `facts`, n_entries and max_arity are only bounds */
  const sets_facts *facts; /* NULL unless the host has not seen the offsets */
  const double *points;
  int32_t point_dims;
} device_sets;

/* These take sets as read_sets_fields leaves them, which lie on the queue's device. */

/* Their very counts. For offsets it waits, and may fail. */
sets_limits measure_sets(queue *to, const colorsched_sets *given);

/* Keeps the caller's numbers for the rows. It skips what is faulty, and notes the first such fault
 * unless `fault` holds one already. */
device_sets read_device_sets(queue *to, const colorsched_sets *given, sets_limits most,
                             sets_fault *fault);

/* Waits, fails for that fault, and clears it. */
void report_fault(queue *to, sets_fault *fault);

/* The three in one. */
device_sets read_exact_sets(queue *to, const colorsched_sets *given);

/* For lists and points on the host. */
device_sets borrow_sets(queue *to, const lists *sets, const double *points, int32_t point_dims);

/* With a row for each granule, numbered anew if there are far more of those than entries. */
lists with_dense_rows(queue *to, lists sets, int64_t granule);

#endif
