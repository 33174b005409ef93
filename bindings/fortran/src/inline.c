/* Symbols for the module to bind to, where the headers have only inline functions. */
#include <colorsched/bounded.h>

#include <math.h>

/* Any other bound has no report that the host could write. */
static int is_on_cpu(const colorsched_bound *bound) {
  return bound->report && bound->device == COLORSCHED_CPU;
}

double colorsched_fortran_bounded_value(const colorsched_bound *bound, double value) {
  return is_on_cpu(bound) ? colorsched_bounded_value(bound, value) : NAN;
}

void colorsched_fortran_bounded_add(const colorsched_bound *bound, double *sum, double value) {
  if (is_on_cpu(bound))
    colorsched_bounded_add(bound, sum, value);
  else
    colorsched_detail_fetch_add(sum, NAN);
}
