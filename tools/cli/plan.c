#include "picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SUMMARY_BARS = 32, BAR_COLUMNS = 40 };

static int write_csv(void *context, FILE *file) {
  const picture *p = context;
  fputs("element,id,color,tile,step\n", file);
  for (int32_t e = 0; e < p->labels.n_elements && !should_stop(file); e++) {
    char name[COLORSCHED_NAME_SIZE];
    fprintf(file, "%d,", e);
    put_csv(colorsched_input_element_name(p->job->input, e, name), file);
    fprintf(file, ",%d,%d,%d\n", p->labels.color[e], tile_of(p, e), step_of(p, e));
  }
  return 0;
}

int histogram(const picture *p, int most, bar *bars, double *tallest) {
  int64_t n_colors = p->job->plan_info.tile_colors;
  int64_t run = (n_colors + most - 1) / most;
  int n = 0;
  *tallest = 0;
  for (int64_t first = 0; first < n_colors; first += run, n++) {
    int64_t end = first + run < n_colors ? first + run : n_colors;
    int64_t total = 0;
    for (int64_t color = first; color < end; color++)
      total += p->color_size[color];
    bars[n] = (bar){first, end - 1, (double)total / (double)(end - first)};
    *tallest = fmax(*tallest, bars[n].size);
  }
  return n;
}

static void print_histogram(const picture *p) {
  bar bars[SUMMARY_BARS];
  double tallest = 0;
  int n = histogram(p, SUMMARY_BARS, bars, &tallest);
  if (n)
    printf("\n%15s  %s\n", "color",
           n < p->job->plan_info.tile_colors ? "elements, each" : "elements");
  for (int i = 0; i < n; i++) {
    char label[48];
    int length = snprintf(label, sizeof label, "%" PRId64, bars[i].first);
    if (bars[i].last > bars[i].first)
      snprintf(label + length, sizeof label - (size_t)length, "-%" PRId64, bars[i].last);
    printf("%15s  %8.0f  ", label, bars[i].size);
    for (int column = 0; column * tallest < BAR_COLUMNS * bars[i].size; column++)
      putchar('#');
    putchar('\n');
  }
}

static void print_summary(const picture *p) {
  const colorsched_plan_info *info = &p->job->plan_info;
  job_print_heading(p->job);
  printf("  colors  %" PRId64 ", against a lower bound of %" PRId64 "%s\n", info->tile_colors,
         info->lower_bound, info->max_steps > 1 ? " for these tiles" : "");
  printf("  sizes   %" PRId64 " to %" PRId64 " elements\n", p->smallest_color, p->largest_color);
  if (info->max_steps > 1)
    printf("  tiles   %.2f per row; up to %" PRId64 " entries and %" PRId64 " steps in each\n"
           "  note    elements of one color can conflict: run each tile's steps in turn\n",
           info->tiles_per_row, info->tile_entries, info->max_steps);
  else if (info->tiled)
    printf("  tiles   %.2f per row; up to %" PRId64 " entries in each\n"
           "  note    the colors are flat: elements of one color never conflict\n",
           info->tiles_per_row, info->tile_entries);
  print_histogram(p);
}

static void report(job *j, const picture *p) {
  const colorsched_plan_info *info = &j->plan_info;
  job_report(j, "{s:I, s:I, s:I, s:f, s:I, s:I, s:[]}", "lower_bound",
             (json_int_t)info->lower_bound, "largest_color", (json_int_t)p->largest_color,
             "smallest_color", (json_int_t)p->smallest_color, "tiles_per_row", info->tiles_per_row,
             "tile_entries", (json_int_t)info->tile_entries, "max_steps",
             (json_int_t)info->max_steps, "color_sizes");
  for (int64_t color = 0; color < info->tile_colors; color++)
    job_report_item(j, "color_sizes", "I", (json_int_t)p->color_size[color]);
}

static colorsched_status show(job *j, picture *p) {
  CHECK(colorsched_plan_tile_coloring(j->plan, &p->labels, &j->error));
  p->color_size = calloc((size_t)j->plan_info.tile_colors + 1, sizeof *p->color_size);
  if (!p->color_size)
    return NO_MEMORY(&j->error, "the histogram");
  for (int64_t e = 0; e < p->labels.n_elements; e++)
    p->color_size[p->labels.color[e]]++;
  p->smallest_color = p->labels.n_elements;
  for (int64_t color = 0; color < j->plan_info.tile_colors; color++) {
    int64_t size = p->color_size[color];
    p->smallest_color = size < p->smallest_color ? size : p->smallest_color;
    p->largest_color = size > p->largest_color ? size : p->largest_color;
  }
  if (j->shapes.points && request_writes(&j->request, SVG)) {
    progress_show("drawing");
    if (!scene_build(&p->scene, &j->shapes, j->sets.n_elements,
                     colorsched_input_sets(j->input)->n_rows))
      return NO_MEMORY(&j->error, "the picture");
  }
  for (int i = 0; i < j->request.n_outputs; i++) {
    const output *out = &j->request.outputs[i];
    colorsched_writer *writer = out->kind == SVG ? write_svg : write_csv;
    CHECK(job_write(j, out, out->kind == VTK ? write_vtk : writer, p));
  }
  if (j->request.json)
    report(j, p);
  if (job_talks(j))
    print_summary(p);
  return COLORSCHED_OK;
}

colorsched_status command_plan(job *j) {
  CHECK(job_choose_device(j));
  CHECK(job_read(j));
  picture p = {.job = j, .labels = colorsched_coloring_defaults()};
  CHECK(job_plan(j));
  colorsched_status status = show(j, &p);
  free(p.color_size);
  scene_free(&p.scene);
  return status;
}
