/* What the libFuzzer targets share. Each is built with FUZZ_TARGET set to its name. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "colorsched.h"

#include <stdlib.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline _Noreturn void fuzz_fail(const char *condition) {
  fprintf(stderr, "failed: %s\n", condition);
  abort();
}

/* Writes the file "input" in the working folder, which run.sh makes for the purpose. It is not
 * truncated first, since some file systems then flush it to disk on closing. */
static inline const char *fuzz_file(const void *data, size_t size) {
  static FILE *file;
  if (!file)
    file = fopen("input", "wb");
  REQUIRE(file && pwrite(fileno(file), data, size, 0) == (ssize_t)size);
  REQUIRE(!ftruncate(fileno(file), (off_t)size));
  return "input";
}

/* A refusal must blame the file, and name it. */
static inline void require_clear(const colorsched_error *error) {
  REQUIRE(error->status != COLORSCHED_ERROR_MEMORY && error->status != COLORSCHED_ERROR_IO);
  REQUIRE(strstr(error->message, "input:"));
}

#endif
