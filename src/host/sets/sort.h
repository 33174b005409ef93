/* Linear-time sorting of items by non-negative keys. Failure means that memory ran out. */
#ifndef COLORSCHED_SETS_SORT_H
#define COLORSCHED_SETS_SORT_H

#include "support/pool.h"

/* 0, 1, ... n - 1. */
int32_t *identity_order(pool *owner, int64_t n);

/* Sorts items[0..n) by key[item], keeping the order of equals. Leaves nothing in `scratch`. */
bool sort_by_key(int32_t *items, int32_t n, const int32_t *key, pool *scratch);

/* Group g is members[start[g]] to members[start[g + 1] - 1], ascending. */
typedef struct grouping {
  int32_t n;
  int32_t *start;
  int32_t *members;
} grouping;

/* Groups the items 0 to n - 1 by their labels, which are below `n_labels`. */
bool group_by_label(const int32_t *label, int32_t n, int32_t n_labels, pool *owner, grouping *out);

/* The same groups, on up to `threads` threads. */
bool group_in_parallel(const int32_t *label, int32_t n, int32_t n_labels, int threads, pool *owner,
                       grouping *out);

/* 1 + the highest label; 0 if there are none. */
int32_t count_labels(const int32_t *label, int32_t n);

/* Numbers the labels that are in use from 0, keeping their order. */
bool close_label_gaps(int32_t *label, int32_t n);

#endif
