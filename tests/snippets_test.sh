#!/bin/sh
# Each C, C++ and Fortran snippet in the manual must stand, white space aside, in a program that the
# tests run. The README's own program has a test to itself.
awk '
  FILENAME !~ /\.md$/ { gsub(/[ \t]/, ""); examples = examples $0; next }
  /^```(c|cpp|fortran)$/ { start = FNR; snippet = ""; next }
  start && /^```$/ {
    checked++
    if (!index(examples, snippet)) {
      print FILENAME ":" start ": no example has this snippet"
      stale++
    }
    start = 0
  }
  start { gsub(/[ \t]/, ""); snippet = snippet $0 }
  END { exit stale || !checked }
' examples/*/* bindings/mpi/example.c bindings/petsc/poisson.c bindings/fortran/*.f90 \
  bindings/fortran/tests/*_test.f90 docs/*.md
