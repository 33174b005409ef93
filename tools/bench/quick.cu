#define DISABLE_CUSPARSE_DEPRECATED // its coloring is

#include "libraries.cuh"
#include "quick.cuh"

#include <algorithm>

namespace {

// The median by the host's clock, until the device is done. `undo` is not timed.
double wall_microseconds(
    int count, const std::function<void()> &work, const std::function<void()> &undo = [] {}) {
  vector<double> times(count + 1);
  for (double &time : times) {
    undo();
    must(cudaDeviceSynchronize());
    stopwatch watch;
    work();
    must(cudaDeviceSynchronize());
    time = 1e6 * watch.seconds();
  }
  std::sort(times.begin() + 1, times.end()); // the first warms up
  return times[1 + count / 2];
}

vector<double> centers(const cells *mesh) {
  vector<double> points(mesh ? 3 * static_cast<size_t>(mesh->size()) : 1);
  for (size_t i = 0; mesh && i < mesh->rows.size(); i++)
    for (size_t axis = 0; axis < 3; axis++)
      points[i / mesh->arity * 3 + axis] += mesh->xyz[3 * mesh->rows[i] + axis] / mesh->arity;
  return points;
}

struct placed_cells {
  device_array<int> rows;
  device_array<double> points;
  colorsched_sets sets;

  placed_cells(const cells &from, const cells *mesh)
      : rows(from.rows), points(centers(mesh)), sets(from.sets()) {
    sets.indices = rows.get();
    sets.points = mesh ? points.get() : nullptr;
    sets.point_dims = 3;
    sets.device = COLORSCHED_CUDA;
  }
};

runner_ptr make_resident(const colorsched_sets &sets, colorsched_method method,
                         const colorsched_runner_options &options) {
  colorsched_plan_options planning = colorsched_plan_options_defaults();
  planning.method = method;
  planning.tile_entries = method == COLORSCHED_QUICK ? bench.tile_entries : 0;
  colorsched_runner *runner = nullptr;
  MUST(colorsched_runner_create_from_sets(&sets, &planning, &options, &runner, &error));
  return {runner, colorsched_runner_destroy};
}

runner_ptr measure_planning(report &results, const std::string &name, const colorsched_sets &sets,
                            colorsched_method method, colorsched_runner_options options) {
  runner_ptr runner(nullptr, colorsched_runner_destroy);
  options.max_elements = sets.n_elements;
  results.add(name + "-creation", wall_microseconds(
                                      3, [&] { runner = make_resident(sets, method, options); },
                                      [&] { runner.reset(); }));
  results.add(name + "-planning", wall_microseconds(9, [&] {
                MUST(colorsched_runner_replan(runner.get(), &sets, nullptr, &error));
              }));
  MUST(colorsched_runner_replan_status(runner.get(), nullptr, &error));
  return runner;
}

void check_colors(const cells &sets, const vector<int> &color) {
  colorsched_sets on_host = sets.sets();
  colorsched_coloring labels = colorsched_coloring_defaults();
  labels.n_elements = sets.size();
  labels.color = color.data();
  MUST(colorsched_coloring_check(&on_host, &labels, &error));
}

vector<int> download(const int *from, size_t count) {
  vector<int> copy(count);
  must(cudaMemcpy(copy.data(), from, count * sizeof(int), cudaMemcpyDeviceToHost));
  return copy;
}

void measure_csrcolor(report &results, const cells &sets) {
  colorsched_sets on_host = sets.sets();
  colorsched_graph *graph = nullptr;
  MUST(colorsched_graph_create(&on_host, 0, &graph, &error));
  int n = sets.size();
  int n_ends = static_cast<int>(2 * colorsched_graph_edges(graph));
  const int64_t *first = colorsched_graph_offsets(graph);
  const int32_t *next = colorsched_graph_neighbors(graph);
  device_array<int> offsets(vector<int>(first, first + n + 1));
  device_array<int> neighbors(vector<int>(next, next + n_ends));
  colorsched_graph_destroy(graph);
  device_array<float> weights(n_ends);
  device_array<int> color(n), order(n);
  cusparseHandle_t library = nullptr;
  cusparseMatDescr_t kind = nullptr;
  cusparseColorInfo_t info = nullptr;
  must_sparse(cusparseCreate(&library));
  must_sparse(cusparseCreateMatDescr(&kind));
  must_sparse(cusparseCreateColorInfo(&info));
  const float all = 1;
  int n_colors = 0;
  results.add("cusparse-csrcolor", wall_microseconds(3, [&] {
                must_sparse(cusparseScsrcolor(library, n, n_ends, kind, weights.get(),
                                              offsets.get(), neighbors.get(), &all, &n_colors,
                                              color.get(), order.get(), info));
              }));
  results.set_colors(n_colors);
  check_colors(sets, download(color.get(), n));
  cusparseDestroyColorInfo(info);
  cusparseDestroyMatDescr(kind);
  cusparseDestroy(library);
}

} // namespace

runner_ptr measure_quick_tiles(report &results, const std::string &name, const cells &sets,
                               const cells *mesh, colorsched_runner_options options) {
  return measure_planning(results, name, placed_cells(sets, mesh).sets, COLORSCHED_QUICK, options);
}

runner_ptr measure_quick_matrix(report &results, const std::string &name, const cells &mesh,
                                bool with_points, colorsched_runner_options options) {
  placed_cells nodes(mesh, with_points ? &mesh : nullptr);
  matrix_ptr matrix(nullptr, colorsched_matrix_destroy);
  runner_ptr runner(nullptr, colorsched_runner_destroy);
  auto build = [&] {
    colorsched_matrix *made = nullptr;
    colorsched_sets slots = colorsched_sets_defaults();
    MUST(colorsched_matrix_create(&nodes.sets, nullptr, nullptr, &made, &error));
    matrix.reset(made);
    MUST(colorsched_matrix_slots(made, &slots, &error));
    slots.points = nodes.sets.points;
    slots.point_dims = nodes.sets.point_dims;
    runner = make_resident(slots, COLORSCHED_QUICK, options);
  };
  results.add(name + "-planning", wall_microseconds(3, build, [&] {
                runner.reset();
                matrix.reset();
              }));
  return runner;
}

void measure_quick_colors(report &results, const cells &sets, bool rival) {
  runner_ptr runner =
      measure_planning(results, "quick-flat", placed_cells(sets, nullptr).sets,
                       COLORSCHED_QUICK_FLAT, on_gpu<double>(1, COLORSCHED_USE_EXCLUSIVE));
  colorsched_schedule schedule = colorsched_schedule_defaults();
  MUST(colorsched_runner_schedule(runner.get(), &schedule, &error));
  results.set_colors(schedule.n_colors);
  vector<int> elements = download(schedule.elements, sets.size());
  vector<int> color(sets.size(), -1);
  for (int c = 0; c < schedule.n_colors; c++)
    for (int i = schedule.color_start[c]; i < schedule.color_start[c + 1]; i++)
      color[elements[i]] = c;
  check_colors(sets, color);
  if (rival)
    measure_csrcolor(results, sets);
}

void bench_coloring(const std::string &name, const cells &sets) {
  report results(name, bench.gpu);
  measure_csrcolor(results, sets);
  results.add_baseline();
  measure_quick_colors(results, sets, false);
  results.print();
}
