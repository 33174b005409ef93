#!/bin/sh
# The C header must compile under the strict flags that some programs use.
"${CC:-cc}" -std=c99 -Wall -Wextra -Wpedantic -Wdeclaration-after-statement -Werror -fsyntax-only \
  -Iinclude -include colorsched.h -x c /dev/null
