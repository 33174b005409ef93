/* The one call into METIS. */
#ifndef COLORSCHED_GRAPH_PARTITION_H
#define COLORSCHED_GRAPH_PARTITION_H

#include "colorsched.h"

typedef struct weighted_graph {
  int32_t n;
  int32_t *start;
  int32_t *neighbors;
  int32_t *edge_weight;
  int32_t *vertex_weight;
} weighted_graph;

/* Fails in a build without METIS. */
colorsched_status check_metis_is_built_in(colorsched_error *error);

/* Asks for `n_parts` parts, 2 or more, at most `slack_permille` heavier than the mean. Parts may
 * come back empty or too heavy. METIS prints warnings unless parts hold several vertices each. */
colorsched_status partition_graph(const weighted_graph *graph, int32_t n_parts,
                                  int32_t slack_permille, int32_t *part, colorsched_error *error);

#endif
