/* mpiexec -n N mpi_test [--device cpu|cuda]; exits with 77 if the device is missing. */
#include "harness.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t mix(uint64_t seed, uint64_t a, uint64_t b) {
  const uint64_t words[2] = {a, b};
  return XXH64(words, sizeof words, seed);
}

double rough_real(uint64_t bits) {
  return ldexp((double)(bits >> 11) - 0x1p52, (int)(bits % 16) - 60);
}

colorsched_mpi_runner *mpi_runner(world here, const colorsched_plan *plan, const int64_t *ids,
                                  colorsched_runner_options how, int variant) {
  colorsched_mpi_options options = colorsched_mpi_options_defaults();
  options.cuda_aware = here.device == COLORSCHED_CPU && variant % 2;
  options.private_rows = 1;
  how.device = here.device;
  colorsched_mpi_runner *runner;
  CHECK(colorsched_mpi_runner_create(here.comm, plan, ids, &how, &options, &runner, &error));
  return runner;
}

colorsched_mpi_runner_info described(const colorsched_mpi_runner *runner) {
  colorsched_mpi_runner_info info = colorsched_mpi_runner_info_defaults();
  CHECK(colorsched_mpi_runner_describe(runner, &info, &error));
  return info;
}

void *upload(world here, const void *host, size_t bytes) {
  void *on_device;
  CHECK(colorsched_device_allocate(here.device, bytes, &on_device, &error));
  CHECK(colorsched_device_copy(here.device, on_device, host, bytes, NULL, &error));
  return on_device;
}

void download(world here, void *host, void *on_device, size_t bytes) {
  CHECK(colorsched_device_copy(here.device, host, on_device, bytes, NULL, &error));
  colorsched_device_free(here.device, on_device);
}

static int run_tests(colorsched_device device) {
  /* In reverse order, so that a use of MPI_COMM_WORLD in the library would show. */
  world here = {.device = device};
  MPI_Comm_rank(MPI_COMM_WORLD, &here.rank);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -here.rank, &here.comm);
  MPI_Comm_rank(here.comm, &here.rank);
  MPI_Comm_size(here.comm, &here.size);

  char name[256];
  colorsched_error error;
  colorsched_status missing = colorsched_mpi_agree(
      here.comm, colorsched_device_query(device, name, sizeof name, &error), &error);
  if (!missing) {
    test_meshes(here);
    test_random_holders(here);
    test_failures(here);
    test_split(here);
    test_quick(here);
    test_overlap(here);
    test_order_free(here);
    test_bounded(here);
    test_options(here);
  }
  MPI_Barrier(here.comm);
  if (here.rank == 0)
    printf("%s, -n %d: %s\n", missing ? "skipped" : "passed", here.size,
           missing ? error.message : name);
  MPI_Comm_free(&here.comm);
  return missing ? 77 : finish();
}

int main(int argc, char **argv) {
  const char *device = argc == 1 ? "cpu" : argc == 3 && !strcmp(argv[1], "--device") ? argv[2] : "";
  REQUIRE(!strcmp(device, "cpu") || !strcmp(device, "cuda"));
  REQUIRE(colorsched_mpi_agree(MPI_COMM_WORLD, COLORSCHED_OK, NULL) == COLORSCHED_ERROR_INVALID);
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = run_tests(strcmp(device, "cuda") ? COLORSCHED_CPU : COLORSCHED_CUDA);
  MPI_Finalize();
  return status;
}
