#include "support/order_free_case.h"

#include "support/hard_reals.h"
#include "support/suite.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

void keep_sort(colorsched_order_free_options *how, colorsched_device device, int64_t n_entries,
               int64_t n_rows) {
  how->kept_sort_bytes = colorsched_kept_sort_bytes(n_entries, n_rows);
  void *none = zeros(how->kept_sort_bytes);
  how->kept_sort = placed_copy(none, how->kept_sort_bytes, device);
  free(none);
}

/* All arrays are on the host. Returns what the scatter, or else its status, reports. */
static colorsched_error scatter(const colorsched_sets *sets,
                                const colorsched_order_free_options *how, const void *values,
                                void *out) {
  size_t row_bytes = how->width * colorsched_type_size(how->type);
  colorsched_sets placed = place_sets(sets, how->device);
  colorsched_sets skipping = *sets;
  skipping.strict = 0;
  skipping.on_bad_index = COLORSCHED_ON_BAD_SKIP;
  colorsched_sets_info info = colorsched_sets_info_defaults();
  ASSERT_OK(colorsched_sets_describe(&skipping, &info, &error));
  size_t bytes;
  ASSERT_OK(colorsched_order_free_workspace(&placed, how, &bytes, &error));
  void *there[] = {placed_copy(values, info.listed_entries * row_bytes, how->device),
                   placed_copy(out, sets->n_rows * row_bytes, how->device),
                   dirty_workspace(bytes, how->device)};
  colorsched_error found = {.status = COLORSCHED_OK};
  colorsched_order_free_scatter(&placed, how, there[0], there[1], there[2], bytes, NULL, &found);
  ASSERT_OK(
      colorsched_device_copy(how->device, out, there[1], sets->n_rows * row_bytes, NULL, &error));
  for (int i = 0; i < 3; i++)
    colorsched_device_free(how->device, there[i]);
  free_placed_sets(&placed);
  return found;
}

void assert_order_free_is_serial(colorsched_device device, uint64_t seed) {
  sample made = sample_lists(seed);
  colorsched_sets sets = made.sets;
  colorsched_runner_options drawn = random_runner_options(seed);
  drawn.device = device;
  if (drawn.width * (made.n_entries + sets.n_rows) > 500000)
    drawn.width = 1;
  colorsched_order_free_options how = with_no_plan(drawn);
  scatter_case exact = scatter_case_make(&made, drawn, true, seed);
  ck_assert_int_eq(scatter(&sets, &how, exact.values, exact.before).status, COLORSCHED_OK);
  ck_assert(!memcmp(exact.before, exact.serial, exact.out_bytes));
  scatter_case_free(&exact);
  sample_free(&made);
}

