// Assembling a matrix from element values in memory.
#include "backend/backend.h"
#include "colorsched/detail/matrix/sums.cuh"
#include "colorsched/detail/scalars.cuh"
#include "matrix/search.h"

using namespace colorsched::detail;

namespace {

// On a multiprocessor. Those of sm_75 hold only 1,024 threads.
#if __CUDA_ARCH__ == 750
constexpr int collecting_blocks = 4;
#else
constexpr int collecting_blocks = 6;
#endif

template <class T> __device__ T of_lane(T value, int lane) {
  return __shfl_sync(whole_warp, value, lane);
}

// Each lane finds one strip, and then `1 << lane_bits` lanes at a time copy one.
template <int Planes, class T>
__device__ void copy_as_warp(const row_tile<T> &rows, int first, int count, int lane_bits) {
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

// Where each entry's strip follows the last, a thread takes the same scalar of one strip after
// another.
struct even_strips {
  unsigned scalars; // in each
  unsigned n_columns;
  unsigned at_a_time;              // strips that a block takes
  unsigned first_entry, n_entries; // of the batch
};

template <class T>
__device__ void copy_scalars(const row_tile<T> &rows, const even_strips &all, int first, int step,
                             const T *from, unsigned scalars, int place) {
  constexpr int at_once = 8;
  auto to = shared_cell<T>::at(shared_memory<T>() + first * rows.room.pitch + place);
  int to_step = static_cast<int>(opaque(step * rows.room.pitch));
  unsigned bytes = opaque(scalars * rows.job.parts * unsigned{sizeof(T)});
  const char *start = opaque(reinterpret_cast<const char *>(from + rows.part));
  const int32_t *entries = rows.job.matrix.tiles.entries + rows.tile.first_strip + first;
#pragma unroll 1
  for (int left = rows.tile.n_strips - first; left > 0;
       left -= at_once * step, entries += at_once * step) {
    unsigned own[at_once];
#pragma unroll
    for (int i = 0; i < at_once; i++) // the table has some to spare
      own[i] = entries[i * step] - all.first_entry;
#pragma unroll
    for (int i = 0; i < at_once; i++, to = to + to_step) {
      to.store_if(i * step < left && own[i] >= all.n_entries, -0.0);
      to.copy_if(i * step < left && own[i] < all.n_entries,
                 reinterpret_cast<const T *>(start + size_t{own[i]} * bytes));
    }
  }
}

template <int Planes, class T>
__device__ void copy_strips(const row_tile<T> &rows, const even_strips &all) {
  const matrix_job &job = rows.job;
  unsigned first = threadIdx.x / all.scalars;
  unsigned scalar = threadIdx.x % all.scalars;
  unsigned row = Planes == 1 ? 0 : scalar / all.n_columns;
  if (first < all.at_a_time)
    copy_scalars(rows, all, static_cast<int>(first), static_cast<int>(all.at_a_time),
                 static_cast<const T *>(job.batch.matrices) + scalar * job.parts, all.scalars,
                 static_cast<int>(row * (job.matrix.tiles.plane - all.n_columns) + scalar + 1));
  unsigned down = Planes == 1 ? 1 : job.matrix.rows.block;
  rows.each_item(job.rhs ? rows.tile.n_strips * static_cast<int>(down) : 0, [&](unsigned i) {
    unsigned own = rows.entry(static_cast<int>(i / down)) - all.first_entry;
    auto to = shared_cell<T>::at(shared_memory<T>() + i / down * rows.room.pitch +
                                 i % down * job.matrix.tiles.plane);
    to.store_if(own >= all.n_entries, -0.0);
    to.copy_if(own < all.n_entries, static_cast<const T *>(job.batch.vectors) +
                                        (own * size_t{down} + i % down) * job.parts + rows.part);
  });
}

template <int Planes, class T> __device__ void copy_strips(const row_tile<T> &rows, int lane_bits) {
  int warps = static_cast<int>(blockDim.x) / warp_threads;
  int each = (rows.tile.n_strips + warps - 1) / warps;
  int first = static_cast<int>(threadIdx.x) / warp_threads * each;
  int end = min(first + each, rows.tile.n_strips);
  for (; first < end; first += warp_threads)
    copy_as_warp<Planes>(rows, first, min(warp_threads, end - first), lane_bits);
}

template <int Planes, class T, class Form>
__global__ void __launch_bounds__(block_threads, Planes == 1 ? collecting_blocks : 4)
    collect_tile(const __grid_constant__ matrix_job job, const __grid_constant__ tile_room room,
                 const __grid_constant__ Form form) {
  row_tile<T> rows(job, room);
  if (job.add && colorsched_detail_is_idle(&job, &rows.tile))
    return;
  rows.load_table();
  copy_strips<Planes>(rows, form);
  rows.template sum<Planes, false>();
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

template <int Planes, class T> void collect(matrix_launcher &launch, const matrix_job &job) {
  const colorsched_detail_matrix &matrix = job.matrix;
  const colorsched_detail_batch &batch = job.batch;
  constexpr int threads = block_threads;
  const shape size{1, threads, 0, carve_out_for_copies};
  int n_columns = matrix.columns.arity * matrix.columns.block;
  int64_t scalars = int64_t{n_columns} * matrix.rows.block;
  bool is_even = colorsched_detail_is_even(&job) && scalars && scalars <= threads;
  launch.long_rows(stored_term<T>{});
  if (is_even) {
    even_strips all{unsigned(scalars), unsigned(n_columns), unsigned(threads / scalars),
                    unsigned(batch.first * matrix.rows.arity),
                    unsigned((batch.end - batch.first) * matrix.rows.arity)};
    return launch.tiles(collect_tile<Planes, T, even_strips>, size, all);
  }
  int lane_bits = 0;
  while (1 << lane_bits < std::min(n_columns, warp_threads))
    lane_bits++;
  launch.tiles(collect_tile<Planes, T, int>, size, lane_bits);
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
    return matrix.rows.block == 1 ? collect<1, T>(launch, job) : collect<3, T>(launch, job);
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
