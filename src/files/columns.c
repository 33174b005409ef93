#include "columns.h"

#include "support/error.h"
#include "tokens.h"

static char *scan_bound(char *at, int64_t *bound) {
  int64_t number = 0;
  char *end = scan_digits(at, &number);
  if (end > at)
    *bound = number - 1;
  return end;
}

colorsched_status columns_parse(const char *list, column_choice *choice, colorsched_error *error) {
  for (char *at = (char *)list;; at++) {
    char *start = at += strspn(at, " ");
    column_range range = {0, INT64_MAX};
    at = scan_bound(at, &range.first);
    if (*at == '-')
      at = scan_bound(at + 1, &range.last);
    else
      range.last = range.first;
    bool numbered = at > start + (*start == '-');
    if (!numbered || range.first < 0 || range.last < range.first || (*at && *at != ','))
      return FAIL(error, COLORSCHED_ERROR_INVALID,
                  "the columns cannot be \"%.40s\": list them from 1, as in 1-2, 2- or 1,3-5",
                  list);
    if (!array_reserve(&choice->ranges, choice->ranges.count + 1, sizeof range))
      return FAIL_MEMORY(error, "the columns");
    ((column_range *)choice->ranges.data)[choice->ranges.count++] = range;
    if (!*at)
      return COLORSCHED_OK;
  }
}

bool column_is_chosen(const column_choice *choice, int64_t column) {
  const column_range *ranges = choice->ranges.data;
  for (int64_t i = 0; i < choice->ranges.count; i++)
    if (column >= ranges[i].first && column <= ranges[i].last)
      return true;
  return !choice->ranges.count;
}