/* The same result in stages, from two parts that each have every row. */
static void scatter_in_stages(const colorsched_sets *sets, const colorsched_order_free_options *how,
                              const char *values, void *out) {
  size_t row_bytes = how->width * colorsched_type_size(how->type);
  int64_t n_cells = sets->n_rows * how->width;
  const size_t bytes[] = {n_cells * sizeof(int32_t), 2 * n_cells * sizeof(int64_t),
                          sets->n_rows * row_bytes, COLORSCHED_ALIGNMENT};
  colorsched_sets parts[2];
  void *there[2][5];
  for (int p = 0; p < 2; p++) {
    int64_t first = p * (sets->n_elements / 3);
    int64_t n = p ? sets->n_elements - first : sets->n_elements / 3;
    colorsched_sets part =
        colorsched_sets_fixed_i32(n, 1, (const int32_t *)sets->indices + first, sets->n_rows);
    parts[p] = place_sets(&part, how->device);
    for (int i = 0; i < 4; i++)
      there[p][i] =
          i == 2 ? placed_copy(out, bytes[i], how->device) : dirty_workspace(bytes[i], how->device);
    there[p][4] = placed_copy(values + first * row_bytes, n * row_bytes, how->device);
  }
  for (colorsched_stage stage = 0; stage <= COLORSCHED_STAGE_ROUND; stage++) {
    void *here[2] = {zeros(bytes[stage]), zeros(bytes[stage])};
    for (int p = 0; p < 2; p++) {
      ASSERT_OK(colorsched_order_free_stage(stage, parts + p, how, there[p][4], there[p][2],
                                            there[p][0], there[p][1], there[p][3], NULL, &error));
      ASSERT_OK(colorsched_order_free_status(parts + p, there[p][3], NULL, &error));
      ASSERT_OK(colorsched_device_copy(how->device, here[p], there[p][stage], bytes[stage], NULL,
                                       &error));
    }
    for (int64_t i = 0; stage == COLORSCHED_STAGE_SCALES && i < n_cells; i++)
      if (((int32_t *)here[0])[i] < ((int32_t *)here[1])[i])
        ((int32_t *)here[0])[i] = ((int32_t *)here[1])[i];
    for (int64_t i = 0; stage == COLORSCHED_STAGE_TICKS && i < 2 * n_cells; i++)
      ((int64_t *)here[0])[i] += ((int64_t *)here[1])[i];
    if (stage == COLORSCHED_STAGE_ROUND)
      memcpy(out, here[0], bytes[stage]);
    for (int p = 1; p >= 0; p--) {
      ASSERT_OK(colorsched_device_copy(how->device, there[p][stage], here[0], bytes[stage], NULL,
                                       &error));
      free(here[p]);
    }
  }
  for (int i = 0; i < 10; i++)
    colorsched_device_free(how->device, there[i / 5][i % 5]);
  free_placed_sets(parts);
  free_placed_sets(parts + 1);
}

void assert_order_free_sums(colorsched_device device, uint64_t seed) {
  static const int64_t widths[] = {1, 1, 3, 8, 9, 20, 131};
  bool is_f32 = seed % 2;
  int64_t kind = (int64_t)(seed / 2 % N_KINDS);
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.type = is_f32 ? COLORSCHED_F32 : COLORSCHED_F64;
  how.width = widths[random_below(&seed, sizeof widths / sizeof *widths)];
  how.replace = (int32_t)random_below(&seed, 2);
  how.threads = 1;
  int64_t width = how.width;
  int64_t n = 1 + random_below(&seed, 40000 / width);
  int64_t n_rows = 1 + random_below(&seed, 2 << random_below(&seed, 12));
  int32_t *rows[2] = {zeros(n * sizeof(int32_t)), zeros(n * sizeof(int32_t))};
  reals values[2] = {hard_reals(is_f32, n * width, kind, &seed), {is_f32, zeros(n * width * 8)}};
  reals before = hard_reals(is_f32, n_rows * width, kind, &seed);
  for (int64_t i = 0; i < n; i++) {
    rows[0][i] = (int32_t)random_below(&seed, 1 + random_below(&seed, n_rows));
    int64_t other = random_below(&seed, i + 1);
    rows[1][i] = rows[1][other];
    rows[1][other] = rows[0][i];
    for (int64_t w = 0; w < width; w++) {
      set(values[1], i * width + w, get(values[1], other * width + w));
      set(values[1], other * width + w, get(values[0], i * width + w));
    }
  }
  if (random_below(&seed, 2))
    keep_sort(&how, device, n, n_rows);
  reals outs[3];
  for (int i = 0; i < 3; i++) {
    colorsched_sets sets = colorsched_sets_fixed_i32(n, 1, rows[i % 2], n_rows);
    outs[i] = (reals){is_f32, memcpy(zeros(n_rows * width * 8), before.at, n_rows * width * 8)};
    if (i < 2)
      ck_assert_int_eq(scatter(&sets, &how, values[i].at, outs[i].at).status, COLORSCHED_OK);
    else
      scatter_in_stages(&sets, &how, values[0].at, outs[i].at);
    how.device = device;
    how.threads = 3;
  }
  expansion *sums = zeros(n_rows * sizeof *sums);
  bool is_right = true;
  for (int64_t w = 0; w < width; w++) {
    memset(sums, 0, n_rows * sizeof *sums);
    for (int64_t i = 0; i < n; i++)
      grow(sums + rows[0][i], get(values[0], i * width + w));
    for (int64_t row = 0, cell = w; row < n_rows; row++, cell += width) {
      if (!how.replace || !sums[row].n_values)
        grow(sums + row, get(before, cell));
      is_right &= is_sum(get(outs[1], cell), sums[row], is_f32, is_f32 ? 0x1p-36L : 0x1p-70L) &&
                  same_bits(get(outs[0], cell), get(outs[1], cell)) &&
                  same_bits(get(outs[0], cell), get(outs[2], cell));
    }
  }
  ck_assert(is_right);
  colorsched_device_free(device, how.kept_sort);
  void *all[] = {sums,         before.at,  rows[0],    rows[1],   values[0].at,
                 values[1].at, outs[0].at, outs[1].at, outs[2].at};
  for (size_t i = 0; i < sizeof all / sizeof *all; i++)
    free(all[i]);
}

