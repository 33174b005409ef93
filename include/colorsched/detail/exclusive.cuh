// Internal: exclusive updates, in global memory or with a tile's rows staged in shared memory.
#ifndef COLORSCHED_DETAIL_EXCLUSIVE_CUH
#define COLORSCHED_DETAIL_EXCLUSIVE_CUH

#include "signature.cuh"
#include "walk.cuh"

#include <cuda_pipeline_primitives.h>

namespace colorsched::detail {

template <class Team, class Code>
__global__ void __launch_bounds__(Team::size() > warp_threads ? Team::size() : block_threads)
    for_each_pass(const __grid_constant__ colorsched_detail_walk walk, colorsched_detail_pass pass,
                  const __grid_constant__ Code code) {
  walk_pass(walk, pass, static_cast<int>(threadIdx.x) / Team::size(),
            static_cast<int>(blockDim.x) / Team::size(), true, [&](int element) {
              code(element, Team{});
              Team::sync(); // the team's next element may reuse its shared memory
            });
}

template <class Team, class Code>
colorsched_status run_for_each(const colorsched_detail_tables &tables, const Code &code,
                               cudaStream_t stream, colorsched_error *error) {
  launcher launch(tables, stream);
  for (int p = 0; p < tables.walk.n_passes; p++) {
    const colorsched_detail_pass &pass = tables.walk.passes[p];
    shape size = Team::size() > warp_threads ? shape{pass_blocks(pass, 1), Team::size()}
                                             : pass_shape(pass, Team::size());
    launch(for_each_pass<Team, Code>, size, tables.walk, pass, code);
  }
  return launch.status(error);
}

template <class Code>
__global__ void __launch_bounds__(block_threads)
    update_pass(const __grid_constant__ colorsched_detail_walk walk, colorsched_detail_pass pass,
                const __grid_constant__ colorsched_detail_sets sets,
                const __grid_constant__ colorsched_array x, const __grid_constant__ Code code) {
  using Rows = view_of<Code>;
  using T = typename Rows::scalar;
  walk_pass(walk, pass, static_cast<int>(threadIdx.x), static_cast<int>(blockDim.x), true,
            [&](int element) {
              int arity = colorsched_detail_arity(&sets, element);
              T spare[Rows::width] = {};
              Rows mine;
#pragma unroll
              for (int corner = 0; corner < Rows::arity; corner++) {
                int row = corner < arity ? colorsched_detail_row(&sets, element, corner) : -1;
                access::skipped(mine)[corner] = row < 0;
#pragma unroll
                for (int w = 0; w < Rows::width; w++)
                  access::cells(mine)[corner][w] =
                      row < 0 ? &spare[w] : component<T>(x, w) + row * x.stride;
              }
              code(element, mine);
            });
}

// Where a staged tile's parts lie in shared memory, in bytes. Its tables are staged too, so that no
// step waits for global memory. The local rows come first, and the rows end in a spare per thread.
struct stage_layout {
  int64_t elements;
  int64_t steps;
  int64_t row_numbers;
  int64_t rows;
  int64_t end;

  stage_layout(const colorsched_detail_stage &stage, int64_t row_bytes)
      : elements(after(0, stage.max_entries, sizeof(uint16_t))),
        steps(after(elements, stage.max_elements, sizeof(int))),
        row_numbers(after(steps, stage.max_steps + 1, sizeof(int))),
        rows(after(row_numbers, stage.max_rows, sizeof(int))),
        end(after(rows, stage.max_rows + tile_walk_threads, row_bytes)) {}

