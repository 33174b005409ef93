#include "support/types_case.h"

#include "support/order_free_case.h"
#include "support/plans.h"
#include "support/scatter_case.h"
#include "support/suite.h"

#include <math.h>
#include <stdlib.h>

double decode_half(colorsched_type type, uint16_t bits) {
  int fraction_bits = type == COLORSCHED_F16 ? 10 : 7;
  int bias = type == COLORSCHED_F16 ? 15 : 127;
  int field = (bits & INT16_MAX) >> fraction_bits;
  int fraction = bits % (1 << fraction_bits);
  double size = field > 2 * bias ? (fraction ? NAN : INFINITY)
                : field ? ldexp(fraction + (1 << fraction_bits), field - bias - fraction_bits)
                        : ldexp(fraction, 1 - bias - fraction_bits);
  return bits >> 15 ? -size : size;
}

/* By bisection, for values well within the range. */
static uint16_t nearest_half(colorsched_type type, double value) {
  uint16_t below = 0;
  for (int step = 1 << 14; step; step /= 2)
    if (decode_half(type, below + step) <= fabs(value))
      below += step;
  double middle = (decode_half(type, below) + decode_half(type, below + 1)) / 2;
  return below + (fabs(value) > middle || (fabs(value) == middle && below % 2)) +
         (signbit(value) ? 0x8000 : 0);
}

typedef struct typed_case {
  colorsched_runner_options how;
  colorsched_type part_type;
  int64_t parts; /* of a scalar */
  colorsched_sets sets;
  int32_t *rows;
  colorsched_array values; /* on the host */
  colorsched_array before;
  int64_t steps[3];     /* of the values, in scalars: per element, corner and component */
  int64_t out_steps[2]; /* per row and component */
  int64_t n_values;     /* these two count parts */
  int64_t n_out;
} typed_case;

static double get(const typed_case *c, const void *array, int64_t i) {
  return c->part_type == COLORSCHED_F64   ? ((const double *)array)[i]
         : c->part_type == COLORSCHED_F32 ? ((const float *)array)[i]
                                          : decode_half(c->part_type, ((const uint16_t *)array)[i]);
}

static void set(const typed_case *c, void *array, int64_t i, double value) {
  if (c->part_type == COLORSCHED_F64)
    ((double *)array)[i] = value;
  else if (c->part_type == COLORSCHED_F32)
    ((float *)array)[i] = (float)value;
  else
    ((uint16_t *)array)[i] = nearest_half(c->part_type, value);
}

static size_t bytes_of(const typed_case *c, int64_t n_parts) {
  return n_parts * colorsched_type_size(c->part_type);
}

/* Odd eighths up to 16, so that no value is a zero; or any bits, mostly of one size. */
static void *random_parts(const typed_case *c, int64_t n, bool exact, uint64_t *state) {
  unsigned char *made = calloc(bytes_of(c, n) + 1, 1);
  if (!made)
    abort();
  bool is_wild = !random_below(state, 3);
  for (int64_t i = 0; i < n; i++) {
    uint64_t bits = random_next(state);
    if (!exact && is_wild)
      memcpy(made + bytes_of(c, i), &bits, bytes_of(c, 1));
    else
      set(c, made, i,
          exact ? (double)(bits % 128) / 4 - 15.875 : (double)(bits >> 11) * 0x1p-50 - 4);
  }
  return made;
}

