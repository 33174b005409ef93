// Whole fields need no schedule; bit-fields lose updates until the plan has a granule.
#include "../support/gpu.cuh"
#include "problem.h"

// A block has 32 records, and a warp for each field, so a record's four threads run side by side.
__global__ void count_unscheduled(whole_bytes *bytes, bit_fields *bits) {
  const int record = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int counter = record * FIELDS + static_cast<int>(threadIdx.y);
  count_in_bytes(bytes, counter);
  __syncthreads();
  count_in_bits(bits, counter);
}

static void count_scheduled(colorsched_runner *runner, bit_fields *bits) {
  auto code = [=] __device__(int counter, colorsched::thread_team) {
    count_in_bits(bits, counter);
  };
  CHECK(colorsched::for_each(runner, code, nullptr, &error));
}

int main() {
  skip_without_gpu();
  whole_bytes *bytes = gpu_zeros<whole_bytes>(N_RECORDS);
  bit_fields *bits = gpu_zeros<bit_fields>(N_RECORDS);
  count_unscheduled<<<N_RECORDS / 32, dim3(32, FIELDS)>>>(bytes, bits);
  CHECK_CUDA(cudaGetLastError());
  expect(lost_in_bytes(to_host(bytes, N_RECORDS)) == 0,
         "8-, 16- and 32-bit fields lose nothing without a schedule");
  int lost = lost_in_bits(to_host(bits, N_RECORDS));
  expect(lost > 0, "bit-fields lose %d of %d updates", lost, N_COUNTERS * ROUNDS);

  bits = gpu_zeros<bit_fields>(N_RECORDS);
  count_scheduled(runner_on(COLORSCHED_CUDA, plan_by_word(counter_sets()), COLORSCHED_I32, 1),
                  bits);
  expect(lost_in_bits(to_host(bits, N_RECORDS)) == 0,
         "bit-fields lose nothing with a granule of %d", FIELDS);
  return finish();
}
