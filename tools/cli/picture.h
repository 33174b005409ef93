/* A plan, with what it takes to show it. */
#ifndef CLI_PICTURE_H
#define CLI_PICTURE_H

#include "job.h"

enum { MAX_FACE_CORNERS = 6 };

/* A cell's face, or a 2-D cell, on the page. */
typedef struct facet {
  int32_t element;
  int32_t face; /* of a 3-D cell, else -1 */
  float depth;
  float light; /* 0 to 1 */
} facet;

/* What can be seen of a mesh, from back to front. */
typedef struct scene {
  double (*page)[3]; /* per row: right and down, from 0 to at most 1, and toward the viewer */
  double width;
  double height;
  facet *facets;
  int64_t n_facets;
} scene;

typedef struct picture {
  const job *job;
  colorsched_coloring labels;
  int64_t *color_size; /* in elements; a color is a tile color, if there are tiles */
  int64_t smallest_color;
  int64_t largest_color;
  scene scene;
} picture;

/* A flat plan's elements are their own tiles. */
static inline int32_t tile_of(const picture *p, int32_t element) {
  return p->labels.tile ? p->labels.tile[element] : element;
}

static inline int32_t step_of(const picture *p, int32_t element) {
  return p->labels.step ? p->labels.step[element] : 0;
}

/* A bar of the histogram: one color, or the mean of a run of them. */
typedef struct bar {
  int64_t first;
  int64_t last;
  double size;
} bar;

/* Returns how many bars there are, at most `most`. */
int histogram(const picture *p, int most, bar *bars, double *tallest);

/* Returns false if memory ran out. The caller frees the scene in any case. */
bool scene_build(scene *s, const colorsched_geometry *shapes, int64_t n_cells, int64_t n_points);
void scene_free(scene *s);

/* Points `rows` at a facet's corners, using `buffer` if need be, and returns their number. */
int32_t facet_corners(const colorsched_geometry *shapes, facet f, int32_t buffer[MAX_FACE_CORNERS],
                      const int32_t **rows);

/* Writers, of a picture. */
int write_svg(void *context, FILE *file);
int write_vtk(void *context, FILE *file);

#endif
