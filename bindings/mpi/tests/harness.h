/* One program runs every test on every rank. Check is of no use here: a rank that left a test early
 * would strand the others. */
#ifndef MPI_TESTS_HARNESS_H
#define MPI_TESTS_HARNESS_H

#include "../../../examples/support/tets.h"

#include <colorsched_mpi.h>

#define REQUIRE(...) ((__VA_ARGS__) ? (void)0 : stop(__FILE__, __LINE__, "not so: " #__VA_ARGS__))

/* The call passes `&error`, which these declare. */
#define FAILS(call, status, words)                                                                 \
  do {                                                                                             \
    colorsched_error error;                                                                        \
    REQUIRE((call) == (status) && strstr(error.message, words));                                   \
  } while (0)
#define REFUSED(call, words) FAILS(call, COLORSCHED_ERROR_INVALID, words)

typedef struct world {
  MPI_Comm comm;
  int rank;
  int size;
  colorsched_device device;
} world;

static inline void destroy_plain_runner(void *runner) { colorsched_runner_destroy(runner); }

/* An ordinary runner for sums of one double per row. It lives until finish(). */
static inline colorsched_runner *plain_runner(colorsched_device device,
                                              const colorsched_plan *plan) {
  colorsched_runner_options how = colorsched_runner_defaults();
  how.device = device;
  colorsched_runner *runner;
  CHECK(colorsched_runner_create(plan, &how, &runner, &error));
  release_at_finish(destroy_plain_runner, runner);
  return runner;
}

/* A function of its arguments alone, so that every rank knows what every other holds. */
uint64_t mix(uint64_t seed, uint64_t a, uint64_t b);

/* Of many magnitudes, so that the order of a sum shows in its bits. */
double rough_real(uint64_t bits);

/* Spread over 63 bits, and alike in the low 32. */
static inline int64_t sparse_id(int64_t index) { return INT64_MAX - index * ((int64_t)1 << 32); }

/* Stages through the host on a GPU; on the CPU an odd `variant` takes the CUDA-aware path. */
colorsched_mpi_runner *mpi_runner(world here, const colorsched_plan *plan, const int64_t *ids,
                                  colorsched_runner_options how, int variant);
colorsched_mpi_runner_info described(const colorsched_mpi_runner *runner);

void *upload(world here, const void *host, size_t bytes);

/* Frees the device's copy too. */
void download(world here, void *host, void *on_device, size_t bytes);

/* How often this rank has called a collective of those that the library uses. */
extern long n_collectives;

void test_meshes(world here);
void test_random_holders(world here);
void test_failures(world here);
void test_overlap(world here);
void test_split(world here);
void test_quick(world here);
void test_order_free(world here);
void test_bounded(world here);
void test_options(world here);

#endif
