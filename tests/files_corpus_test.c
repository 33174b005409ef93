/* Real files against the figures in their manifest. */
#include "support/inputs.h"

#include <stdlib.h>
#include <unistd.h>

#define CORPUS "../shared/corpus/"

static const char *const foreign[][2] = {
    {"medit", "Medit"}, {"mfem", "MFEM"}, {"su2", "SU2"}, {"ele", "TetGen"}, {"obj", "OBJ"}};

static void check_file(const char *path, const char *format, const char *figures) {
  colorsched_input *input = NULL;
  for (int i = 0; i < N_CASES(foreign); i++)
    if (!strcmp(format, foreign[i][0])) {
      ASSERT_FAILS(colorsched_input_read(path, NULL, &input, &error), COLORSCHED_ERROR_UNSUPPORTED,
                   foreign[i][1]);
      return;
    }
  colorsched_input_options options = colorsched_input_options_defaults();
  options.cells = COLORSCHED_CELLS_HIGHEST;
  options.geometry = 1;
  ASSERT_OK(colorsched_input_read(path, &options, &input, &error));
  ck_assert_str_eq(colorsched_input_format(input), format);
  ck_assert_msg(!strcmp(figures_of(input), figures), "%s gives %s", path, figures_of(input));
  colorsched_geometry geometry = colorsched_geometry_defaults();
  ASSERT_OK(colorsched_input_geometry(input, &geometry, &error));
  ck_assert_int_eq(geometry.points != NULL, strstr("gmsh inp vtk", format) != NULL);
  colorsched_input_destroy(input);

  /* Two files have lower cells that lie on no other. */
  ASSERT_OK(colorsched_input_read(path, NULL, &input, &error));
  ck_assert_int_eq(strcmp(figures_of(input), figures) != 0,
                   strstr(path, "beamhtfc") || strstr(path, "uGridEx"));
  colorsched_input_destroy(input);
}

START_TEST(every_file_gives_its_figures_or_names_its_format) {
  size_t size = 0;
  char *manifest = content_of(CORPUS "MANIFEST.tsv", &size);
  int n_files = 0;
  for (char *line = strchr(manifest, '\n'); line && line[1]; line = strchr(line + 1, '\n')) {
    char path[300] = CORPUS;
    char format[20];
    char n[4][20];
    char figures[100];
    ck_assert_int_eq(sscanf(line, "%200s %19s %19s %19s %19s %19s", path + strlen(CORPUS), format,
                            n[0], n[1], n[2], n[3]),
                     6);
    snprintf(figures, sizeof figures, "%s %s %s %s", n[0], n[1], n[2], n[3]);
    check_file(path, format, figures);
    n_files++;
  }
  ck_assert_int_ge(n_files, 50);
  free(manifest);
}
END_TEST

Suite *test_suite(void) {
  if (access(CORPUS "MANIFEST.tsv", R_OK)) {
    puts("there is no corpus of real files in " CORPUS);
    return NULL;
  }
  TCase *tests = NULL;
  Suite *suite = suite_with_case("corpus files", &tests);
  tcase_add_test(tests, every_file_gives_its_figures_or_names_its_format);
  return suite;
}
