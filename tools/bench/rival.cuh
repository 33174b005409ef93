// The strongest rival: colorsched's own tiles, with their seams joined by atomics. It saves the
// pass over the partials, and does not repeat. This is the one part of the benchmark that looks
// inside the library.
#ifndef BENCH_RIVAL_CUH
#define BENCH_RIVAL_CUH

#include "judge.cuh"

namespace detail = colorsched::detail;

struct join_by_atomics {
  static constexpr bool reads_early = false;
  bool only_seams;    // other rows are then read and written plainly
  const int *numbers; // per local row

  template <class Op, int Width>
  __device__ void finish(const colorsched_detail_seating &seating, detail::stripe my,
                         const detail::output &out) const {
    detail::local_rows<Op> rows(seating, my);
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
    rows.await_seats();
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

// One entry of each local row has the seat of the same number, and its node knows the row.
static __global__ void number_local_rows(colorsched_detail_seating seating, int *numbers) {
  colorsched_detail_tile tile = seating.tiles[blockIdx.x];
  for (unsigned i = tile.first_entry + threadIdx.x;
       i < static_cast<unsigned>(tile.first_entry + tile.n_entries); i += blockDim.x)
    if (seating.seats[i] < tile.n_rows)
      numbers[tile.first_row + seating.seats[i]] =
          seating.node_rows[tile.first_row + seating.nodes[i]];
}

// Measures `run(launcher, seating, output, join)` both ways, on the tiles that the runner has for
// apply, which alone list the rows of their seams. Bricks have no such tiles.
template <class T, class Run>
void measure_rival(judge<T> &judged, const runner_ptr &runner, Run run) {
  const colorsched_detail_call *call = nullptr;
  colorsched_array given = colorsched_array_strided(judged.out(), 0, 0);
  colorsched_array rows;
  MUST(colorsched_detail_fetch(COLORSCHED_DETAIL_VERSION, runner.get(), COLORSCHED_DETAIL_APPLY,
                               &given, &rows, &call, &error));
  const colorsched_detail_seating *seating = nullptr;
  if (call->engine == COLORSCHED_DETAIL_ENGINE_tiles)
    seating = &static_cast<const colorsched_detail_tiles *>(call->tables)->seating;
  if (call->engine == COLORSCHED_DETAIL_ENGINE_seam_tiles)
    seating = &static_cast<const colorsched_detail_seam_tiles *>(call->tables)->first;
  bool knows_seams = seating != nullptr;
  if (call->engine == COLORSCHED_DETAIL_ENGINE_relay_tiles)
    seating = &static_cast<const colorsched_detail_tile_colors *>(call->tables)->seating;
  if (!seating)
    return;
  device_array<int> numbers(vector<int>(static_cast<size_t>(seating->n_tiles) * seating->max_rows));
  number_local_rows<<<seating->n_tiles, threads>>>(*seating, numbers.get());
  must(cudaDeviceSynchronize());
  for (bool only_seams : {false, true})
    if (knows_seams || !only_seams)
      judged.measure(only_seams ? "tiles-atomic-seams" : "tiles-atomic-rows",
                     [&](cudaStream_t stream) {
                       colorsched_error error;
                       detail::launcher launch(*call, stream, &error);
                       run(launch, *seating, detail::output(*call, rows),
                           join_by_atomics{only_seams, numbers.get()});
                       if (launch.status())
                         give_up(error.status, error.message);
                     });
}

#endif
