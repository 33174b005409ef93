/* The strands engine: a relay in which a warp, a team or a CPU thread takes a tile's elements in
 * order. The tiles are runs of the input order where that is local. */
#ifndef COLORSCHED_ENGINES_STRANDS_STRANDS_H
#define COLORSCHED_ENGINES_STRANDS_STRANDS_H

#include "engines/relay.h"
#include "engines/strands/kernels.h"

/* The flavors of its tables. An offer adds IF_QUICK. */
enum { IF_QUICK = 1, BY_CPU_THREAD = 0, BY_WARP = 2, BY_TEAM = 4, WARP_SUMS = 6 };

typedef struct strand_limits {
  int32_t run_elements;
  int32_t other_elements; /* where runs will not do; 0 to give up there */
  int32_t rows;           /* which a single round may pass */
} strand_limits;

typedef struct strands {
  listed_tiles rows;
  int32_t *first_place; /* on the host */
  colored_tiles colored;
} strands;

/* Waits. False if it gave up, or the queue does not run. */
bool cut_strands(const table_input *from, const lists *sets, strand_limits most, strands *out);

/* For fused GPU code. */
void build_warp_sums(const table_input *from, built_tables *built);
const char *why_not_warp_sums(const engine_request *request);
bool accepts_warp_sums(const colorsched_detail_warp_sums *sums, const engine_request *request);

#endif
