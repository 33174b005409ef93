// Internal: boxes on the grid engine. A warp keeps a panel's cells in registers, and visits the
// boxes over it.
#ifndef COLORSCHED_DETAIL_GRID_PANELS_CUH
#define COLORSCHED_DETAIL_GRID_PANELS_CUH

#include "../launch.cuh"
#include "../values.cuh"
#include "panels.h"

namespace colorsched::detail {

constexpr int panel_threads = 128;

template <int Dims> struct panel_cell {
  int at[3] = {};

  __device__ explicit panel_cell(int cell) {
#pragma unroll
    for (int axis = 0; axis < Dims; axis++) {
      int side = colorsched_detail_panel_side(Dims, axis);
      at[axis] = cell % side;
      cell /= side;
    }
  }

  // -1 off the grid.
  __device__ int row(const colorsched_detail_boxes &boxes,
                     const colorsched_detail_panel &panel) const {
    int number = 0;
#pragma unroll
    for (int axis = Dims - 1; axis >= 0; axis--) {
      if (at[axis] >= boxes.grid[axis] - panel.origin[axis])
        return -1;
      number = number * boxes.grid[axis] + panel.origin[axis] + at[axis];
    }
    return number;
  }

  __device__ box_cell in_box(const colorsched_detail_visit &visit, int w) const {
    int in[3] = {};
#pragma unroll
    for (int axis = 0; axis < Dims; axis++)
      in[axis] = visit.offset[axis] + at[axis];
    return {visit.box, in[0], in[1], in[2], w};
  }
};

// A bit per cell of the panel that the visiting box covers. Each axis has a pattern with a bit per
// covered line, and multiplying by it copies the bits so far to each of those lines.
template <int Dims>
__device__ uint64_t covered_cells(const colorsched_detail_boxes &boxes,
                                  const colorsched_detail_panel &panel,
                                  const colorsched_detail_visit &visit) {
  constexpr int side = 1 << (6 / Dims);
  uint64_t covered = 1;
#pragma unroll
  for (int axis = 0, pitch = 1; axis < Dims; axis++, pitch *= side) {
    int low = max(0, -visit.offset[axis]);
    int count = min(min(side, boxes.grid[axis] - panel.origin[axis]) - low,
                    boxes.extent[axis] - (visit.offset[axis] + low));
    uint64_t every_pitch = ~0ULL / ((1ULL << pitch) - 1);
    covered *= (every_pitch & ~0ULL >> (64 - count * pitch)) << low * pitch;
  }
  return covered;
}

template <class Item> struct alignas(16) staged_visit {
  colorsched_detail_visit visit;
  uint32_t covered[2];
  Item item;
};

template <class Op, int Dims, class Source>
__global__ void __launch_bounds__(panel_threads)
    gather_panels(colorsched_detail_panels panels,
                  const __grid_constant__ colorsched_detail_boxes boxes,
                  const __grid_constant__ output out, stripe my,
                  const __grid_constant__ Source source) {
  using T = typename Op::scalar;
  using staged = staged_visit<typename Source::item>;
  __shared__ __align__(16) unsigned char block_visits[panel_threads * sizeof(staged)];
  int lane = static_cast<int>(threadIdx.x) % warp_threads;
  staged *visits = reinterpret_cast<staged *>(block_visits) + (threadIdx.x - lane);
  unsigned p = blockIdx.x * (panel_threads / warp_threads) + threadIdx.x / warp_threads;
  await_previous_kernel();
  if (p >= static_cast<unsigned>(panels.n_panels))
    return;
  colorsched_detail_panel panel = panels.panels[p];
  int end = panels.panels[p + 1].first_visit;
  if (end - panel.first_visit > panels.most_visits)
    return;
  int w = my.component();
  sink<Op> to(out, w);

  // A lane's two cells differ only along the last axis, by half a panel.
  panel_cell<Dims> cells[2] = {panel_cell<Dims>(lane), panel_cell<Dims>(lane)};
  cells[1].at[Dims - 1] += colorsched_detail_panel_side(Dims, 0) / 2;
  int rows[2] = {cells[0].row(boxes, panel), cells[1].row(boxes, panel)};
  T results[2] = {to.read(rows[0]), to.read(rows[1])};
  uint32_t touched[2] = {};

  for (int first = panel.first_visit; first < end; first += warp_threads) {
    if (first + lane < end) {
      colorsched_detail_visit visit = panels.visits[first + lane];
      uint64_t covered = covered_cells<Dims>(boxes, panel, visit);
      staged mine{visit,
                  {static_cast<uint32_t>(covered), static_cast<uint32_t>(covered >> 32)},
                  source.fetch(visit.box)};
      visits[lane] = mine;
      touched[0] |= mine.covered[0];
      touched[1] |= mine.covered[1];
    }
    __syncwarp();
    int count = min(warp_threads, end - first);
#pragma unroll 4
    for (int v = 0; v < count; v++) {
      staged now = visits[v];
#pragma unroll
      for (int half = 0; half < 2; half++)
        if (now.covered[half] & 1U << lane)
          results[half] =
              Op::combine(results[half], source.value(now.item, cells[half].in_box(now.visit, w)));
    }
    __syncwarp();
  }
#pragma unroll
  for (int half = 0; half < 2; half++) {
    for (int distance = 1; distance < warp_threads; distance *= 2)
      touched[half] |= __shfl_xor_sync(~0U, touched[half], distance);
    if (touched[half] >> lane & 1)
      to.write(rows[half], results[half]);
  }
}

// Tuning, on an H200. Several blocks share a crowded panel, and each takes this many of its cells.
constexpr int crowded_cells = 8;
constexpr int crowded_blocks = COLORSCHED_DETAIL_PANEL_CELLS / crowded_cells;
constexpr int crowded_visits = block_threads - warp_threads;

// A cell's values must still be combined one by one. So the first warp does nothing else, while
// each other thread gets those of a later visit ready.
template <class Op, int Dims, class Source>
__global__ void __launch_bounds__(block_threads)
    gather_crowded_panels(colorsched_detail_panels panels,
                          const __grid_constant__ colorsched_detail_boxes boxes,
                          const __grid_constant__ output out, stripe my,
                          const __grid_constant__ Source source) {
  using T = typename Op::scalar;
  constexpr int padding = 16 / sizeof(T); // against bank conflicts
  __shared__ __align__(16) T ready[2][crowded_cells][crowded_visits + padding];
  __shared__ uint32_t touched;
  int thread = static_cast<int>(threadIdx.x);
  int p = panels.crowded[blockIdx.x / crowded_blocks];
  int first_cell = static_cast<int>(blockIdx.x) % crowded_blocks * crowded_cells;
  colorsched_detail_panel panel = panels.panels[p];
  int end = panels.panels[p + 1].first_visit;
  int w = my.component();
  sink<Op> to(out, w);
  int row = thread < crowded_cells ? panel_cell<Dims>(first_cell + thread).row(boxes, panel) : -1;
  if (thread == 0)
    touched = 0;
  await_previous_kernel();
  T result = to.read(row);
  __syncthreads();

  int place = thread - warp_threads;
  auto visit_at = [&](int first) { return panels.visits[min(first + max(place, 0), end - 1)]; };
  colorsched_detail_visit next = visit_at(panel.first_visit);
  uint32_t ever_covered = 0;
  for (int first = panel.first_visit, side = 0; first < end; first += crowded_visits, side ^= 1) {
    if (place >= 0) {
      colorsched_detail_visit visit = next;
      next = visit_at(first + crowded_visits);
      auto covered = static_cast<uint32_t>(
          first + place < end ? covered_cells<Dims>(boxes, panel, visit) >> first_cell : 0);
      ever_covered |= covered;
      typename Source::item item = source.fetch(visit.box);
      T values[crowded_cells];
#pragma unroll
      for (int c = 0; c < crowded_cells; c++) {
        panel_cell<Dims> cell(first_cell + c);
        values[c] = covered >> c & 1 ? source.value(item, cell.in_box(visit, w)) : Op::identity();
      }
#pragma unroll
      for (int c = 0; c < crowded_cells; c++)
        ready[side][c][place] = values[c];
      if (first + crowded_visits >= end)
        atomicOr(&touched, ever_covered);
    }
    __syncthreads();
    if (row >= 0)
#pragma unroll
      for (int v = 0; v < crowded_visits; v++)
        result = Op::combine(result, ready[side][thread][v]);
  }
  if (row >= 0 && touched >> thread & 1)
    to.write(row, result);
}

template <class Op, int Dims, class Source>
void gather_boxes(launcher &launch, const Source &source, const output &out) {
  const auto &panels = launch.tables<colorsched_detail_panels>();
  const colorsched_detail_boxes &all = launch.call().sets.boxes;
  unsigned blocks = blocks_for(panels.n_panels, panel_threads / warp_threads);
  for_components(out.width, 1, [&](stripe my, unsigned blocks_y) {
    launch(gather_panels<Op, Dims, Source>, {{blocks, blocks_y}, panel_threads}, panels, all, out,
           my, source);
    launch(gather_crowded_panels<Op, Dims, Source>,
           {{static_cast<unsigned>(panels.n_crowded * crowded_blocks), blocks_y}}, panels, all, out,
           my, source);
  });
}

} // namespace colorsched::detail

#endif
