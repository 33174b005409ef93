/* The quick planner, for plans and tables that the host is to hold. */
#ifndef COLORSCHED_QUICK_LABELS_H
#define COLORSCHED_QUICK_LABELS_H

#include "plan/build.h"
#include "quick/planner.h"

typedef struct quick_request {
  colorsched_sets sets; /* checked; they are planned on the device where they lie */
  int64_t granule;
  int threads;
  int32_t cap;     /* 0 for a flat plan */
  int32_t n_tiles; /* if not 0, the tile labels are there already */
  bool with_colors;
} quick_request;

colorsched_status quick_label(const quick_request *request, draft_labels labels,
                              colorsched_error *error);

/* Opens a planner for exactly these sets, where they lie, and reads them. */
colorsched_status quick_open_for(quick_planner *planner, const colorsched_sets *sets, int threads,
                                 quick_needs needs, colorsched_error *error);

#endif
