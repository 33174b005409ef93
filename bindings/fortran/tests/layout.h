/* What the C program from layout.awk calls. */
#include <colorsched.h>

#include <stdio.h>

/* To the compiler's classifier an array is a pointer, so the others are named first. */
#define KIND_OF(x)                                                                                 \
  _Generic(&(x),                                                                                   \
      double *: "real",                                                                            \
      colorsched_array *: "array",                                                                 \
      colorsched_csr *: "csr",                                                                     \
      char(*)[]: "character",                                                                      \
      int32_t(*)[]: "integer",                                                                     \
      int64_t(*)[]: "integer",                                                                     \
      default: __builtin_classify_type(x) == __builtin_classify_type(NULL) ? "pointer"             \
                                                                           : "integer")

#define FIELD(type, name)                                                                          \
  printf(#type "." #name " %zu %zu %s\n", offsetof(type, name), sizeof((type *)0)->name,           \
         KIND_OF(((type *)0)->name))

static inline void bytes(const void *data, size_t n) {
  for (size_t i = 0; i < n; i++)
    printf("%d%c", ((const signed char *)data)[i], i + 1 < n ? ' ' : '\n');
}
