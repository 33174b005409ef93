#!/bin/sh
# The module's constants, structs and defaults are those of the C headers, but for `base` and
# `column_major`.
set -e
folder=${BUILD:-build}/bindings
"$folder/layout_c" >"$folder/layout.txt"
grep -q '^colorsched_sets.anchor [0-9]* 24 integer$' "$folder/layout.txt"
grep -q '^COLORSCHED_ERROR_STALE 6$' "$folder/layout.txt"
grep -q '^colorsched_bound.report [0-9]* 8 pointer$' "$folder/layout.txt"
grep -q '^colorsched_output.rows 0 [0-9]* array$' "$folder/layout.txt"
"$folder/layout_fortran" | diff "$folder/layout.txt" -
