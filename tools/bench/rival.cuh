// The strongest rival: colorsched's own tiles, with their seams joined by atomics. It saves the
// pass over the partials, and does not repeat. This is the one part of the benchmark that looks
// inside the library.
#ifndef BENCH_RIVAL_CUH
#define BENCH_RIVAL_CUH

#include "colorsched/detail/tiles/scatter.cuh"
#include "judge.cuh"

namespace detail = colorsched::detail;

struct join_by_atomics {
  bool only_seams;    // other rows are then read and written plainly
  const int *numbers; // per local row

  __device__ static bool reads_early() { return false; }

  template <class Op, int Width, bool Lean = false>
  __device__ void finish(const colorsched_detail_jagged &jagged, detail::stripe my,
                         const detail::output &out) const {
    detail::local_rows<Op> rows(jagged, my);
    detail::sink<Op> to(out, my.active() ? my.component() : 0);
    auto *column =
        detail::component<typename Op::scalar>(out.rows, my.active() ? my.component() : 0);
    struct pending {
      typename detail::local_rows<Op>::entry listed;
      int number;
    };
    auto load = [&](int row) {
      return pending{rows.load(row),
                     row < rows.tile.n_rows ? numbers[rows.tile.first_row + row] : 0};
    };
    int row = rows.first();
    pending next = load(row);
    detail::prefetch_as_block(numbers + rows.tile.first_row, rows.tile.n_rows);
    rows.await_positions();
    for (; next.listed.degree; row += my.items()) {
      pending now = next;
      next = load(row + my.items());
      auto old = to.read(only_seams ? now.listed.target : -1);
      auto total = rows.total(row, now.listed.degree);
      if (only_seams && now.listed.target >= 0)
        to.write(now.listed.target, old + total);
      else
        atomicAdd(column + now.number * out.rows.stride, total);
    }
  }
};

// One entry of each local row has the position of the same number, and its node knows the row.
static __global__ void number_local_rows(colorsched_detail_jagged jagged, int *numbers) {
  colorsched_detail_tile tile = jagged.tiles[blockIdx.x];
  for (unsigned i = tile.first_entry + threadIdx.x;
       i < static_cast<unsigned>(tile.first_entry + tile.n_entries); i += blockDim.x)
    if (jagged.positions[i] < tile.n_rows)
      numbers[tile.first_row + jagged.positions[i]] =
          jagged.node_rows[tile.first_row + jagged.nodes[i]];
}

// Measures `run(launcher, jagged, output, join)` both ways, on the tiles that the runner has for
// apply, which alone list the rows of their seams. Bricks have no such tiles.
template <class T, class Run>
void measure_rival(judge<T> &judged, const runner_ptr &runner, Run run) {
  const colorsched_detail_call *call = nullptr;
  colorsched_array given = colorsched_array_strided(judged.out(), 0, 0);
  colorsched_array rows;
  MUST(colorsched_detail_fetch(COLORSCHED_DETAIL_VERSION, runner.get(), COLORSCHED_DETAIL_APPLY,
                               &given, &rows, &call, &error));
  if (call->engine != COLORSCHED_DETAIL_ENGINE_tiles)
    return;
  const auto *jagged = &static_cast<const colorsched_detail_tiles *>(call->tables)->jagged;
  bool knows_seams = call->seams && jagged->targets;
  device_array<int> numbers(2 * static_cast<size_t>(call->sets.n_entries));
  number_local_rows<<<jagged->n_tiles, threads>>>(*jagged, numbers.get());
  must(cudaDeviceSynchronize());
  for (bool only_seams : {false, true})
    if (knows_seams || !only_seams)
      judged.measure(only_seams ? "tiles-atomic-seams" : "tiles-atomic-rows",
                     [&](cudaStream_t stream) {
                       colorsched_error error;
                       detail::launcher launch(*call, stream, &error);
                       launch.start_next_afresh();
                       run(launch, *jagged, detail::output(*call, rows),
                           join_by_atomics{only_seams, numbers.get()});
                       if (launch.status())
                         give_up(error.status, error.message);
                     });
}

#endif
