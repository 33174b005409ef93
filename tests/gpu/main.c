#include "support/suite.h"

int main(void) {
  colorsched_error error;
  if (colorsched_device_query(COLORSCHED_CUDA, NULL, 0, &error)) {
    printf("skipped: %s\n", error.message);
    return EXIT_SKIPPED;
  }
  return run_suite(CK_NOFORK); /* a CUDA context does not survive a fork */
}
