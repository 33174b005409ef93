/* The mesh as a legacy VTK file, with color, tile and step as cell data. */
#include "picture.h"

static int32_t color_of(const picture *p, int32_t element) { return p->labels.color[element]; }

static void write_labels(const picture *p, const char *name,
                         int32_t (*label)(const picture *, int32_t), FILE *file) {
  fprintf(file, "SCALARS %s int 1\nLOOKUP_TABLE default\n", name);
  for (int32_t e = 0; e < p->labels.n_elements && !should_stop(file); e++)
    fprintf(file, "%d\n", label(p, e));
}

int write_vtk(void *context, FILE *file) {
  const picture *p = context;
  const colorsched_geometry *shapes = &p->shapes;
  int32_t n_points = (int32_t)colorsched_input_sets(p->job->input)->n_rows;
  int32_t n_cells = (int32_t)p->labels.n_elements;
  fprintf(file,
          "# vtk DataFile Version 3.0\ncolorsched plan\nASCII\nDATASET UNSTRUCTURED_GRID\n"
          "POINTS %d double\n",
          n_points);
  for (int64_t i = 0; i < n_points && !should_stop(file); i++)
    fprintf(file, "%.17g %.17g %.17g\n", shapes->points[3 * i], shapes->points[3 * i + 1],
            shapes->points[3 * i + 2]);
  fprintf(file, "CELLS %d %lld\n", n_cells, (long long)n_cells + shapes->corner_start[n_cells]);
  for (int32_t e = 0; e < n_cells && !should_stop(file); e++) {
    fprintf(file, "%d", shapes->corner_start[e + 1] - shapes->corner_start[e]);
    for (int32_t i = shapes->corner_start[e]; i < shapes->corner_start[e + 1]; i++)
      fprintf(file, " %d", shapes->corners[i]);
    fputc('\n', file);
  }
  fprintf(file, "CELL_TYPES %d\n", n_cells);
  for (int32_t e = 0; e < n_cells && !should_stop(file); e++)
    fprintf(file, "%d\n", shapes->cell_type[e]);
  fprintf(file, "CELL_DATA %d\n", n_cells);
  write_labels(p, "color", color_of, file);
  write_labels(p, "tile", tile_of, file);
  write_labels(p, "step", step_of, file);
  return 0;
}
