/* Write sets in a .npy file: an element per line of the array, or per number if it is flat. */
#include "formats.h"
#include "npy.h"

#include <math.h>

static int64_t row_at(const npy *file, const char *bytes) {
  uint64_t bits = decode_bits(bytes, file->size, file->big_endian);
  if (file->kind == 'i')
    return bits_to_integer(bits, file->size);
  if (file->kind == 'u' && bits > INT64_MAX)
    source_refuse(file->in, COLORSCHED_ERROR_LIMIT, "%" PRIu64 " is past the limit of 2^63 - 1",
                  bits);
  if (file->kind == 'u')
    return (int64_t)(bits & INT64_MAX);
  double real = bits_to_real(bits, file->size);
  if (real == floor(real) && fabs(real) < (file->size == 4 ? 0x1p24 : 0x1p53))
    return (int64_t)real;
  if (!isnan(real))
    source_fail(file->in, "expected a row, found %g, which is no exact whole number", real);
  return -1;
}

void read_npy_sets(builder *mesh) {
  source *in = mesh->in;
  npy file = {.in = in};
  npy_read_header(&file);
  int64_t width = file.n_axes == 2 ? file.shape[1] : 1;
  source_leave(in);
  if (file.n_axes < 1 || file.n_axes > 2 || (file.shape[0] && !file.count) || file.kind == 'b')
    source_fail(in,
                "write sets are an array of integers, of shape (elements, rows) or (elements,)");
  within_limit(in, file.count, "entries");
  in->binary = true;
  npy_load(&file);
  char *data = in->next;
  for (int64_t element = 0; element < file.shape[0] && !in->status; element++) {
    int64_t place = 0;
    for (int64_t column = 0; column < width; column++) {
      in->next = data + npy_offset(&file, element * width + column); /* for messages */
      if (column_is_chosen(&mesh->columns, column))
        builder_row_or_padding(mesh, row_at(&file, in->next), place++);
    }
    if (!place)
      source_fail(in, "the array ends after column %" PRId64 ", before the chosen ones", width);
    builder_element(mesh, element, SHAPE_NONE);
    builder_watch_padding(mesh);
  }
  source_leave(in);
  builder_doubt_padding(mesh);
}
