/* The mesh in its colors, above a histogram of their sizes. Neighboring tiles differ in color, so
 * tile colors show the tiles. */
#include "picture.h"

#include <inttypes.h>
#include <math.h>

/* In fifths of a pixel, so that whole numbers are fine enough. */
enum {
  UNITS_PER_PIXEL = 5,
  PAGE_WIDTH = 4000,
  MARGIN = 120,
  BODY_WIDTH = PAGE_WIDTH - 2 * MARGIN,
  TITLE_HEIGHT = 320,
  MAX_MESH_HEIGHT = 2600,
  CHART_HEIGHT = 360,
  CAPTION_HEIGHT = 130
};
enum { MAX_BARS = 128, MAX_LABELS = 16, VTK_POINT_SET = 2, VTK_LINE = 3 };

/* Hues a golden angle apart, at three lightnesses, keep many colors distinct. */
static unsigned paint(int64_t color, double light) {
  static const double lightness[] = {0.60, 0.72, 0.50};
  double hue = fmod(7 + (double)color * 12 * 0.381966, 12);
  double level = lightness[color % 3];
  double spread = 0.58 * (1 - level);
  unsigned rgb = 0;
  for (int channel = 0; channel < 3; channel++) {
    double k = fmod(hue + 12 - 4 * channel, 12);
    double value = level - spread * fmax(-1, fmin(fmin(k - 3, 9 - k), 1));
    rgb = rgb << 8 | (unsigned)lround(255 * value * light);
  }
  return rgb;
}

static double mesh_scale(const scene *s) {
  return fmin(BODY_WIDTH / fmax(s->width, 1e-3), MAX_MESH_HEIGHT / fmax(s->height, 1e-3));
}

static void draw_facet(const picture *p, facet f, FILE *file) {
  const scene *s = &p->scene;
  double scale = mesh_scale(s);
  double left = (PAGE_WIDTH - scale * s->width) / 2;
  int32_t buffer[MAX_FACE_CORNERS];
  const int32_t *rows = NULL;
  int32_t n = facet_corners(&p->job->shapes, f, buffer, &rows);
  int type = p->job->shapes.cell_type[f.element];
  bool filled = type > VTK_LINE;
  bool dots = type <= VTK_POINT_SET;
  fprintf(file, "<path %s=\"#%06x\" d=\"", filled ? "fill" : "class=\"line\" stroke",
          paint(p->labels.color[f.element], f.light));
  for (int32_t i = 0; i < n; i++)
    fprintf(file, "%c%.0f %.0f%s", i == 0 || dots ? 'M' : ' ', left + scale * s->page[rows[i]][0],
            TITLE_HEIGHT + scale * s->page[rows[i]][1], dots ? "h1" : "");
  fputs(filled ? "z\"/>\n" : "\"/>\n", file);
}

static void draw_mesh(const picture *p, FILE *file) {
  const scene *s = &p->scene;
  double facet_size = mesh_scale(s) * sqrt(s->width * s->height / (double)s->n_facets);
  /* Smoothing the edges of facets a few pixels wide lets what lies behind them shine through. */
  const char *smoothing = facet_size < 5 * UNITS_PER_PIXEL ? "crispEdges" : "auto";
  fprintf(file,
          "<style>.line{fill:none;stroke-width:16;stroke-opacity:1;stroke-linecap:round}</style>\n"
          "<g stroke=\"#000\" stroke-opacity=\".35\" stroke-width=\"%.2f\" "
          "stroke-linejoin=\"round\" shape-rendering=\"%s\">\n",
          fmin(facet_size / 25, 5), smoothing);
  for (int64_t i = 0; i < s->n_facets && !should_stop(file); i++)
    draw_facet(p, s->facets[i], file);
  fputs("</g>\n", file);
}

static void draw_histogram(const picture *p, double top, FILE *file) {
  bar bars[MAX_BARS];
  double tallest = 0;
  int n = histogram(p, MAX_BARS, bars, &tallest);
  double pitch = fmin((double)BODY_WIDTH / (n ? n : 1), 400);
  double base = top + CAPTION_HEIGHT + CHART_HEIGHT;
  fprintf(file, "<text x=\"%d\" y=\"%.0f\">Elements per color: %" PRId64 " to %" PRId64 "</text>\n",
          MARGIN, top + 70, p->smallest_color, p->largest_color);
  for (int i = 0; i < n; i++) {
    double height = fmax(CHART_HEIGHT * bars[i].size / tallest, 4);
    fprintf(file, "<rect x=\"%.0f\" y=\"%.0f\" width=\"%.0f\" height=\"%.0f\" fill=\"#%06x\"/>\n",
            MARGIN + i * pitch, base - height, 0.9 * pitch, height, paint(bars[i].first, 1));
    if (i % ((n + MAX_LABELS - 1) / MAX_LABELS) == 0)
      fprintf(file,
              "<text x=\"%.0f\" y=\"%.0f\" font-size=\"52\" text-anchor=\"middle\">%" PRId64
              "</text>\n",
              MARGIN + (i + 0.45) * pitch, base + 70, bars[i].first);
  }
}

static void draw_title(const picture *p, FILE *file) {
  const colorsched_plan_info *info = &p->job->plan_info;
  const char *path = p->job->request.path;
  const char *slash = strrchr(path, '/');
  fprintf(file, "<text x=\"%d\" y=\"150\" font-size=\"88\" font-weight=\"bold\">", MARGIN);
  put_xml(slash ? slash + 1 : path, file);
  fprintf(file, "</text>\n<text x=\"%d\" y=\"250\">", MARGIN);
  job_put_counts(p->job, file);
  fprintf(file, " (%s; lower bound %" PRId64 ")</text>\n", method_names[info->method],
          info->lower_bound);
}

int write_svg(void *context, FILE *file) {
  const picture *p = context;
  double chart_top = TITLE_HEIGHT;
  if (p->scene.n_facets)
    chart_top += mesh_scale(&p->scene) * p->scene.height + MARGIN / 2.0;
  double height = chart_top + CHART_HEIGHT + 2 * CAPTION_HEIGHT;
  fprintf(file,
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
          "viewBox=\"0 0 %d %.0f\" font-family=\"sans-serif\" font-size=\"66\" fill=\"#222\">\n"
          "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
          PAGE_WIDTH / UNITS_PER_PIXEL, height / UNITS_PER_PIXEL, PAGE_WIDTH, height);
  draw_title(p, file);
  if (p->scene.n_facets)
    draw_mesh(p, file);
  draw_histogram(p, chart_top, file);
  fputs("</svg>\n", file);
  return 0;
}
