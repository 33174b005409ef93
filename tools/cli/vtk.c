/* The mesh as a legacy VTK file, with a plan as cell data or a result as point data. */
#include "picture.h"
#include "result.h"

#include <inttypes.h>

static int32_t color_of(const picture *p, int32_t element) { return p->labels.color[element]; }

static void write_labels(const picture *p, const char *name,
                         int32_t (*label)(const picture *, int32_t), FILE *file) {
  fprintf(file, "SCALARS %s int 1\nLOOKUP_TABLE default\n", name);
  for (int32_t e = 0; e < p->labels.n_elements && !should_stop(file); e++)
    fprintf(file, "%d\n", label(p, e));
}

static void write_mesh(const job *j, FILE *file) {
  const colorsched_geometry *shapes = &j->shapes;
  int32_t n_points = (int32_t)colorsched_input_sets(j->input)->n_rows;
  int32_t n_cells = (int32_t)j->sets.n_elements;
  fprintf(file,
          "# vtk DataFile Version 3.0\ncolorsched %s\nASCII\nDATASET UNSTRUCTURED_GRID\n"
          "POINTS %d double\n",
          command_names[j->request.command], n_points);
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
}

int write_vtk(void *context, FILE *file) {
  const picture *p = context;
  write_mesh(p->job, file);
  fprintf(file, "CELL_DATA %" PRId64 "\n", p->labels.n_elements);
  write_labels(p, "color", color_of, file);
  write_labels(p, "tile", tile_of, file);
  write_labels(p, "step", step_of, file);
  return 0;
}

static const char *vtk_type(colorsched_type type) {
  switch (type) {
  case COLORSCHED_F64:
    return "double";
  case COLORSCHED_F32:
    return "float";
  case COLORSCHED_I32:
    return "int";
  case COLORSCHED_I64:
    return "long";
  default:
    break;
  }
  return "";
}

/* A field, since SCALARS can have only four components. */
int write_result_vtk(void *context, FILE *file) {
  const result *r = context;
  const colorsched_runner_options *how = &r->job->request.running;
  int64_t n_points = colorsched_input_sets(r->job->input)->n_rows;
  write_mesh(r->job, file);
  fprintf(file, "POINT_DATA %" PRId64 "\nFIELD result 1\nvalue %" PRId64 " %" PRId64 " %s\n",
          n_points, how->width, n_points, vtk_type(how->type));
  for (int64_t point = 0; point < n_points && !should_stop(file); point++)
    for (int64_t w = 0; w < how->width; w++) {
      char digits[32];
      fputs(result_digits(r, job_row(r->job, point) * how->width + w, digits), file);
      putc(w + 1 < how->width ? ' ' : '\n', file);
    }
  return 0;
}
