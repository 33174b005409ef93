// Internal: staged updates. A warp copies a tile's rows to shared memory, runs its steps there,
// and copies them back.
#ifndef COLORSCHED_DETAIL_COLORS_STAGED_CUH
#define COLORSCHED_DETAIL_COLORS_STAGED_CUH

#include "passes.cuh"

namespace colorsched::detail {

static_assert(COLORSCHED_DETAIL_SPARE_ROWS == warp_threads);

__device__ inline void copy_as_warp(int *to, const int32_t *from, int count) {
#pragma unroll 8
  for (int i = static_cast<int>(threadIdx.x); i < count; i += warp_threads)
    to[i] = from[i];
}

// Skipped corners get the local row `spare`.
template <class Rows, class T>
__device__ Rows staged_view(T *rows, const corners<Rows::arity> &local, int spare) {
  Rows mine;
#pragma unroll
  for (int corner = 0; corner < Rows::arity; corner++) {
    bool skipped = local[corner] == COLORSCHED_DETAIL_SKIP;
    T *row = rows + (skipped ? spare : local[corner]) * Rows::width;
    access::skipped(mine)[corner] = skipped;
#pragma unroll
    for (int w = 0; w < Rows::width; w++) {
      access::cells(mine)[corner][w] = row + w;
      if (skipped)
        row[w] = 0;
    }
  }
  return mine;
}

// A tile's steps have few elements each, so one warp takes the tile, and many tiles run at once.
template <class Code>
__global__ void __launch_bounds__(warp_threads, resident_blocks<Code>(warp_threads))
    update_staged(const __grid_constant__ colorsched_detail_walk walk, colorsched_detail_pass pass,
                  int first_row_byte, int arity, const __grid_constant__ colorsched_array x,
                  const __grid_constant__ Code code) {
  using Rows = view_of<Code>;
  using T = typename Rows::scalar;
  constexpr int W = Rows::width;
  int *steps = shared_memory<int>();
  int *row_numbers = steps + walk.max_steps + 1;
  T *rows = reinterpret_cast<T *>(shared_memory<char>() + first_row_byte);
  int lane = static_cast<int>(threadIdx.x);
  auto in_memory = [&](int i) { return component<T>(x, i % W) + row_numbers[i / W] * x.stride; };
  auto entry_at = [&](int place) {
    return walk.entry_start ? walk.entry_start[place] : place * arity;
  };
  let_next_kernel_start();

  group_range tiles = groups_of_block(pass);
  for (int tile = tiles.first; tile < tiles.end; tile++) {
    int n_steps = walk.group_start[tile + 1] - walk.group_start[tile];
    int n_rows = walk.row_start[tile + 1] - walk.row_start[tile];
    copy_as_warp(row_numbers, walk.rows + walk.row_start[tile], n_rows);
    copy_as_warp(steps, walk.step_start + walk.group_start[tile], n_steps + 1);
    __syncwarp();
    int first = steps[0];
    int end = steps[n_steps];
    prefetch_as_block(walk.local_rows + entry_at(first), entry_at(end) - entry_at(first));

    // A round is up to 32 elements of one step. The next round's tables load while this one runs.
    int next_element = 0;
    corners<Rows::arity> next_local{};
    auto load_round = [&] {
      if (lane < end - first) {
        next_element = walk.elements[first + lane];
        next_local =
            load_corners<Rows::arity>(walk.local_rows, walk.entry_start, arity, first + lane);
      }
    };
    load_round();

    await_previous_kernel();
    for (int i = lane; i < n_rows * W; i += warp_threads)
      start_copy(&rows[i], in_memory(i));
    finish_copies();
    __syncwarp();

    for (int step = 1; first < end;) {
      int left = steps[step] - first;
      int element = next_element;
      corners<Rows::arity> local = next_local;
      first += min(left, warp_threads);
      step += left <= warp_threads;
      load_round();
      if (lane < left) {
        Rows mine = staged_view<Rows>(rows, local, walk.max_rows + lane);
        access::slip(mine) = {element};
        code(element, mine);
      }
      __syncwarp();
    }

#pragma unroll 4
    for (int i = lane; i < n_rows * W; i += warp_threads)
      *in_memory(i) = rows[i];
    __syncwarp();
  }
}

// Tiles that start early crowd the multiprocessors that are done first. With 1,000 tiles to a
// color, that took an H200 16% longer.
constexpr int most_early_tiles = 256;

template <class Code>
void update_passes(launcher &launch, const Code &code, const colorsched_array &x) {
  const colorsched_detail_call &call = launch.call();
  const auto &walk = launch.tables<colorsched_detail_walk>();
  int64_t bytes = colorsched_detail_staged_bytes(&walk, row_bytes(call));
  int first_row_byte = static_cast<int>(colorsched_detail_first_staged_byte(&walk));
  for (int p = 0; p < walk.n_passes; p++) {
    const colorsched_detail_pass &pass = walk.passes[p];
    if (!colorsched_detail_is_staged(&walk, row_bytes(call), call.shared_bytes)) {
      launch(update_pass<Code>, pass_shape(pass, 1, threads_for_code<Code>), walk, pass, call.sets,
             x, code, call.slip);
      continue;
    }
    if (pass.count > most_early_tiles)
      launch.start_next_afresh();
    launch(update_staged<Code>, {pass_blocks(pass, 1), warp_threads, bytes}, walk, pass,
           first_row_byte, call.sets.max_arity, x, code);
  }
}

} // namespace colorsched::detail

#endif
