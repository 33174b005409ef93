#include "order_free/walk.h"

/* Whether each step of `outer` goes on where `inner` ends. */
static bool continues(walk_side outer, walk_side inner) {
  return outer.index_stride == inner.count * inner.index_stride &&
         outer.value_stride == inner.count * inner.value_stride;
}

static entry_walk one_line(walk_side outer, walk_side inner, bool is_by_corners) {
  inner.count *= outer.count;
  return (entry_walk){.along = inner, .across = {1, 0, 0}, .is_by_corners = is_by_corners};
}

entry_walk walk_for(const colorsched_sets *sets, const colorsched_array *values, bool caches_rows) {
  walk_side elements = {(uint32_t)sets->n_elements, sets->element_stride,
                        values->element_stride ? colorsched_detail_element_step(values)
                                               : sets->arity * values->stride};
  walk_side corners = {(uint32_t)sets->arity, sets->corner_stride, values->stride};
  if (!elements.count || !corners.count || continues(elements, corners))
    return one_line(elements, corners, false);
  if (!caches_rows && continues(corners, elements))
    return one_line(corners, elements, true);
  return elements.count >= corners.count
             ? (entry_walk){.along = elements, .across = corners}
             : (entry_walk){.along = corners, .across = elements, .is_by_corners = true};
}
