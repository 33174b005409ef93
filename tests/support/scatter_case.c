#include "support/scatter_case.h"

#include "plan/plan.h"
#include "support/arithmetic.h"
#include "support/numbers.h"
#include "support/plans.h"
#include "support/suite.h"

#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

colorsched_runner_options random_runner_options(uint64_t seed) {
  static const int64_t widths[] = {1, 1, 1, 2, 3, 3, 7, 9, 67};
  uint64_t state = ~seed;
  colorsched_runner_options options = colorsched_runner_defaults();
  options.type = (colorsched_type)random_below(&state, COLORSCHED_DETAIL_N_TYPES);
  options.op = random_below(&state, 2)
                   ? COLORSCHED_ADD
                   : (colorsched_op)random_below(&state, COLORSCHED_DETAIL_N_OPS);
  options.width = widths[random_below(&state, sizeof widths / sizeof *widths)];
  options.replace = random_below(&state, 3) == 0;
  options.threads = 1 + (int32_t)random_below(&state, 3);
  return options;
}

static void *allocated(size_t bytes) {
  void *memory = calloc(bytes + 1, 1);
  if (!memory)
    abort();
  return memory;
}

#define GET_CASE(TYPE, type, ...)                                                                  \
  case TYPE:                                                                                       \
    return (double)((const colorsched_detail_##type *)array)[i];
static double get(const void *array, colorsched_type type, int64_t i) {
  switch (type) {
    COLORSCHED_DETAIL_TYPES(GET_CASE, )
  default:
    break;
  }
  abort();
}

#define SET_CASE(TYPE, type, ...)                                                                  \
  case TYPE:                                                                                       \
    ((colorsched_detail_##type *)array)[i] = (colorsched_detail_##type)value;                      \
    break;
static void set(void *array, colorsched_type type, int64_t i, double value) {
  switch (type) {
    COLORSCHED_DETAIL_TYPES(SET_CASE, )
  default:
    break;
  }
}

static double combined(colorsched_op op, double old, double value) {
  switch (op) {
  case COLORSCHED_ADD:
    return old + value;
  case COLORSCHED_MIN:
    return old < value ? old : value;
  case COLORSCHED_MAX:
    return old < value ? value : old;
  default:
    break;
  }
  abort();
}

static void *random_scalars(int64_t n, colorsched_type type, bool exact, uint64_t *state) {
  void *array = allocated(n * colorsched_type_size(type));
  for (int64_t i = 0; i < n; i++) {
    double value =
        exact ? (double)random_below(state, 200) : (double)(random_next(state) >> 11) * 0x1p-45;
    set(array, type, i, value < 100 ? value - 101 : value - 99);
  }
  return array;
}

static void run_serially(const scatter_case *made) {
  colorsched_runner_options how = made->options;
  bool *begun = allocated(made->sets->sets.n_rows);
  for (int64_t i = 0; i < made->sets->n_entries; i++) {
    int64_t row = made->sets->row[i];
    if (row < 0)
      continue;
    for (int64_t w = 0; w < how.width; w++) {
      double old = get(made->serial, how.type, row * how.width + w);
      double value = get(made->values, how.type, i * how.width + w);
      if (begun[row] || !how.replace)
        value = combined(how.op, old, value);
      set(made->serial, how.type, row * how.width + w, value);
    }
    begun[row] = true;
  }
  free(begun);
}

scatter_case scatter_case_make(const sample *sets, colorsched_runner_options options, bool exact,
                               uint64_t seed) {
  size_t row_bytes = options.width * colorsched_type_size(options.type);
  scatter_case made = {.sets = sets,
                       .options = options,
                       .value_bytes = sets->n_entries * row_bytes,
                       .out_bytes = sets->sets.n_rows * row_bytes};
  made.values = random_scalars(sets->n_entries * options.width, options.type, exact, &seed);
  made.before = random_scalars(sets->sets.n_rows * options.width, options.type, exact, &seed);
  made.serial = memcpy(allocated(made.out_bytes), made.before, made.out_bytes);
  run_serially(&made);
  return made;
}

void scatter_case_free(scatter_case *made) {
  free(made->values);
  free(made->before);
  free(made->serial);
}

enum { PACKED, PADDED, PLANAR, BACKWARDS, SEPARATE, CORNER_MAJOR };

/* An array in some layout on the case's device, with a host copy. */
typedef struct laid_out {
  colorsched_array view;
  int64_t n;
  int64_t arity;
  int64_t stride;
  int64_t element_stride;
  int64_t component_stride;
  int64_t first; /* where item 0 lies */
  size_t bytes;
  char *host;
  void *memory;
} laid_out;

static void transfer(const scatter_case *made, const laid_out *array, char *packed,
                     bool to_packed) {
  size_t size = colorsched_type_size(made->options.type);
  for (int64_t i = 0; i < array->n; i++)
    for (int64_t w = 0; w < made->options.width; w++, packed += size) {
      char *spot =
          array->host + size * (array->first + i / array->arity * array->element_stride +
                                i % array->arity * array->stride + w * array->component_stride);
      memcpy(to_packed ? packed : spot, to_packed ? spot : packed, size);
    }
}

static laid_out lay_out(const scatter_case *made, void *packed, int64_t n, int64_t arity,
                        int64_t layout) {
  int64_t width = made->options.width;
  size_t size = colorsched_type_size(made->options.type);
  bool planar = layout == PLANAR || layout == SEPARATE;
  laid_out array = {.n = n, .arity = arity, .bytes = (n + 1) * (width + 1) * size};
  array.component_stride = planar ? n + 1 : 1;
  array.stride = planar ? 1 : width + (layout == PADDED);
  if (layout == BACKWARDS) {
    array.first = n * width;
    array.stride = -width;
  }
  array.element_stride = layout == CORNER_MAJOR ? width : arity * array.stride;
  if (layout == CORNER_MAJOR)
    array.stride = n / arity * width;
  array.host = allocated(array.bytes);
  transfer(made, &array, packed, false);
  ASSERT_OK(colorsched_device_allocate(made->options.device, array.bytes, &array.memory, &error));
  ASSERT_OK(colorsched_device_copy(made->options.device, array.memory, array.host, array.bytes,
                                   NULL, &error));
  array.view = colorsched_array_strided((char *)array.memory + array.first * size,
                                        layout == PACKED ? 0 : array.stride,
                                        layout == PACKED ? 0 : array.component_stride);
  if (layout == CORNER_MAJOR)
    array.view.element_stride = array.element_stride;
  if (layout == SEPARATE && width <= COLORSCHED_MAX_SEPARATE) {
    array.view = colorsched_array_separate(NULL, NULL, NULL);
    for (int64_t w = 0; w < width; w++)
      array.view.separate[w] = (char *)array.memory + w * array.component_stride * size;
  }
  return array;
}

void *scatter_case_run(const scatter_case *made, colorsched_runner *runner, uint64_t layout_seed) {
  const sample *sets = made->sets;
  colorsched_device device = made->options.device;
  int64_t arity = sets->sets.offsets || !sets->n_entries ? 1 : sets->start[1];
  laid_out values = lay_out(made, made->values, sets->n_entries, arity,
                            random_below(&layout_seed, CORNER_MAJOR + (arity > 1)));
  laid_out out =
      lay_out(made, made->before, sets->sets.n_rows, 1, random_below(&layout_seed, CORNER_MAJOR));
  ASSERT_OK(colorsched_scatter_strided(runner, &values.view, &out.view, NULL, &error));
  ASSERT_OK(colorsched_device_copy(device, out.host, out.memory, out.bytes, NULL, &error));
  void *result = allocated(made->out_bytes);
  transfer(made, &out, result, true);
  colorsched_device_free(device, values.memory);
  colorsched_device_free(device, out.memory);
  free(values.host);
  free(out.host);
  return result;
}

static int copy_values(void *context, const int32_t *elements, int32_t n, void *values,
                       int thread) {
  const scatter_case *made = context;
  const int64_t *start = made->sets->start;
  size_t entry_bytes = made->options.width * colorsched_type_size(made->options.type);
  char *to = values;
  for (int32_t i = 0; i < n; i++) {
    size_t bytes = (start[elements[i] + 1] - start[elements[i]]) * entry_bytes;
    memcpy(to, (char *)made->values + start[elements[i]] * entry_bytes, bytes);
    to += bytes;
  }
  return thread < 0 || thread >= made->options.threads;
}

void *scatter_case_accumulate(const scatter_case *made, colorsched_runner *runner) {
  void *out = memcpy(allocated(made->out_bytes), made->before, made->out_bytes);
  colorsched_array rows = colorsched_array_strided(out, 0, 0);
  ASSERT_OK(colorsched_accumulate(runner, copy_values, (void *)made, &rows, &error));
  return out;
}

uint64_t scatter_case_hash(const scatter_case *made, const colorsched_plan *plan) {
  colorsched_runner *runner = runner_if_supported(plan, &made->options);
  if (!runner)
    return 0;
  void *result = scatter_case_run(made, runner, 0);
  uint64_t hash = XXH3_64bits(result, made->out_bytes);
  free(result);
  colorsched_runner_destroy(runner);
  return hash;
}

colorsched_plan *random_plan(const sample *sets, uint64_t seed) {
  colorsched_method method = (colorsched_method)(seed % 4);
  return plan_with(&sets->sets, options_within(&sets->sets, method, 16 << random_below(&seed, 8)));
}

colorsched_runner *runner_if_supported(const colorsched_plan *plan,
                                       const colorsched_runner_options *options) {
  colorsched_plan_info info = info_of(plan);
  bool may_refuse =
      (options->engine == COLORSCHED_ENGINE_TILES && !info.tiled) ||
      (options->engine == COLORSCHED_ENGINE_STRANDS &&
       (plan->sets.boxes.dims || info.method == COLORSCHED_ORDERED)) ||
      (options->engine == COLORSCHED_ENGINE_GATHER && info.method == COLORSCHED_ORDERED);
  colorsched_runner *runner = NULL;
  colorsched_error error;
  colorsched_status status = colorsched_runner_create(plan, options, &runner, &error);
  ck_assert_msg(!status || (may_refuse && status == COLORSCHED_ERROR_UNSUPPORTED), "%s",
                error.message);
  return runner;
}

static void assert_same(const scatter_case *made, void *result, const void *expected,
                        const char *what) {
  colorsched_runner_options how = made->options;
  ck_assert_msg(!memcmp(result, expected, made->out_bytes),
                "engine %d differs from %s (type %d, op %d, width %d, replace %d)", how.engine,
                what, how.type, how.op, (int)how.width, how.replace);
  free(result);
}

void assert_engines_agree(const sample *sets, const colorsched_plan *plan, colorsched_device device,
                          uint64_t seed) {
  colorsched_runner_options options = random_runner_options(seed);
  if (options.width * (sets->n_entries + sets->sets.n_rows) > 500000)
    options.width = 3;
  colorsched_plan_info info = info_of(plan);
  scatter_case exact = scatter_case_make(sets, options, true, seed);
  scatter_case real = scatter_case_make(sets, options, false, seed);
  for (int family = 0; family < N_SCATTER_FAMILIES; family++) {
    options.engine = (colorsched_engine)family;
    exact.options = real.options = options;
    exact.options.device = device;
    colorsched_runner *runner = runner_if_supported(plan, &exact.options);
    if (!runner)
      continue;
    assert_same(&exact, scatter_case_run(&exact, runner, seed + family), exact.serial,
                "the serial loop");
    if (family != COLORSCHED_ENGINE_ATOMIC) {
      real.options.threads = 1;
      colorsched_runner *one_thread = runner_if_supported(plan, &real.options);
      void *reference = scatter_case_run(&real, one_thread, seed);
      real.options.device = device;
      assert_same(&real, scatter_case_run(&real, runner, ~seed), reference, "one CPU thread");
      if (info.method == COLORSCHED_ORDERED)
        assert_same(&real, reference, real.serial, "the serial loop's bits");
      else
        free(reference);
      colorsched_runner_destroy(one_thread);
    }
    colorsched_runner_destroy(runner);
  }
  scatter_case_free(&exact);
  scatter_case_free(&real);
}
