#include "values.h"

#include "keys.h"
#include "npy.h"
#include "support/error.h"
#include "support/numbers.h"

int64_t sink_arity(const value_sink *sink, int64_t element) {
  const int32_t *offsets = sink->input->sets.offsets;
  return offsets ? offsets[element + 1] - offsets[element] : sink->arity;
}

int64_t sink_pads(const value_sink *sink) {
  const array *padding = &sink->input->padding;
  int64_t end = sink->first_pad;
  while (end < padding->count && key_high(((int64_t *)padding->data)[end]) == sink->element)
    end++;
  return end - sink->first_pad;
}

static void store(value_sink *sink, scalar value) {
  int64_t at = sink->n_stored++;
  switch (sink->type) {
  case COLORSCHED_F64:
    ((double *)sink->values)[at] = value.real;
    break;
  case COLORSCHED_F32:
    ((float *)sink->values)[at] = (float)value.real;
    break;
  case COLORSCHED_I32:
    ((int32_t *)sink->values)[at] = (int32_t)value.integer;
    break;
  case COLORSCHED_I64:
    ((int64_t *)sink->values)[at] = value.integer;
    break;
  default:
    break;
  }
}

static void fail_count(const value_sink *sink, int64_t count, int64_t arity) {
  source_fail(sink->in,
              "element %" PRId64 " lists %" PRId64 " rows, so at width %" PRId64
              " it takes %" PRId64 " values, but it has %" PRId64 "%s",
              sink->element, arity, sink->width, arity * sink->width, count,
              count > arity * sink->width && !sink->in->binary
                  ? " (a decimal comma, or a column that numbers the lines, would add some)"
                  : "");
}

void sink_element(value_sink *sink, int64_t count, value_getter *get, void *context) {
  int64_t arity = sink_arity(sink, sink->element);
  int64_t pads = sink_pads(sink);
  int64_t places = count / sink->width;
  const int64_t *padding = sink->input->padding.data;
  int64_t pad = sink->first_pad;
  sink->first_pad += pads;
  if (places < arity + pads) {
    pad += pads;
    pads = 0;
  }
  if (count % sink->width || (places != arity + pads && places != sink->widest) || places < arity)
    fail_count(sink, count, arity);
  for (int64_t place = 0; place < places && !sink->in->status; place++) {
    if (pad < sink->first_pad && key_low(padding[pad]) == place) {
      pad++;
      continue;
    }
    bool filler = place >= arity + pads;
    for (int64_t i = place * sink->width; i < (place + 1) * sink->width; i++) {
      scalar value = {0};
      bool fills = get(context, i, filler, &value);
      if (!filler)
        store(sink, value);
      else if (!fills)
        fail_count(sink, count, arity);
    }
  }
  sink->element++;
}

static bool measure(value_sink *sink) {
  const colorsched_sets *sets = &sink->input->sets;
  sink->arity = sets->grid_dims ? 1 : sets->arity;
  for (int axis = 0; axis < sets->grid_dims; axis++)
    if (sets->extent[axis] < 1 ||
        __builtin_mul_overflow(sink->arity, sets->extent[axis], &sink->arity))
      return false;
  for (value_sink walk = *sink; walk.element < sets->n_elements; walk.element++) {
    int64_t arity = sink_arity(sink, walk.element);
    int64_t pads = sink_pads(&walk);
    walk.first_pad += pads;
    sink->widest = max64(sink->widest, arity + pads);
    if (__builtin_add_overflow(sink->total, arity, &sink->total))
      return false;
  }
  int64_t most = 0;
  return !__builtin_mul_overflow(sink->widest, sets->n_elements, &most) &&
         !__builtin_mul_overflow(most, sink->width, &most) && most < INT64_MAX / 16;
}

colorsched_status colorsched_input_read_values(const colorsched_input *input, const char *path,
                                               colorsched_type type, int64_t width, void *values,
                                               colorsched_error *error) {
  if (!input || !path)
    return FAIL_NULL(error, input ? "path" : "input");
  if ((unsigned)type > COLORSCHED_COMPLEX_F32)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`type` %d is no colorsched_type", (int)type);
  if (type > COLORSCHED_I64)
    return FAIL(error, COLORSCHED_ERROR_UNSUPPORTED, "values are read as f64, f32, i32 or i64");
  if (width < 1)
    return FAIL(error, COLORSCHED_ERROR_INVALID, "`width` is %" PRId64 ", not 1 or more", width);
  source in;
  value_sink sink = {.in = &in, .input = input, .type = type, .width = width, .values = values};
  if (!measure(&sink))
    return FAIL(error, COLORSCHED_ERROR_LIMIT,
                "%s: the number of values cannot be counted: check `width` and the boxes' extent",
                path);
  if (!values && sink.total)
    return FAIL_NULL(error, "values");
  source_open(&in, path, (notes *)&input->warnings, error);
  (starts_as_npy(&in) ? read_npy_values : read_text_values)(&sink);
  return source_close(&in);
}
