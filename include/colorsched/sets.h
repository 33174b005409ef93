/* Write sets: which rows each element updates. */
#ifndef COLORSCHED_SETS_H
#define COLORSCHED_SETS_H

#include "device.h"

/* What a call does with a bad index: one that is neither a row nor padding. */
typedef enum colorsched_on_bad_index {
  /* It fails. On a GPU it so waits for its stream; while that is captured, it asserts. */
  COLORSCHED_ON_BAD_FAIL = 0,
  /* The same, but a call that need not wait for a GPU never does, and asserts. */
  COLORSCHED_ON_BAD_ASSERT = 1,
  /* A replan, or a call with no plan, skips it and does not wait. The caller must ask for the
   * report, as each of those says. Any other call fails. */
  COLORSCHED_ON_BAD_DEFER = 2,
  /* It is padding too, and is never reported. */
  COLORSCHED_ON_BAD_SKIP = 3
} colorsched_on_bad_index;

/* A view of the caller's arrays; nothing is copied or owned. It takes one of three forms.
 *
 * Fixed:  corner c of element e is indices[e * element_stride + c * corner_stride].
 * Mixed:  element e lists offsets[e + 1] - offsets[e] indices, from
 *         indices[offsets[e] - offsets[0]] on. offsets[0] is 0 or 1.
 * Boxes:  each element covers extent[0] x extent[1] x extent[2] cells of a grid. `indices` holds
 *         `arity` = `grid_dims` coordinates per box, laid out as in the fixed form. Cell (x, y, z)
 *         is row x + grid[0] * (y + grid[1] * z), and a box lists its cells in that order too.
 *         Cells off the grid wrap around on a periodic axis and are skipped on the others.
 *
 * The index `base` - 1 is padding, and is skipped: -1, or 0 if rows count from 1. A row may repeat
 * in an element, and an element may be empty. Skipped and repeated entries still count as listed:
 * each has its place among the values.
 *
 * Some codes, such as MFEM, write a dof of flipped sign as -1 - dof. List the dof itself and negate
 * the value. Set `strict` too, or a flipped dof 0 that was missed passes for padding. */
typedef struct colorsched_sets {
  int64_t n_elements;
  int64_t n_rows;
  const void *indices;
  const void *offsets;         /* NULL unless mixed */
  int64_t arity;               /* the offsets take its place if mixed */
  int64_t element_stride;      /* in indices; 0 means `arity`. Mixed sets take no strides. */
  int64_t corner_stride;       /* in indices; 0 means 1 */
  colorsched_type index_type;  /* COLORSCHED_I32 or COLORSCHED_I64 */
  colorsched_type offset_type; /* likewise */
  int32_t base;                /* 0 or 1: the index of the first row, or first grid coordinate */
  int32_t point_dims;          /* 1 to 3, if `points` is set */
  const double *points;        /* optional, a point per element, for the methods GROW and QUICK */
  int32_t grid_dims;           /* 1 to 3 for boxes, else 0 */
  int32_t periodic[3];         /* boxes longer than such an axis run as fixed lists do */
  int64_t grid[3];             /* `n_rows` must be the product of the first `grid_dims` */
  int64_t extent[3];
  int64_t anchor[3]; /* a box's cell that its coordinates name: 0 for the first, K for a center */
  int32_t strict;    /* non-zero makes padding a bad index, as it does a box that is clipped */
  colorsched_on_bad_index on_bad_index;
  /* Where `indices`, `offsets` and `points` lie. The quick methods, a matrix and the calls with no
   * plan work on them there. The verifier needs them on the host, and other calls copy them.
   * Memory that only a GPU can read is recognized unasked. */
  colorsched_device device;
  void *stream; /* on a GPU: the cudaStream_t to read them in, for calls that take no stream */
} colorsched_sets;

static inline colorsched_sets colorsched_sets_defaults(void) {
  colorsched_sets sets;
  memset(&sets, 0, sizeof sets);
  sets.index_type = COLORSCHED_I32;
  sets.offset_type = COLORSCHED_I32;
  return sets;
}

static inline colorsched_sets colorsched_sets_fixed_i32(int64_t n_elements, int64_t arity,
                                                        const int32_t *indices, int64_t n_rows) {
  colorsched_sets sets = colorsched_sets_defaults();
  sets.n_elements = n_elements;
  sets.n_rows = n_rows;
  sets.arity = arity;
  sets.indices = indices;
  return sets;
}

