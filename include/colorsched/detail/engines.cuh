// Internal: hands element code to the kernels of a call's engine. All kernels that do not hold
// that code are the library's.
#ifndef COLORSCHED_DETAIL_ENGINES_CUH
#define COLORSCHED_DETAIL_ENGINES_CUH

#include "atomic/scatter.cuh"
#include "colors/staged.cuh"
#include "grid/bricks.cuh"
#include "grid/panels.cuh"
#include "strands/assemble.cuh"
#include "strands/sums.cuh"
#include "tiles/fused.cuh"
#include "tiles/joins.cuh"

namespace colorsched::detail {

// A whole run, in which `work(launcher)` is the engine's part.
template <class Work>
colorsched_status run_kernels(const colorsched_detail_run &run, colorsched_error *error,
                              Work work) {
  return carry_out(run, error, [&] {
    launcher launch(*run.call, static_cast<cudaStream_t>(run.stream), error);
    work(launch);
    return launch.status();
  });
}

template <class Op, class Source>
void scatter_boxes(launcher &launch, const Source &source, const output &out) {
  const colorsched_detail_call &call = launch.call();
  listed_cells<Source> cells(source, call.sets.boxes);
  if (call.engine == COLORSCHED_DETAIL_ENGINE_atomic)
    scatter_cells_by_atomics<Op>(launch, cells, out);
  else if (call.engine == COLORSCHED_DETAIL_ENGINE_colors)
    scatter_passes<Op>(launch, cells, out);
  else
    (call.sets.boxes.dims == 1   ? gather_boxes<Op, 1, Source>
     : call.sets.boxes.dims == 2 ? gather_boxes<Op, 2, Source>
                                 : gather_boxes<Op, 3, Source>)(launch, source, out);
}

template <class Code>
colorsched_status run_accumulate(colorsched_detail_run run, const Code &code, int node_bytes,
                                 colorsched_error *error) {
  if (run.call->heavy && is_heavy<Code>())
    run.call = run.call->heavy;
  output out(*run.call, run.rows);
  return run_kernels(run, error, [&](launcher &launch) {
    if (run.call->engine == COLORSCHED_DETAIL_ENGINE_tiles) {
      const auto &tiles = launch.tables<colorsched_detail_tiles>();
      accumulate_tiles(launch, tiles.jagged, code, node_bytes, out,
                       either_join{join_by_relay(tiles)});
    } else if (run.call->engine == COLORSCHED_DETAIL_ENGINE_strands) {
      accumulate_by_warps(launch, code, out);
    } else if (run.call->engine == COLORSCHED_DETAIL_ENGINE_grid) {
      accumulate_bricks(launch, code, out);
    } else {
      accumulate_passes(launch, code, out);
    }
  });
}

} // namespace colorsched::detail

#endif
