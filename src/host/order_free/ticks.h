/* The arithmetic of an order-free sum, for both devices.
 *
 * A row's scale is the highest that any of its values has. It sets a tick, and each value is
 * rounded to whole ticks. Those are integers, so their sum is the same in any order and any
 * grouping. */
#ifndef COLORSCHED_ORDER_FREE_TICKS_H
#define COLORSCHED_ORDER_FREE_TICKS_H

#include "colorsched.h"

#include <math.h>
#include <stdbool.h>

__extension__ typedef __int128 ticks;
__extension__ typedef unsigned __int128 unsigned_ticks;

/* Between the zeros and the infinities, a scale is SCALE_OF_ZERO and a double's biased exponent. */
enum {
  SCALE_OF_NOTHING,
  SCALE_OF_MINUS_ZERO,
  SCALE_OF_ZERO,
  SCALE_OF_INFINITY = SCALE_OF_ZERO + 2047,
  SCALE_OF_NAN
};

/* How many bits a tick lies below the leading bit of the row's largest value. */
enum { F64_TICK_BITS = 69, F32_TICK_BITS = 35 };

/* In a row with an infinity, the ticks count those: the positive below this bit, the others above.
 */
enum { MINUS_INFINITY_BIT = 32 };

/* Between the stages, a cell's ticks lie in an unsigned limb of this many bits, and a signed one
 * above. Both have room to be added up. */
enum { STAGED_LOW_BITS = 39 };

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

COLORSCHED_SHARED uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

COLORSCHED_SHARED double double_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* Subnormals have the exponent of the lowest normal numbers. */
COLORSCHED_SHARED int exponent_of(double value) {
  int field = (int)(bits_of(value) >> FRACTION_BITS & 0x7ff);
  return field ? field : 1;
}

COLORSCHED_SHARED uint64_t significand_of(double value) {
  return (bits_of(value) & INT64_MAX) - ((uint64_t)(exponent_of(value) - 1) << FRACTION_BITS);
}

COLORSCHED_SHARED uint32_t scale_of(double value) {
  uint64_t bits = bits_of(value);
  if (!(bits << 1))
    return bits ? SCALE_OF_MINUS_ZERO : SCALE_OF_ZERO;
  return (uint32_t)(SCALE_OF_ZERO + exponent_of(value) + (isnan(value) ? 1 : 0));
}

COLORSCHED_SHARED int64_t count_infinity(double value) {
  return !isinf(value) ? 0 : value > 0 ? 1 : INT64_C(1) << MINUS_INFINITY_BIT;
}

/* Adding 1.5 * 2^52 units rounds to whole ones, which are then the lowest bits of the sum. The unit
 * of the coarse shift is 2^36 ticks of f64, and that of the fine one a tick. */
#define COARSE_SHIFT 0x1.8p20
#define FINE_SHIFT 0x1.8p-16

/* Brings the values of a cell with this highest exponent to under 4, where a tick is 2^-68. */
COLORSCHED_SHARED double f64_factor(uint64_t exponent) {
  return double_of((SCALE_OF_INFINITY - SCALE_OF_ZERO - exponent) << FRACTION_BITS);
}

/* Its unit is a tick of such a cell of f32. */
COLORSCHED_SHARED double f32_shift(uint64_t exponent) {
  return double_of((2 * (exponent + FRACTION_BITS - F32_TICK_BITS) + 1) << (FRACTION_BITS - 1));
}

/* At most 2^70 in magnitude. */
COLORSCHED_SHARED ticks f64_ticks(double value, uint32_t scale) {
  if (scale >= SCALE_OF_INFINITY)
    return count_infinity(value);
  value *= f64_factor(scale > SCALE_OF_ZERO ? scale - SCALE_OF_ZERO : 1);
  double high = value + COARSE_SHIFT;
  double low = value - (high - COARSE_SHIFT) + FINE_SHIFT;
  return (ticks)(int64_t)(bits_of(high) - bits_of(COARSE_SHIFT)) * (INT64_C(1) << 36) +
         (int64_t)(bits_of(low) - bits_of(FINE_SHIFT));
}

/* At most 2^36 in magnitude. */
COLORSCHED_SHARED int64_t f32_ticks(float value, uint32_t scale) {
  if (scale >= SCALE_OF_INFINITY)
    return count_infinity(value);
  double shift = f32_shift((uint64_t)scale - SCALE_OF_ZERO);
  return (int64_t)(bits_of(shift + value) - bits_of(shift));
}

COLORSCHED_SHARED int length_in_bits(unsigned_ticks number) {
  uint64_t high = (uint64_t)(number >> 64);
  uint64_t word = high ? high : (uint64_t)number;
#ifdef __CUDA_ARCH__
  return (high ? 128 : 64) - __clzll((long long)word);
#else
  return word ? (high ? 128 : 64) - __builtin_clzll(word) : 0;
#endif
}

/* count * 2^power, rounded to the nearest value of the type, or to even at a tie. It must not be
 * under 2^-100 of the least subnormal. The result of f32 only needs converting. */
COLORSCHED_SHARED double round_ticks(ticks count, int power, bool is_f32) {
  unsigned_ticks size = count < 0 ? -(unsigned_ticks)count : (unsigned_ticks)count;
  int dropped = length_in_bits(size) - (is_f32 ? 24 : 53);
  int least = (is_f32 ? -149 : -1074) - power;
  dropped = dropped > least ? dropped : least;
  dropped = dropped > 0 ? dropped : 0;
  if (dropped)
    size = (size + ((unsigned_ticks)1 << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
  double rounded = ldexp((double)(uint64_t)size, power + dropped);
  return count < 0 ? -rounded : rounded;
}

/* The ticks are those of f32 or of f64. Unless `to_f32`, the sum is rounded to a double. */
COLORSCHED_SHARED double sum_of_ticks(ticks count, uint32_t scale, bool is_f32, bool to_f32) {
  if (scale >= SCALE_OF_INFINITY) {
    bool up = (count & ((INT64_C(1) << MINUS_INFINITY_BIT) - 1)) != 0;
    bool down = (count >> MINUS_INFINITY_BIT) != 0;
    return scale == SCALE_OF_NAN || (up && down) ? NAN : up ? INFINITY : -INFINITY;
  }
  if (!count)
    return scale == SCALE_OF_MINUS_ZERO ? -0.0 : 0.0;
  int power = (int)scale - SCALE_OF_ZERO - EXPONENT_BIAS - (is_f32 ? F32_TICK_BITS : F64_TICK_BITS);
  /* A conversion rounds faster. It is the only rounding, since a subnormal sum is exact. */
  if (is_f32 && count == (int64_t)count)
    return (to_f32 ? (float)(int64_t)count : (double)(int64_t)count) *
           double_of((uint64_t)(power + EXPONENT_BIAS) << FRACTION_BITS);
  return round_ticks(count, power, to_f32);
}

/* What a cell gets, for store_real. `degree` is 0 unless it is a mean. */
COLORSCHED_SHARED double result_of_ticks(ticks count, uint32_t scale, colorsched_type stored,
                                         uint32_t degree) {
  double sum =
      sum_of_ticks(count, scale, stored != COLORSCHED_F64, stored == COLORSCHED_F32 && !degree);
  return degree ? sum / degree : sum;
}

#endif
