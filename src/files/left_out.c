/* Chooses the cells of a mesh that are elements, and counts the others. */
#include "builder.h"

#include "support/pool.h"

typedef struct cell {
  shape form;
  const int64_t *nodes;
  int64_t count;
} cell;

/* The cells of lower dimension, to be found by their corners. */
typedef struct lower_cells {
  builder *mesh;
  uint8_t *is_left_out; /* per cell of the mesh */
  key_set corner_hashes;
  array first;   /* of int32_t: per hash, the first cell that has it and is not left out, or -1 */
  int32_t *next; /* per cell of the mesh: the one after it */
  /* A bit for each corner's name, which spares most cells the search. */
  uint8_t *sieve;
  int64_t sieve_mask;
} lower_cells;

static cell cell_at(const builder *mesh, int64_t e) {
  const int32_t *start = (int32_t *)mesh->starts.data + e;
  return (cell){((uint8_t *)mesh->shapes.data)[e], (int64_t *)mesh->entries.data + start[0],
                start[1] - start[0]};
}

static int dimension_of(cell c) { return facts_of_shape[c.form].dimension; }

static int64_t count_corners(cell c) {
  int64_t n_corners = facts_of_shape[c.form].n_corners;
  return n_corners && n_corners <= c.count ? n_corners : c.count;
}

/* In VTK's order. */
static int64_t corner_of(cell c, int64_t i) {
  const shape_facts *facts = &facts_of_shape[c.form];
  return c.nodes[facts->n_corners && facts->n_corners <= c.count ? facts->corner[i] : i];
}

static bool lists(const int64_t *nodes, int64_t count, int64_t node) {
  while (count && nodes[count - 1] != node)
    count--;
  return count;
}

/* The same in any order. A collapsed quadrilateral equals its triangle. */
static int64_t hash_of_corners(int dimension, const int64_t *corners, int64_t count) {
  uint64_t sum = (uint64_t)dimension << 1;
  for (int64_t i = 0; i < count; i++)
    if (count > 4 || !lists(corners, i, corners[i]))
      sum += key_mix((uint64_t)corners[i] + 1);
  return (int64_t)(sum >> 1);
}

static bool may_be_lower_corner(const lower_cells *lower, int64_t node) {
  return lower->sieve[(node >> 3) & lower->sieve_mask] >> (node & 7) & 1;
}

static void add_lower_cell(lower_cells *lower, int32_t e) {
  source *in = lower->mesh->in;
  cell c = cell_at(lower->mesh, e);
  int64_t n = count_corners(c);
  int64_t corners[4];
  for (int64_t i = 0; i < n; i++) {
    int64_t node = corners[i % 4] = corner_of(c, i);
    lower->sieve[(node >> 3) & lower->sieve_mask] |= 1 << (node & 7);
  }
  int64_t hash = hash_of_corners(dimension_of(c), n > 4 ? c.nodes : corners, n);
  int64_t number = key_set_add(&lower->corner_hashes, hash);
  if (number == lower->first.count)
    source_push(in, &lower->first, &(int32_t){-1}, sizeof(int32_t));
  if (number < 0)
    source_fail_memory(in);
  if (in->status)
    return;
  int32_t *first = (int32_t *)lower->first.data + number;
  lower->next[e] = *first;
  *first = e;
}

/* Leaves out the cells with these corners, unless they have further nodes that `whole` lacks. */
static void match_side(lower_cells *lower, cell whole, int dimension, const int64_t *corners,
                       int64_t count) {
  for (int64_t i = 0; i < count; i++)
    if (!may_be_lower_corner(lower, corners[i]))
      return;
  int64_t number = key_set_find(&lower->corner_hashes, hash_of_corners(dimension, corners, count));
  if (number < 0)
    return;
  for (int32_t *link = (int32_t *)lower->first.data + number; *link >= 0;) {
    cell side = cell_at(lower->mesh, *link);
    int64_t shared = side.count > count_corners(side) ? 0 : side.count;
    while (shared < side.count && lists(whole.nodes, whole.count, side.nodes[shared]))
      shared++;
    if (shared < side.count) {
      link = &lower->next[*link];
      continue;
    }
    lower->is_left_out[*link] = true;
    *link = lower->next[*link];
  }
}

/* Each shape with known sides is a ring of corners: alone, below an apex, or below a second ring.
 */
static void match_sides(lower_cells *lower, cell c) {
  int64_t n = count_corners(c);
  bool solid = dimension_of(c) == 3;
  if (c.form < SHAPE_TRIANGLE || c.form > SHAPE_HEXAGONAL_PRISM ||
      n < facts_of_shape[c.form].n_corners)
    return;
  int64_t hits = 0;
  for (int64_t i = 0; i < n; i++)
    hits += may_be_lower_corner(lower, corner_of(c, i));
  bool has_apex = c.form == SHAPE_TETRAHEDRON || c.form == SHAPE_PYRAMID;
  int64_t ring = !solid ? n : has_apex ? n - 1 : n / 2;
  int64_t rings[2][6];
  for (int64_t i = 0; hits > 1 && i < ring; i++) {
    int64_t after = (i + 1) % ring;
    int64_t side[4] = {corner_of(c, i), corner_of(c, after)};
    match_side(lower, c, 1, side, 2);
    if (!solid)
      continue;
    side[2] = corner_of(c, has_apex ? ring : ring + after);
    side[3] = corner_of(c, has_apex ? ring : ring + i);
    match_side(lower, c, 1, side + 1, 2);
    match_side(lower, c, 1, side + 2, 2);
    match_side(lower, c, 2, side, 4);
    rings[0][i] = side[0];
    rings[1][i] = side[3];
  }
  for (int i = 0; hits > 1 && solid && i < 2; i++)
    match_side(lower, c, 2, rings[i], ring);
}

