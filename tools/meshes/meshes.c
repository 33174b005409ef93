#include "meshes.h"

#include <stdlib.h>

enum { VTK_TETRAHEDRON = 10, VTK_HEXAHEDRON = 12, GMSH_TETRAHEDRON = 4, GMSH_HEXAHEDRON = 5 };

static colorsched_status fail(colorsched_error *error, colorsched_status status, const char *why) {
  *error = (colorsched_error){-1, -1, -1, status, ""};
  snprintf(error->message, sizeof error->message, "%s", why);
  return status;
}

void mesh_free(mesh *m) {
  free(m->xyz);
  free(m->cells);
  *m = (mesh){0};
}

static colorsched_status allocate(mesh *made, int64_t n_nodes, int64_t n_cells, int32_t corners,
                                  colorsched_error *error) {
  if (n_nodes > COLORSCHED_MAX_COUNT || n_cells > COLORSCHED_MAX_COUNT / corners)
    return fail(error, COLORSCHED_ERROR_LIMIT, "the mesh would have over 2^31 - 1 entries");
  *made = (mesh){(int32_t)n_nodes, (int32_t)n_cells, corners,
                 calloc((size_t)n_nodes + 1, 3 * sizeof(double)),
                 calloc((size_t)n_cells + 1, corners * sizeof(int32_t))};
  if (made->xyz && made->cells)
    return COLORSCHED_OK;
  mesh_free(made);
  return fail(error, COLORSCHED_ERROR_MEMORY, "out of memory for the mesh");
}

static colorsched_status copy_input(const colorsched_input *input, mesh *made,
                                    colorsched_error *error) {
  const colorsched_sets *sets = colorsched_input_sets(input);
  colorsched_geometry shapes = colorsched_geometry_defaults();
  colorsched_status status = colorsched_input_geometry(input, &shapes, error);
  if (status)
    return status;
  int type = shapes.points && sets->n_elements ? shapes.cell_type[0] : 0;
  for (int64_t e = 0; type && e < sets->n_elements; e++)
    if (shapes.cell_type[e] != type)
      type = 0;
  if (type != VTK_TETRAHEDRON && type != VTK_HEXAHEDRON)
    return fail(error, COLORSCHED_ERROR_UNSUPPORTED,
                "the mesh must have coordinates, and only tetrahedra or only hexahedra");
  status = allocate(made, sets->n_rows, sets->n_elements, type == VTK_TETRAHEDRON ? 4 : 8, error);
  if (status)
    return status;
  memcpy(made->xyz, shapes.points, (size_t)made->n_nodes * 3 * sizeof(double));
  memcpy(made->cells, shapes.corners, (size_t)made->n_cells * made->corners * sizeof(int32_t));
  return COLORSCHED_OK;
}

colorsched_status mesh_read(const char *path, mesh *made, colorsched_error *error) {
  *made = (mesh){0};
  colorsched_input_options options = colorsched_input_options_defaults();
  options.geometry = 1;
  colorsched_input *input = NULL;
  colorsched_status status = colorsched_input_read(path, &options, &input, error);
  if (!status)
    status = copy_input(input, made, error);
  colorsched_input_destroy(input);
  return status;
}

