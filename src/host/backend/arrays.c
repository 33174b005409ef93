#include "backend/arrays.h"

#include "support/arithmetic.h"
#include "support/error.h"
#include "support/stored.h"

colorsched_status check_scalars(colorsched_type type, colorsched_op op, int64_t width,
                                colorsched_error *error) {
  TRY(check_arithmetic(type, op, error));
  if (width < 1 || width > COLORSCHED_MAX_WIDTH)
    return FAIL(error, width < 1 ? COLORSCHED_ERROR_INVALID : COLORSCHED_ERROR_LIMIT,
                "`width` is %lld; it must be from 1 to %d", (long long)width, COLORSCHED_MAX_WIDTH);
  return COLORSCHED_OK;
}

colorsched_detail_call call_for(colorsched_type type, colorsched_op op, int64_t width,
                                bool replace) {
  colorsched_type stored = part_of(type);
  bool is_complex = stored != type;
  bool is_mean = op == COLORSCHED_MEAN;
  return (colorsched_detail_call){.type = is_half(stored) ? COLORSCHED_F32 : stored,
                                  .op = is_mean ? COLORSCHED_ADD : op,
                                  .stored = stored,
                                  .is_complex = is_complex,
                                  .is_mean = is_mean,
                                  .replace = replace || is_mean,
                                  .width = (int32_t)width * (is_complex ? 2 : 1)};
}

static bool broadcasts(const colorsched_array *array) {
  return array->stride == COLORSCHED_BROADCAST || array->component_stride == COLORSCHED_BROADCAST ||
         array->element_stride == COLORSCHED_BROADCAST;
}

/* A complex number is two components side by side. */
static colorsched_status count_in_parts(int32_t width, const char *name, colorsched_array *array,
                                        colorsched_error *error) {
  if (width > 1 && (!array->data || array->component_stride != 1))
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED,
                "the complex components of `%s` must lie side by side", name);
  array->data = array->data ? array->data : array->separate[0];
  array->component_stride = 1;
  array->stride *= 2;
  array->element_stride *= array->element_stride == COLORSCHED_BROADCAST ? 1 : 2;
  return COLORSCHED_OK;
}

/* Fills in the strides that are 0, after which 0 is a broadcast. */
static colorsched_status resolve_strides(const colorsched_detail_call *call, const char *name,
                                         bool is_used, colorsched_array *array,
                                         colorsched_error *error) {
  int32_t width = call->is_complex ? call->width / 2 : call->width;
  if (!array->data && !is_used)
    array->data = array; /* it must not pass for separate arrays */
  if (!array->data) {
    int32_t n_arrays = 0;
    while (n_arrays < COLORSCHED_MAX_SEPARATE && array->separate[n_arrays])
      n_arrays++;
    if (!n_arrays)
      return FAIL_NULL(error, name);
    if (n_arrays != width)
      return FAIL(error, COLORSCHED_ERROR_INVALID,
                  "`%s` has %d separate arrays, but the width is %d", name, n_arrays, width);
  }
  if (!array->component_stride)
    array->component_stride = 1;
  if (!array->stride)
    array->stride = array->data && array->component_stride == 1 ? width : 1;
  if (array->component_stride == COLORSCHED_BROADCAST)
    array->component_stride = 0;
  if (array->stride == COLORSCHED_BROADCAST)
    array->stride = 0;
  return call->is_complex ? count_in_parts(width, name, array, error) : COLORSCHED_OK;
}

colorsched_status resolve_values(const colorsched_detail_call *call, const colorsched_array *given,
                                 colorsched_array *values, colorsched_error *error) {
  if (!given)
    return FAIL_NULL(error, "values");
  *values = *given;
  TRY(resolve_strides(call, "values", call->sets.n_entries, values, error));
  if (values->element_stride == COLORSCHED_BROADCAST && !values->stride)
    values->element_stride = 0;
  if (values->element_stride && call->sets.start)
    return FAIL(error, COLORSCHED_ERROR_INVALID,
                "`values` has an element_stride, but the elements differ in arity");
  if (values->element_stride == values->stride * call->sets.max_arity)
    values->element_stride = 0;
  return COLORSCHED_OK;
}

colorsched_status resolve_rows(const colorsched_detail_call *call, const colorsched_array *given,
                               colorsched_array *rows, colorsched_error *error) {
  if (!given)
    return FAIL_NULL(error, "out");
  *rows = *given;
  if (rows->element_stride || broadcasts(rows))
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`out` has %s, which is for values",
                broadcasts(rows) ? "a broadcast" : "an element_stride");
  return resolve_strides(call, "out", call->sets.n_entries || call->n_cleared, rows, error);
}

typedef struct span {
  uintptr_t first;
  uintptr_t bytes;
} span;

/* Memory that surely belongs to the array, from its component `w` on. Others may lie between its
 * items. */
static span sure_span(const colorsched_detail_call *call, const colorsched_array *array,
                      int64_t n_items, int w) {
  int64_t size = (int64_t)colorsched_type_size(call->stored);
  bool is_packed = array->data && array->stride == call->width && array->component_stride == 1;
  int64_t n = array->element_stride ? 1
              : is_packed           ? n_items * call->width - w
              : array->stride == 1  ? n_items
                                    : 1;
  return (span){(uintptr_t)scalar_in(array, size, 0, w), (uintptr_t)(n * size)};
}

colorsched_status check_apart(const colorsched_detail_call *call, const colorsched_array *values,
                              int64_t n_values, const colorsched_array *rows, int64_t n_rows,
                              colorsched_error *error) {
  int most = (int)(sizeof rows->separate / sizeof *rows->separate);
  int n = !n_values || !n_rows ? 0 : call->width < most ? call->width : most;
  for (int pair = 0; pair < n * n; pair++) {
    span from = sure_span(call, values, n_values, pair / n);
    span to = sure_span(call, rows, n_rows, pair % n);
    if (to.first - from.first < from.bytes || from.first - to.first < to.bytes)
      return FAIL(error, COLORSCHED_ERROR_INVALID, "`values` and `out` overlap in memory");
  }
  return COLORSCHED_OK;
}
