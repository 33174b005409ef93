/* DIMACS graphs: a vertex is an element and its edges are its rows, so that a coloring of the
 * elements is a coloring of the graph.
 *
 * It reads `p edge` and `p col`. Repeated edges and self-loops are dropped. An isolated vertex
 * is an element too, and each lists its edges in ascending order. */
#include "formats.h"

#include "support/numbers.h"

typedef struct dimacs {
  int64_t n_vertices; /* -1 before the problem line */
  int64_t declared;
  int64_t listed;
  array edges; /* of pairs, the lower vertex first */
} dimacs;

static void read_problem(source *in, dimacs *graph) {
  word kind = take_word(in);
  if (graph->n_vertices >= 0)
    source_fail(in, "a second problem line");
  if (!word_among(kind, "edge edges col"))
    source_fail(in, "expected \"p edge\" or \"p col\", found \"p %.*s\"", SHOWN(kind));
  graph->n_vertices = take_count(in, "vertices");
  graph->declared = take_count(in, "edges");
  end_record(in);
}

static void read_edge(source *in, dimacs *graph) {
  if (graph->n_vertices < 0)
    source_fail(in, "an edge before the line \"p edge VERTICES EDGES\"");
  int64_t from = take_integer(in, "a vertex", 1, graph->n_vertices);
  int64_t to = take_integer(in, "a vertex", 1, graph->n_vertices);
  if (more_on_line(in))
    skip_stored(in, 1, 0); /* a weight */
  end_record(in);
  graph->listed++;
  if (from != to)
    source_push(in, &graph->edges, &(int64_t){key_of_pair(min64(from, to), max64(from, to))},
                sizeof(int64_t));
}

/* Published files count an edge once or twice, however often they list it. */
static void check_count(source *in, const dimacs *graph) {
  if (graph->listed < graph->declared && 2 * graph->listed != graph->declared)
    source_fail(in, "the file ends after %" PRId64 " of its %" PRId64 " edges", graph->listed,
                graph->declared);
  source_leave(in);
  if (graph->listed != graph->declared && graph->edges.count != graph->declared)
    source_warn(in, "the header declares %" PRId64 " edges, but %" PRId64 " are listed",
                graph->declared, graph->listed);
}

void read_dimacs(builder *mesh) {
  source *in = mesh->in;
  dimacs graph = {.n_vertices = -1};
  while (next_record(in, 'c')) {
    word kind = take_word(in);
    if (kind.length == 1 && *kind.text == 'e')
      read_edge(in, &graph);
    else if (word_is(kind, "p"))
      read_problem(in, &graph);
    else if (!word_among(kind, "n C")) /* n gives a vertex a weight */
      source_fail(in, "expected a DIMACS line that starts with c, p, e or n, found \"%.*s\"",
                  SHOWN(kind));
  }
  if (graph.n_vertices < 0)
    source_fail(in, "there is no line \"p edge VERTICES EDGES\"");
  if (!in->status && !keys_sort_distinct(&graph.edges))
    source_fail_memory(in);
  check_count(in, &graph);

  array ends = {0};
  for (int64_t row = 0; row < graph.edges.count && !in->status; row++) {
    int64_t edge = ((int64_t *)graph.edges.data)[row];
    source_push(in, &ends, &(int64_t){key_of_pair(key_high(edge), row)}, sizeof edge);
    source_push(in, &ends, &(int64_t){key_of_pair(key_low(edge), row)}, sizeof edge);
  }
  builder_from_pairs(mesh, &ends, graph.n_vertices);
  mesh->input->row_name = array_release(&graph.edges, sizeof(int64_t));
  mesh->input->rows_are_edges = true;
}
