#define DISABLE_CUSPARSE_DEPRECATED // its coloring is

#include "libraries.cuh"
#include "quick.cuh"

#include <algorithm>

namespace {

vector<double> centers(const cells &mesh) {
  vector<double> points(3 * static_cast<size_t>(mesh.size()));
  for (size_t i = 0; i < mesh.rows.size(); i++)
    for (size_t axis = 0; axis < 3; axis++)
      points[i / mesh.arity * 3 + axis] += mesh.xyz[3 * mesh.rows[i] + axis] / mesh.arity;
  return points;
}

class placed_cells {
public:
  placed_cells(const cells &from, bool with_points, quick_rows written)
      : rows_(from.rows), points_(with_points ? centers(from) : vector<double>(1)),
        nodes_(from.sets()), written_(written) {
    nodes_.indices = rows_.get();
    nodes_.points = with_points ? points_.get() : nullptr;
    nodes_.point_dims = 3;
    nodes_.device = COLORSCHED_CUDA;
  }

  // Each call makes slots anew. They last until the next call, or until they are dropped.
  colorsched_sets write_sets() {
    if (written_ == quick_rows::nodes)
      return nodes_;
    colorsched_matrix *made = nullptr;
    colorsched_sets slots = colorsched_sets_defaults();
    MUST(colorsched_matrix_create(&nodes_, nullptr, nullptr, &made, &error));
    matrix_.reset(made);
    MUST(colorsched_matrix_slots(made, &slots, &error));
    slots.points = nodes_.points;
    slots.point_dims = nodes_.point_dims;
    return slots;
  }
  void drop_slots() { matrix_.reset(); }

private:
  device_array<int> rows_;
  device_array<double> points_;
  colorsched_sets nodes_;
  quick_rows written_;
  matrix_ptr matrix_{nullptr, colorsched_matrix_destroy};
};

lazy<placed_cells> place_later(const cells &from, bool with_points, quick_rows written) {
  return lazy<placed_cells>([=, &from] { return placed_cells(from, with_points, written); });
}

runner_ptr make_from_sets(const colorsched_sets &sets, colorsched_method method,
                          const colorsched_runner_options &options) {
  colorsched_plan_options planning = colorsched_plan_options_defaults();
  planning.method = method;
  planning.tile_entries = method == COLORSCHED_QUICK ? bench.tile_entries : 0;
  colorsched_runner *runner = nullptr;
  MUST(colorsched_runner_create_from_sets(&sets, &planning, &options, &runner, &error));
  return {runner, colorsched_runner_destroy};
}

void measure_created(report &results, const std::string &name, const lazy<placed_cells> &placed,
                     colorsched_method method, const colorsched_runner_options &options,
                     const runner_job &job) {
  auto create = [&] { return make_from_sets(placed->write_sets(), method, options); };
  job({name, {}, name + "-creation"}, lazy_runner(create));
  runner_ptr runner(nullptr, colorsched_runner_destroy);
  auto undo = [&] {
    runner.reset();
    placed->drop_slots();
  };
  results.measure(name + "-creation",
                  [&] { return wall_microseconds(3, [&] { runner = create(); }, undo); });
}

void measure_replanned(report &results, const std::string &name, const lazy<placed_cells> &placed,
                       colorsched_method method, colorsched_runner_options options,
                       const runner_job &job) {
  auto replan = [&](const runner_ptr &runner) {
    colorsched_sets sets = placed->write_sets();
    MUST(colorsched_runner_replan(runner.get(), &sets, nullptr, &error));
  };
  lazy_runner replanned([&] {
    colorsched_sets first = placed->write_sets();
    options.max_elements = first.n_elements;
    runner_ptr runner = make_from_sets(first, method, options);
    replan(runner);
    return runner;
  });
  results.measure(name + "-planning", [&] {
    const runner_ptr &runner = *replanned;
    double time = wall_microseconds(9, [&] { replan(runner); }, [&] { placed->drop_slots(); });
    MUST(colorsched_runner_replan_status(runner.get(), nullptr, &error));
    return time;
  });
  job({name + "-replanned", {}, name + "-planning"}, replanned);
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

// Returns the number of colors.
int64_t check_schedule(const cells &sets, const runner_ptr &runner) {
  colorsched_schedule schedule = colorsched_schedule_defaults();
  MUST(colorsched_runner_schedule(runner.get(), &schedule, &error));
  vector<int> elements = download(schedule.elements, sets.size());
  vector<int> color(sets.size(), -1);
  for (int c = 0; c < schedule.n_colors; c++)
    for (int i = schedule.color_start[c]; i < schedule.color_start[c + 1]; i++)
      color[elements[i]] = c;
  check_colors(sets, color);
  return schedule.n_colors;
}

void measure_csrcolor(report &results, const variant_name &variant, const cells &sets) {
  if (!variant.needed())
    return;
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
  results.add(variant, wall_microseconds(3, [&] {
                must_sparse(cusparseScsrcolor(library, n, n_ends, kind, weights.get(),
                                              offsets.get(), neighbors.get(), &all, &n_colors,
                                              color.get(), order.get(), info));
              }));
  results.set_colors(variant.name, n_colors);
  check_colors(sets, download(color.get(), n));
  cusparseDestroyColorInfo(info);
  cusparseDestroyMatDescr(kind);
  cusparseDestroy(library);
}

} // namespace

void measure_quick_tiles(report &results, const cells &sets, quick_rows rows,
                         const colorsched_runner_options &options, const runner_job &job) {
  for (bool with_points : {false, true}) {
    if (with_points && sets.xyz.empty())
      continue;
    std::string name = with_points ? "quick-points" : "quick";
    lazy<placed_cells> placed = place_later(sets, with_points, rows);
    measure_created(results, name, placed, COLORSCHED_QUICK, options, job);
    measure_replanned(results, name, placed, COLORSCHED_QUICK, options, job);
  }
}

void measure_quick_colors(report &results, const cells &sets, bool rival) {
  lazy<placed_cells> placed = place_later(sets, false, quick_rows::nodes);
  colorsched_runner_options options = on_gpu<double>(1, COLORSCHED_USE_EXCLUSIVE);
  int64_t n_colors = 0;
  auto check = [&](const variant_name &variant, const lazy_runner &runner) {
    if (wanted(variant.checks))
      n_colors = check_schedule(sets, *runner);
  };
  measure_created(results, "quick-flat", placed, COLORSCHED_QUICK_FLAT, options, check);
  measure_replanned(results, "quick-flat", placed, COLORSCHED_QUICK_FLAT, options, check);
  results.set_colors("quick-flat-planning", n_colors);
  if (rival)
    measure_csrcolor(results, "cusparse-csrcolor", sets);
}

void bench_coloring(const std::string &name, const cells &sets) {
  report results(name, bench.gpu);
  measure_csrcolor(results, for_baseline("cusparse-csrcolor"), sets);
  measure_quick_colors(results, sets, false);
  results.print();
}
