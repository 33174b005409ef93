/* Internal: the tables of the quick-tiles engine. It works as the tiles engine does, but all sizes
 * here are bounds that follow from the counts of the sets. So a device can build the tables, and
 * build them again, without the host's knowing. */
#ifndef COLORSCHED_DETAIL_ENGINES_QUICK_TILES_H
#define COLORSCHED_DETAIL_ENGINES_QUICK_TILES_H

#include "../seating.h"

/* A short seam's partials are combined in order. Those of a long one are dealt to LANES lanes,
 * whose upper half is then combined into the lower until one is left. */
enum { COLORSCHED_DETAIL_SHORT_SEAM = 64, COLORSCHED_DETAIL_SEAM_LANES = 256 };

typedef struct colorsched_detail_seams {
  int32_t n_ids;
  int32_t most_long;
  const int32_t *row_of_id; /* NULL if the ids are the rows */
  const int32_t *start;     /* per id, and one more; one with under two partials is no seam */
  const int32_t *partials;
  const int32_t *long_ids; /* after their count */
} colorsched_detail_seams;

typedef struct colorsched_detail_quick_tiles {
  colorsched_detail_seating seating;
  colorsched_detail_seams seams;
} colorsched_detail_quick_tiles;

#endif
