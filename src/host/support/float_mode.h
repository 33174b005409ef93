/* A caller's rounding mode or flush-to-zero would change the bits, and reach only some threads. */
#ifndef COLORSCHED_SUPPORT_FLOAT_MODE_H
#define COLORSCHED_SUPPORT_FLOAT_MODE_H

#include <fenv.h>

/* Returns the thread's mode, for fesetenv to restore. No exception traps meanwhile. */
static inline fenv_t enter_default_float_mode(void) {
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV);
  return callers;
}

#endif
