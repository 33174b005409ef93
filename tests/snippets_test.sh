#!/bin/sh
# Each C and CUDA snippet in the guides must stand, white space aside, in an example.
awk '
  FILENAME !~ /\.md$/ { gsub(/[ \t]/, ""); examples = examples $0; next }
  /^```(c|cpp)$/ { start = FNR; snippet = ""; next }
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
' examples/*/* bindings/mpi/example.c bindings/petsc/poisson.c \
  README.md docs/embedding.md docs/matrices.md docs/recipes.md docs/mpi.md
