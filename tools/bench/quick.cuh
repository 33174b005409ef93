// The quick methods: from indices on the device to a runner that is ready.
#ifndef BENCH_QUICK_CUH
#define BENCH_QUICK_CUH

#include "judge.cuh"

// Checks a runner, as the given variant.
using runner_job = std::function<void(const variant_name &, const lazy_runner &)>;

// What elements write: their nodes, or the slots of the nodes' matrix. Each timing of set-up then
// includes making the pattern and the slots.
enum class quick_rows { nodes, slots };

// Adds these variants for the NAME quick and, if the cells have points, for quick-points:
//   NAME            the job, on a runner with no capacity
//   NAME-creation   making that runner
//   NAME-planning   a replan of a runner with a capacity
//   NAME-replanned  the job, on that runner
void measure_quick_tiles(report &results, const cells &sets, quick_rows rows,
                         const colorsched_runner_options &options, const runner_job &job);

// Adds quick-flat-creation, quick-flat-planning and, with `rival`, cuSPARSE's time from a finished
// conflict graph.
void measure_quick_colors(report &results, const cells &sets, bool rival);

#endif
