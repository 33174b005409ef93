// Rounding an array to a bound's ticks on a GPU.
#include "colorsched/detail/launch.cuh"
#include "order_free/jobs.h"
#include "order_free/ticks.h"

#include <algorithm>

namespace colorsched::detail {
namespace {

constexpr int64_t most_blocks = 1 << 20;

// Most sums are whole ticks already, and are only read.
__global__ void __launch_bounds__(block_threads)
    round_rows(const __grid_constant__ rounding_job job) {
  for (int64_t place = blockIdx.x * block_threads + threadIdx.x; place < job.n_rows;
       place += gridDim.x * block_threads)
    for (int w = 0; w < job.width; w++)
      if (double *scalar = scalar_to_round(&job, place, w)) {
        double value = *scalar;
        if (double rounded = rounded_scalar(&job, value); bits_of(rounded) != bits_of(value))
          *scalar = rounded;
      }
}

} // namespace
} // namespace colorsched::detail

colorsched_status cuda_round(const rounding_job *job, void *stream, colorsched_error *error) {
  using namespace colorsched::detail;
  const colorsched_detail_call no_runner{};
  launcher launch(no_runner, static_cast<cudaStream_t>(stream), error);
  launch(round_rows,
         {blocks_for(std::min(job->n_rows, most_blocks * block_threads), block_threads)}, *job);
  return launch.status();
}
