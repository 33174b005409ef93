/* The columns of a table that the user has chosen. */
#ifndef COLORSCHED_FILES_COLUMNS_H
#define COLORSCHED_FILES_COLUMNS_H

#include "colorsched.h"

#include "array.h"

typedef struct column_range {
  int64_t first; /* from 0 */
  int64_t last;
} column_range;

/* Starts as {0}, which is no choice; free `ranges.data`. */
typedef struct column_choice {
  array ranges;
} column_choice;

colorsched_status columns_parse(const char *list, column_choice *choice, colorsched_error *error);

/* True of every column if there is no choice. */
bool column_is_chosen(const column_choice *choice, int64_t column);

/* "1-", by which the user says that all is data. */
static inline bool columns_are_all(const column_choice *choice) {
  const column_range *range = choice->ranges.data;
  return choice->ranges.count == 1 && !range->first && range->last == INT64_MAX;
}

#endif
