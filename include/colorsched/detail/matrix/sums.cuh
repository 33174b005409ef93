// Internal: how a GPU adds up a matrix's rows, wherever their terms come from.
#ifndef COLORSCHED_DETAIL_MATRIX_SUMS_CUH
#define COLORSCHED_DETAIL_MATRIX_SUMS_CUH

#include "../launch.cuh"
#include "layout.h"

namespace colorsched::detail {

using matrix_job = colorsched_detail_assembly;

// Copies from the 16 bytes in which the array starts, and returns where it starts in the copy.
template <class T> __device__ const T *stage_table(char *room, const T *from, int count) {
  int skew = static_cast<int>(reinterpret_cast<uintptr_t>(from) % 16);
  const auto *whole = reinterpret_cast<const int4 *>(reinterpret_cast<const char *>(from) - skew);
#pragma unroll 1
  for (int i = static_cast<int>(threadIdx.x); 16 * i < skew + count * int{sizeof(T)};
       i += static_cast<int>(blockDim.x))
    start_copy(reinterpret_cast<int4 *>(room) + i, whole + i);
  return reinterpret_cast<const T *>(room + skew);
}

// Shared memory has the planes first, and these tables from the bytes that are given.
struct tile_room {
  int terms;
  int term_ends;
  int strip_start;
  int bytes;
  unsigned per_column_block; // 2^32 over the block, rounded up

