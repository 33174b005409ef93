#!/bin/sh
# A caller's fast math must change neither a bounded value nor its report.
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cat >"$folder/main.c" <<'END'
#include <colorsched.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  colorsched_detail_report report = {0};
  uint64_t *past = &report.faults[COLORSCHED_DETAIL_VALUE_PAST];
  colorsched_bound quarters = {.largest = 8, .shift = 0x1.8p50, .report = &report};
  double sum = 0;
  for (int i = 1; i + 1 < argc; i++)
    sum += colorsched_bounded_value(&quarters, 0.5 * atof(argv[i]));
  int was_clear = !*past;
  colorsched_bounded_value(&quarters, atof(argv[argc - 1]));
  return !(sum == 1.5 && was_clear && *past > UINT64_C(0x7ff) << 52);
}
END
"${CC:-cc}" -O3 -Werror -ffast-math -march=native -Iinclude -o "$folder/main" "$folder/main.c"
"$folder/main" 0.6 2.1 0.2 0.4 nan
