/* Colors on real files, against those that other programs found. */
#include "support/plans.h"
#include "support/suite.h"

#include <stdlib.h>

#define CORPUS "../shared/corpus/"

static int64_t next_number(char **rest) { return strtol(strtok_r(NULL, "\t", rest), NULL, 10); }

/* Effort 3 starts where 2 ends, so what holds for 2 holds for it. */
START_TEST(first_fit_agrees_and_search_beats_colpack) {
  FILE *table = fopen(CORPUS "COLORS.tsv", "r");
  char line[256];
  ck_assert(table && fgets(line, sizeof line, table));
  int64_t total = 0;
  while (fgets(line, sizeof line, table)) {
    char *rest = NULL;
    char path[512];
    snprintf(path, sizeof path, CORPUS "%s", strtok_r(line, "\t", &rest));
    colorsched_input *input = NULL;
    ASSERT_OK(colorsched_input_read(
        path, &(colorsched_input_options){.cells = COLORSCHED_CELLS_HIGHEST}, &input, &error));
    colorsched_plan_options options = options_for(COLORSCHED_GREEDY);
    colorsched_plan_info first_fit = checked_info(colorsched_input_sets(input), options);
    ck_assert_int_eq(first_fit.lower_bound, next_number(&rest));
    ck_assert_int_eq(first_fit.colors, next_number(&rest));
    options.effort = 2;
    int64_t colors = checked_info(colorsched_input_sets(input), options).colors;
    ck_assert_msg(colors <= next_number(&rest), "%s takes %ld colors", path, (long)colors);
    total += colors;
    colorsched_input_destroy(input);
  }
  fclose(table);
  ck_assert(total > 0 && total <= 627);
}
END_TEST

Suite *test_suite(void) {
  FILE *table = fopen(CORPUS "COLORS.tsv", "r");
  if (!table) {
    puts("skipped: there is no corpus in " CORPUS);
    return NULL;
  }
  fclose(table);
  TCase *tests = NULL;
  Suite *suite = suite_with_case("colors of the corpus", &tests);
  tcase_add_test(tests, first_fit_agrees_and_search_beats_colpack);
  return suite;
}