static void choose_layouts(typed_case *c, uint64_t *state) {
  int64_t width = c->how.width;
  int64_t n = c->sets.n_elements;
  int64_t arity = c->sets.arity;
  const int64_t layouts[][3] = {{arity * width, width, 1},
                                {arity * (width + 8), width + 8, 1},
                                {width, n * width, 1},
                                {0, 0, 1},
                                {width, 0, 1},
                                {0, width, 1},
                                {0, 0, 0},
                                {arity, 1, 0},
                                {arity, 1, n * arity}};
  int64_t choice = random_below(state, 2) ? 0 : random_below(state, c->parts == 2 ? 6 : 9);
  memcpy(c->steps, layouts[choice], sizeof c->steps);
  c->n_values = c->parts *
                ((n - 1) * c->steps[0] + (arity - 1) * c->steps[1] + (width - 1) * c->steps[2] + 1);
  c->values = colorsched_array_strided(NULL, c->steps[1] ? c->steps[1] : COLORSCHED_BROADCAST,
                                       c->steps[2] ? c->steps[2] : COLORSCHED_BROADCAST);
  c->values.element_stride = c->steps[0] ? c->steps[0] : COLORSCHED_BROADCAST;
  bool apart = c->parts == 1 && !random_below(state, 4);
  c->out_steps[0] = apart ? 1 : width + 8 * random_below(state, 2);
  c->out_steps[1] = apart ? c->sets.n_rows : 1;
  c->n_out = c->parts * c->sets.n_rows * (apart ? width : c->out_steps[0]);
  c->before = colorsched_array_strided(NULL, c->out_steps[0], c->out_steps[1]);
}

static typed_case make_case(uint64_t seed, bool exact) {
  static const colorsched_type types[] = {COLORSCHED_F16,         COLORSCHED_BF16,
                                          COLORSCHED_F64,         COLORSCHED_F32,
                                          COLORSCHED_COMPLEX_F64, COLORSCHED_COMPLEX_F32};
  static const colorsched_op ops[] = {COLORSCHED_ADD, COLORSCHED_MEAN, COLORSCHED_MIN,
                                      COLORSCHED_MAX};
  static const int64_t widths[] = {1, 3, 8, 16, 19, 264};
  typed_case c = {.how = colorsched_runner_defaults(), .parts = seed % 6 < 4 ? 1 : 2};
  c.how.type = types[seed % 6];
  c.part_type = types[seed % 6 - 2 * (c.parts - 1)];
  c.how.op = ops[seed / 6 % (c.parts == 2 ? 2 : 4)];
  c.how.width = widths[random_below(&seed, 6)];
  c.how.replace = (int32_t)random_below(&seed, 2);
  c.how.threads = 3;
  c.how.uses = COLORSCHED_USE_SCATTER;
  int64_t arity = 1 + random_below(&seed, 3);
  int64_t n = 1 + random_below(&seed, 20000 / arity / (c.how.width + 2));
  int64_t n_rows = 1 + random_below(&seed, 2 << random_below(&seed, 8));
  c.rows = calloc(n * arity, sizeof *c.rows);
  if (!c.rows)
    abort();
  for (int64_t i = 0; i < n * arity; i++)
    c.rows[i] = (int32_t)random_below(&seed, 2 + random_below(&seed, n_rows)) - 1;
  c.sets = colorsched_sets_fixed_i32(n, arity, c.rows, n_rows);
  choose_layouts(&c, &seed);
  c.values.data = random_parts(&c, c.n_values, exact, &seed);
  c.before.data = random_parts(&c, c.n_out, exact, &seed);
  return c;
}

static void free_case(typed_case *c) {
  free(c->rows);
  free(c->values.data);
  free(c->before.data);
}

/* Returns `out` on the host. Without a plan it is the order-free scatter. */
static void *run(const typed_case *c, const colorsched_plan *plan, colorsched_device device) {
  colorsched_runner_options how = c->how;
  how.device = device;
  colorsched_array values = c->values;
  colorsched_array out = c->before;
  values.data = placed_copy(values.data, bytes_of(c, c->n_values), device);
  out.data = placed_copy(out.data, bytes_of(c, c->n_out), device);
  colorsched_sets sets = place_sets(&c->sets, device);
  colorsched_runner *runner = NULL;
  void *workspace = NULL;
  if (plan) {
    ASSERT_OK(colorsched_runner_create(plan, &how, &runner, &error));
    ASSERT_OK(colorsched_scatter_strided(runner, &values, &out, NULL, &error));
  } else {
    size_t bytes;
    colorsched_order_free_options unplanned = with_no_plan(how);
    ASSERT_OK(colorsched_order_free_workspace(&sets, &unplanned, &bytes, &error));
    workspace = dirty_workspace(bytes, device);
    if (sets.n_rows % 2)
      keep_sort(&unplanned, device, sets.n_elements * sets.arity, sets.n_rows);
    ASSERT_OK(colorsched_order_free_scatter_strided(&sets, &unplanned, &values, &out, workspace,
                                                    bytes, NULL, &error));
    colorsched_device_free(device, unplanned.kept_sort);
  }
  void *result = malloc(bytes_of(c, c->n_out));
  ASSERT_OK(colorsched_device_copy(device, result, out.data, bytes_of(c, c->n_out), NULL, &error));
  colorsched_runner_destroy(runner);
  colorsched_device_free(device, workspace);
  colorsched_device_free(device, values.data);
  colorsched_device_free(device, out.data);
  free_placed_sets(&sets);
  return result;
}

