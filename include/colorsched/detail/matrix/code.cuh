// Internal: a matrix's element code on a GPU. It stores its values, for the library to add up.
#ifndef COLORSCHED_DETAIL_MATRIX_CODE_CUH
#define COLORSCHED_DETAIL_MATRIX_CODE_CUH

#include "../signature.cuh"
#include "recompute.cuh"

namespace colorsched::detail {

__host__ __device__ constexpr int store_threads(int team_size) {
  return team_size > warp_threads ? team_size : 128;
}

// The lanes swap the scalars from First on, a few at a time, so that neighboring lanes store
// neighboring ones. Each element has Count, and there are `n_lanes` of them.
template <int First, int Count, int Done = 0, class T>
__device__ __forceinline__ void store_as_warp(const T *held, T *of_warp, int n_lanes, T *room) {
  constexpr int most = 128 / sizeof(T);
  constexpr int now = Count - Done < most ? Count - Done : most;
  unsigned lanes = whole_warp >> (warp_threads - n_lanes);
  int lane = static_cast<int>(threadIdx.x) % warp_threads;
  __syncwarp(lanes);
#pragma unroll
  for (int i = 0; i < now; i++)
    room[lane * (now | 1) + i] = held[First + Done + i];
  __syncwarp(lanes);
  auto store = [&](unsigned i) {
    of_warp[i / now * Count + Done + i % now] = room[i / now * (now | 1) + i % now];
  };
  if (n_lanes == warp_threads) {
#pragma unroll
    for (int round = 0; round < now; round++)
      store(round * warp_threads + lane);
  } else {
#pragma unroll 1
    for (int round = 0; round < now; round++)
      store(round * n_lanes + lane);
  }
  if constexpr (Done + now < Count)
    store_as_warp<First, Count, Done + now>(held, of_warp, n_lanes, room);
}

template <class Code>
__global__ void
#ifdef __CUDA_ARCH__
__launch_bounds__(store_threads(view_of<Code>::team::size()),
                  resident_blocks<Code>(store_threads(view_of<Code>::team::size())))
#endif
    store_elements(const __grid_constant__ matrix_job job, const __grid_constant__ Code code) {
  using values = typename view_of<Code>::values;
  using T = typename values::part;
  constexpr int size = view_of<Code>::team::size();
  constexpr int threads = store_threads(size);
  unsigned place = job.batch.first + blockIdx.x * (threads / size) + threadIdx.x / size;
  if (place >= static_cast<unsigned>(job.batch.end))
    return;
  view_of<Code> add;
  int element = run_element(job, static_cast<int>(place), code, add);
  if constexpr (values::is_held) {
    __shared__ T rooms[threads / warp_threads][warp_threads * (128 / sizeof(T) + 1)];
    const values &mine = access::cells(add);
    int lane = static_cast<int>(threadIdx.x) % warp_threads;
    int n_lanes = min(warp_threads, job.batch.end - (static_cast<int>(place) - lane));
    T *room = rooms[threadIdx.x / warp_threads];
    store_as_warp<0, values::n_matrix>(mine.held, mine.matrix - lane * values::n_matrix, n_lanes,
                                       room);
    if (job.rhs)
      store_as_warp<values::n_matrix, values::n_vector>(
          mine.held, mine.vector - lane * values::n_vector, n_lanes, room);
  }
  access::cells(add).check(job, element);
}

template <class Code> struct code_on_gpu {
  const Code &code;
  int team_size;
  bool has_few_scalars;

  static colorsched_status store(const void *context, const matrix_job *job, int32_t first,
                                 int32_t end, void *stream, colorsched_error *error) {
    const auto &self = *static_cast<const code_on_gpu *>(context);
    int threads = store_threads(self.team_size);
    matrix_launcher launch(*job, stream, error);
    launch(store_elements<Code>, {blocks_for(end - first, threads / self.team_size), threads},
           self.code);
    return launch.status();
  }

  template <int Block>
  static colorsched_status recompute(const void *context, const matrix_job *job, void *stream,
                                     colorsched_error *error) {
    const auto &self = *static_cast<const code_on_gpu *>(context);
    matrix_launcher launch(*job, stream, error);
    recompute_rows<Block>(launch, job->matrix, self.code, self.has_few_scalars);
    return launch.status();
  }
};

template <int RerunBlock, class Code>
colorsched_status assemble_matrix(colorsched_matrix *matrix, const colorsched_assembly &into,
                                  const Code &code, cudaStream_t stream, colorsched_error *error) {
  using Own = typename own_code<Code>::type;
  int type = 0;
  int warps = 0;
  code_on_gpu<Code> own{code, 1, false};
  colorsched_detail_matrix_code described{&own, COLORSCHED_CUDA, COLORSCHED_F64, 0,
                                          0,    RerunBlock,      own.store,      nullptr};
  cudaError_t read = read_fact<Own, fact::matrix_type>(type);
  read = read ? read : read_fact<Own, fact::team_warps>(warps);
  read = read ? read : read_fact<Own, fact::rows>(described.rows);
  read = read ? read : read_fact<Own, fact::columns>(described.columns);
  if constexpr (RerunBlock > 0) {
    int is_held = 0;
    bool light = false;
    read = read ? read : read_fact<Own, fact::is_held>(is_held);
    read = read ? read : is_light<Code, RerunBlock>(light);
    if (light && is_held && described.rows >= RerunBlock &&
        described.rows / RerunBlock <= most_rerun_corners)
      described.recompute = own.template recompute<RerunBlock>;
    own.has_few_scalars = described.rows * described.columns <= few_scalars;
  }
  if (read != cudaSuccess)
    return check_cuda(read, "to load the element code", error);
  described.type = static_cast<colorsched_type>(type);
  own.team_size = warps ? warps * warp_threads : 1;
  return colorsched_detail_assemble(COLORSCHED_DETAIL_VERSION, matrix, &into, &described, stream,
                                    error);
}

} // namespace colorsched::detail

#endif
