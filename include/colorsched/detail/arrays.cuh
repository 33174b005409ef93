// Internal: how kernels reach the caller's arrays, the scratch and the tables.
#ifndef COLORSCHED_DETAIL_ARRAYS_CUH
#define COLORSCHED_DETAIL_ARRAYS_CUH

#include "contributions.hpp"
#include "hardware.cuh"
#include "scalars.cuh"

namespace colorsched::detail {

// The partials, as the values of a later kernel.
inline colorsched_array partials_of(const colorsched_detail_call &call) {
  return colorsched_array_strided(call.scratch, call.width, 1);
}

// Where a run's results go.
struct output {
  colorsched_array rows;
  void *scratch;
  int width;
  bool replace;

  output(const colorsched_detail_call &call, const colorsched_array &out)
      : rows(out), scratch(call.scratch), width(call.width), replace(call.replace && !call.resets) {
  }
};

// One component of the output, addressed by targets. Reading and writing are separate, so that a
// kernel can start a read long before it needs the value.
template <class Op> class sink {
public:
  using T = typename Op::scalar;

  __device__ sink(const output &out, int w) : out_(out), rows_(component<T>(out.rows, w)), w_(w) {}

  __device__ T read(int target) const {
    return target < 0 || out_.replace ? Op::identity() : rows_[target * out_.rows.stride];
  }

  // For rows that share their memory sectors with others' rows. Writing to part of a sector that
  // the cache lacks is slow, so even a run that replaces fetches it.
  __device__ T read_part(int target) const {
    if (target >= 0 && out_.replace)
      prefetch(rows_ + target * out_.rows.stride);
    return read(target);
  }

  __device__ void write(int target, T value) const {
    *(target < 0 ? static_cast<T *>(out_.scratch) + static_cast<int64_t>(~target) * out_.width + w_
                 : rows_ + target * out_.rows.stride) = value;
  }

private:
  const output &out_;
  T *rows_;
  int w_;
};

// Corners that the element lacks read as SKIP. `entry_start` is NULL at a fixed arity.
template <int K>
__device__ corners<K> load_corners(const uint16_t *table, const int32_t *entry_start, int arity,
                                   int place) {
  if (!entry_start && arity == K)
    return *reinterpret_cast<const corners<K> *>(table + place * K);
  int first = entry_start ? entry_start[place] : place * arity;
  int count = entry_start ? entry_start[place + 1] - first : arity;
  corners<K> loaded{};
#pragma unroll
  for (int corner = 0; corner < K; corner++) {
    unsigned one = corner < count ? table[first + corner] : unsigned{COLORSCHED_DETAIL_SKIP};
    loaded.words[corner / loaded.per_word] |= one << 16 * (corner % loaded.per_word);
  }
  return loaded;
}

template <class T> __device__ void prefetch_as_block(const T *array, int count) {
  constexpr unsigned step = 64 / sizeof(T);
  for (unsigned i = threadIdx.x * step; i < static_cast<unsigned>(count); i += blockDim.x * step)
    prefetch(array + i);
}

} // namespace colorsched::detail

#endif
