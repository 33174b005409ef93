// Internal: the tiles engine. All tiles run in one kernel, and a gather joins their seams.
#ifndef COLORSCHED_DETAIL_ENGINES_TILES_CUH
#define COLORSCHED_DETAIL_ENGINES_TILES_CUH

#include "../seating_fused.cuh"
#include "gather.cuh"
#include "tiles.h"

namespace colorsched::detail {

// Writes each local row to its target, which no other thread writes.
struct join_by_partials {
  static constexpr bool reads_early = false;
  static constexpr int batch = 4; // rows whose old values a thread has in flight

  template <class Op, int Width>
  __device__ void finish(const colorsched_detail_seating &seating, stripe my,
                         const output &out) const {
    using T = typename Op::scalar;
    using entry = typename local_rows<Op>::entry;
    local_rows<Op> rows(seating, my);
    sink<Op> to(out, my.active() ? my.component() : 0);
    int row = rows.first();
    entry first = rows.load(row);
    entry next[batch];
    rows.load(row + my.items(), next);
    T first_old = to.read(first.target);
    rows.await_seats();
    if (first.degree)
      to.write(first.target, Op::combine(first_old, rows.total(row, first.degree)));
    for (row += my.items(); next[0].degree; row += batch * my.items()) {
      entry now[batch];
      T results[batch];
      T old[batch];
#pragma unroll
      for (int i = 0; i < batch; i++) {
        now[i] = next[i];
        old[i] = to.read(now[i].target);
      }
      rows.load(row + batch * my.items(), next);
#pragma unroll
      for (int i = 0; i < batch; i++)
        results[i] = rows.total(row + i * my.items(), now[i].degree);
#pragma unroll
      for (int i = 0; i < batch; i++)
        if (now[i].degree)
          to.write(now[i].target, Op::combine(old[i], results[i]));
    }
  }
};

struct tiles_engine : engine {
  using tables = colorsched_detail_tiles;

  template <class Op>
  static void scatter(launcher &launch, const tables &tiles, const colorsched_array &values,
                      const output &out) {
    scatter_tiles<Op>(launch, tiles.seating, values, out, join_by_partials{});
    gather_engine::scatter<Op>(launch, tiles.seams, partials_of(launch.call()), out);
  }

  template <class Code>
  static void accumulate(launcher &launch, const tables &tiles, const Code &code, int node_bytes,
                         const output &out) {
    accumulate_tiles(launch, tiles.seating, code, node_bytes, out, join_by_partials{});
    gather_engine::scatter<operation_in<Code>>(launch, tiles.seams, partials_of(launch.call()),
                                               out);
  }
};

} // namespace colorsched::detail

#endif
