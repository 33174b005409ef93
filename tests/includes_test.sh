#!/usr/bin/env bash
# No includes form a circle, among the headers, the folders of the library, or the readers' modules.
set -euo pipefail
cd "$(dirname "$0")/.."

grep -r '^#include "' include src | while IFS='"' read -r file included _; do
  file=${file%%:*}
  for root in "$(dirname "$file")" include src/host; do
    [ -f "$root/$included" ] || continue
    included=$(realpath --relative-to=. "$root/$included")
    echo "$file $included"
    if [[ $file == src/files/* && $included == src/files/* ]]; then
      echo "${file%.?} ${included%.?}"
    elif [[ $file == src/[fh]* && $included == src/[fh]* ]]; then
      echo "$(dirname "$file") $(dirname "$included")"
    fi
    break
  done
done | tsort | grep -x src/host/runner >/dev/null
