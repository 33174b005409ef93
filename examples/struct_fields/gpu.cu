// Whole fields need no schedule; bit-fields lose updates until the plan has a granule.
#include "../support/device.hpp"
#include "problem.h"

// A block has 32 records, and a warp for each field, so a record's four threads run side by side.
__global__ void count_unscheduled(whole_bytes *bytes, bit_fields *bits) {
  const int record = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int counter = record * FIELDS + static_cast<int>(threadIdx.y);
  count_in_bytes(bytes, counter);
  __syncthreads();
  count_in_bits(bits, counter);
}

int main() {
  skip_without_device();
  whole_bytes *bytes = device_zeros<whole_bytes>(N_RECORDS);
  bit_fields *bits = device_zeros<bit_fields>(N_RECORDS);
  count_unscheduled<<<N_RECORDS / 32, dim3(32, FIELDS)>>>(bytes, bits);
  expect(lost_in_bytes(to_host(bytes, N_RECORDS)) == 0,
         "8-, 16- and 32-bit fields lose nothing without a schedule");
  int lost = lost_in_bits(to_host(bits, N_RECORDS));
  expect(lost > 0, "bit-fields lose %d of %d updates", lost, N_COUNTERS * ROUNDS);

  bits = device_zeros<bit_fields>(N_RECORDS);
  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.granule = FIELDS;
  colorsched::plan plan(counter_sets(), options);
  auto code = [=] __device__(int counter, colorsched::thread_team) {
    count_in_bits(bits, counter);
  };
  plan.for_each(bits, code);
  expect(lost_in_bits(to_host(bits, N_RECORDS)) == 0,
         "bit-fields lose nothing with a granule of %d", FIELDS);
  return finish();
}
