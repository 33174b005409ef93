/* A matrix, and the steps that build it. Failures stay in the queue's status. */
#ifndef COLORSCHED_MATRIX_MATRIX_H
#define COLORSCHED_MATRIX_MATRIX_H

#include "colorsched/detail/matrix/layout.h"
#include "parallel/queue.h"
#include "sets/lists.h"

#include <pthread.h>
#include <stdatomic.h>

/* What verification asks of the calls that it has the caller make, and what it learns of them. */
typedef struct matrix_observer {
  enum { AS_ASKED, ON_ATOMICS, ONLY_CHOSEN } how;
  const int32_t *chosen; /* elements that run and add nothing; on the device, as is `slip` */
  int32_t n_chosen;
  colorsched_detail_slip *slip;
  int n_runs;
  void *stream;
  colorsched_assembly into;
  bool may_rerun;
} matrix_observer;

/* Room for the values of a batch of elements. */
typedef struct element_store {
  pthread_mutex_t lock; /* held for an assembly */
  void *memory;
  atomic_llong bytes;
  atomic_bool was_spared; /* by the last assembly, which recomputed */
  int64_t most_bytes;
  bool is_captured; /* by a graph, so it must stay where it is */
  stream_turns turns;
} element_store;

struct colorsched_matrix {
  const backend *device;
  device_facts facts;
  colorsched_matrix_options options; /* without the pattern */
  arena memory;
  colorsched_detail_matrix tables;
  int32_t n_row_indices, n_column_indices;
  int32_t n_blocks;
  int64_t n_terms;
  int32_t down, across; /* the slots of a block: 1 and 1 in BSR */
  int32_t n_slots;
  colorsched_csr pattern; /* without offsets, if the caller brought it */
  matrix_observer *observer;
  colorsched_matrix_info info; /* but for what changes */
  element_store store;
  pthread_mutex_t lock;  /* for the slots, the memory that they add, and new twins */
  colorsched_sets slots; /* without indices, until they are asked for */
  /* The same matrix on other devices. The first, which the caller made, owns the list. */
  colorsched_matrix *first_twin;
  colorsched_matrix *_Atomic next_twin;
};

/* The matrix's own copy, on its device. */
colorsched_sets sets_of_side(const colorsched_matrix *matrix, bool is_columns);

/* colorsched_matrix_on, for a call in `stream`. */
colorsched_status matrix_on(colorsched_matrix *matrix, colorsched_device device, void *stream,
                            colorsched_matrix **same, colorsched_error *error);

/* Lists the strips, the blocks, and the terms of each block, in the queue's tables. But the blocks
 * go to `blocks`. */
void build_rows(queue *to, colorsched_matrix *matrix, arena *blocks);

/* Both say where each block lies among the values. */
void build_pattern(queue *to, colorsched_matrix *matrix, bool full_diagonal);
void adopt_pattern(queue *to, colorsched_matrix *matrix, const colorsched_csr *pattern,
                   bool full_diagonal);

/* Refuses a matrix with `pattern_only`, or that belongs to another GPU than the current one. */
colorsched_status check_usable(const colorsched_matrix *matrix, colorsched_error *error);

/* Puts a slip into words, if there was one. */
colorsched_status matrix_slip_status(colorsched_detail_slip slip, colorsched_error *error);

#endif
