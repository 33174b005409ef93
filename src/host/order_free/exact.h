/* The arithmetic of a reduction, for both devices: an exact sum, and the order of the extremes. */
#ifndef COLORSCHED_ORDER_FREE_EXACT_H
#define COLORSCHED_ORDER_FREE_EXACT_H

#include "order_free/ticks.h"

/* Digit d counts 2^(32 d - 1074). Each has room for 2^31 additions before any carry. */
enum { DIGIT_BITS = 32, N_DIGITS = 72, TICK_DIGITS = 5 };

enum { HAS_NAN = 1, HAS_INFINITY = 2, HAS_MINUS_INFINITY = 4, HAS_NO_MINUS_ZERO = 8 };

/* Starts as zeros. */
typedef struct exact_sum {
  int64_t digits[N_DIGITS];
  uint32_t has;
} exact_sum;

static inline void join_exact_sums(exact_sum *into, const exact_sum *other) {
  into->has |= other->has;
  for (int d = 0; d < N_DIGITS; d++)
    into->digits[d] += other->digits[d];
}

/* What a value adds to `has`. */
COLORSCHED_SHARED uint32_t kind_of_value(double value) {
  if (isfinite(value))
    return bits_of(value) == UINT64_C(1) << 63 ? 0 : HAS_NO_MINUS_ZERO;
  return isnan(value) ? HAS_NAN : value > 0 ? HAS_INFINITY : HAS_MINUS_INFINITY;
}

/* What `count` units in the last place of this exponent add to the digit numbered
 * (exponent - 1) / DIGIT_BITS + i. */
COLORSCHED_SHARED int64_t digit_of(ticks count, int exponent, int i) {
  unsigned_ticks size = count < 0 ? -(unsigned_ticks)count : (unsigned_ticks)count;
  int down = DIGIT_BITS * i - (exponent - 1) % DIGIT_BITS;
  int64_t digit = down > 127 ? 0 : (uint32_t)(down < 0 ? size << -down : size >> down);
  return count < 0 ? -digit : digit;
}

/* Leaves each digit from 0 to under 2^32, and returns whether the sum was negative. */
COLORSCHED_SHARED bool carry_digits(int64_t *digits, int64_t sign) {
  int64_t carry = 0;
  for (int d = 0; d < N_DIGITS; d++) {
    ticks digit = (ticks)sign * digits[d] + carry;
    digits[d] = (uint32_t)digit;
    carry = (int64_t)(digit >> DIGIT_BITS);
  }
  return carry < 0;
}

COLORSCHED_SHARED double round_exact_sum(exact_sum *sum, bool is_f32) {
  uint32_t infinities = sum->has & (HAS_INFINITY | HAS_MINUS_INFINITY);
  if (sum->has & HAS_NAN || infinities)
    return sum->has & HAS_NAN || infinities == (HAS_INFINITY | HAS_MINUS_INFINITY) ? NAN
           : infinities == HAS_INFINITY                                            ? INFINITY
                                                                                   : -INFINITY;
  bool is_negative = carry_digits(sum->digits, 1);
  if (is_negative)
    carry_digits(sum->digits, -1);
  /* The top three digits hold all the bits that stay, and below them one stands for the rest. */
  const int least_top = is_f32 ? (1074 - 149) / DIGIT_BITS : 2;
  int top = N_DIGITS - 1;
  while (top > least_top && !sum->digits[top])
    top--;
  ticks count = 0;
  bool has_rest = false;
  for (int d = top; d >= 0; d--)
    if (d > top - 3)
      count = count << DIGIT_BITS | sum->digits[d];
    else
      has_rest |= sum->digits[d] != 0;
  double size = round_ticks(2 * count + has_rest, DIGIT_BITS * (top - 2) - 1075, is_f32);
  return is_negative || !sum->has ? -size : size;
}

/* The winner of a minimum or a maximum has the highest key, and then the lowest position. */
typedef struct contender {
  uint64_t key; /* 0 for none */
  int64_t position;
} contender;

COLORSCHED_SHARED contender contender_at(double value, int64_t position, colorsched_op op) {
  uint64_t bits = bits_of(value);
  uint64_t rising = bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
  contender made = {isnan(value) ? UINT64_MAX : op == COLORSCHED_MAX ? rising : ~rising, position};
  return made;
}

COLORSCHED_SHARED contender winner_of(contender a, contender b) {
  return a.key > b.key || (a.key == b.key && a.position < b.position) ? a : b;
}

COLORSCHED_SHARED double value_of_winner(contender winner, colorsched_op op) {
  if (!winner.key)
    return op == COLORSCHED_MIN ? HUGE_VAL : -HUGE_VAL;
  uint64_t rising = op == COLORSCHED_MAX ? winner.key : ~winner.key;
  return winner.key == UINT64_MAX ? NAN : double_of(rising >> 63 ? rising & INT64_MAX : ~rising);
}

/* A reduction before it is rounded. Its operation says which of the two it is. */
typedef union unrounded {
  exact_sum sum;
  contender best;
} unrounded;

#endif