  tile_room(const matrix_job &job) {
    const colorsched_detail_row_tiles &tiles = job.matrix.tiles;
    auto after = [](int first, int size) { return first + (size + 31) / 16 * 16; };
    int scalar = static_cast<int>(colorsched_type_size(job.type));
    terms = after(0, tiles.plane * job.matrix.rows.block * scalar);
    term_ends = after(terms, 2 * tiles.most_terms);
    strip_start = after(term_ends, 2 * tiles.most_blocks);
    bytes = after(strip_start, 4 * (tiles.most_rows + 1));
    per_column_block = UINT32_MAX / job.matrix.columns.block + 1;
  }
};

// One part of one tile. Its strips are filled in between the constructor and sum().
template <class T> class row_tile {
public:
  const matrix_job &job;
  int part;
  colorsched_detail_row_tile tile;

  __device__ explicit row_tile(const matrix_job &its_job)
      : job(its_job), part(static_cast<int>(blockIdx.x) & (job.parts - 1)),
        tile(job.matrix.tiles.tiles[blockIdx.x >> (job.parts - 1)]) {}

  __device__ void load_tables(const tile_room &room) {
    const colorsched_detail_row_tiles &tiles = job.matrix.tiles;
    char *shared = shared_memory<char>();
    terms_ = stage_table(shared + room.terms, tiles.terms + tile.first_term, tile.n_terms);
    term_ends_ =
        stage_table(shared + room.term_ends, tiles.term_ends + tile.first_block, tile.n_blocks);
    strip_start_ = stage_table(shared + room.strip_start, tiles.strip_start + tile.first_row,
                               job.rhs ? tile.n_rows + 1 : 0);
  }

  __device__ int entry(int strip) const {
    return job.matrix.tiles.entries[tile.first_strip + strip];
  }

  __device__ int offset(int strip) const {
    const colorsched_detail_side &columns = job.matrix.columns;
    return columns.start ? job.matrix.tiles.strip_offsets[tile.first_strip + strip]
                         : strip * colorsched_detail_pitch(columns.arity * columns.block);
  }

  // A thread takes one column of a block, `Planes` rows at a time.
  template <int Planes> __device__ void sum(const tile_room &room) const {
    finish_copies();
    __syncthreads();
    if (job.rhs)
      sum_vector();
    int down = job.matrix.rows.block;
    int across = job.matrix.columns.block;
    int plane = job.matrix.tiles.plane;
#pragma unroll 1
    for (int i = static_cast<int>(threadIdx.x); i < tile.n_blocks * across;
         i += static_cast<int>(blockDim.x)) {
      int block = across == 1 ? i : static_cast<int>(__umulhi(i, room.per_column_block));
      int b = i - block * across;
      int first = block ? term_ends_[block - 1] : 0;
      int end = term_ends_[block];
#pragma unroll 1
      for (int a = 0; a < (Planes == 1 ? 1 : down); a += Planes) {
        T *cells[Planes];
        const T *planes[Planes];
        T sums[Planes];
#pragma unroll
        for (int p = 0; p < Planes; p++) {
          int row = Planes == 1 ? 0 : min(a + p, down - 1);
          cells[p] = at(job.values, colorsched_detail_value_at(&job.matrix.placement,
                                                               tile.first_block + block, row, b));
          planes[p] = shared_memory<T>() + row * plane + b;
          sums[p] = job.add ? *cells[p] : T{0};
        }
#pragma unroll 2
        for (int term = first; term < end; term++) {
          int place = terms_[term];
#pragma unroll
          for (int p = 0; p < Planes; p++)
            sums[p] += planes[p][place];
        }
#pragma unroll
        for (int p = 0; p < Planes; p++)
          if (!p || a + p < down)
            *cells[p] = sums[p];
      }
    }
  }

private:
  __device__ T *at(void *array, int64_t scalar) const {
    return static_cast<T *>(array) + scalar * job.parts + part;
  }

  // The last threads take these, since they have the fewest blocks.
  __device__ void sum_vector() const {
    int down = job.matrix.rows.block;
#pragma unroll 1
    for (int i = static_cast<int>(blockDim.x - 1 - threadIdx.x); i < tile.n_rows * down;
         i += static_cast<int>(blockDim.x)) {
      int row = i / down;
      const T *plane = shared_memory<T>() + i % down * job.matrix.tiles.plane;
      T *cell = at(job.rhs, int64_t{tile.first_row} * down + i);
      T total = job.add ? *cell : T{0};
#pragma unroll 2
      for (int strip = strip_start_[row]; strip < strip_start_[row + 1]; strip++)
        total += plane[offset(strip - tile.first_strip)];
      *cell = total;
    }
  }

  const uint16_t *terms_ = nullptr;
  const uint16_t *term_ends_ = nullptr;
  const int32_t *strip_start_ = nullptr;
};

// One scalar of a long row's sum.
template <class T> struct long_sum {
  int a, b, part;
  T *cell = nullptr; // NULL if there is nothing to write
  int first = 0;
  int end = 0;

  __device__ long_sum(const matrix_job &job, int sum, int scalar) {
    const colorsched_detail_matrix &matrix = job.matrix;
    part = scalar % job.parts;
    b = scalar / job.parts % matrix.columns.block;
    a = scalar / job.parts / matrix.columns.block;
    cell = static_cast<T *>(
        colorsched_detail_cell(&job, matrix.long_rows.targets[sum], a, b, part, sizeof(T)));
    if (!cell)
      return;
    first = colorsched_detail_terms_from(&matrix, sum, job.batch.first);
    end = colorsched_detail_terms_from(&matrix, sum, job.batch.end);
  }
};

__host__ __device__ inline int64_t scalars_of_block(const matrix_job &job) {
  return int64_t{job.matrix.rows.block} * job.matrix.columns.block * job.parts;
}

// One thread adds without a pause, while the other warps fetch the next terms.
template <class T, class Value>
__device__ void sum_as_block(const matrix_job &job, const long_sum<T> &sum, const Value &value) {
  constexpr int fetchers = block_threads - warp_threads;
  constexpr int chunk = 4 * fetchers;
  __shared__ T fetched[2][chunk];
  T total = threadIdx.x == 0 && sum.cell && job.add ? *sum.cell : T{0};
  int n = sum.end - sum.first;
  for (int round = 0, n_rounds = n / chunk + 1; round <= n_rounds; round++) {
    if (threadIdx.x >= warp_threads && round < n_rounds) {
#pragma unroll Value::at_once
      for (int i = static_cast<int>(threadIdx.x) - warp_threads; i < chunk; i += fetchers)
        fetched[round % 2][i] =
            i < n - round * chunk
                ? value(job, job.matrix.long_rows.terms[sum.first + round * chunk + i], sum)
                : T{-0.0};
    } else if (threadIdx.x == 0 && round) {
      for (int i = 0; i < min(chunk, n - (round - 1) * chunk); i += 32)
#pragma unroll
        for (int j = 0; j < 32; j++)
          total += fetched[(round - 1) % 2][i + j];
    }
    __syncthreads();
  }
  if (threadIdx.x == 0 && sum.cell)
    *sum.cell = total;
}

// The first blocks take a scalar of a long sum each, and the threads of the rest one of a short
// sum. `value(job, term, sum)` gives a term's scalar.
template <class Value>
__global__ void __launch_bounds__(block_threads, 1)
    sum_long_rows(const __grid_constant__ matrix_job job, int n_long_blocks,
                  const __grid_constant__ Value value) {
  using T = typename Value::template part<>;
  const colorsched_detail_long_rows &rows = job.matrix.long_rows;
  int64_t each = scalars_of_block(job);
  if (static_cast<int>(blockIdx.x) < n_long_blocks) {
    for (int64_t i = blockIdx.x; i < rows.n_long_sums * each; i += n_long_blocks)
      sum_as_block(job, long_sum<T>(job, rows.long_sums[i / each], static_cast<int>(i % each)),
                   value);
    return;
  }
  int64_t i = (int64_t{blockIdx.x} - n_long_blocks) * block_threads + threadIdx.x;
  int number = static_cast<int>(i / each);
  if (i >= rows.n_sums * each ||
      rows.start[number + 1] - rows.start[number] > COLORSCHED_DETAIL_SHORT_SUM)
    return;
  long_sum<T> sum(job, number, static_cast<int>(i % each));
  if (!sum.cell)
    return;
  T total = job.add ? *sum.cell : T{0};
#pragma unroll Value::at_once
  for (int term = sum.first; term < sum.end; term++)
    total += value(job, rows.terms[term], sum);
  *sum.cell = total;
}

// The launches of one assembly.
class matrix_launcher {
public:
  matrix_launcher(const matrix_job &job, void *stream, colorsched_error *error)
      : job_(job), call_(call_for(job)), launch_(call_, static_cast<cudaStream_t>(stream), error) {}

