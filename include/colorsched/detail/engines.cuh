// Internal: hands a call to the kernels of its engine. There is an #include per line of engines.h.
#ifndef COLORSCHED_DETAIL_ENGINES_CUH
#define COLORSCHED_DETAIL_ENGINES_CUH

#include "engines/atomic.cuh"
#include "engines/bricks.cuh"
#include "engines/colors.cuh"
#include "engines/gather.cuh"
#include "engines/images.cuh"
#include "engines/levels.cuh"
#include "engines/panels.cuh"
#include "engines/quick_tiles.cuh"
#include "engines/relay_tiles.cuh"
#include "engines/seam_tiles.cuh"
#include "engines/staged.cuh"
#include "engines/strands.cuh"
#include "engines/tile_colors.cuh"
#include "engines/tiles.cuh"

namespace colorsched::detail {

#define COLORSCHED_DETAIL_RUN_CASE(name)                                                           \
  case COLORSCHED_DETAIL_ENGINE_##name:                                                            \
    run(name##_engine{}, launch, *static_cast<const name##_engine::tables *>(call.tables));        \
    break;

// Calls `run(engine, launcher, tables)`, with the engine as an object of its own type.
template <class Run>
colorsched_status on_engine(const colorsched_detail_call &call, cudaStream_t stream,
                            colorsched_error *error, Run run) {
  launcher launch(call, stream, error);
  switch (call.engine) { COLORSCHED_DETAIL_ENGINES(COLORSCHED_DETAIL_RUN_CASE) }
  return launch.status();
}

template <class Op>
colorsched_status run_scatter(const colorsched_detail_call &call, const colorsched_array &values,
                              const colorsched_array &out, cudaStream_t stream,
                              colorsched_error *error) {
  return on_engine(call, stream, error, [&](auto on, launcher &launch, const auto &tables) {
    on.template scatter<Op>(launch, tables, values, output(call, out));
  });
}

template <class Op, class Source>
colorsched_status run_boxes(const colorsched_detail_call &call, const Source &source,
                            const colorsched_array &out, cudaStream_t stream,
                            colorsched_error *error) {
  return on_engine(call, stream, error, [&](auto on, launcher &launch, const auto &tables) {
    on.template boxes<Op>(launch, tables, source, output(call, out));
  });
}

// A whole run of element code.
template <class Work>
colorsched_status run_code(const colorsched_detail_run &run, colorsched_error *error, Work work) {
  return carry_out(run, error, [&] {
    return on_engine(*run.call, static_cast<cudaStream_t>(run.stream), error, work);
  });
}

template <class Code>
colorsched_status run_accumulate(colorsched_detail_run run, const Code &code, int node_bytes,
                                 colorsched_error *error) {
  if (run.call->heavy && images_engine::is_heavy<Code>())
    run.call = run.call->heavy;
  return run_code(run, error, [&](auto on, launcher &launch, const auto &tables) {
    on.accumulate(launch, tables, code, node_bytes, output(*run.call, run.rows));
  });
}

template <class Code>
colorsched_status run_assemble(const colorsched_detail_run &run, const Code &code, int team_size,
                               colorsched_error *error) {
  return run_code(run, error, [&](auto on, launcher &launch, const auto &tables) {
    on.assemble(launch, tables, code, team_size);
  });
}

template <class Code>
colorsched_status run_update(const colorsched_detail_run &run, const Code &code,
                             colorsched_error *error) {
  return run_code(run, error, [&](auto on, launcher &launch, const auto &tables) {
    on.update(launch, tables, code, run.rows);
  });
}

template <class Team, class Code>
colorsched_status run_for_each(const colorsched_detail_run &run, const Code &code,
                               colorsched_error *error) {
  return run_code(run, error, [&](auto on, launcher &launch, const auto &tables) {
    on.template for_each<Team>(launch, tables, code);
  });
}

} // namespace colorsched::detail

#endif
