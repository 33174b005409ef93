#!/bin/sh
# Runs test programs from the project's root and counts them. Exit status 77 means skipped, as does
# a name in $SKIPPED, which lists the programs that this build could not make.
# Tests ask for more threads than there may be cores, where spinning would starve the others.
export OMP_WAIT_POLICY=passive
passed=0 failed=0 skipped=0
for program in ${SKIPPED:-}; do
  echo "SKIPPED $program: not in this build"
  skipped=$((skipped + 1))
done
for program in "$@"; do
  "$program"
  case $? in
    0) passed=$((passed + 1)); echo "ok      $program" ;;
    77) skipped=$((skipped + 1)); echo "SKIPPED $program" ;;
    *) failed=$((failed + 1)); echo "FAILED  $program" ;;
  esac
done
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
