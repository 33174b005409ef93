#include "support/suite.h"

#include <stdlib.h>

Suite *suite_with_case(const char *name, TCase **tests) {
  Suite *suite = suite_create(name);
  *tests = tcase_create(name);
  tcase_set_timeout(*tests, 300);
  suite_add_tcase(suite, *tests);
  return suite;
}

int run_suite(enum fork_status forking) {
  Suite *suite = test_suite();
  if (!suite)
    return EXIT_SKIPPED;
  SRunner *runner = srunner_create(suite);
  srunner_set_fork_status(runner, forking);
  srunner_run_all(runner, CK_ENV);
  int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
  srunner_free(runner);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
