/* What every test program shares. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include "colorsched.h"

#include <check.h>
#undef fail /* an old name of ck_abort_msg, which C++ streams have too */

#ifdef __cplusplus
extern "C" {
#endif

enum { EXIT_SKIPPED = 77 };

/* Each test program defines this. It returns NULL to be skipped, having printed why. */
Suite *test_suite(void);

/* A suite with one case and a timeout that a busy machine meets. */
Suite *suite_with_case(const char *name, TCase **tests);

/* The program's exit status; a run in which no test ran fails. */
int run_suite(enum fork_status forking);

/* `call` must pass `&error`, which these macros declare. */
#define ASSERT_OK(call)                                                                            \
  do {                                                                                             \
    colorsched_error error;                                                                        \
    colorsched_status returned = (call);                                                           \
    ck_assert_msg(returned == COLORSCHED_OK, "status %d: %s", returned, error.message);            \
  } while (0)

#define ASSERT_FAILS(call, expected, words)                                                        \
  do {                                                                                             \
    colorsched_error error;                                                                        \
    ck_assert_int_eq(call, expected);                                                              \
    ck_assert_msg(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);      \
  } while (0)

#ifdef __cplusplus
}
#endif

#endif
