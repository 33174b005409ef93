/* Reals that are hard to add, and their exact sums to judge a result by. */
#ifndef TESTS_HARD_REALS_H
#define TESTS_HARD_REALS_H

#include "support/random_sets.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static inline void *zeros(size_t bytes) {
  void *memory = calloc(bytes + 1, 1);
  if (!memory)
    abort();
  return memory;
}

typedef struct reals {
  bool is_f32;
  void *at;
} reals;

static inline double get(reals array, int64_t i) {
  return array.is_f32 ? ((float *)array.at)[i] : ((double *)array.at)[i];
}

static inline void set(reals array, int64_t i, double value) {
  if (array.is_f32)
    ((float *)array.at)[i] = (float)value;
  else
    ((double *)array.at)[i] = value;
}

/* Near one magnitude, which may be either end of the range, or spread over all of it; with pairs
 * that cancel; and maybe with zeros or with values that are not finite. */
static inline reals hard_reals(bool is_f32, int64_t n, int64_t kind, uint64_t *state) {
  reals made = {is_f32, zeros(n * sizeof(double))};
  int low = is_f32 ? -150 : -1075;
  int high = is_f32 ? 127 : 1023;
  const int firsts[] = {-3, -60, low, high - 4, low, -3, -3};
  const int spreads[] = {6, 120, 70, 5, high - low, 6, 6};
  const double odd[] = {NAN, INFINITY, -INFINITY, INFINITY};
  for (int64_t i = 0; i < n; i++) {
    int exponent = firsts[kind] + (int)random_below(state, spreads[kind]);
    double value = ldexp((double)(random_next(state) >> 11) * 0x1p-52 - 1, exponent);
    if (i && !random_below(state, 4))
      value = -get(made, random_below(state, i));
    if (kind == 5 && !random_below(state, 40))
      value = odd[random_below(state, 4)];
    if (kind == 6)
      value = random_below(state, 8) ? -0.0 : random_below(state, 2) ? 0.0 : value;
    set(made, i, value);
  }
  return made;
}

enum { N_KINDS = 7 };

/* Finite, and of many magnitudes. Each odd value of f64 or f32 cancels the one before it, so what
 * is left of a row often lies near its tick. */
static inline void *pinned_scalars(colorsched_type type, int64_t n, int64_t width,
                                   uint64_t *state) {
  size_t size = colorsched_type_size(type);
  if (type == COLORSCHED_F64 || type == COLORSCHED_F32) {
    reals made = hard_reals(type == COLORSCHED_F32, n * width, 1, state);
    for (int64_t i = width; i < n * width; i++)
      if (i / width % 2 && fabs(get(made, i - width)) > 1)
        set(made, i, -get(made, i - width));
    return made.at;
  }
  uint16_t *words = zeros(n * width * size);
  for (size_t i = 0; i < n * width * size / sizeof *words; i++)
    words[i] = (uint16_t)(random_next(state) & 0xbfff);
  return words;
}

/* An exact sum, as parts that do not overlap. It shares no arithmetic with the library. */
typedef struct expansion {
  long double parts[200];
  int n;
  int64_t n_values;
  double largest;
  double special; /* the sum of what is not finite */
  double sign_of_zero;
} expansion;

static inline void grow(expansion *sum, double value) {
  sum->sign_of_zero = (sum->n_values++ ? sum->sign_of_zero : -0.0) + (value == 0 ? value : 0.0);
  if (!isfinite(value)) {
    sum->special += value;
    return;
  }
  sum->largest = fmax(sum->largest, fabs(value));
  long double carried = value;
  int kept = 0;
  for (int i = 0; i < sum->n; i++) {
    long double total = carried + sum->parts[i];
    long double taken = total - carried;
    long double lost = (carried - (total - taken)) + (sum->parts[i] - taken);
    if (lost != 0)
      sum->parts[kept++] = lost;
    carried = total;
  }
  sum->parts[kept] = carried;
  sum->n = kept + 1;
}

static inline long double approximate(const expansion *sum) {
  long double total = 0;
  for (int i = 0; i < sum->n; i++)
    total += sum->parts[i];
  return total;
}

/* Within one rounding, and `slack` times the largest value for each value. */
static inline bool is_sum(double result, expansion sum, bool is_f32, long double slack) {
  if (sum.special != 0)
    return isnan(sum.special) ? isnan(result) : result == sum.special;
  if (sum.largest == 0)
    return result == 0 && !signbit(result) == (sum.n_values && !signbit(sum.sign_of_zero));
  long double allowed = slack * (long double)sum.n_values * sum.largest;
  if (isinf(result))
    return approximate(&sum) * copysign(1, result) + allowed > (is_f32 ? FLT_MAX : DBL_MAX);
  int exponent = result == 0 ? -2000 : ilogb(result);
  int least = is_f32 ? -126 : -1022;
  allowed += ldexpl(1, (exponent > least ? exponent : least) - (is_f32 ? 24 : 53));
  grow(&sum, -result);
  return fabsl(approximate(&sum)) <= allowed;
}

static inline bool same_bits(double a, double b) {
  return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

#endif
