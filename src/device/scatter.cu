// Values in memory, through each engine.
#include "colorsched/detail/gather.cuh"
#include "colorsched/detail/panels.cuh"
#include "colorsched/detail/tiles.cuh"
#include "runner/gpu.h"

#include <cuda_pipeline_primitives.h>

namespace colorsched::detail {
namespace {

template <class T> struct stored_lists {
  colorsched_array values;
  colorsched_detail_sets sets;

  __device__ T operator()(int element, int corner, int w) const {
    int64_t first = values.element_stride ? element * values.element_stride
                                          : colorsched_detail_first(&sets, element) * values.stride;
    return component<T>(values, w)[first + corner * values.stride];
  }
};

template <class T> struct stored_cells {
  using item = int64_t; // where a box's values start
  colorsched_array values;
  int64_t box_stride;
  int extent_x;
  int extent_y;

  __device__ int64_t fetch(int box) const { return box * box_stride; }
  __device__ T value(int64_t first, box_cell cell) const {
    int corner = cell.x + extent_x * (cell.y + extent_y * cell.z);
    return component<T>(values, cell.component)[first + corner * values.stride];
  }
};

// A thread per scalar, so that neighboring threads read and write neighboring addresses.
template <class Op>
__global__ void __launch_bounds__(block_threads)
    scatter_atomically(const __grid_constant__ colorsched_detail_sets sets,
                       const __grid_constant__ colorsched_array values,
                       const __grid_constant__ output out, lanes my) {
  using T = typename Op::scalar;
  await_previous_kernel();
  unsigned entry = blockIdx.x * my.teams() + my.team();
  if (!my.active() || entry >= sets.n_entries)
    return;
  int row = sets.rows[entry];
  T value = component<T>(values,
                         my.component())[colorsched_detail_offset(&values, sets.max_arity, entry)];
  if (row >= 0)
    combine_atomically<Op, T>(component<T>(out.rows, my.component()) + row * out.rows.stride,
                              value);
}

// Copies the tile's values to their slots, with no stop in registers. `Evenly` is the usual layout,
// with one small stride between all entries.
template <class Op, bool Evenly>
__global__ void __launch_bounds__(2 * block_threads, 3)
    scatter_tile(const __grid_constant__ colorsched_detail_tiles tiles,
                 const __grid_constant__ colorsched_array values, int arity,
                 const __grid_constant__ output out, lanes my) {
  using T = typename Op::scalar;
  constexpr int in_flight = Evenly ? 8 : 2;
  let_next_kernel_start();
  await_previous_kernel();
  colorsched_detail_tile tile = tiles.tiles[blockIdx.x];
  tile_rows<Op> rows(tiles, tile, my);
  const T *from = component<T>(values, my.active() ? my.component() : 0);
  T *to = rows.slots() + my.lane();
  const uint16_t *tile_slots = tiles.slots + tile.first_entry;
  const int32_t *tile_units =
      tiles.units + (tiles.unit_size == 1 ? tile.first_entry : tile.first_element);
  unsigned end = my.active() ? tile.n_entries : 0;
  for (unsigned first = my.team(); first < end; first += in_flight * my.teams()) {
    int slots[in_flight];
    int entries[in_flight];
#pragma unroll
    for (int j = 0; j < in_flight; j++) {
      unsigned i = first + j * my.teams();
      slots[j] = i < end ? tile_slots[i] : COLORSCHED_DETAIL_SKIP;
      entries[j] = static_cast<int>(tile.first_entry + i);
    }
    if (tiles.units) {
#pragma unroll
      for (int j = 0; j < in_flight; j++) {
        unsigned i = min(first + j * my.teams(), end - 1);
        unsigned unit = __umulhi(2 * i, tiles.unit_inverse);
        entries[j] = static_cast<int>((tile_units[unit] - unit) * tiles.unit_size + i);
      }
    }
#pragma unroll
    for (int j = 0; j < in_flight; j++) {
      int64_t at = Evenly ? static_cast<int64_t>(entries[j]) * static_cast<int>(values.stride)
                          : colorsched_detail_offset(&values, arity, entries[j]);
      if (slots[j] != COLORSCHED_DETAIL_SKIP)
        __pipeline_memcpy_async(to + slots[j] * my.count, from + at, sizeof(T));
    }
  }
  __pipeline_commit();
  rows.combine(out, [] { __pipeline_wait_prior(0); });
}

template <class Op>
colorsched_status run_tiles(launcher &launch, const colorsched_detail_tables &tables,
                            const colorsched_array &values, const output &out,
                            colorsched_error *error) {
  constexpr int64_t scalar_bytes = sizeof(typename Op::scalar);
  constexpr int64_t comfortable_bytes = 100 * 1024;
  const colorsched_detail_tiles &tiles = tables.tiles;
  if (tile_bytes(tiles, scalar_bytes) > tables.shared_bytes)
    return too_much_shared(tables, tile_bytes(tiles, scalar_bytes), scalar_bytes, error);
  int most_lanes = warp_threads;
  while (most_lanes > 1 &&
         tile_bytes(tiles, most_lanes * scalar_bytes) >
             (tables.shared_bytes < comfortable_bytes ? tables.shared_bytes : comfortable_bytes))
    most_lanes--;
  bool evenly = !values.element_stride && values.stride == static_cast<int>(values.stride);
  for_components(tables.width, most_lanes, [&](lanes my, unsigned blocks_y) {
    int64_t bytes = tile_bytes(tiles, my.count * scalar_bytes);
    launch(evenly ? scatter_tile<Op, true> : scatter_tile<Op, false>,
           {{static_cast<unsigned>(tiles.n_tiles), blocks_y},
            tile_threads(bytes),
            static_cast<size_t>(bytes)},
           tiles, values, tables.sets.max_arity, out, my);
  });
  run_gather<Op>(launch, tables, tables.seams, nullptr, out);
  return launch.status(error);
}

template <class Op>
colorsched_status scatter(const colorsched_detail_tables &tables, const colorsched_array &values,
                          const output &out, cudaStream_t stream, colorsched_error *error) {
  using T = typename Op::scalar;
  const colorsched_detail_sets &sets = tables.sets;
  launcher launch(tables, stream);
  if (sets.boxes.dims) {
    int64_t box_stride =
        values.element_stride ? values.element_stride : sets.max_arity * values.stride;
    run_boxes<Op>(launch, tables, out,
                  stored_cells<T>{values, box_stride, sets.boxes.extent[0], sets.boxes.extent[1]});
  } else if (tables.scatter_engine == COLORSCHED_ENGINE_TILES) {
    return run_tiles<Op>(launch, tables, values, out, error);
  } else if (tables.scatter_engine == COLORSCHED_ENGINE_GATHER) {
    run_gather<Op>(launch, tables, tables.gather, &values, out);
  } else if (tables.scatter_engine == COLORSCHED_ENGINE_COLORS) {
    run_colors<Op>(launch, tables, out, stored_lists<T>{values, sets});
  } else {
    reset_if_replacing<Op>(launch, tables, out);
    for_components(tables.width, 2 * warp_threads, [&](lanes my, unsigned blocks_y) {
      launch(scatter_atomically<Op>,
             {{blocks_for(sets.n_entries, block_threads / my.count), blocks_y}}, sets, values, out,
             my);
    });
  }
  return launch.status(error);
}

template <colorsched_type Type> auto scatter_for(colorsched_op op) {
  return op == COLORSCHED_ADD   ? scatter<operation<Type, COLORSCHED_ADD>>
         : op == COLORSCHED_MIN ? scatter<operation<Type, COLORSCHED_MIN>>
                                : scatter<operation<Type, COLORSCHED_MAX>>;
}

} // namespace
} // namespace colorsched::detail

colorsched_status gpu_scatter(const colorsched_detail_tables *tables,
                              const colorsched_array *values, const colorsched_array *out,
                              void *stream, colorsched_error *error) {
  using namespace colorsched::detail;
  auto run = tables->type == COLORSCHED_F64   ? scatter_for<COLORSCHED_F64>(tables->op)
             : tables->type == COLORSCHED_F32 ? scatter_for<COLORSCHED_F32>(tables->op)
             : tables->type == COLORSCHED_I32 ? scatter_for<COLORSCHED_I32>(tables->op)
                                              : scatter_for<COLORSCHED_I64>(tables->op);
  return run(*tables, *values, output(*tables, *out), static_cast<cudaStream_t>(stream), error);
}
