/* Decimal text as exact integers and as correctly rounded reals. */
#include "files/tokens.h"

#include "support/numbers.h"

#include <float.h>
#include <math.h>

/* A number as mantissa * 10^power. */
typedef struct decimal {
  uint64_t mantissa; /* without trailing zeros */
  int64_t power;
  int64_t digits;     /* as written, from the first that is not 0 */
  int64_t last_place; /* the power of ten of the last written digit */
  bool negative;
  bool overflow;
} decimal;

static void append_digit(decimal *number, int digit) {
  number->digits += number->digits || digit;
  number->power++;
  if (!digit)
    return;
  for (; number->power > 0; number->power--)
    number->overflow |= __builtin_mul_overflow(number->mantissa, 10, &number->mantissa);
  number->overflow |= __builtin_add_overflow(number->mantissa, digit, &number->mantissa);
}

static bool parse_decimal(word w, decimal *number) {
  const char *at = w.text;
  const char *end = at + w.length;
  *number = (decimal){.negative = at < end && *at == '-'};
  at += at < end && (*at == '-' || *at == '+');
  bool point = false;
  bool any = false;
  for (; at < end && (is_digit(*at) || (*at == '.' && !point)); at++) {
    if (*at == '.') {
      point = true;
      continue;
    }
    append_digit(number, *at - '0');
    number->last_place -= point;
    any = true;
  }
  if (end - at > 1 && (*at | ' ') == 'e') {
    int64_t sign = *++at == '-' ? -1 : 1;
    int64_t exponent = 0;
    at += end - at > 1 && (*at == '-' || *at == '+');
    for (; at < end && is_digit(*at); at++)
      exponent = min64(exponent * 10 + (*at - '0'), INT32_MAX);
    number->last_place += sign * exponent;
  }
  number->power += number->last_place;
  return any && at == end;
}

integer_form parse_integer(word w, int64_t *value) {
  enum { DIGITS_OF_A_ROUNDED_PRINT = 6 }; /* by %g, and by spreadsheets */
  if (w.length && scan_digits(w.text, value) == w.text + w.length)
    return INTEGER_EXACT;
  decimal number;
  if (!parse_decimal(w, &number))
    return INTEGER_NONE;
  if (number.digits && number.power < 0)
    return INTEGER_FRACTION;
  for (; number.digits && number.power > 0 && !number.overflow; number.power--)
    number.overflow = __builtin_mul_overflow(number.mantissa, 10, &number.mantissa);
  if (number.overflow || number.mantissa > (uint64_t)INT64_MAX + number.negative)
    return INTEGER_HUGE;
  size_t length = (size_t)w.length;
  bool from_a_double = memchr(w.text, '.', length);
  if ((number.last_place > 0 && number.digits >= DIGITS_OF_A_ROUNDED_PRINT) ||
      (from_a_double && number.mantissa > (uint64_t)1 << 53))
    return INTEGER_ROUNDED;
  *value = (int64_t)(number.negative ? 0 - number.mantissa : number.mantissa);
  return INTEGER_EXACT;
}

static const char *add_digits(const char *at, const char *end, uint64_t *mantissa) {
  uint64_t sum = *mantissa;
  for (; at < end && is_digit(*at); at++)
    sum = sum * 10 + (uint64_t)(*at - '0');
  *mantissa = sum;
  return at;
}

/* A number of up to 19 digits as mantissa * 10^power. */
static bool parse_short_decimal(word w, uint64_t *mantissa, int64_t *power) {
  const char *end = w.text + w.length;
  const char *first = w.text + (*w.text == '-');
  const char *at = add_digits(first, end, mantissa);
  int64_t digits = at - first;
  if (at < end && *at == '.') {
    const char *fraction = at + 1;
    at = add_digits(fraction, end, mantissa);
    *power = fraction - at;
    digits -= *power;
  }
  for (; digits > 19 && (*first == '0' || *first == '.'); first++)
    digits -= *first == '0';
  if (end - at > 2 && end - at < 6 && (*at | ' ') == 'e' && (at[1] == '-' || at[1] == '+')) {
    uint64_t exponent = 0;
    int64_t sign = at[1] == '-' ? -1 : 1;
    at = add_digits(at + 2, end, &exponent);
    *power += sign * (int64_t)exponent;
  }
  return at == end && digits >= 1 && digits <= 19;
}

static long double rounded_to(colorsched_type type, long double value) {
  return type == COLORSCHED_F32 ? (float)value : (double)value;
}

/* strtod reads 60 MB/s. Here both factors are exact in a long double, so their product is rounded
 * once; rounding that again is right unless it lies midway between two results. */
bool parse_real_quickly(word w, colorsched_type type, double *value) {
  static const long double tens[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                     1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                     1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                     1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
  uint64_t mantissa = 0;
  int64_t power = 0;
  if (LDBL_MANT_DIG != 64 || !parse_short_decimal(w, &mantissa, &power) || power < -27 ||
      power > 19)
    return false;
  long double wide = power < 0 ? mantissa / tens[-power] : mantissa * tens[power];
  long double narrow = rounded_to(type, wide);
  long double opposite = wide + (wide - narrow);
  *value = copysign((double)narrow, *w.text == '-' ? -1 : 1);
  return wide == narrow || rounded_to(type, opposite) != opposite;
}
