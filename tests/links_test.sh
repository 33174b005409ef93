#!/bin/sh
# Each link in the manual must lead to a file, and to a heading that it has.
for page in README.md CHANGELOG.md docs/*.md datasets/README.md; do
  grep -o ']([^):]*)' "$page" | tr -d ']()' | while IFS='#' read -r file heading; do
    target=$(dirname "$page")/${file:-$(basename "$page")}
    [ -e "$target" ] && { [ -z "$heading" ] ||
      sed -n 's/^#* //p' "$target" | tr -d '.,:;`' | tr 'A-Z ' 'a-z-' | grep -qx "$heading"; } ||
      echo "$page: $file#$heading leads nowhere"
  done
done | awk '{ print } END { exit NR > 0 }'
