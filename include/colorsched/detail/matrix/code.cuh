// Internal: the kernels that hold a matrix's element code. It stores its values for the library to
// add up, or runs again for each of its rows.
#ifndef COLORSCHED_DETAIL_MATRIX_CODE_CUH
#define COLORSCHED_DETAIL_MATRIX_CODE_CUH

#include "../signature.cuh"
#include "element.hpp"
#include "sums.cuh"

namespace colorsched::detail {

template <class Code> using values_of = typename view_of<Code>::values;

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
  using values = values_of<Code>;
  using T = typename values::part;
  constexpr int size = view_of<Code>::team::size();
  constexpr int threads = store_threads(size);
  unsigned place = job.batch.first + blockIdx.x * (threads / size) + threadIdx.x / size;
  if (place >= static_cast<unsigned>(job.batch.end))
    return;
  view_of<Code> add;
  run_element(job, static_cast<int>(place), code, add);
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
}

// Writes `down` rows from `first_row` on to the planes. All indices of `held` must be constants.
template <class Adder, class T>
__device__ __forceinline__ void keep_strip(const T *held, int first_row, int down, int n_columns,
                                           int part, T *strip, int plane) {
  using values = typename Adder::values;
  constexpr int few_rows = 4;
  auto scalar = [&](int row, int column) { // the vector is column -1
    const T *parts = held + (column < 0 ? values::n_matrix + row * values::parts
                                        : (row * Adder::columns + column) * values::parts);
    return part ? parts[values::parts - 1] : parts[0];
  };
  if constexpr (Adder::rows <= few_rows) { // choosing among them keeps the warp together
#pragma unroll 1
    for (int a = 0; a < down; a++)
#pragma unroll
      for (int column = -1; column < Adder::columns; column++) {
        T chosen = scalar(0, column);
#pragma unroll
        for (int row = 1; row < Adder::rows; row++)
          chosen = row == first_row + a ? scalar(row, column) : chosen;
        if (column < n_columns)
          strip[a * plane + 1 + column] = chosen;
      }
  } else {
#pragma unroll
    for (int row = 0; row < Adder::rows; row++)
      if (static_cast<unsigned>(row - first_row) < static_cast<unsigned>(down)) {
#pragma unroll
        for (int column = -1; column < Adder::columns; column++)
          if (column < n_columns)
            strip[(row - first_row) * plane + 1 + column] = scalar(row, column);
      }
  }
}

// A thread runs the element of a strip, and keeps only that strip.
template <class Code>
__global__ void __launch_bounds__(block_threads, resident_blocks<Code>(block_threads))
    recompute_tile(const __grid_constant__ matrix_job job, const tile_room room,
                   const __grid_constant__ Code code) {
  using Adder = view_of<Code>;
  using T = typename values_of<Code>::part;
  if constexpr (values_of<Code>::is_held) {
    const colorsched_detail_matrix &matrix = job.matrix;
    row_tile<T> rows(job);
    rows.load_tables(room);
#pragma unroll 1
    for (int strip = static_cast<int>(threadIdx.x); strip < rows.tile.n_strips;
         strip += static_cast<int>(blockDim.x)) {
      int entry = rows.entry(strip);
      int element = colorsched_detail_element_of(&matrix, entry);
      Adder add;
      code(int{element}, add);
      keep_strip<Adder>(access::cells(add).held,
                        (entry - colorsched_detail_first_of(&matrix.rows, element)) *
                            matrix.rows.block,
                        matrix.rows.block, colorsched_detail_size_of(&matrix.columns, element),
                        rows.part, shared_memory<T>() + rows.offset(strip), matrix.tiles.plane);
      access::cells(add).check(job, element);
    }
    if (matrix.rows.block == 1)
      rows.template sum<1>(room);
    else
      rows.template sum<3>(room);
  }
}