/* A split tetrahedron's nodes 0 to 3 are its corners, and 4 to 9 the middles of these edges. */
static const int edge_ends[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
/* One at each corner, then four around the diagonal from 5 to 8. */
static const int children[8][4] = {{0, 4, 5, 6}, {4, 1, 7, 8}, {5, 7, 2, 9}, {6, 8, 9, 3},
                                   {4, 5, 6, 8}, {4, 7, 5, 8}, {5, 6, 8, 9}, {5, 8, 7, 9}};

/* Sorts as the pair (low, high) does. */
static uint64_t edge_key(const mesh *m, int64_t cell, int edge) {
  uint64_t a = (uint64_t)m->cells[4 * cell + edge_ends[edge][0]];
  uint64_t b = (uint64_t)m->cells[4 * cell + edge_ends[edge][1]];
  return a < b ? a << 32 | b : b << 32 | a;
}

static int compare_keys(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int64_t list_edges(const mesh *m, uint64_t *edges) {
  int64_t n_listed = 6 * (int64_t)m->n_cells;
  for (int64_t i = 0; i < n_listed; i++)
    edges[i] = edge_key(m, i / 6, (int)(i % 6));
  qsort(edges, (size_t)n_listed, sizeof *edges, compare_keys);
  int64_t n = 0;
  for (int64_t i = 0; i < n_listed; i++)
    if (!n || edges[i] != edges[n - 1])
      edges[n++] = edges[i];
  return n;
}

static void split(const mesh *coarse, const uint64_t *edges, int64_t n_edges, mesh *fine) {
  const double *xyz = coarse->xyz;
  memcpy(fine->xyz, xyz, (size_t)coarse->n_nodes * 3 * sizeof *xyz);
  for (int64_t i = 0; i < n_edges; i++)
    for (int axis = 0; axis < 3; axis++)
      fine->xyz[3 * (coarse->n_nodes + i) + axis] =
          (xyz[3 * (edges[i] >> 32) + axis] + xyz[3 * (edges[i] & UINT32_MAX) + axis]) / 2;
#pragma omp parallel for
  for (int64_t cell = 0; cell < coarse->n_cells; cell++) {
    int32_t nodes[10];
    memcpy(nodes, coarse->cells + 4 * cell, 4 * sizeof *nodes);
    for (int edge = 0; edge < 6; edge++) {
      uint64_t key = edge_key(coarse, cell, edge);
      const uint64_t *found = bsearch(&key, edges, (size_t)n_edges, sizeof key, compare_keys);
      nodes[4 + edge] = coarse->n_nodes + (int32_t)(found - edges);
    }
    for (int i = 0; i < 32; i++)
      fine->cells[32 * cell + i] = nodes[children[i / 4][i % 4]];
  }
}

colorsched_status mesh_refine(const mesh *coarse, mesh *made, colorsched_error *error) {
  *made = (mesh){0};
  if (coarse->corners != 4)
    return fail(error, COLORSCHED_ERROR_UNSUPPORTED, "only tetrahedra can be refined");
  uint64_t *edges = calloc((size_t)coarse->n_cells + 1, 6 * sizeof *edges);
  if (!edges)
    return fail(error, COLORSCHED_ERROR_MEMORY, "out of memory for the mesh's edges");
  int64_t n_edges = list_edges(coarse, edges);
  colorsched_status status =
      allocate(made, coarse->n_nodes + n_edges, 8 * (int64_t)coarse->n_cells, 4, error);
  if (!status)
    split(coarse, edges, n_edges, made);
  free(edges);
  return status;
}

colorsched_status mesh_grid(int32_t side, mesh *made, colorsched_error *error) {
  *made = (mesh){0};
  if (side < 1 || side > 645)
    return fail(error, COLORSCHED_ERROR_INVALID, "a grid has from 1 to 645 cells a side");
  int32_t line = side + 1;
  int32_t plane = line * line;
  colorsched_status status = allocate(made, plane * line, side * side * side, 8, error);
  if (status)
    return status;
  const int32_t around[4] = {0, 1, line + 1, line};
  int32_t *corner = made->cells;
  for (int32_t node = 0; node < made->n_nodes; node++) {
    const int32_t at[3] = {node % line, node / line % line, node / plane};
    for (int axis = 0; axis < 3; axis++)
      made->xyz[3 * (int64_t)node + axis] = at[axis];
    for (int c = 0; c < 8 && at[0] < side && at[1] < side && at[2] < side; c++)
      *corner++ = node + around[c % 4] + c / 4 * plane;
  }
  return COLORSCHED_OK;
}

static int write_gmsh(void *context, FILE *file) {
  const mesh *m = context;
  const int32_t byte_order = 1;
  fputs("$MeshFormat\n2.2 1 8\n", file);
  fwrite(&byte_order, sizeof byte_order, 1, file);
  fprintf(file, "\n$EndMeshFormat\n$Nodes\n%d\n", m->n_nodes);
  for (int32_t node = 0; node < m->n_nodes; node++) {
    int32_t tag = node + 1;
    fwrite(&tag, sizeof tag, 1, file);
    fwrite(m->xyz + 3 * (int64_t)node, sizeof(double), 3, file);
  }
  fprintf(file, "\n$EndNodes\n$Elements\n%d\n", m->n_cells);
  const int32_t block[3] = {m->corners == 4 ? GMSH_TETRAHEDRON : GMSH_HEXAHEDRON, m->n_cells, 0};
  fwrite(block, sizeof block, 1, file);
  for (int32_t cell = 0; cell < m->n_cells; cell++) {
    int32_t tags[9] = {cell + 1};
    for (int c = 0; c < m->corners; c++)
      tags[1 + c] = m->cells[cell * m->corners + c] + 1;
    fwrite(tags, sizeof *tags, 1 + (size_t)m->corners, file);
  }
  fputs("\n$EndElements\n", file);
  return 0;
}

colorsched_status mesh_write_gmsh(const mesh *m, const char *path, colorsched_error *error) {
  mesh view = *m;
  return colorsched_file_write(path, write_gmsh, &view, error);
}
