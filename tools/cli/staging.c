#include "staging.h"

/* Saturates, so that a size past all memory fails to allocate. */
static size_t bytes_of(int64_t count, size_t each) {
  size_t bytes = 0;
  return __builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX / 2 : bytes;
}

staging staging_for(const job *j, int64_t listed_entries) {
  const colorsched_runner_options *how = &j->request.running;
  size_t row_bytes = (size_t)how->width * colorsched_type_size(how->type);
  return (staging){.device = how->device,
                   .value_bytes = bytes_of(listed_entries, row_bytes),
                   .out_bytes = bytes_of(j->sets.n_rows, row_bytes)};
}

colorsched_status staging_allocate(staging *s, colorsched_error *error) {
  CHECK(colorsched_device_allocate(s->device, s->value_bytes, &s->values, error));
  return colorsched_device_allocate(s->device, s->out_bytes, &s->out, error);
}

void staging_free(staging *s) {
  colorsched_device_free(s->device, s->values);
  colorsched_device_free(s->device, s->out);
}

colorsched_status staging_scatter(const staging *s, colorsched_runner *runner, const void *values,
                                  void *out, colorsched_error *error) {
  CHECK(colorsched_device_copy(s->device, s->values, values, s->value_bytes, NULL, error));
  CHECK(colorsched_device_copy(s->device, s->out, out, s->out_bytes, NULL, error));
  CHECK(colorsched_scatter(runner, s->values, s->out, NULL, error));
  return colorsched_device_copy(s->device, out, s->out, s->out_bytes, NULL, error);
}
