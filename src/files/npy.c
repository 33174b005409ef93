#include "npy.h"

#include "support/numbers.h"

enum { MAX_HEADER = 10000 };

/* What follows `key` in the header's dictionary; empty if it is missing. */
static char *value_of(char *header, const char *key) {
  char *at = strstr(header, key);
  at = at ? strchr(at, ':') : NULL;
  return at ? at + 1 + strspn(at + 1, " ") : "";
}

static void parse_type(npy *file, char *text) {
  word type = {text + (*text != 0), 0};
  type.length = (int)strcspn(type.text, "'\"");
  if (type.length != 3 || !strchr("<>|", *type.text) || type.text[1] < 'a' ||
      !word_among((word){type.text + 1, 2}, "f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1")) {
    source_refuse(file->in, COLORSCHED_ERROR_UNSUPPORTED,
                  "the dtype \"%.*s\" is not read: save float32, float64 or integers", SHOWN(type));
    return;
  }
  file->big_endian = *type.text == '>';
  file->kind = type.text[1];
  file->size = type.text[2] - '0';
}

static void parse_shape(npy *file, char *at) {
  bool sound = *at == '(';
  file->count = 1;
  for (at += strspn(at, "( "); sound && is_digit(*at); at += strspn(at, "L, ")) {
    int64_t length = 0;
    at = scan_digits(at, &length);
    sound = file->n_axes < MAX_AXES && !is_digit(*at) &&
            !__builtin_mul_overflow(file->count, length, &file->count);
    if (sound)
      file->shape[file->n_axes++] = length;
  }
  if (!sound || *at != ')')
    source_fail(file->in, "the .npy header has no usable shape of up to %d axes", MAX_AXES);
}

void npy_read_header(npy *file) {
  source *in = file->in;
  if (!starts_as_npy(in))
    source_fail(in, "this is no NumPy .npy file");
  in->binary = true;
  source_skip(in, sizeof NPY_MAGIC - 1);
  int64_t version = take_stored_integer(in, 1, "a .npy version", 1, 3);
  source_skip(in, 1);
  int64_t length = take_stored_integer(in, version > 1 ? 4 : 2, "a header length", 0, MAX_HEADER);
  char header[MAX_HEADER + 1] = "";
  if (source_has(in, length))
    memcpy(header, in->next, (size_t)length);
  source_skip(in, length);
  parse_type(file, value_of(header, "descr"));
  parse_shape(file, value_of(header, "shape"));
  file->fortran_order = *value_of(header, "fortran_order") == 'T';
}

void npy_load(const npy *file) {
  int64_t bytes = min64(file->count, INT64_MAX / 8) * file->size;
  if (!source_has(file->in, bytes))
    source_skip(file->in, bytes);
}

int64_t npy_offset(const npy *file, int64_t index) {
  if (!file->fortran_order)
    return index * file->size;
  int64_t stored = 0;
  for (int axis = file->n_axes - 1; axis >= 0; axis--) {
    stored = stored * file->shape[axis] + index % file->shape[axis];
    index /= file->shape[axis];
  }
  return stored * file->size;
}
