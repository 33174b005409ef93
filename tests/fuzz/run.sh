#!/bin/sh
# Usage: run.sh PROGRAM [libFuzzer options]
# Runs one target from its seeds, in a folder beside it that keeps its corpus, log and findings.
set -eu
program=$(realpath "$1")
name=$(basename "$program")
seeds=$(realpath "$(dirname "$0")/seeds/$name")
shift
mkdir -p "$program.work/corpus"
cd "$program.work"
if "$program" -max_len=4096 -timeout=20 -malloc_limit_mb=256 "$@" corpus "$seeds" 2>log </dev/null; then
  echo "ok      $name: $(tail -n 1 log)"
else
  tail -n 60 log
  echo "FAILED  $name: the input is kept in $PWD"
  exit 1
fi
