// The quick methods: from indices on the device to a runner that is ready.
#ifndef BENCH_QUICK_CUH
#define BENCH_QUICK_CUH

#include "judge.cuh"

// Adds the variants NAME-planning, which plans again in place, and NAME-creation, which also
// allocates. `mesh` gives the elements' points, or is null. Returns the runner.
runner_ptr measure_quick_tiles(report &results, const std::string &name, const cells &sets,
                               const cells *mesh, colorsched_runner_options options);

// The same, from the nodes to the pattern, its slots and their runner. Each time allocates.
runner_ptr measure_quick_matrix(report &results, const std::string &name, const cells &mesh,
                                bool with_points, colorsched_runner_options options);

// Adds quick-flat-planning and, with `rival`, cuSPARSE's time from a finished conflict graph.
void measure_quick_colors(report &results, const cells &sets, bool rival);

#endif
