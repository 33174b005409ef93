#include "example.h"

#include <stdarg.h>

typedef struct held {
  void (*release)(void *);
  void *resource;
  struct held *older;
} held;

static held *newest;
static int wrong_claims;

void stop(const char *file, int line, const char *why) {
  fprintf(stderr, "%s:%d: %s\n", file, line, why);
  exit(EXIT_FAILURE);
}

void expect(bool holds, const char *claim, ...) {
  fputs(holds ? "right: " : "WRONG: ", stdout);
  va_list arguments;
  va_start(arguments, claim);
  vprintf(claim, arguments);
  va_end(arguments);
  putchar('\n');
  wrong_claims += !holds;
}

static void *allocated(void *memory) {
  if (!memory)
    stop(__FILE__, __LINE__, "out of memory");
  return memory;
}

void release_at_finish(void (*release)(void *), void *resource) {
  held *next = allocated(malloc(sizeof *next));
  *next = (held){release, resource, newest};
  newest = next;
}

int finish(void) {
  while (newest) {
    held last = *newest;
    free(newest);
    newest = last.older;
    last.release(last.resource);
  }
  return wrong_claims ? EXIT_FAILURE : EXIT_SUCCESS;
}

void *zeros(int64_t count, size_t size) {
  void *memory = allocated(calloc((size_t)count, size));
  release_at_finish(free, memory);
  return memory;
}

int32_t random_below(int32_t bound) {
  static unsigned short state[3] = {1, 2, 3};
  return (int32_t)(erand48(state) * bound);
}

double largest_difference(const double *a, const double *b, int64_t n) {
  double largest = 0;
  for (int64_t i = 0; i < n; i++) {
    if (isnan(a[i] - b[i]))
      return NAN;
    largest = fmax(largest, fabs(a[i] - b[i]));
  }
  return largest;
}

bool same_bits(const void *a, const void *b, size_t bytes) { return memcmp(a, b, bytes) == 0; }

static void destroy_plan(void *plan) { colorsched_plan_destroy(plan); }

colorsched_plan *plan_with(const colorsched_sets *sets, const colorsched_plan_options *options) {
  colorsched_plan *plan;
  CHECK(colorsched_plan_create(sets, options, &plan, &error));
  release_at_finish(destroy_plan, plan);
  return plan;
}

colorsched_plan *plan_by(colorsched_sets sets, colorsched_method method) {
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = method;
  return plan_with(&sets, &options);
}

colorsched_schedule schedule_of(const colorsched_plan *plan) {
  colorsched_schedule schedule = colorsched_schedule_defaults();
  CHECK(colorsched_plan_schedule(plan, &schedule, &error));
  return schedule;
}
