// The host's side: planning, and the CPU runner.
#include "bench.h"

#include <algorithm>
#include <functional>

#ifdef WITH_COLPACK
#include <ColPack/ColPackHeaders.h>
#endif

namespace {

const char *const host = "CPU";

double median_microseconds(int times, const std::function<void()> &run) {
  vector<double> seconds(times);
  for (double &time : seconds) {
    stopwatch watch;
    run();
    time = watch.seconds();
  }
  std::sort(seconds.begin(), seconds.end());
  return 1e6 * seconds[times / 2];
}

plan_ptr checked_plan(const cells &mesh, colorsched_method method) {
  colorsched_sets sets = mesh.sets();
  plan_ptr plan = make_plan(sets, method);
  MUST(colorsched_plan_check(plan.get(), &sets, &error));
  return plan;
}

colorsched_runner_options cpu_options() {
  colorsched_runner_options options = colorsched_runner_defaults();
  options.threads = host_threads;
  options.uses = COLORSCHED_USE_SCATTER;
  return options;
}

#ifdef WITH_COLPACK
// Elements are the rows of a sparse matrix, colored at distance two in natural order.
void measure_colpack(report &results, const cells &mesh) {
  variant_name variant = for_baseline("colpack");
  if (!variant.needed())
    return;
  vector<unsigned> lists;
  for (auto cell = mesh.rows.begin(); cell != mesh.rows.end(); cell += mesh.arity) {
    lists.push_back(mesh.arity);
    lists.insert(lists.end(), cell, cell + mesh.arity);
  }
  vector<unsigned *> pattern(mesh.size());
  for (size_t cell = 0; cell < pattern.size(); cell++)
    pattern[cell] = &lists[cell * (mesh.arity + 1)];
  vector<int> colors;
  results.add(variant, median_microseconds(3, [&] {
                ColPack::BipartiteGraphPartialColoringInterface graph(SRC_MEM_ADOLC, pattern.data(),
                                                                      mesh.size(), mesh.n_rows);
                graph.PartialDistanceTwoColoring("NATURAL", "ROW_PARTIAL_DISTANCE_TWO");
                graph.GetVertexPartialColors(colors);
              }));
  colorsched_sets sets = mesh.sets();
  colorsched_coloring coloring = colorsched_coloring_defaults();
  coloring.n_elements = static_cast<int64_t>(colors.size());
  coloring.color = colors.data();
  MUST(colorsched_coloring_check(&sets, &coloring, &error));
}
#endif

} // namespace

void bench_greedy(const std::string &name, const cells &mesh) {
  checked_plan(mesh, COLORSCHED_GREEDY);
  report results(name, host);
#ifdef WITH_COLPACK
  measure_colpack(results, mesh);
#else
  fprintf(stderr, "skipped ColPack in %s: it was not installed at build time\n", name.c_str());
#endif
  results.measure("colorsched", [&] {
    return median_microseconds(7, [&] { make_plan(mesh.sets(), COLORSCHED_GREEDY, 1); });
  });
  results.print();
}

void bench_grow(const std::string &name, const cells &mesh) {
  checked_plan(mesh, COLORSCHED_GROW);
  report results(name, host);
  for (int threads : {host_threads, 1}) {
    colorsched_runner_options options = cpu_options();
    options.threads = threads;
    options.engine = COLORSCHED_ENGINE_TILES;
    results.measure(threads == 1 ? "colorsched-one-thread" : "colorsched", [&] {
      return median_microseconds(
          3, [&] { make_runner(make_plan(mesh.sets(), COLORSCHED_GROW, threads), options); });
    });
  }
  results.print();
}

void bench_cpu_scatter(const std::string &name, const cells &mesh) {
  // Whole numbers, so that every order gives the same sums.
  vector<double> values(mesh.rows.size());
  for (size_t i = 0; i < values.size(); i++)
    values[i] = 1 + static_cast<int>(1000 * noise(i));
  vector<double> expected;
  vector<double> out;
  report results(name, host);
  auto measure = [&](const char *variant, const std::function<void()> &run) {
    if (!expected.empty() && !wanted(variant)) // the first gives the serial result
      return;
    out.assign(mesh.n_rows, 1);
    run();
    if (expected.empty())
      expected = out;
    if (out != expected)
      give_up(COLORSCHED_ERROR_MISMATCH, std::string(variant) + " differs from the serial loop");
    results.measure(variant, [&] { return median_microseconds(9, run); });
  };
  const int *rows = mesh.rows.data();
  size_t n = values.size();
  measure("serial-loop", [&] {
    for (size_t i = 0; i < n; i++)
      out[rows[i]] += values[i];
  });
  measure("baseline", [&] {
#pragma omp parallel for num_threads(host_threads)
    for (size_t i = 0; i < n; i++)
#pragma omp atomic
      out[rows[i]] += values[i];
  });
  lazy_runner runner = runner_later(plan_later(mesh), cpu_options());
  measure("colorsched", [&] {
    MUST(colorsched_scatter(runner->get(), values.data(), out.data(), nullptr, &error));
  });
  results.print();
}