/* A deferred report outlasts good scatters and later faults. The first two elements are good. */
static void assert_report_is_kept(colorsched_sets sets, const colorsched_order_free_options *how,
                                  const double *ones) {
  sets.on_bad_index = COLORSCHED_ON_BAD_DEFER;
  colorsched_sets placed = place_sets(&sets, how->device);
  size_t bytes;
  ASSERT_OK(colorsched_order_free_workspace(&placed, how, &bytes, &error));
  void *there[] = {placed_copy(ones, 8 * how->width * sizeof *ones, how->device),
                   placed_copy(ones, 3 * how->width * sizeof *ones, how->device),
                   dirty_workspace(bytes, how->device)};
  const char none[COLORSCHED_ALIGNMENT] = {0};
  ASSERT_OK(colorsched_device_copy(how->device, there[2], none, sizeof none, NULL, &error));
  for (int step = 0; step < 4; step++) {
    placed.n_elements = step == 1 ? 4 : 2;
    placed.strict = step == 3;
    ASSERT_OK(colorsched_order_free_scatter(&placed, how, there[0], there[1], there[2], bytes, NULL,
                                            &error));
  }
  ASSERT_FAILS(colorsched_order_free_status(&placed, there[2], NULL, &error),
               COLORSCHED_ERROR_INVALID, "element 2 lists row 4294967296");
  ASSERT_OK(colorsched_order_free_status(&placed, there[2], NULL, &error));
  for (int i = 0; i < 3; i++)
    colorsched_device_free(how->device, there[i]);
  free_placed_sets(&placed);
}

void assert_order_free_faults(colorsched_device device, int64_t width) {
  const int64_t rows[] = {1, 0, 2, 3, INT64_C(1) << 32, 1, -7, INT64_MAX};
  colorsched_sets sets = colorsched_sets_fixed_i64(4, 2, rows, 3);
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = device;
  how.width = width;
  how.replace = sets.base = 1;
  if (width > 1)
    keep_sort(&how, device, 8, 3);
  double *ones = zeros(8 * width * sizeof *ones);
  double *out = zeros(3 * width * sizeof *out);
  for (int64_t i = 0; i < 8 * width; i++)
    ones[i] = 1;
  colorsched_error found = scatter(&sets, &how, ones, out);
  ck_assert(found.status == COLORSCHED_ERROR_INVALID && found.element == 2 && found.row == rows[4]);
  ck_assert(out[0] == 2 && out[width] == 1 && out[3 * width - 1] == 1);
  sets.strict = 1;
  how.op = COLORSCHED_MAX;
  found = scatter(&sets, &how, ones, out);
  ck_assert_msg(strstr(found.message, "element 0 lists 0 at corner 1"), "%s", found.message);
  ck_assert(out[0] == 1);
  sets.strict = 0;
  sets.on_bad_index = COLORSCHED_ON_BAD_SKIP;
  how.op = COLORSCHED_ADD;
  ck_assert(!scatter(&sets, &how, ones, out).status && out[0] == 2);
  assert_report_is_kept(sets, &how, ones);
  colorsched_device_free(device, how.kept_sort);
  free(ones);
  free(out);
}

