// Rounding an array to a bound's ticks on a GPU.
#include "colorsched/detail/launch.cuh"
#include "order_free/jobs.h"
#include "order_free/ticks.h"

#include <algorithm>

namespace colorsched::detail {
namespace {

constexpr int in_flight = 4;
constexpr int block_rows = in_flight * block_threads;
constexpr int64_t most_blocks = 1 << 20;

// A scalar that is right already is only read.
__global__ void __launch_bounds__(block_threads)
    round_rows(const __grid_constant__ rounding_job job) {
  for (int64_t first = blockIdx.x * block_rows + threadIdx.x; first < job.n_rows;
       first += gridDim.x * block_rows)
    for (int w = 0; w < job.width; w++) {
      double *scalars[in_flight];
      double values[in_flight];
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        scalars[j] = first + j * block_threads < job.n_rows
                         ? scalar_to_round(&job, first + j * block_threads, w)
                         : nullptr;
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        values[j] = scalars[j] ? *scalars[j] : 0;
#pragma unroll
      for (int j = 0; j < in_flight; j++)
        if (double rounded = rounded_scalar(&job, values[j]);
            bits_of(rounded) != bits_of(values[j]))
          *scalars[j] = rounded;
    }
}

} // namespace
} // namespace colorsched::detail

colorsched_status cuda_round(const rounding_job *job, void *stream, colorsched_error *error) {
  using namespace colorsched::detail;
  const colorsched_detail_call no_runner{};
  launcher launch(no_runner, static_cast<cudaStream_t>(stream), error);
  launch(round_rows, {blocks_for(std::min(job->n_rows, most_blocks * block_rows), block_rows)},
         *job);
  return launch.status();
}
