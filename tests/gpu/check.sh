#!/bin/sh
# Runs GPU test programs and examples as they are, then under compute-sanitizer's memcheck and
# racecheck. Here a skipped program fails, since a GPU is the point. JOBS run at a time.
if [ "$1" = --one ]; then
  tool=$2 program=$3
  if [ "$tool" = plain ]; then
    output=$("$program" 2>&1)
  else
    output=$(TEST_SEEDS=8 CK_EXCLUDE_TAGS=slow compute-sanitizer --tool "$tool" --error-exitcode 9 \
      "$program" 2>&1)
  fi && echo "ok      $tool $program" && exit
  printf 'FAILED  %s %s\n%s\n' "$tool" "$program" "$(echo "$output" | head -n 40)"
  exit 1
fi
for tool in racecheck memcheck plain; do
  for program in "$@"; do
    echo "$tool $program"
  done
done | OMP_WAIT_POLICY=passive xargs -P "${JOBS:-4}" -L 1 "$0" --one