static const struct {
  colorsched_type type;
  int32_t width;
  colorsched_op op;
  int32_t replace;
  uint32_t hash;
} scatter_pins[] = {{COLORSCHED_F64, 1, COLORSCHED_ADD, 0, 0xe437aa8},
                    {COLORSCHED_F64, 3, COLORSCHED_ADD, 1, 0x8e2d487e},
                    {COLORSCHED_F64, 8, COLORSCHED_ADD, 0, 0x614bba58},
                    {COLORSCHED_F64, 2, COLORSCHED_MEAN, 0, 0x169b4935},
                    {COLORSCHED_F32, 1, COLORSCHED_ADD, 1, 0x541210e},
                    {COLORSCHED_F32, 19, COLORSCHED_ADD, 0, 0xaf93a797},
                    {COLORSCHED_F32, 3, COLORSCHED_MAX, 0, 0x12016a39},
                    {COLORSCHED_F16, 1, COLORSCHED_ADD, 0, 0x9c8b6ba6},
                    {COLORSCHED_BF16, 16, COLORSCHED_MEAN, 0, 0x7ae8bdcc},
                    {COLORSCHED_BF16, 2, COLORSCHED_MIN, 1, 0xea083610},
                    {COLORSCHED_COMPLEX_F32, 1, COLORSCHED_ADD, 0, 0xc9735652},
                    {COLORSCHED_I64, 2, COLORSCHED_ADD, 0, 0x1b47ca9f}};

static void assert_scatter_is_pinned(colorsched_device device, int pin, bool keeps_sort) {
  enum { N_ELEMENTS = 3000, ARITY = 4, N_ENTRIES = N_ELEMENTS * ARITY, N_ROWS = 2000 };
  uint64_t state = pin;
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = device;
  how.type = scatter_pins[pin].type;
  how.width = scatter_pins[pin].width;
  how.op = scatter_pins[pin].op;
  how.replace = scatter_pins[pin].replace;
  if (keeps_sort)
    keep_sort(&how, device, N_ENTRIES, N_ROWS);
  int32_t *rows = zeros(N_ENTRIES * sizeof *rows);
  for (int i = 0; i < N_ENTRIES; i += 2) {
    int64_t most = random_below(&state, 8) ? N_ROWS : 3; /* a few rows are long */
    rows[i] = rows[i + 1] = (int32_t)random_below(&state, most) - 1;
  }
  void *values = pinned_scalars(how.type, N_ENTRIES, how.width, &state);
  void *out = pinned_scalars(how.type, N_ROWS, how.width, &state);
  colorsched_sets sets = colorsched_sets_fixed_i32(N_ELEMENTS, ARITY, rows, N_ROWS);
  ck_assert_int_eq(scatter(&sets, &how, values, out).status, COLORSCHED_OK);
  uint32_t hash = (uint32_t)XXH3_64bits(out, N_ROWS * how.width * colorsched_type_size(how.type));
  ck_assert_msg(hash == scatter_pins[pin].hash, "the hash is %#x", hash);
  colorsched_device_free(device, how.kept_sort);
  free(rows);
  free(values);
  free(out);
}

enum { N_SCATTER_PINS = sizeof scatter_pins / sizeof *scatter_pins };
_Static_assert(N_ORDER_FREE_PINS == N_SCATTER_PINS + 2, "the suites must run every pin");

void assert_order_free_is_pinned(colorsched_device device, int pin) {
  if (pin < N_SCATTER_PINS) {
    assert_scatter_is_pinned(device, pin, false);
    assert_scatter_is_pinned(device, pin, true);
  } else {
    assert_reductions_are_pinned(device, pin > N_SCATTER_PINS);
  }
}
