#include "colorsched.h"

#define DOTTED(major, minor, patch) #major "." #minor "." #patch
#define EXPANDED(major, minor, patch) DOTTED(major, minor, patch)

const char *colorsched_version(void) {
  return EXPANDED(COLORSCHED_VERSION_MAJOR, COLORSCHED_VERSION_MINOR, COLORSCHED_VERSION_PATCH);
}

size_t colorsched_type_size(colorsched_type type) {
  if (type == COLORSCHED_F64 || type == COLORSCHED_I64)
    return 8;
  return type == COLORSCHED_F32 || type == COLORSCHED_I32 ? 4 : 0;
}
