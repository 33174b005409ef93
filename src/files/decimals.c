/* Decimal text as exact integers. */
#include "tokens.h"

#include "support/numbers.h"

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
