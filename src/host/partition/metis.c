/* Tiles from a partition of the conflict graph, adjusted so that none exceeds the cap.
 *
 * The parts aim at SLACK_PERMILLE under the cap. The grown tiles stay where those are tighter,
 * as on many grids, or where the sets do not suit METIS. That is so if the graph is too dense,
 * or if over a tenth of the entries lie on hub rows, or in elements that have no neighbor or
 * fill over an eighth of a tile. */
#include "graph/neighbors.h"
#include "graph/partition.h"
#include "partition/tile.h"
#include "sets/census.h"
#include "support/error.h"

enum {
  HUB_DEGREE = 256,         /* busier rows would give the graph too many edges */
  FEWEST_MEMBERS = 8,       /* of a part; with fewer, METIS prints warnings */
  MOST_ENDS_PER_ENTRY = 32, /* of edges; meshes have under 15 */
  SLACK_PERMILLE = 25,
  SPILLED = -1
};

/* The vertices are the elements that have neighbors and are small beside the cap. */
typedef struct partition {
  const lists *view;
  int32_t cap;
  pool scratch;
  neighborhood near;
  int32_t *vertex_of; /* per element, or SPILLED */
  int32_t *strongest; /* per element: the most rows it shares with one neighbor */
  weighted_graph graph;
  int64_t total_load;
  int32_t *part; /* per vertex, or SPILLED */
  int32_t *load; /* per part */
} partition;

static bool small_enough(const partition *p, int32_t element) {
  return tile_load(p->view, element) <= p->cap / FEWEST_MEMBERS;
}

static void choose_vertices(partition *p) {
  for (int32_t e = 0; e < p->view->n_elements; e++) {
    int32_t n = small_enough(p, e) ? find_neighbors(&p->near, e) : 0;
    for (int32_t i = 0; i < n; i++)
      if (small_enough(p, p->near.found[i]))
        p->strongest[e] = max32(p->strongest[e], p->near.shared[p->near.found[i]]);
    p->vertex_of[e] = p->strongest[e] ? p->graph.n++ : SPILLED;
    p->total_load += p->strongest[e] ? tile_load(p->view, e) : 0;
  }
}

/* Counts the edge ends, and lists them if the graph has room. Weak edges, such as those between
 * tetrahedra that share one corner, are most of the graph and barely move the cut. */
static int64_t list_edges(partition *p) {
  weighted_graph *graph = &p->graph;
  int64_t ends = 0;
  for (int32_t e = 0; e < p->view->n_elements && ends <= INT32_MAX; e++) {
    if (p->vertex_of[e] == SPILLED)
      continue;
    graph->start[p->vertex_of[e]] = (int32_t)ends;
    graph->vertex_weight[p->vertex_of[e]] = tile_load(p->view, e);
    for (int32_t i = 0, n = find_neighbors(&p->near, e); i < n; i++) {
      int32_t other = p->near.found[i];
      int32_t shared = p->near.shared[other];
      int32_t strongest = min32(p->strongest[e], p->strongest[other]);
      if (p->vertex_of[other] == SPILLED || 5 * shared <= 2 * strongest)
        continue;
      if (graph->neighbors) {
        graph->neighbors[ends] = p->vertex_of[other];
        graph->edge_weight[ends] = (int32_t)divide_up(3 * shared, strongest);
      }
      ends++;
    }
  }
  return ends;
}

/* Leaves the graph without `neighbors` if it is too dense to be worth a cut. */
static colorsched_status build_graph(partition *p, colorsched_error *error) {
  weighted_graph *graph = &p->graph;
  graph->start = pool_array(&p->scratch, (int64_t)graph->n + 1, sizeof *graph->start);
  graph->vertex_weight = pool_array(&p->scratch, graph->n, sizeof *graph->vertex_weight);
  if (p->scratch.failed)
    return FAIL_MEMORY(error, "METIS's graph");
  int64_t ends = list_edges(p);
  if (ends > MOST_ENDS_PER_ENTRY * p->view->n_entries)
    return COLORSCHED_OK;
  if (ends > INT32_MAX / 3) /* METIS sums the weights, of up to 3, in 32 bits */
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "the conflict graph is too large for METIS; use the method `grow`");
  graph->neighbors = pool_array(&p->scratch, ends, sizeof *graph->neighbors);
  graph->edge_weight = pool_array(&p->scratch, ends, sizeof *graph->edge_weight);
  if (p->scratch.failed)
    return FAIL_MEMORY(error, "METIS's graph");
  graph->start[graph->n] = (int32_t)list_edges(p);
  return COLORSCHED_OK;
}

