#include "verify/trial.h"

#include "support/arithmetic.h"
#include "support/error.h"
#include "support/numbers.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MAX_ROUNDS = 64 };

colorsched_status trial_open(trial *t, const colorsched_sets *sets,
                             const colorsched_runner_options *how,
                             const colorsched_verify_options *options, colorsched_error *error) {
  t->how = colorsched_runner_defaults();
  t->options = colorsched_verify_defaults();
  if (how)
    t->how = *how;
  if (options)
    t->options = *options;
  t->how.caller_scratch = 0; /* the caller cannot lend these runners scratch */
  TRY(check_arithmetic(t->how.type, t->how.op, error));
  if (!colorsched_detail_type_name(t->how.type) || t->how.op == COLORSCHED_MEAN)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "a verification takes f64, f32, i32 or i64, and no mean");
  if (t->how.width < 1 || t->how.width > COLORSCHED_MAX_WIDTH)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`width` must be from 1 to %d",
                COLORSCHED_MAX_WIDTH);
  if (t->options.repeats < 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`repeats` must be 1 or more");
  return listing_read(sets, &t->memory, &t->list, error);
}

colorsched_status trial_allocate(trial *t, colorsched_error *error) {
  size_t row_bytes = (size_t)t->how.width * colorsched_type_size(t->how.type);
  void **outs[] = {&t->before, &t->expected, &t->result, &t->rerun};
  for (size_t i = 0; i < sizeof outs / sizeof *outs; i++)
    *outs[i] = pool_array(&t->memory, t->list.n_rows, row_bytes);
  t->values = pool_array(&t->memory, t->list.n_entries, row_bytes);
  t->per_row = pool_array(&t->memory, t->list.n_rows, sizeof *t->per_row);
  if (t->memory.failed)
    return FAIL_MEMORY(error, "the values to verify with");
  t->n_cells = t->list.n_rows * t->how.width;
  t->out_bytes = (size_t)t->list.n_rows * row_bytes;
  t->value_bytes = (size_t)t->list.n_entries * row_bytes;
  return COLORSCHED_OK;
}

