/* Linked into a copy of the command, between it and the library, to break what $FAULT names. The
 * scatter faults are for f64 on the CPU, and for sets whose first entry is row 0. */
#include "colorsched.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>

/* The linker's --wrap chooses these names. */
__typeof__(colorsched_scatter) real_scatter __asm__("__real_colorsched_scatter");
__typeof__(colorsched_scatter) faulty_scatter __asm__("__wrap_colorsched_scatter");
__typeof__(colorsched_for_each) real_for_each __asm__("__real_colorsched_for_each");
__typeof__(colorsched_for_each) faulty_for_each __asm__("__wrap_colorsched_for_each");
__typeof__(colorsched_file_write) real_write __asm__("__real_colorsched_file_write");
__typeof__(colorsched_file_write) faulty_write __asm__("__wrap_colorsched_file_write");

static bool fault_is(const char *name) {
  const char *fault = getenv("FAULT");
  return fault && !strcmp(fault, name);
}

colorsched_status faulty_scatter(colorsched_runner *runner, const void *values, void *out,
                                 void *stream, colorsched_error *error) {
  colorsched_status status = real_scatter(runner, values, out, stream, error);
  double *rows = out;
  double first = *(const double *)values;
  rows[0] += fault_is("doubled") ? first : fault_is("lost") || fault_is("misrouted") ? -first : 0;
  rows[1] += fault_is("misrouted") ? first : 0;
  return status;
}

colorsched_status faulty_for_each(colorsched_runner *runner, colorsched_batch_fn *update,
                                  void *context, colorsched_error *error) {
  if (fault_is("exclusive"))
    update(context, &(int32_t){1}, 1, 0);
  return real_for_each(runner, update, context, error);
}

typedef struct content {
  colorsched_writer *writer;
  void *context;
} content;

static int write_interrupted(void *context, FILE *file) {
  const content *what = context;
  fputs("the first bytes", file);
  fflush(file);
  raise(SIGTERM);
  return what->writer(what->context, file);
}

colorsched_status faulty_write(const char *path, colorsched_writer *writer, void *context,
                               colorsched_error *error) {
  if (fault_is("interrupt"))
    return real_write(path, write_interrupted, &(content){writer, context}, error);
  return real_write(path, writer, context, error);
}