/* Among the neighboring parts that have room, the one with the heaviest edge, or SPILLED. */
static int32_t roomy_neighbor(const partition *p, int32_t vertex) {
  const weighted_graph *graph = &p->graph;
  int32_t best = SPILLED;
  for (int32_t i = graph->start[vertex], heaviest = 0; i < graph->start[vertex + 1]; i++) {
    int32_t part = p->part[graph->neighbors[i]];
    if (part != SPILLED && graph->edge_weight[i] > heaviest &&
        p->load[part] + graph->vertex_weight[vertex] <= p->cap) {
      best = part;
      heaviest = graph->edge_weight[i];
    }
  }
  return best;
}

static void relieve_parts(partition *p, bool may_spill) {
  for (int32_t v = 0; v < p->graph.n; v++) {
    if (p->load[p->part[v]] <= p->cap)
      continue;
    int32_t to = roomy_neighbor(p, v);
    if (to == SPILLED && !may_spill)
      continue;
    p->load[p->part[v]] -= p->graph.vertex_weight[v];
    p->part[v] = to;
    if (to != SPILLED)
      p->load[to] += p->graph.vertex_weight[v];
  }
}

static colorsched_status cut_graph(partition *p, int32_t *tile, colorsched_error *error) {
  int32_t n_parts = (int32_t)divide_up(p->total_load * (1000 + SLACK_PERMILLE), 1000 * p->cap);
  p->part = pool_array(&p->scratch, p->graph.n, sizeof *p->part);
  p->load = pool_zeros(&p->scratch, n_parts, sizeof *p->load);
  int32_t *spilled = pool_array(&p->scratch, p->view->n_elements, sizeof *spilled);
  if (!p->part || !p->load || !spilled)
    return FAIL_MEMORY(error, "the tiles");
  int32_t slack = (int32_t)(1000 * (int64_t)p->cap * n_parts / p->total_load - 1000);
  TRY(partition_graph(&p->graph, n_parts, slack, p->part, error));
  for (int32_t v = 0; v < p->graph.n; v++)
    p->load[p->part[v]] += p->graph.vertex_weight[v];
  relieve_parts(p, false);
  relieve_parts(p, true);
  int32_t n_spilled = 0;
  for (int32_t e = 0; e < p->view->n_elements; e++) {
    tile[e] = p->vertex_of[e] == SPILLED ? SPILLED : p->part[p->vertex_of[e]];
    if (tile[e] == SPILLED)
      spilled[n_spilled++] = e;
  }
  tile_runs(p->view, spilled, n_spilled, p->cap, n_parts, tile);
  return close_label_gaps(tile, p->view->n_elements) ? COLORSCHED_OK
                                                     : FAIL_MEMORY(error, "the tiles");
}

/* Whether the graph holds several tiles' worth, and all but a tenth of the entries. */
static bool worth_cutting(const partition *p) {
  int64_t on_hubs = 0;
  for (int32_t row = 0; row < p->view->n_rows; row++)
    if (row_degree(&p->near.writers, row) > HUB_DEGREE)
      on_hubs += row_degree(&p->near.writers, row);
  return p->total_load > p->cap && 10 * (p->total_load - on_hubs) >= 9 * p->view->n_entries;
}

static colorsched_status keep_if_tighter(partition *p, const int32_t *cut, int32_t *tile,
                                         colorsched_error *error) {
  census before;
  census after;
  TRY(take_census_by_label(p->view, tile, &before, error));
  TRY(take_census_by_label(p->view, cut, &after, error));
  if (after.entries <= before.entries)
    memcpy(tile, cut, (size_t)p->view->n_elements * sizeof *tile);
  return COLORSCHED_OK;
}

static colorsched_status partition_if_telling(partition *p, int32_t *tile,
                                              colorsched_error *error) {
  p->vertex_of = pool_array(&p->scratch, p->view->n_elements, sizeof *p->vertex_of);
  p->strongest = pool_zeros(&p->scratch, p->view->n_elements, sizeof *p->strongest);
  if (!p->vertex_of || !p->strongest || !neighborhood_init(&p->near, p->view, &p->scratch))
    return FAIL_MEMORY(error, "METIS's graph");
  p->near.hub_degree = HUB_DEGREE;
  choose_vertices(p);
  if (!worth_cutting(p))
    return COLORSCHED_OK;
  TRY(build_graph(p, error));
  if (!p->graph.neighbors)
    return COLORSCHED_OK;
  int32_t *cut = pool_array(&p->scratch, p->view->n_elements, sizeof *cut);
  if (!cut)
    return FAIL_MEMORY(error, "the tiles");
  TRY(cut_graph(p, cut, error));
  return keep_if_tighter(p, cut, tile, error);
}

colorsched_status tile_by_metis(const lists *view, int32_t cap, int32_t *tile,
                                colorsched_error *error) {
  partition p = {.view = view, .cap = cap};
  colorsched_status status = partition_if_telling(&p, tile, error);
  pool_free(&p.scratch);
  return status;
}
