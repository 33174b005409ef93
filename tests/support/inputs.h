/* Files for the readers' tests, and an input's content as text to compare. */
#ifndef TESTS_INPUTS_H
#define TESTS_INPUTS_H

#include "support/suite.h"

#define SEEDS "tests/fuzz/seeds/"
#define N_CASES(table) ((int)(sizeof(table) / sizeof *(table)))

/* Gives each test a folder of its own, and removes it afterwards. */
void use_scratch_folder(TCase *tests);

/* These return a path in that folder, valid until the next call. */
const char *scratch_path(const char *name);
const char *saved_bytes(const char *name, const void *bytes, size_t size);
const char *saved_text(const char *name, const char *text);

/* Free the result. */
char *content_of(const char *path, size_t *size);

/* With geometry. A failure fails the test. */
colorsched_input *input_at(const char *path);

/* As "element:row row|element:row", by their names; valid until the next call. */
const char *listing_of(const colorsched_input *input);

/* As "elements entries rows_touched max_row_degree"; likewise. */
const char *figures_of(const colorsched_input *input);

typedef struct readable {
  const char *name;
  const char *text;
  const char *listing;
  const char *warning; /* part of the only one; NULL for none */
} readable;

typedef struct unreadable {
  const char *name;
  const char *text;
  const char *message;      /* part of it */
  colorsched_status status; /* 0 stands for COLORSCHED_ERROR_INVALID */
} unreadable;

void assert_reads(const readable *file);
void assert_refused(const unreadable *file);

#endif
