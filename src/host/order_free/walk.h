/* The order in which a scatter visits its entries, for both devices. The result depends on none, so
 * it can be one that suits the memory.
 *
 * Entries that are evenly spaced, among the indices and the values alike, form one line. Any others
 * form a rectangle of elements and corners. That is cut across its longer side into bands, which
 * are so narrow that a band's memory stays in the cache, whichever way each array runs. */
#ifndef COLORSCHED_ORDER_FREE_WALK_H
#define COLORSCHED_ORDER_FREE_WALK_H

#include "sets/indices.h"
#include "support/stored.h"

#include <stdlib.h>

typedef struct walk_side {
  uint32_t count;
  int64_t index_stride;
  int64_t value_stride;
} walk_side;

typedef struct entry_walk {
  walk_side along;
  walk_side across;
  bool is_by_corners; /* counting across and then along takes all elements of a corner in turn */
} entry_walk;

/* For fixed sets with no stride of 0, and resolved values. A band keeps an element's corners
 * together, which a cache of rows needs. With no such cache, they may as well come corner by
 * corner. */
entry_walk walk_for(const colorsched_sets *sets, const colorsched_array *values, bool caches_rows);

/* Whether neighbors across lie nearest in both arrays. Bands then gain nothing. */
static inline bool runs_across(const entry_walk *walk) {
  return walk->across.count > 1 && walk->across.index_stride <= walk->along.index_stride &&
         llabs(walk->across.value_stride) <= llabs(walk->along.value_stride);
}

COLORSCHED_SHARED int64_t index_offset(const entry_walk *walk, uint32_t along, uint32_t across) {
  return along * walk->along.index_stride + across * walk->across.index_stride;
}

COLORSCHED_SHARED int64_t value_offset(const entry_walk *walk, uint32_t along, uint32_t across) {
  return along * walk->along.value_stride + across * walk->across.value_stride;
}

/* As the caller counts it: element by element. */
COLORSCHED_SHARED uint32_t entry_at(const entry_walk *walk, const colorsched_sets *sets,
                                    uint32_t along, uint32_t across) {
  uint32_t number = along * walk->across.count + across;
  uint32_t n_elements = (uint32_t)sets->n_elements;
  return walk->is_by_corners ? number % n_elements * (uint32_t)sets->arity + number / n_elements
                             : number;
}

#endif
