// Internal: how a GPU adds up a matrix's rows, wherever their terms come from.
#ifndef COLORSCHED_DETAIL_MATRIX_SUMS_CUH
#define COLORSCHED_DETAIL_MATRIX_SUMS_CUH

#include "../launch.cuh"
#include "layout.h"

namespace colorsched::detail {

using matrix_job = colorsched_detail_assembly;

// What the host works out for the tiles of a launch.
struct tile_room {
  int table; // shared memory has the planes, and from this byte on the tile's table
  int bytes;
  int pitch;                 // if the columns have one arity
  unsigned per_column_block; // 2^32 over the block, rounded up
  int values_by[3];          // in parts

  explicit tile_room(const matrix_job &job)
      : table(colorsched_detail_plane_bytes(&job)), bytes(colorsched_detail_row_tile_bytes(&job)) {
    const colorsched_detail_side &columns = job.matrix.columns;
    pitch = columns.start ? 0 : colorsched_detail_pitch(columns.arity * columns.block);
    per_column_block = UINT32_MAX / columns.block + 1;
    for (int i = 0; i < 3; i++)
      values_by[i] = job.matrix.placement.values_by[i] * job.parts;
  }
};

// One part of one tile, for a block of an even number of warps. Its strips are filled in between
// load_table() and sum().
template <class T> class row_tile {
public:
  const matrix_job &job;
  const tile_room &room;
  int part;
  colorsched_detail_row_tile tile;

  // Neighboring blocks take the parts of a complex tile, so that the second reads from the cache.
  // The last tiles go first, since that still has the values that were stored last.
  __device__ static int number(const matrix_job &job) {
    return job.matrix.tiles.n_tiles - 1 - static_cast<int>(blockIdx.x >> (job.parts - 1));
  }

  __device__ row_tile(const matrix_job &its_job, const tile_room &its_room)
      : job(its_job), room(its_room), part(static_cast<int>(blockIdx.x) & (job.parts - 1)),
        tile(job.matrix.tiles.tiles[number(job)]) {}

  // A tile mostly waits for one load after another. So it also fetches the first two links of that
  // chain for a later tile.
  __device__ void load_table() {
    constexpr int tiles_ahead = 2048, strips_ahead = 1 << 18, per_fetch = 16;
    const colorsched_detail_row_tiles &tiles = job.matrix.tiles;
    if (int strip = per_fetch * static_cast<int>(threadIdx.x); strip < tile.n_strips) {
      prefetch(tiles.tiles + max(number(job) - tiles_ahead, 0));
      prefetch(tiles.entries + max(tile.first_strip - strips_ahead + strip, 0));
    }
    constexpr int per_copy = sizeof(int4) / sizeof(uint16_t);
    auto first = static_cast<uint64_t>(colorsched_detail_table_start(&tile));
    int skew = static_cast<int>(first % per_copy);
    auto *to = reinterpret_cast<int4 *>(shared_memory<char>() + room.table);
    const int4 *from = reinterpret_cast<const int4 *>(tiles.tables) + first / per_copy;
    unsigned end = skew + tile.n_terms + tile.n_blocks + 2 * tile.n_rows;
    each_item(static_cast<int>((end + per_copy - 1) / per_copy),
              [&](int i) { start_copy(to + i, from + i); });
    terms_ = reinterpret_cast<const uint16_t *>(to) + skew;
  }

  __device__ int entry(int strip) const {
    return job.matrix.tiles.entries[tile.first_strip + strip];
  }

  __device__ int offset(int strip) const {
    return room.pitch ? strip * room.pitch
                      : job.matrix.tiles.strip_offsets[tile.first_strip + strip];
  }

  // A thread takes one column of a block, `Planes` rows at a time. Taking the heavy blocks apart
  // saves shared memory's time, but writes sectors in two goes: that is for tiles that read little
  // memory.
  template <int Planes, bool HeavyApart> __device__ void sum() const {
    finish_copies();
    __syncthreads();
    if (job.rhs)
      sum_vector<Planes>();
    const colorsched_detail_placement &placement = job.matrix.placement;
    int across = job.matrix.columns.block;
    T *values = static_cast<T *>(job.values) + part;
    auto strips = shared_cell<T>::at(shared_memory<T>());
    if (Planes == 1 && across == 1 && !placement.slots) { // most matrices, in half the instructions
      values += static_cast<int64_t>(tile.first_block) * job.parts;
      return each_block<HeavyApart>(1, [&](int block, int /*b*/, term_range terms) {
        sum_block<1>(terms, {values + static_cast<unsigned>(block * job.parts)}, {strips});
      });
    }
    int down = Planes == 1 ? 1 : job.matrix.rows.block;
    each_block<HeavyApart>(across, [&](int block, int b, term_range terms) {
#pragma unroll 1
      for (int first = 0; first < down; first += Planes) {
        T *cells[Planes];
        shared_cell<T> planes[Planes];
#pragma unroll
        for (int p = 0; p < Planes; p++) { // past the last row, it takes that one again
          int a = min(first + p, down - 1);
          int64_t slot = colorsched_detail_slot_at(&placement, tile.first_block + block, a, b);
          cells[p] =
              values + (slot * room.values_by[0] + (a * room.values_by[1] + b * room.values_by[2]));
          planes[p] = strips + (a * job.matrix.tiles.plane + b);
        }
        sum_block(terms, cells, planes);
      }
    });
  }

  template <class Visit> __device__ static void each_item(int count, const Visit &visit) {
#pragma unroll 1
    for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x))
      visit(i);
  }

