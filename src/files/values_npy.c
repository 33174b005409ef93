/* Values in a .npy file. */
#include "npy.h"
#include "values.h"

#include <math.h>

typedef struct value_array {
  npy file;
  value_sink *sink;
  int64_t first; /* of the current element, in row-major order */
} value_array;

/* Returns whether the sink's type holds the number. */
static bool convert(const npy *file, const value_sink *sink, uint64_t bits, scalar *value) {
  colorsched_type type = sink->type;
  bool integer_wanted = sink_takes_integers(sink);
  int64_t integer = file->kind == 'i' ? bits_to_integer(bits, file->size) : (int64_t)bits;
  if (file->kind == 'f') {
    double real = bits_to_real(bits, file->size);
    value->real = real;
    if (!integer_wanted)
      return type == COLORSCHED_F64 || isinf(real) || !isinf((float)real);
    if (!(real >= -0x1p63 && real < 0x1p63) || real != floor(real))
      return false;
    integer = (int64_t)real;
  } else if (file->kind == 'u' && integer < 0) {
    value->real = type == COLORSCHED_F32 ? (float)bits : (double)bits;
    return !integer_wanted;
  }
  switch (type) {
  case COLORSCHED_F64:
    value->real = (double)integer;
    break;
  case COLORSCHED_F32:
    value->real = (float)integer;
    break;
  case COLORSCHED_I32:
  case COLORSCHED_I64:
    value->integer = integer;
    return type == COLORSCHED_I64 || (integer >= INT32_MIN && integer <= INT32_MAX);
  default:
    break;
  }
  return true;
}

static bool get_value(void *context, int64_t index, bool filler, scalar *value) {
  const value_array *values = context;
  const npy *file = &values->file;
  const value_sink *sink = values->sink;
  source *in = file->in;
  index += values->first;
  int64_t offset = npy_offset(file, index);
  uint64_t bits = decode_bits(in->next + offset, file->size, file->big_endian);
  if (filler) {
    double real = file->kind == 'f' ? bits_to_real(bits, file->size)
                                    : (double)bits_to_integer(bits, file->size);
    return real == 0 || real == -1 || isnan(real);
  }
  if (!convert(file, sink, bits, value)) {
    in->next += offset; /* for the message */
    source_fail(in, "value %" PRId64 ", of element %" PRId64 ", %s", index, sink->element,
                sink_takes_integers(sink) ? "is not a whole number that the type can hold"
                                          : "is too large for f32");
    in->next -= offset;
  }
  return false;
}

/* The right count is not enough: a transposed array has it too. */
static bool shape_fits(const npy *file, const value_sink *sink, int64_t n_entries) {
  if (file->count != n_entries * sink->width)
    return false;
  int64_t leading = 1;
  bool by_element = false;
  for (int axis = 0; axis < file->n_axes && file->count; axis++) {
    leading *= file->shape[axis];
    if (leading > 1 && !by_element && leading != file->count && leading != n_entries &&
        leading != sink->input->sets.n_elements && sink->input->sets.n_elements > 1)
      return false;
    by_element |= leading > 1;
  }
  return file->n_axes < 3 || sink->width == 1 || file->shape[file->n_axes - 1] == sink->width;
}

void read_npy_values(value_sink *sink) {
  source *in = sink->in;
  npy file = {.in = in};
  int64_t n = sink->input->sets.n_elements;
  npy_read_header(&file);
  if (in->status)
    return;
  bool padded = !shape_fits(&file, sink, sink->total);
  if (padded && !shape_fits(&file, sink, n * sink->widest)) {
    source_leave(in);
    source_fail(in,
                "the array has %" PRId64 " values, with %" PRId64 " along its first axis, but the "
                "sets take the shape (%" PRId64 ", %" PRId64 ") or (%" PRId64 ", %" PRId64
                ", %" PRId64 ")",
                file.count, file.shape[0], sink->total, sink->width, n, sink->widest, sink->width);
  }
  npy_load(&file);
  value_array values = {file, sink, 0};
  while (sink->element < n && !in->status) {
    int64_t count = (padded ? sink->widest : sink_arity(sink, sink->element)) * sink->width;
    sink_element(sink, count, get_value, &values);
    values.first += count;
  }
}
