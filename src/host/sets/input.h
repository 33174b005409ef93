/* Reading the caller's index arrays; shared by the list and box forms. */
#ifndef COLORSCHED_SETS_INPUT_H
#define COLORSCHED_SETS_INPUT_H

#include "sets/indices.h"
#include "sets/lists.h"

/* `sets` has valid counts, types and strides, and no stride of 0. */
colorsched_status lists_from_boxes(const colorsched_sets *sets, pool *owner, lists *out,
                                   colorsched_error *error);

#endif