private:
  struct term_range {
    int first, end;
  };

  __device__ const uint16_t *term_ends() const { return terms_ + tile.n_terms; }
  __device__ const uint16_t *heavy_blocks() const { return term_ends() + tile.n_blocks; }

  // The last threads take the heavy blocks first, since they get the fewest others.
  template <bool HeavyApart, class Visit>
  __device__ __forceinline__ void each_block(int across, const Visit &visit) const {
    auto split = [&](int i) {
      return across == 1 ? i : static_cast<int>(__umulhi(i, room.per_column_block));
    };
    auto first_term = [&](int block) {
      return block ? term_ends()[block - 1] % COLORSCHED_DETAIL_HEAVY : 0;
    };
#pragma unroll 1
    for (int i = static_cast<int>(blockDim.x - 1 - threadIdx.x);
         HeavyApart && tile.n_blocks && i < tile.n_rows * across; i += static_cast<int>(blockDim.x))
      if (int block = heavy_blocks()[split(i)]; block != COLORSCHED_DETAIL_NO_BLOCK)
        visit(block, i - split(i) * across,
              {first_term(block), term_ends()[block] % COLORSCHED_DETAIL_HEAVY});
    each_item(tile.n_blocks * across, [&](int i) {
      term_range terms{first_term(split(i)), term_ends()[split(i)]};
      terms.end = HeavyApart ? terms.end : terms.end & (COLORSCHED_DETAIL_HEAVY - 1);
      if (terms.end < COLORSCHED_DETAIL_HEAVY)
        visit(split(i), i - split(i) * across, terms);
    });
  }

  template <int Planes>
  __device__ void sum_block(term_range terms, T *const (&cells)[Planes],
                            const shared_cell<T> (&planes)[Planes]) const {
    constexpr int at_once = Planes == 1 ? 4 : 2;
    T sums[Planes];
#pragma unroll
    for (int p = 0; p < Planes; p++)
      sums[p] = job.add ? *cells[p] : T{0};
    const uint16_t *term = terms_ + terms.first;
#pragma unroll 1
    for (int left = terms.end - terms.first; left > 0; left -= at_once, term += at_once) {
      int places[at_once]; // the room has some to spare
#pragma unroll
      for (int i = 0; i < at_once; i++)
        places[i] = term[i];
#pragma unroll
      for (int i = 0; i < at_once * Planes; i++)
        add_unflushed(sums[i % Planes],
                      (planes[i % Planes] + places[i / Planes]).load_if(i / Planes < left));
    }
#pragma unroll
    for (int p = 0; p < Planes; p++)
      *cells[p] = sums[p];
  }

  // The last warp has the heavy blocks, so this starts with the one before.
  template <int Planes> __device__ void sum_vector() const {
    unsigned down = Planes == 1 ? 1 : job.matrix.rows.block;
    const uint16_t *strip_ends = heavy_blocks() + tile.n_rows;
#pragma unroll 1
    for (unsigned i = (blockDim.x - 1 - threadIdx.x) ^ warp_threads; i < tile.n_rows * down;
         i += blockDim.x) {
      unsigned row = i / down;
      const T *plane = shared_memory<T>() + i % down * job.matrix.tiles.plane;
      T *cell = static_cast<T *>(job.rhs) + size_t{tile.first_row * down + i} * job.parts + part;
      T total = job.add ? *cell : T{0};
#pragma unroll 4
      for (int strip = row ? strip_ends[row - 1] : 0, end = strip_ends[row]; strip < end; strip++)
        add_unflushed(total, plane[offset(strip)]);
      *cell = total;
    }
  }

  const uint16_t *terms_ = nullptr;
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
    cell = first < end || !job.add ? cell : nullptr;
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
          add_unflushed(total, fetched[(round - 1) % 2][i + j]);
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
    add_unflushed(total, value(job, rows.terms[term], sum));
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

  // `size` has the threads, and the shared memory that a block needs after its tile's room.
  template <class Kernel, class... Arguments>
  void tiles(Kernel kernel, shape size, const Arguments &...arguments) {
    tile_room room(job_);
    size.blocks = static_cast<unsigned>(job_.matrix.tiles.n_tiles) * job_.parts;
    size.shared_bytes += room.bytes;
    (*this)(kernel, size, room, arguments...);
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