  template <class Kernel, class... Arguments>
  void operator()(Kernel kernel, shape size, const Arguments &...arguments) {
    launch_.start_next_afresh();
    launch_(kernel, size, job_, arguments...);
  }

  template <class Kernel, class... Arguments>
  void tiles(Kernel kernel, int threads, int more_bytes, const Arguments &...arguments) {
    tile_room room(job_);
    unsigned blocks = static_cast<unsigned>(job_.matrix.tiles.n_tiles) * job_.parts;
    (*this)(kernel, {blocks, threads, room.bytes + more_bytes}, room, arguments...);
  }

  template <class Value> void long_rows(const Value &value) {
    constexpr int64_t most_long_blocks = 1 << 16;
    const colorsched_detail_long_rows &rows = job_.matrix.long_rows;
    int64_t each = scalars_of_block(job_);
    int n_long_blocks = static_cast<int>(std::min(rows.n_long_sums * each, most_long_blocks));
    (*this)(sum_long_rows<Value>, {n_long_blocks + blocks_for(rows.n_sums * each, block_threads)},
            n_long_blocks, value);
  }

  colorsched_status status() const { return launch_.status(); }

private:
  static colorsched_detail_call call_for(const matrix_job &job) {
    colorsched_detail_call call{};
    call.shared_bytes = job.shared_bytes;
    return call;
  }

  const matrix_job &job_;
  colorsched_detail_call call_;
  launcher launch_;
};

} // namespace colorsched::detail

#endif
