#include "job.h"

#include <inttypes.h>

typedef struct graph_view {
  const colorsched_input *input;
  int64_t n_vertices;
  int64_t n_edges;
  const int64_t *offsets;
  const int32_t *neighbors;
} graph_view;

static int write_mtx(void *context, FILE *file) {
  const graph_view *g = context;
  fputs("%%MatrixMarket matrix coordinate pattern symmetric\n", file);
  fprintf(file, "%" PRId64 " %" PRId64 " %" PRId64 "\n", g->n_vertices, g->n_vertices, g->n_edges);
  for (int32_t v = 0; v < g->n_vertices && !should_stop(file); v++)
    for (int64_t i = g->offsets[v]; i < g->offsets[v + 1] && g->neighbors[i] < v; i++)
      fprintf(file, "%d %d\n", v + 1, g->neighbors[i] + 1);
  return 0;
}

static int write_metis(void *context, FILE *file) {
  const graph_view *g = context;
  fprintf(file, "%" PRId64 " %" PRId64 "\n", g->n_vertices, g->n_edges);
  for (int32_t v = 0; v < g->n_vertices && !should_stop(file); v++) {
    for (int64_t i = g->offsets[v]; i < g->offsets[v + 1]; i++)
      fprintf(file, i == g->offsets[v] ? "%d" : " %d", g->neighbors[i] + 1);
    fputc('\n', file);
  }
  return 0;
}

static int write_dot(void *context, FILE *file) {
  const graph_view *g = context;
  fputs("graph conflicts {\n", file);
  for (int32_t v = 0; v < g->n_vertices && !should_stop(file); v++) {
    char name[COLORSCHED_NAME_SIZE];
    fprintf(file, "  %d [label=\"", v);
    put_dot(colorsched_input_element_name(g->input, v, name), file);
    fputs("\"];\n", file);
    for (int64_t i = g->offsets[v]; i < g->offsets[v + 1] && g->neighbors[i] < v; i++)
      fprintf(file, "  %d -- %d;\n", g->neighbors[i], v);
  }
  fputs("}\n", file);
  return 0;
}

colorsched_status command_graph(job *j) {
  CHECK(job_read(j));
  progress_show("finding the conflicts");
  colorsched_graph *graph = NULL;
  CHECK(
      job_blame(j, j->request.path, colorsched_graph_create(&j->tied_sets, 0, &graph, &j->error)));
  graph_view view = {j->input, colorsched_graph_vertices(graph), colorsched_graph_edges(graph),
                     colorsched_graph_offsets(graph), colorsched_graph_neighbors(graph)};
  colorsched_status status = COLORSCHED_OK;
  for (int i = 0; !status && i < j->request.n_outputs; i++) {
    const output *out = &j->request.outputs[i];
    colorsched_writer *writer = out->kind == MTX ? write_mtx : write_metis;
    status = job_write(j, out, out->kind == DOT ? write_dot : writer, &view);
  }
  colorsched_graph_destroy(graph);
  job_report(j, "{s:I, s:I}", "vertices", (json_int_t)view.n_vertices, "edges",
             (json_int_t)view.n_edges);
  if (!status && job_talks(j)) {
    job_print_heading(j);
    printf("  %" PRId64 " conflicting pair%s\n", view.n_edges, plural(view.n_edges));
  }
  return status;
}
