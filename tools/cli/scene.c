/* Projecting a mesh onto the page, and finding the faces that can be seen. */
#include "picture.h"

#include <math.h>
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

/* Each face goes around its corners, of which a is the first. */
typedef struct solid {
  int vtk_type;
  int n_faces;
  const char *faces[8];
} solid;

static const solid solids[] = {
    {10, 4, {"abc", "abd", "acd", "bcd"}},
    {12, 6, {"abcd", "efgh", "abfe", "bcgf", "cdhg", "daeh"}},
    {13, 5, {"abc", "def", "abed", "bcfe", "cadf"}},
    {14, 5, {"abcd", "abe", "bce", "cde", "dae"}},
    {15, 7, {"abcde", "fghij", "abgf", "bchg", "cdih", "deji", "eafj"}},
    {16, 8, {"abcdef", "ghijkl", "abhg", "bcih", "cdji", "dekj", "eflk", "fagl"}}};

static const solid *solid_of(const colorsched_geometry *shapes, int64_t element) {
  for (size_t i = 0; i < sizeof solids / sizeof *solids; i++)
    if (solids[i].vtk_type == shapes->cell_type[element])
      return &solids[i];
  return NULL;
}

int32_t facet_corners(const colorsched_geometry *shapes, facet f, int32_t buffer[MAX_FACE_CORNERS],
                      const int32_t **rows) {
  const int32_t *start = shapes->corner_start + f.element;
  const solid *shape = solid_of(shapes, f.element);
  *rows = shapes->corners + start[0];
  if (!shape || f.face < 0)
    return start[1] - start[0];
  int32_t n = 0;
  for (; shape->faces[f.face][n]; n++)
    buffer[n] = (*rows)[shape->faces[f.face][n] - 'a'];
  *rows = buffer;
  return n;
}

