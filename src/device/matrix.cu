// Assembling a matrix from element values in memory.
#include "backend/backend.h"
#include "colorsched/detail/matrix/sums.cuh"
#include "colorsched/detail/scalars.cuh"
#include "matrix/search.h"

using namespace colorsched::detail;

namespace {

template <class T> __device__ T of_lane(T value, int lane) {
  return __shfl_sync(whole_warp, value, lane);
}

// Each lane finds one strip, and then `1 << lane_bits` lanes at a time copy one.
template <int Planes, class T>
__device__ void copy_strips(const row_tile<T> &rows, int first, int count, int lane_bits) {
  const matrix_job &job = rows.job;
  int lane = static_cast<int>(threadIdx.x) % warp_threads;
  int down = Planes == 1 ? 1 : job.matrix.rows.block;
  int plane = job.matrix.tiles.plane;
  int own = first + min(lane, count - 1);
  colorsched_detail_strip mine = colorsched_detail_find_strip(&job, rows.entry(own));
  int offset = rows.offset(own);
  auto copy = [&](T *to, const void *array, int64_t scalar, bool is_there) {
    if (is_there)
      start_copy(to, static_cast<const T *>(array) + scalar * job.parts + rows.part);
    else
      *to = -0.0;
  };
#pragma unroll 1
  for (int a = 0; job.rhs && lane < count && a < down; a++)
    copy(shared_memory<T>() + a * plane + offset, job.batch.vectors, mine.in_vectors + a,
         mine.is_in_batch);
  int64_t start = mine.is_in_batch ? mine.in_matrices : -1;
#pragma unroll 1
  for (int done = 0; done < count; done += warp_threads >> lane_bits) {
    int strip = done + (lane >> lane_bits);
    colorsched_detail_strip its = mine;
    its.in_matrices = of_lane(start, strip);
    T *to = shared_memory<T>() + 1 + of_lane(offset, strip);
    if (job.matrix.term_start) {
      its.n_columns = of_lane(mine.n_columns, strip);
      its.row_step = of_lane(mine.row_step, strip);
      its.column_step = of_lane(mine.column_step, strip);
    }
#pragma unroll 1
    for (int j = lane & ((1 << lane_bits) - 1); strip < count && j < its.n_columns;
         j += 1 << lane_bits) {
      int64_t from = its.in_matrices + int64_t{j} * its.column_step;
#pragma unroll Planes
      for (int a = 0; a < down; a++)
        copy(to + a * plane + j, job.batch.matrices, from + a * its.row_step, its.in_matrices >= 0);
    }
  }
}

template <int Planes, class T>
__global__ void __launch_bounds__(block_threads)
    collect_tile(const __grid_constant__ matrix_job job, const tile_room room, int lane_bits) {
  row_tile<T> rows(job);
  if (colorsched_detail_is_idle(&job, &rows.tile))
    return;
  rows.load_tables(room);
  int warps = static_cast<int>(blockDim.x) / warp_threads;
  int each = (rows.tile.n_strips + warps - 1) / warps;
  int first = static_cast<int>(threadIdx.x) / warp_threads * each;
  int end = min(first + each, rows.tile.n_strips);
  for (; first < end; first += warp_threads)
    copy_strips<Planes>(rows, first, min(warp_threads, end - first), lane_bits);
  rows.template sum<Planes>(room);
}

template <class T> struct stored_term {
  template <class = void> using part = T;
  static constexpr int at_once = 4;

  __device__ T operator()(const matrix_job &job, colorsched_detail_term term,
                          const long_sum<T> &sum) const {
    return *static_cast<const T *>(scalar_of_term(&job, term, sum.a, sum.b, sum.part, sizeof(T)));
  }
};

template <class T> __global__ void clear_unwritten(const __grid_constant__ matrix_job job) {
  const colorsched_detail_placement &by = job.matrix.placement;
  int64_t each = int64_t{by.values_by[0]} * job.parts;
  int64_t i = int64_t{blockIdx.x} * block_threads + threadIdx.x;
  if (i < by.n_unwritten * each)
    static_cast<T *>(job.values)[by.unwritten[i / each] * each + i % each] = 0;
}

// A thread takes one row of an element matrix.
template <class T> __global__ void add_atomically(const __grid_constant__ matrix_job job) {
  const colorsched_detail_matrix &matrix = job.matrix;
  int64_t i = int64_t{blockIdx.x} * block_threads + threadIdx.x;
  int64_t entry = colorsched_detail_first_of(&matrix.rows, job.batch.first) + i / matrix.rows.block;
  if (entry >= colorsched_detail_first_of(&matrix.rows, job.batch.end))
    return;
  int a = static_cast<int>(i % matrix.rows.block);
  int element = colorsched_detail_element_of(&matrix, static_cast<int>(entry));
  for (int corner = -1; corner < colorsched_detail_arity_of(&matrix.columns, element); corner++) {
    colorsched_detail_term term{static_cast<int>(entry), corner};
    int target = target_of_term(&matrix, element, term);
    for (int b = 0; b < matrix.columns.block; b++)
      for (int part = 0; part < job.parts; part++)
        if (void *cell = colorsched_detail_cell(&job, target, a, b, part, sizeof(T)))
          add_exactly(static_cast<T *>(cell),
                      *static_cast<const T *>(scalar_of_term(&job, term, a, b, part, sizeof(T))));
  }
}

template <class T> void collect(matrix_launcher &launch, const matrix_job &job) {
  const colorsched_detail_side &columns = job.matrix.columns;
  int lane_bits = 0;
  while (lane_bits < 5 && 1 << lane_bits < columns.arity * columns.block)
    lane_bits++;
  launch.long_rows(stored_term<T>{});
  launch.tiles(job.matrix.rows.block == 1 ? collect_tile<1, T> : collect_tile<3, T>,
               getenv("THREADS") ? atoi(getenv("THREADS")) : 256, 0, lane_bits);
}

template <class T>
void take_step(matrix_launcher &launch, const matrix_job &job, matrix_step step) {
  const colorsched_detail_matrix &matrix = job.matrix;
  int64_t most_entries = std::min<int64_t>(
      matrix.n_entries, int64_t{job.batch.end - job.batch.first} * matrix.rows.arity);
  switch (step) {
  case CLEAR_UNWRITTEN:
    return launch(clear_unwritten<T>, {blocks_for(int64_t{matrix.placement.n_unwritten} *
                                                      matrix.placement.values_by[0] * job.parts,
                                                  block_threads)});
  case COLLECT:
    return collect<T>(launch, job);
  case ADD_ATOMICALLY:
    return launch(add_atomically<T>, {blocks_for(most_entries * matrix.rows.block, block_threads)});
  }
}

} // namespace

colorsched_status cuda_assemble(const matrix_job *job, matrix_step step, int /*threads*/,
                                void *stream, colorsched_error *error) {
  matrix_launcher launch(*job, stream, error);
  if (job->type == COLORSCHED_F64)
    take_step<double>(launch, *job, step);
  else
    take_step<float>(launch, *job, step);
  return launch.status();
}
