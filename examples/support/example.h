/* What the examples share, in C and CUDA. All that these helpers return lives until finish(). */
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include <colorsched.h>

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

/* Marks element code that the CPU and the GPU both run. */
#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif

#define PI 3.14159265358979323846

/* Ends the program if a library call fails. The call passes `&error`, which this declares. */
#define CHECK(...)                                                                                 \
  do {                                                                                             \
    colorsched_error error;                                                                        \
    if (__VA_ARGS__)                                                                               \
      stop(__FILE__, __LINE__, error.message);                                                     \
  } while (0)

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((noreturn)) void stop(const char *file, int line, const char *why);

/* Prints a claim, and whether it holds. */
__attribute__((format(printf, 2, 3))) void expect(bool holds, const char *claim, ...);

/* Releases everything, and returns the exit status: 0 if every claim held. */
int finish(void);
void release_at_finish(void (*release)(void *), void *resource);

__attribute__((returns_nonnull)) void *zeros(int64_t count, size_t size);

/* The same sequence in every run. */
int32_t random_below(int32_t bound);

/* NaN if either array holds one. */
double largest_difference(const double *a, const double *b, int64_t n);
bool same_bits(const void *a, const void *b, size_t bytes);

/* Shorthands for colorsched_plan_create, which laplace/ spells out. */
colorsched_plan *plan_with(const colorsched_sets *sets, const colorsched_plan_options *options);
colorsched_plan *plan_by(colorsched_sets sets, colorsched_method method);

/* Its `elements` are in an order in which a serial loop does just what exclusive updates do. */
colorsched_schedule schedule_of(const colorsched_plan *plan);

#ifdef __cplusplus
}
#endif

#endif