#define LOAD_CASE(TYPE, type, ...)                                                                 \
  case TYPE:                                                                                       \
    return (double)((const colorsched_detail_##type *)array)[at];
double trial_scalar(const trial *t, const void *array, int64_t at) {
  switch (t->how.type) {
    COLORSCHED_DETAIL_TYPES(LOAD_CASE, )
  default:
    break;
  }
  return 0;
}

#define STORE_CASE(TYPE, type, ...)                                                                \
  case TYPE:                                                                                       \
    ((colorsched_detail_##type *)array)[at] = (colorsched_detail_##type)value;                     \
    break;
static void store(const trial *t, void *array, int64_t at, double value) {
  switch (t->how.type) {
    COLORSCHED_DETAIL_TYPES(STORE_CASE, )
  default:
    break;
  }
}

/* Shares no code with the runners' operations, since it checks them. A sum of two floats rounds to
 * the same float by way of a double. */
static double combine(colorsched_op op, double held, double value) {
  switch (op) {
  case COLORSCHED_ADD:
    return held + value;
  case COLORSCHED_MIN:
    return value < held ? value : held;
  case COLORSCHED_MAX:
    return value > held ? value : held;
  default:
    break;
  }
  return held;
}

int trial_winning_sign(const trial *t) {
  switch (t->how.op) {
  case COLORSCHED_MIN:
    return -1;
  case COLORSCHED_MAX:
    return 1;
  default:
    return 0;
  }
}

static void serial_loop(trial *t) {
  const listing *list = &t->list;
  int64_t width = t->how.width;
  memcpy(t->expected, t->before, t->out_bytes);
  /* To replace, start a sum from -0, and a minimum or maximum from any of the row's values. */
  for (int64_t i = 0; t->how.replace && i < list->n_entries; i++)
    for (int64_t w = 0; list->row[i] >= 0 && w < width; w++)
      store(t, t->expected, list->row[i] * width + w,
            t->how.op == COLORSCHED_ADD ? -0.0 : trial_scalar(t, t->values, i * width + w));
  for (int64_t i = 0; i < list->n_entries; i++)
    for (int64_t w = 0; list->row[i] >= 0 && w < width; w++) {
      int64_t cell = list->row[i] * width + w;
      store(t, t->expected, cell,
            combine(t->how.op, trial_scalar(t, t->expected, cell),
                    trial_scalar(t, t->values, i * width + w)));
    }
}

/* Values take the keys from 0 up, and cells the negative ones. */
static uint64_t draw(const trial *t, int64_t key) {
  return XXH3_64bits_withSeed(&key, sizeof key, t->options.seed);
}

/* From -limit to limit, but never 0. */
static double draw_integer(const trial *t, int64_t key, int64_t limit) {
  uint64_t bits = draw(t, key);
  double magnitude = (double)(1 + (bits >> 1) % (uint64_t)limit);
  return bits & 1 ? -magnitude : magnitude;
}

/* The largest magnitude that keeps a row's sums exact even with one stray value, so that a
 * difference identifies one update. On a row too long for that, the values are 1 and -1, whose
 * signs keep the sums small. */
static int64_t integer_limit(const trial *t, int64_t row) {
  int bits = colorsched_type_size(t->how.type) == 4 ? 22 : 48;
  int64_t terms = t->how.op == COLORSCHED_ADD && row >= 0 ? t->list.degree[row] + 1 : 2;
  return max64(1, ((int64_t)1 << bits) / terms);
}

int trial_exact_rounds(const trial *t) {
  return t->how.op == COLORSCHED_ADD ? 1 : (int)min64(max64(t->list.max_degree, 1), MAX_ROUNDS);
}

void trial_draw_exact(trial *t, int round) {
  const listing *list = &t->list;
  int64_t width = t->how.width;
  double lead = 3.0 * trial_winning_sign(t);
  double *entries_seen = memset(t->per_row, 0, (size_t)list->n_rows * sizeof *t->per_row);
  for (int64_t i = 0; i < list->n_entries; i++) {
    int64_t row = list->row[i];
    int64_t limit = integer_limit(t, row);
    /* A lost minimum or maximum shows only if it would have won. */
    bool wins = lead != 0 && (row < 0 || (int64_t)entries_seen[row]++ % MAX_ROUNDS == round);
    for (int64_t at = i * width; at < (i + 1) * width; at++)
      store(t, t->values, at, draw_integer(t, at, limit) + (wins ? lead * (double)limit : 0));
  }
  for (int64_t cell = 0; cell < t->n_cells; cell++)
    store(t, t->before, cell, draw_integer(t, ~cell, integer_limit(t, cell / width)));
  serial_loop(t);
}

/* A full mantissa and 16 exponents, so that another order of summing gives other bits. */
static double draw_real(const trial *t, int64_t key) {
  uint64_t bits = draw(t, key);
  double magnitude = (1 + (double)(bits >> 12) * 0x1p-52) * (double)(1 << (bits & 15)) / 256;
  return bits & 16 ? -magnitude : magnitude;
}

void trial_draw_real(trial *t) {
  for (int64_t at = 0; at < t->list.n_entries * t->how.width; at++)
    store(t, t->values, at, draw_real(t, at));
  for (int64_t cell = 0; cell < t->n_cells; cell++)
    store(t, t->before, cell, draw_real(t, ~cell));
  serial_loop(t);
}

void trial_draw_ones(trial *t) {
  for (int64_t at = 0; at < t->list.n_entries * t->how.width; at++)
    store(t, t->values, at, 1);
  memset(t->before, 0, t->out_bytes);
  serial_loop(t);
}

colorsched_status trial_run(const trial *t, const subject *s, void *out, colorsched_error *error) {
  memcpy(out, t->before, t->out_bytes);
  return s->scatter(s->context, t->values, out, error);
}
