/* Groups the nodes that a file joins without giving them one number. */
#include "builder.h"

#include "support/numbers.h"

#include <float.h>
#include <math.h>

static int32_t root_of(int32_t *parent, int32_t i) {
  while (parent[i] != i)
    i = parent[i] = parent[parent[i]];
  return i;
}

/* The lowest member of a group is its root. */
static void unite(int32_t *parent, int32_t a, int32_t b) {
  a = root_of(parent, a);
  b = root_of(parent, b);
  parent[a > b ? a : b] = a > b ? b : a;
}

static int32_t number_of_node(builder *mesh, int64_t name) {
  int32_t number = (int32_t)key_set_add(&mesh->tied_nodes, name);
  if (number < 0)
    source_fail_memory(mesh->in);
  else if (number == mesh->tie_parents.count)
    source_push(mesh->in, &mesh->tie_parents, &number, sizeof number);
  return number;
}

void builder_tie(builder *mesh, int64_t node, int64_t other) {
  int32_t a = number_of_node(mesh, node);
  int32_t b = number_of_node(mesh, other);
  if (!mesh->in->status)
    unite(mesh->tie_parents.data, a, b);
}

/* Unites the rows that have one hash, unless that is 0. A slot holds its high half, and a row + 1.
 */
static void unite_by_hash(builder *mesh, const uint64_t *hashes) {
  enum { LOOK_AHEAD = 16 };
  int32_t n_rows = (int32_t)mesh->input->sets.n_rows;
  uint64_t mask = 15;
  while (mask < 2 * (uint64_t)n_rows)
    mask = 2 * mask + 1;
  uint64_t *slots = calloc(mask + 1, sizeof *slots);
  if (!slots)
    source_fail_memory(mesh->in);
  for (int32_t row = 0; slots && row < n_rows; row++) {
    uint64_t hash = hashes[row];
    uint64_t at = hash & mask;
    if (row < n_rows - LOOK_AHEAD)
      __builtin_prefetch(&slots[hashes[row + LOOK_AHEAD] & mask]);
    if (!hash)
      continue;
    while (slots[at] && ((slots[at] ^ hash) >> 32 || hashes[(uint32_t)slots[at] - 1] != hash))
      at = (at + 1) & mask;
    if (slots[at])
      unite(mesh->input->ties, row, (int32_t)((uint32_t)slots[at] - 1));
    else
      slots[at] = (hash >> 32 << 32) + (uint64_t)row + 1;
  }
  free(slots);
}

/* A tie also leads through nodes that no element lists. */
static void tie_listed_nodes(builder *mesh, uint64_t *hashes) {
  for (int32_t row = 0; row < mesh->input->sets.n_rows; row++) {
    int32_t number = (int32_t)key_set_find(&mesh->tied_nodes, mesh->input->row_name[row]);
    hashes[row] = number < 0 ? 0 : key_mix((uint64_t)root_of(mesh->tie_parents.data, number) + 1);
  }
  unite_by_hash(mesh, hashes);
}

static const double *point_of(const builder *mesh, int32_t row) {
  return (const double *)mesh->points.data + 3 * mesh->input->row_name[row];
}

static bool is_finite(const double *point) {
  return isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2]);
}

static double distance(const double *a, const double *b) {
  double most = 0;
  for (int axis = 0; axis < 3; axis++)
    most = fabs(a[axis] - b[axis]) > most ? fabs(a[axis] - b[axis]) : most;
  return most;
}

/* Each cell or piece works out its points anew, and text may keep only six digits of them. The
 * tolerance stays far below the size of any cell. */
static double tolerance_of(const builder *mesh) {
  const int32_t *starts = mesh->starts.data;
  const int32_t *rows = mesh->entries.data;
  double largest = 0;
  for (int32_t row = 0; row < mesh->input->sets.n_rows; row++)
    if (is_finite(point_of(mesh, row)))
      largest = fmax(largest, distance(point_of(mesh, row), (double[3]){0}));
  double shortest = INFINITY;
  for (int64_t e = 0; e < mesh->input->sets.n_elements; e++)
    for (int32_t i = starts[e] + 1; i < starts[e + 1]; i++) {
      double length = distance(point_of(mesh, rows[starts[e]]), point_of(mesh, rows[i]));
      if (length > 1e-12 * largest && length < shortest)
        shortest = length;
    }
  return fmax(fmin(1e-5 * largest, shortest / 400), DBL_MIN);
}

/* Of four grids that are shifted by the tolerance, each axis can part two near points in only one.
 * So they share a box in some grid, and no distances need be taken. Points up to four times the
 * tolerance apart may be tied too. */
static void tie_equal_points(builder *mesh, uint64_t *hashes) {
  enum { GRIDS = 4 };
  double tolerance = tolerance_of(mesh);
  for (int shift = 0; shift < GRIDS; shift++) {
    for (int32_t row = 0; row < mesh->input->sets.n_rows; row++) {
      const double *point = point_of(mesh, row);
      uint64_t hash = is_finite(point) ? key_mix(1) : 0;
      for (int axis = 0; axis < 3 && hash; axis++)
        hash = key_mix(hash + (uint64_t)(int64_t)floor((point[axis] / tolerance + shift) / GRIDS));
      hashes[row] = hash;
    }
    unite_by_hash(mesh, hashes);
  }
}

void builder_make_ties(builder *mesh) {
  colorsched_input *input = mesh->input;
  int32_t n_rows = (int32_t)input->sets.n_rows;
  if (!n_rows || mesh->options->no_ties || !(mesh->tied_nodes.keys.count || mesh->points.count))
    return;
  int32_t *ties = input->ties = malloc((size_t)n_rows * sizeof *ties);
  bool *has_others = calloc((size_t)n_rows, sizeof *has_others);
  uint64_t *hashes = calloc((size_t)n_rows, sizeof *hashes);
  if (ties && has_others && hashes) {
    count_from(0, n_rows, ties);
    (mesh->points.count ? tie_equal_points : tie_listed_nodes)(mesh, hashes);
    for (int32_t row = 0; row < n_rows; row++) {
      int32_t root = ties[row] = root_of(ties, row);
      input->info.tied_rows += root == row ? 0 : has_others[root] ? 1 : 2;
      has_others[root] |= root != row;
    }
  } else {
    source_fail_memory(mesh->in);
  }
  free(has_others);
  free(hashes);
  if (!input->info.tied_rows) {
    free(ties);
    input->ties = NULL;
  }
}