  template <class T> __device__ static T *at(int64_t bytes) {
    return reinterpret_cast<T *>(shared_memory<char>() + static_cast<int>(bytes));
  }

private:
  static int64_t after(int64_t start, int64_t count, int64_t size) {
    return (start + count * size + 15) / 16 * 16;
  }
};

template <class T> __device__ void copy_as_block(T *to, const T *from, int count) {
#pragma unroll 8
  for (int i = static_cast<int>(threadIdx.x); i < count; i += tile_walk_threads)
    to[i] = from[i];
}

template <class Code>
__global__ void __launch_bounds__(tile_walk_threads)
    update_staged(const __grid_constant__ colorsched_detail_walk walk, colorsched_detail_pass pass,
                  const __grid_constant__ colorsched_detail_stage stage, stage_layout layout,
                  int arity, const __grid_constant__ colorsched_array x,
                  const __grid_constant__ Code code) {
  using Rows = view_of<Code>;
  using T = typename Rows::scalar;
  constexpr int K = Rows::arity;
  constexpr int W = Rows::width;
  auto *local_rows = layout.at<uint16_t>(0);
  auto *elements = layout.at<int>(layout.elements);
  auto *steps = layout.at<int>(layout.steps);
  auto *row_numbers = layout.at<int>(layout.row_numbers);
  auto *rows = layout.at<T>(layout.rows);
  int thread = static_cast<int>(threadIdx.x);
  int spare = stage.max_rows + thread;
  auto in_memory = [&](int i) { return component<T>(x, i % W) + row_numbers[i / W] * x.stride; };
  let_next_kernel_start();

  group_range tiles = groups_of_block(pass);
  for (int tile = tiles.first; tile < tiles.end; tile++) {
    int n_steps = walk.group_start[tile + 1] - walk.group_start[tile];
    int n_rows = stage.row_start[tile + 1] - stage.row_start[tile];
    const int32_t *step_start = walk.step_start + walk.group_start[tile];
    int first = step_start[0];
    int end = step_start[n_steps];
    int first_entry = stage.entry_start ? stage.entry_start[first] : first * arity;
    int end_entry = stage.entry_start ? stage.entry_start[end] : end * arity;
    copy_as_block(row_numbers, stage.rows + stage.row_start[tile], n_rows);
    copy_as_block(steps, step_start, n_steps + 1);
    copy_as_block(elements, walk.elements + first, end - first);
    if (!stage.entry_start && arity == K)
      copy_as_block(reinterpret_cast<corners<K> *>(local_rows),
                    reinterpret_cast<const corners<K> *>(stage.local_rows) + first, end - first);
    else
      copy_as_block(local_rows, stage.local_rows + first_entry, end_entry - first_entry);
    __syncthreads();

    await_previous_kernel();
    for (int i = thread; i < n_rows * W; i += tile_walk_threads)
      __pipeline_memcpy_async(&rows[i], in_memory(i), sizeof(T));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    for (int step = 0; step < n_steps; step++) {
      for (int i = steps[step] - first + thread; i < steps[step + 1] - first;
           i += tile_walk_threads) {
        corners<K> local =
            load_corners<K>(local_rows, stage.entry_start, arity, first + i, first_entry);
        Rows mine;
#pragma unroll
        for (int corner = 0; corner < K; corner++) {
          bool skipped = local.of[corner] == COLORSCHED_DETAIL_SKIP;
          T *row = rows + (skipped ? spare : local.of[corner]) * W;
          access::skipped(mine)[corner] = skipped;
#pragma unroll
          for (int w = 0; w < W; w++) {
            access::cells(mine)[corner][w] = row + w;
            if (skipped)
              row[w] = 0;
          }
        }
        code(elements[i], mine);
      }
      __syncthreads();
    }

#pragma unroll 4
    for (int i = thread; i < n_rows * W; i += tile_walk_threads)
      *in_memory(i) = rows[i];
    __syncthreads();
  }
}

template <class Code>
colorsched_status run_update(const colorsched_detail_tables &tables, const colorsched_array &x,
                             const Code &code, cudaStream_t stream, colorsched_error *error) {
  const colorsched_detail_stage &stage = tables.stage;
  int64_t row_bytes = tables.width * static_cast<int64_t>(colorsched_type_size(tables.type));
  stage_layout layout(stage, row_bytes);
  if (stage.row_start && layout.end > tables.shared_bytes)
    return too_much_shared(tables, layout.end, row_bytes + 16, error); // each entry its own row
  launcher launch(tables, stream);
  for (int p = 0; p < tables.walk.n_passes; p++) {
    const colorsched_detail_pass &pass = tables.walk.passes[p];
    if (stage.row_start)
      launch(update_staged<Code>,
             {pass_blocks(pass, 1), tile_walk_threads, static_cast<size_t>(layout.end)},
             tables.walk, pass, stage, layout, tables.sets.max_arity, x, code);
    else
      launch(update_pass<Code>, pass_shape(pass, 1), tables.walk, pass, tables.sets, x, code);
  }
  return launch.status(error);
}

} // namespace colorsched::detail

#endif