static double dot(const double *a, const double *b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Returns the longest side. Sides are halved, so that they cannot overflow. */
static double measure(const double *points, int64_t n, double low[3], double half_side[3]) {
  double longest = 0;
  for (int axis = 0; axis < 3; axis++) {
    double high = low[axis] = points[axis];
    for (int64_t i = 0; i < n; i++) {
      low[axis] = fmin(low[axis], points[3 * i + axis]);
      high = fmax(high, points[3 * i + axis]);
    }
    half_side[axis] = high / 2 - low[axis] / 2;
    longest = fmax(longest, half_side[axis]);
  }
  return longest;
}

/* Moves the points into the unit cube, keeping their proportions. */
static void normalize(double *points, int64_t n, double side[3]) {
  double low[3];
  double longest = measure(points, n, low, side);
  if (longest == 0)
    longest = 1;
  for (int64_t i = 0; i < 3 * n; i++)
    points[i] = (points[i] / 2 - low[i % 3] / 2) / longest;
  for (int axis = 0; axis < 3; axis++)
    side[axis] /= longest;
}

/* Looks straight at a mesh that is flat along an axis, and at any other from above a corner. */
static void project(scene *s, int64_t n_points) {
  static const double views[4][3][3] = {
      {{0, 1, 0}, {0, 0, -1}, {1, 0, 0}},
      {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
      {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},
      {{0.866, 0.5, 0}, {0.2347, -0.4066, -0.8829}, {0.4415, -0.7647, 0.4695}}};
  double side[3];
  normalize(s->page[0], n_points, side);
  int view = 3;
  for (int axis = 0; axis < 3; axis++)
    if (side[axis] < 1e-9)
      view = axis;
  for (int64_t i = 0; i < n_points; i++) {
    const double point[3] = {s->page[i][0], s->page[i][1], s->page[i][2]};
    for (int axis = 0; axis < 3; axis++)
      s->page[i][axis] = dot(views[view][axis], point);
  }
  normalize(s->page[0], n_points, side);
  s->width = side[0];
  s->height = side[1];
}

typedef struct polygon {
  double center[3];
  double normal[3];
  uint64_t key; /* the same for the same corners, in any order */
} polygon;

static polygon polygon_of(const scene *s, const colorsched_geometry *shapes, facet f) {
  int32_t buffer[MAX_FACE_CORNERS];
  const int32_t *rows = NULL;
  int32_t n = facet_corners(shapes, f, buffer, &rows);
  polygon made = {0};
  for (int32_t i = 0; i < n; i++) {
    int32_t next = rows[(i + 1) % n];
    const double *a = s->page[rows[i]];
    const double *b = s->page[next];
    for (int axis = 0; axis < 3; axis++) {
      int u = (axis + 1) % 3;
      int v = (axis + 2) % 3;
      made.center[axis] += a[axis] / n;
      made.normal[axis] += (a[u] - b[u]) * (a[v] + b[v]);
    }
    if (rows[i] != next) /* a collapsed hexahedron repeats corners */
      made.key += XXH3_64bits(&next, sizeof next);
  }
  return made;
}

static facet lit(facet f, const polygon *shape) {
  static const double lamp[3] = {-0.25, -0.6, 0.76};
  const double *normal = shape->normal;
  double length = sqrt(dot(normal, normal));
  bool head_on = fabs(normal[2]) >= length * (1 - 1e-9);
  double toward_lamp = head_on ? 1 : dot(normal, lamp) / copysign(length, normal[2]);
  f.light = (float)fmin(1, 0.68 + 0.36 * fmax(toward_lamp, 0));
  f.depth = (float)shape->center[2];
  return f;
}

static bool faces_viewer(const polygon *face, const polygon *cell) {
  double outward[3];
  for (int axis = 0; axis < 3; axis++)
    outward[axis] = face->center[axis] - cell->center[axis];
  return dot(outward, face->normal) * face->normal[2] > 0;
}

static int compare_keys(const void *a, const void *b) {
  uint64_t left = *(const uint64_t *)a;
  uint64_t right = *(const uint64_t *)b;
  return (left > right) - (left < right);
}

static int compare_depths(const void *a, const void *b) {
  const facet *left = a;
  const facet *right = b;
  if (left->depth != right->depth)
    return left->depth < right->depth ? -1 : 1;
  return left->element != right->element ? left->element - right->element
                                         : left->face - right->face;
}

/* Lists the faces that look toward the viewer as facets, and the others' keys in `backs`. */
static size_t sort_faces(scene *s, const colorsched_geometry *shapes, int64_t n_cells,
                         uint64_t *backs) {
  size_t n_backs = 0;
  for (int32_t e = 0; e < n_cells; e++) {
    const solid *shape = solid_of(shapes, e);
    facet f = {.element = e, .face = -1};
    polygon cell = polygon_of(s, shapes, f);
    if (!shape)
      s->facets[s->n_facets++] = lit(f, &cell);
    for (f.face = 0; shape && f.face < shape->n_faces; f.face++) {
      polygon face = polygon_of(s, shapes, f);
      if (faces_viewer(&face, &cell))
        s->facets[s->n_facets++] = lit(f, &face);
      else
        backs[n_backs++] = face.key;
    }
  }
  return n_backs;
}

bool scene_build(scene *s, const colorsched_geometry *shapes, int64_t n_cells, int64_t n_points) {
  if (!n_cells || !n_points)
    return true;
  size_t n_faces = 1;
  for (int64_t e = 0; e < n_cells; e++) {
    const solid *shape = solid_of(shapes, e);
    n_faces += shape ? (size_t)shape->n_faces : 1;
  }
  s->page = calloc((size_t)n_points, sizeof *s->page);
  s->facets = calloc(n_faces, sizeof *s->facets);
  uint64_t *backs = calloc(n_faces, sizeof *backs);
  bool allocated = s->page && s->facets && backs;
  if (allocated) {
    memcpy(s->page, shapes->points, (size_t)n_points * sizeof *s->page);
    project(s, n_points);
    size_t n_backs = sort_faces(s, shapes, n_cells, backs);
    qsort(backs, n_backs, sizeof *backs, compare_keys);
    /* A front that is another cell's back lies inside the mesh. */
    int64_t n_fronts = s->n_facets;
    s->n_facets = 0;
    for (int64_t i = 0; i < n_fronts; i++) {
      uint64_t key = polygon_of(s, shapes, s->facets[i]).key;
      if (!bsearch(&key, backs, n_backs, sizeof key, compare_keys))
        s->facets[s->n_facets++] = s->facets[i];
    }
    qsort(s->facets, (size_t)s->n_facets, sizeof *s->facets, compare_depths);
  }
  free(backs);
  return allocated;
}

void scene_free(scene *s) {
  free(s->page);
  free(s->facets);
}