// For long rows, the element runs once for each scalar.
template <class Code> struct recomputed_term {
  template <class Own = Code> using part = typename values_of<Own>::part;
  static constexpr int at_once = 1;
  Code code;

  template <class T>
  __device__ T operator()(const matrix_job &job, colorsched_detail_term term,
                          const long_sum<T> &sum) const {
    using values = values_of<Code>;
    if constexpr (values::is_held) {
      const colorsched_detail_matrix &matrix = job.matrix;
      int element = colorsched_detail_element_of(&matrix, term.entry);
      int row =
          (term.entry - colorsched_detail_first_of(&matrix.rows, element)) * matrix.rows.block +
          sum.a;
      int column = term.corner * matrix.columns.block + sum.b;
      view_of<Code> add;
      code(int{element}, add);
      access::cells(add).check(job, element);
      int at = term.corner < 0 ? values::n_matrix + row * values::parts
                               : (row * view_of<Code>::columns + column) * values::parts;
      return access::cells(add).held[at + sum.part];
    } else {
      return 0; // never launched
    }
  }
};

template <class Code> struct code_on_gpu {
  const Code &code;
  int team_size;

  static colorsched_status store(const void *context, const matrix_job *job, int32_t first,
                                 int32_t end, void *stream, colorsched_error *error) {
    const auto &self = *static_cast<const code_on_gpu *>(context);
    int threads = store_threads(self.team_size);
    matrix_launcher launch(*job, stream, error);
    launch(store_elements<Code>, {blocks_for(end - first, threads / self.team_size), threads},
           self.code);
    return launch.status();
  }

  static colorsched_status recompute(const void *context, const matrix_job *job, void *stream,
                                     colorsched_error *error) {
    const auto &self = *static_cast<const code_on_gpu *>(context);
    int warps = static_cast<int>(blocks_for(job->matrix.tiles.most_strips, warp_threads));
    matrix_launcher launch(*job, stream, error);
    launch.long_rows(recomputed_term<Code>{self.code});
    launch.tiles(recompute_tile<Code>, std::clamp(warps * warp_threads, 64, block_threads),
                 self.code);
    return launch.status();
  }

  // Code that needs more registers takes longer to run again than its values take to store.
  static cudaError_t is_light(bool &light) {
    constexpr int most_registers = 128;
    constexpr size_t most_local_bytes = 64;
    int held = 0;
    cudaFuncAttributes kernel{};
    cudaError_t result = read_fact<typename own_code<Code>::type, fact::is_held>(held);
    if (result == cudaSuccess)
      result = cudaFuncGetAttributes(&kernel, recompute_tile<Code>);
    light = held && kernel.numRegs <= most_registers && kernel.localSizeBytes <= most_local_bytes;
    return result;
  }
};

template <bool MayRerun, class Code>
colorsched_status assemble_matrix(colorsched_matrix *matrix, const colorsched_assembly &into,
                                  const Code &code, cudaStream_t stream, colorsched_error *error) {
  using Own = typename own_code<Code>::type;
  int type = 0;
  int warps = 0;
  code_on_gpu<Code> own{code, 1};
  colorsched_detail_matrix_code described{&own, COLORSCHED_CUDA, COLORSCHED_F64, 0,
                                          0,    MayRerun,        own.store,      nullptr};
  cudaError_t read = read_fact<Own, fact::matrix_type>(type);
  read = read ? read : read_fact<Own, fact::team_warps>(warps);
  read = read ? read : read_fact<Own, fact::rows>(described.rows);
  read = read ? read : read_fact<Own, fact::columns>(described.columns);
  if constexpr (MayRerun) {
    bool light = false;
    read = read ? read : own.is_light(light);
    described.recompute = light ? own.recompute : nullptr;
  }
  if (colorsched_status status = check_cuda(read, "to load the element code", error))
    return status;
  described.type = static_cast<colorsched_type>(type);
  own.team_size = warps ? warps * warp_threads : 1;
  return colorsched_detail_assemble(COLORSCHED_DETAIL_VERSION, matrix, &into, &described, stream,
                                    error);
}

} // namespace colorsched::detail

#endif
