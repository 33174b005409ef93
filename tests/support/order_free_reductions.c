/* The cases of order_free_case.h for reductions. */
#include "support/order_free_case.h"

#include "support/hard_reals.h"
#include "support/suite.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Each of three subtotals leaves out the values of the others. */
static double reduce_in_parts(const colorsched_order_free_options *how, int64_t n, const void *x,
                              const void *y, void *workspace, int64_t *position) {
  colorsched_subtotal parts[3];
  int64_t *ids = zeros(n * sizeof *ids);
  for (int p = 0; p < 3; p++) {
    for (int64_t i = 0; i < n; i++)
      ids[i] = i % 3 == p ? i : -1;
    void *placed = placed_copy(ids, n * sizeof *ids, how->device);
    ASSERT_OK(colorsched_subtotal_of(how, n, x, y, placed, parts + p, workspace, NULL, &error));
    colorsched_device_free(how->device, placed);
  }
  free(ids);
  ASSERT_OK(colorsched_subtotal_join(parts + 2, parts, &error));
  ASSERT_OK(colorsched_subtotal_join(parts + 1, parts + 2, &error));
  float f32;
  double f64;
  ASSERT_OK(colorsched_subtotal_result(parts + 1, how->type == COLORSCHED_F32 ? (void *)&f32 : &f64,
                                       position, &error));
  return how->type == COLORSCHED_F32 ? f32 : f64;
}

static double reduce(colorsched_order_free_options how, int64_t n, reals x, const reals *y,
                     int64_t *position) {
  size_t size = colorsched_type_size(how.type);
  int64_t found[2] = {0};
  void *there[] = {placed_copy(x.at, n * size, how.device),
                   placed_copy(y ? y->at : NULL, n * size, how.device),
                   placed_copy(found, sizeof found, how.device),
                   dirty_workspace(COLORSCHED_REDUCE_BYTES, how.device)};
  if (y)
    ASSERT_OK(colorsched_dot(&how, n, there[0], there[1], there[2], there[3], NULL, &error));
  else
    ASSERT_OK(colorsched_reduce(&how, n, there[0], there[2],
                                position ? (int64_t *)there[2] + 1 : NULL, there[3], NULL, &error));
  union {
    float f32;
    double f64;
  } result;
  ASSERT_OK(colorsched_device_copy(how.device, found, there[2], sizeof found, NULL, &error));
  memcpy(&result, found, sizeof result);
  double in_parts = reduce_in_parts(&how, n, there[0], y ? there[1] : NULL, there[3], position);
  ck_assert(same_bits(in_parts, x.is_f32 ? result.f32 : result.f64));
  ck_assert(!position || *position == found[1]);
  for (int i = 0; i < 4; i++)
    colorsched_device_free(how.device, there[i]);
  return x.is_f32 ? result.f32 : result.f64;
}

static bool beats(double value, double best, colorsched_op op) {
  if (isnan(best) || isnan(value))
    return !isnan(best);
  if (value == best)
    return !signbit(value) != !signbit(best) && !signbit(value) == (op == COLORSCHED_MAX);
  return (value > best) == (op == COLORSCHED_MAX);
}

void assert_reductions(colorsched_device device, uint64_t seed) {
  bool is_f32 = seed % 2;
  int64_t kind = (int64_t)(seed / 2 % N_KINDS);
  int64_t n = random_below(&seed, 2 << random_below(&seed, 17));
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.type = is_f32 ? COLORSCHED_F32 : COLORSCHED_F64;
  how.device = device;
  how.threads = 3;
  reals x = hard_reals(is_f32, n, kind, &seed);
  reals y = hard_reals(is_f32, n, random_below(&seed, 3), &seed);
  expansion sum = {0};
  expansion dot = {0};
  for (int64_t i = 0; i < n; i++) {
    grow(&sum, get(x, i));
    grow(&dot, get(x, i) * get(y, i));
  }
  ck_assert(is_sum(reduce(how, n, x, NULL, NULL), sum, is_f32, 0));
  ck_assert(is_sum(reduce(how, n, x, &y, NULL), dot, is_f32, 0));
  for (how.op = COLORSCHED_MIN; how.op <= COLORSCHED_MAX; how.op++) {
    int64_t expected = n ? 0 : -1;
    for (int64_t i = 1; i < n; i++)
      expected = beats(get(x, i), get(x, expected), how.op) ? i : expected;
    int64_t position;
    double result = reduce(how, n, x, NULL, &position);
    ck_assert_int_eq(position, expected);
    ck_assert(same_bits(result, n                          ? get(x, expected)
                                : how.op == COLORSCHED_MIN ? INFINITY
                                                           : -INFINITY));
  }
  free(x.at);
  free(y.at);
}

void assert_reductions_are_pinned(colorsched_device device, bool is_f32) {
  enum { N = 100001 };
  static const uint32_t hashes[] = {0xf6ebdadb, 0xd2e3d183};
  uint64_t state = 7;
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = device;
  how.type = is_f32 ? COLORSCHED_F32 : COLORSCHED_F64;
  reals x = {is_f32, pinned_scalars(how.type, N, 1, &state)};
  reals y = hard_reals(is_f32, N, 0, &state);
  struct {
    double results[4];
    int64_t positions[2];
  } found = {{reduce(how, N, x, NULL, NULL), reduce(how, N, x, &y, NULL)}, {0}};
  for (int i = 0; i < 2; i++) {
    how.op = i ? COLORSCHED_MAX : COLORSCHED_MIN;
    found.results[2 + i] = reduce(how, N, x, NULL, found.positions + i);
  }
  uint32_t hash = (uint32_t)XXH3_64bits(&found, sizeof found);
  ck_assert_msg(hash == hashes[is_f32], "the hash is %#x", hash);
  free(x.at);
  free(y.at);
}