/* Solids come first, since a surface that they leave out is no reason to leave out a line. */
static void find_sides(lower_cells *lower, int top) {
  const builder *mesh = lower->mesh;
  const int64_t *faces = mesh->faces.data;
  for (int64_t i = 0; i < mesh->faces.count; i += 1 + faces[i]) {
    cell face = {SHAPE_POLYGON, faces + i + 1, faces[i]};
    match_side(lower, face, 2, face.nodes, face.count);
    match_sides(lower, face);
  }
  for (int dimension = top; dimension > 1; dimension--)
    for (int64_t e = 0; e < builder_count(mesh); e++)
      if (!lower->is_left_out[e] && dimension_of(cell_at(mesh, e)) == dimension)
        match_sides(lower, cell_at(mesh, e));
}

static bool is_lower(const builder *mesh, int64_t e, int top) {
  shape form = ((uint8_t *)mesh->shapes.data)[e];
  return form != SHAPE_NONE && facts_of_shape[form].dimension < top;
}

static void mark_left_out(lower_cells *lower, int top) {
  builder *mesh = lower->mesh;
  for (int32_t e = 0; e < builder_count(mesh) && !mesh->in->status; e++) {
    if (!is_lower(mesh, e, top) ||
        key_set_find(&mesh->with_section, ((int64_t *)mesh->element_names.data)[e]) >= 0)
      continue;
    cell c = cell_at(mesh, e);
    if (mesh->options->cells == COLORSCHED_CELLS_HIGHEST || c.count <= 1)
      lower->is_left_out[e] = true;
    else
      add_lower_cell(lower, e);
  }
  if (lower->first.count && !mesh->in->status)
    find_sides(lower, top);
}

/* A polyhedron's faces repeat its points, and their counts have been struck out. */
static bool keeps_point(builder *mesh, key_set *seen, int64_t point) {
  int64_t known = seen->keys.count;
  if (point >= 0 && key_set_add(seen, point) < 0)
    source_fail_memory(mesh->in);
  return mesh->repeats_points ? point >= 0 : seen->keys.count > known;
}

static void close_gaps(builder *mesh, const uint8_t *is_left_out) {
  int64_t *entries = mesh->entries.data;
  int32_t *starts = mesh->starts.data;
  int64_t *names = mesh->element_names.data;
  uint8_t *shapes = mesh->shapes.data;
  int32_t n_entries = 0;
  int64_t kept = 0;
  for (int64_t e = 0, from = 0; e < builder_count(mesh); e++) {
    int64_t to = starts[e + 1];
    if (is_left_out && is_left_out[e]) {
      mesh->input->info.cells_left_out++;
      from = to;
      continue;
    }
    key_set seen = {0};
    for (; from < to; from++)
      if (shapes[e] != SHAPE_POLYHEDRON || keeps_point(mesh, &seen, entries[from]))
        entries[n_entries++] = entries[from];
    if (shapes[e] == SHAPE_POLYHEDRON)
      key_set_free(&seen);
    names[kept] = names[e];
    shapes[kept] = shapes[e];
    starts[++kept] = n_entries;
  }
  mesh->entries.count = n_entries;
  mesh->element_names.count = mesh->shapes.count = kept;
  mesh->starts.count = kept + 1;
}

int64_t builder_count_lower(const builder *mesh, int top) {
  int64_t count = 0;
  for (int64_t e = 0; e < builder_count(mesh); e++)
    count += is_lower(mesh, e, top);
  return count;
}

void builder_choose_cells(builder *mesh, int top) {
  int64_t n_lower = builder_count_lower(mesh, top);
  if (!n_lower || mesh->options->cells == COLORSCHED_CELLS_ALL) {
    close_gaps(mesh, NULL);
    return;
  }
  lower_cells lower = {.mesh = mesh, .sieve_mask = 255};
  while (lower.sieve_mask < 4 * n_lower)
    lower.sieve_mask = 2 * lower.sieve_mask + 1;
  pool scratch = {0};
  lower.sieve = pool_zeros(&scratch, lower.sieve_mask + 1, 1);
  lower.is_left_out = pool_zeros(&scratch, builder_count(mesh), 1);
  lower.next = pool_array(&scratch, builder_count(mesh), sizeof *lower.next);
  if (lower.sieve && lower.is_left_out && lower.next) {
    mark_left_out(&lower, top);
    close_gaps(mesh, lower.is_left_out);
  } else {
    source_fail_memory(mesh->in);
  }
  pool_free(&scratch);
  free(lower.first.data);
  key_set_free(&lower.corner_hashes);
}