static void *serial_loop(const typed_case *c) {
  void *out = placed_copy(c->before.data, bytes_of(c, c->n_out), COLORSCHED_CPU);
  double *totals = calloc(c->n_out, sizeof *totals);
  int32_t *counts = calloc(c->n_out, sizeof *counts);
  colorsched_op op = c->how.op;
  if (!totals || !counts)
    abort();
  for (int64_t entry = 0; entry < c->sets.n_elements * c->sets.arity; entry++)
    for (int64_t i = 0; c->rows[entry] >= 0 && i < c->how.width * c->parts; i++) {
      int64_t w = i / c->parts;
      int64_t cell =
          (c->rows[entry] * c->out_steps[0] + w * c->out_steps[1]) * c->parts + i % c->parts;
      int64_t at = entry / c->sets.arity * c->steps[0] + entry % c->sets.arity * c->steps[1] +
                   w * c->steps[2];
      double value = get(c, c->values.data, at * c->parts + i % c->parts);
      double old = counts[cell] ? totals[cell] : get(c, out, cell);
      bool is_first = !counts[cell]++ && (c->how.replace || op == COLORSCHED_MEAN);
      totals[cell] = is_first               ? value
                     : op == COLORSCHED_MIN ? fmin(old, value)
                     : op == COLORSCHED_MAX ? fmax(old, value)
                                            : old + value;
    }
  for (int64_t cell = 0; cell < c->n_out; cell++)
    if (counts[cell])
      set(c, out, cell, op == COLORSCHED_MEAN ? totals[cell] / counts[cell] : totals[cell]);
  free(totals);
  free(counts);
  return out;
}

static void check(colorsched_device device, uint64_t seed, bool exact) {
  typed_case c = make_case(seed, exact);
  colorsched_plan_options planning = options_for(seed % 5 ? COLORSCHED_GROW : COLORSCHED_GREEDY);
  colorsched_plan *plan = plan_with(&c.sets, planning);
  bool has_any_engine = seed % 6 >= 2 && c.how.op != COLORSCHED_MEAN && seed % 5;
  if (has_any_engine)
    c.how.engine = (colorsched_engine)(seed / 5 % (N_SCATTER_FAMILIES - !exact));
  for (int planned = 0; planned < 2; planned++) {
    void *expected = exact ? serial_loop(&c) : run(&c, planned ? plan : NULL, COLORSCHED_CPU);
    void *result = run(&c, planned ? plan : NULL, device);
    int64_t n_wrong = 0;
    for (int64_t i = 0; i < c.n_out; i++) {
      double a = get(&c, expected, i);
      double b = get(&c, result, i);
      n_wrong += isnan(a) ? !isnan(b) : a != b || !signbit(a) != !signbit(b);
    }
    ck_assert_msg(!n_wrong, "%d wrong: planned %d, type %d, op %d, width %d", (int)n_wrong, planned,
                  c.how.type, c.how.op, (int)c.how.width);
    colorsched_device_free(COLORSCHED_CPU, expected);
    free(result);
  }
  colorsched_plan_destroy(plan);
  free_case(&c);
}

void assert_types_round_once(colorsched_device device, uint64_t seed) { check(device, seed, true); }

void assert_types_match_the_cpu(colorsched_device device, uint64_t seed) {
  check(device, seed, false);
}
