// Internal: what the kernel header of an engine provides.
#ifndef COLORSCHED_DETAIL_ENGINE_CUH
#define COLORSCHED_DETAIL_ENGINE_CUH

#include "launch.cuh"

namespace colorsched::detail {

// An engine derives from this, names its `tables`, and defines the calls that it serves. Each call
// takes the launcher and the tables, and then:
//
//   scatter<Op>     const colorsched_array &values, const output &out
//   boxes<Op>       const Source &source, const output &out; values.cuh describes a Source
//   accumulate      const Code &code, int node_bytes, const output &out
//   update          const Code &code, const colorsched_array &x
//   assemble        const Code &code, int team_size
//   for_each<Team>  const Code &code
struct engine {
  template <class Op, class... Rest> static void scatter(launcher &launch, const Rest &...) {
    lacks(launch, __func__);
  }
  template <class Op, class... Rest> static void boxes(launcher &launch, const Rest &...) {
    lacks(launch, __func__);
  }
  template <class... Rest> static void accumulate(launcher &launch, const Rest &...) {
    lacks(launch, __func__);
  }
  template <class... Rest> static void update(launcher &launch, const Rest &...) {
    lacks(launch, __func__);
  }
  template <class... Rest> static void assemble(launcher &launch, const Rest &...) {
    lacks(launch, __func__);
  }
  template <class Team, class... Rest> static void for_each(launcher &launch, const Rest &...) {
    lacks(launch, __func__);
  }

private:
  // Reached only if the engine's record accepts a call that its header does not define.
  static void lacks(launcher &launch, const char *call) {
    launch.refuse(COLORSCHED_ERROR_UNSUPPORTED, "the runner's engine has no kernel for %s", call);
  }
};

} // namespace colorsched::detail

#endif