static inline colorsched_sets colorsched_sets_fixed_i64(int64_t n_elements, int64_t arity,
                                                        const int64_t *indices, int64_t n_rows) {
  colorsched_sets sets = colorsched_sets_fixed_i32(n_elements, arity, NULL, n_rows);
  sets.indices = indices;
  sets.index_type = COLORSCHED_I64;
  return sets;
}

static inline colorsched_sets colorsched_sets_mixed_i32(int64_t n_elements, const int32_t *offsets,
                                                        const int32_t *indices, int64_t n_rows) {
  colorsched_sets sets = colorsched_sets_fixed_i32(n_elements, 0, indices, n_rows);
  sets.offsets = offsets;
  return sets;
}

static inline colorsched_sets colorsched_sets_mixed_i64(int64_t n_elements, const int64_t *offsets,
                                                        const int64_t *indices, int64_t n_rows) {
  colorsched_sets sets = colorsched_sets_fixed_i64(n_elements, 0, indices, n_rows);
  sets.offsets = offsets;
  sets.offset_type = COLORSCHED_I64;
  return sets;
}

/* Patches of 2 * radius + 1 cells a side, clipped at the edges of a grid of `dims` axes. */
static inline colorsched_sets colorsched_sets_patches_i32(int64_t n_patches, int32_t dims,
                                                          const int32_t *centers,
                                                          const int64_t *grid, int64_t radius) {
  colorsched_sets sets = colorsched_sets_fixed_i32(n_patches, dims, centers, 0);
  uint64_t n_cells = 1; /* unsigned: a grid that overflows is refused later, by its axes */
  sets.grid_dims = dims;
  for (int32_t axis = 0; axis < dims && axis < 3; axis++) {
    sets.grid[axis] = grid[axis];
    sets.extent[axis] = (int64_t)(2 * (uint64_t)radius + 1);
    sets.anchor[axis] = radius;
    n_cells *= (uint64_t)grid[axis];
  }
  sets.n_rows = (int64_t)n_cells;
  return sets;
}

typedef struct colorsched_sets_info {
  int64_t elements;
  int64_t listed_entries; /* skipped and repeated ones too: a scatter takes this many values */
  int64_t entries;        /* the sum over elements of their distinct rows */
  int64_t rows_touched;   /* rows with at least one writer */
  int64_t max_row_degree; /* the most elements that write one row */
  int64_t min_arity;      /* in listed entries */
  int64_t max_arity;
} colorsched_sets_info;

static inline colorsched_sets_info colorsched_sets_info_defaults(void) {
  colorsched_sets_info info;
  memset(&info, 0, sizeof info);
  return info;
}

/* Validates the sets and counts what they hold. */
COLORSCHED_API colorsched_status colorsched_sets_describe(const colorsched_sets *sets,
                                                          colorsched_sets_info *info,
                                                          colorsched_error *error);

/* The conflict graph: a vertex per element, and an edge where two elements share a row. */
typedef struct colorsched_graph colorsched_graph;

/* Builds the graph, or refuses quickly with COLORSCHED_ERROR_LIMIT if it has more than
 * `max_edges` edges (0 means 2^30 - 1, the most that METIS can index). The cells of boxes are
 * listed while it runs. Unlike a plan, it is quadratic in the writers of a row. */
COLORSCHED_API colorsched_status colorsched_graph_create(const colorsched_sets *sets,
                                                         int64_t max_edges,
                                                         colorsched_graph **graph,
                                                         colorsched_error *error);
COLORSCHED_API void colorsched_graph_destroy(colorsched_graph *graph);
COLORSCHED_API int64_t colorsched_graph_vertices(const colorsched_graph *graph);
COLORSCHED_API int64_t colorsched_graph_edges(const colorsched_graph *graph);

/* Vertex v's neighbors ascend from neighbors[offsets[v]] to neighbors[offsets[v + 1] - 1]. Each
 * edge is listed at both ends. The graph owns the arrays. */
COLORSCHED_API const int64_t *colorsched_graph_offsets(const colorsched_graph *graph);
COLORSCHED_API const int32_t *colorsched_graph_neighbors(const colorsched_graph *graph);

#endif
