// Exclusive updates across any number of blocks, beside a correct lock per row.
#include "../support/device.hpp"
#include "problem.h"

static const int64_t *scheduled(const int32_t *row_of, int32_t *order) {
  int64_t *table = device_zeros<int64_t>(N_CELLS);
  colorsched::plan plan(row_of, N_UPDATES, 1, N_ROWS);
  auto code = [] __device__(int update, colorsched::rows<int64_t, 1, WIDTH> &mine) {
    int64_t row[WIDTH];
    for (int cell = 0; cell < WIDTH; cell++)
      row[cell] = mine(0, cell);
    stir(row, update);
    for (int cell = 0; cell < WIDTH; cell++)
      mine(0, cell) = row[cell];
  };
  plan.update(table, code);
  std::copy_n(plan.schedule().elements, N_UPDATES, order);
  return to_host(table, N_CELLS);
}

// The locks lie in global memory, and the fences order the row's loads and stores between taking
// and releasing one. Threads of one warp may wait for each other from sm_70 on.
__global__ void stir_locked(const int32_t *row_of, int64_t *table, int *locks, int32_t *log,
                            int *n_logged) {
  const int update = thread_number();
  if (update >= N_UPDATES)
    return;
  const int row = row_of[update];
  for (bool done = false; !done;) {
    done = atomicCAS(&locks[row], 0, 1) == 0;
    if (done) {
      __threadfence();
      stir(table + WIDTH * row, update);
      log[atomicAdd(n_logged, 1)] = update;
      __threadfence();
      atomicExch(&locks[row], 0);
    }
  }
}

static const int64_t *with_locks(const int32_t *row_of, int32_t *order) {
  int64_t *table = device_zeros<int64_t>(N_CELLS);
  int32_t *log = device_zeros<int32_t>(N_UPDATES);
  const int32_t *rows_on_gpu = to_device(row_of, N_UPDATES);
  int *locks = device_zeros<int>(N_ROWS);
  int *n_logged = device_zeros<int>(1);
  stir_locked<<<blocks_for(N_UPDATES), block_size>>>(rows_on_gpu, table, locks, log, n_logged);
  std::copy_n(to_host(log, N_UPDATES), N_UPDATES, order);
  return to_host(table, N_CELLS);
}

int main() {
  skip_without_device();
  compare(scheduled, with_locks);
  return finish();
}
