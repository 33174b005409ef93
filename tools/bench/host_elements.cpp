// Element code on the CPU, and what it costs to prepare an assembly.
#include "colorsched.hpp"
#include "heavy_elements.h"

#include <algorithm>
#include <functional>

namespace {

struct variant {
  std::string name;
  std::function<void()> run;
};

// The variants take turns, so that a busy machine slows all alike. Each gets its least time.
// The first gives the serial result.
void measure_in_turns(report &results, vector<variant> variants, vector<double> &out) {
  std::fill(out.begin(), out.end(), 1);
  variants[0].run();
  const vector<double> expected = out;
  auto unwanted = [](const variant &one) { return !wanted(one.name); };
  variants.erase(std::remove_if(variants.begin(), variants.end(), unwanted), variants.end());
  vector<double> least(variants.size(), INFINITY);
  for (int round = 0; round < 9; round++)
    for (size_t v = 0; v < variants.size(); v++) {
      std::fill(out.begin(), out.end(), 1);
      stopwatch watch;
      variants[v].run();
      least[v] = std::min(least[v], watch.seconds());
      for (size_t i = 0; i < out.size(); i++)
        if (!(std::fabs(out[i] - expected[i]) <= 1e-9))
          give_up(COLORSCHED_ERROR_MISMATCH, variants[v].name + " differs from the serial loop");
    }
  for (size_t v = 0; v < variants.size(); v++)
    results.add(variants[v].name, 1e6 * least[v]);
}

// The C callback. It is also how the values are stored, for the gather.
int fill_forces(void *context, const int32_t *cells, int32_t n, void *values, int /*thread*/) {
  const hex_forces code = *static_cast<const hex_forces *>(context);
  for (int32_t i = 0; i < n; i++) {
    auto store = [mine = static_cast<double *>(values) + 24 * i](
                     int corner, int axis, double value) { mine[3 * corner + axis] = value; };
    code.evaluate(cells[i], store);
  }
  return 0;
}

} // namespace

void bench_cpu_forces(const std::string &name, const cells &mesh) {
  hex_fields fields(mesh);
  hex_forces code = fields.forces();
  int n = mesh.size();
  vector<double> out(fields.xyz.size());
  vector<double> stored(24 * static_cast<size_t>(n));
  colorsched_array rows = colorsched_array_strided(out.data(), 1, mesh.n_rows);
  auto cell_of = [&code, first = out.data()](int cell, int corner, int axis) {
    return first + axis * code.mesh.n_nodes + code.row(cell, corner);
  };
  lazy_plan plan = plan_later(mesh);
  auto runner_for = [&](int threads, uint64_t uses, colorsched_engine engine) {
    colorsched_runner_options options = colorsched_runner_defaults();
    options.width = 3;
    options.threads = threads;
    options.uses = uses;
    options.engine = engine;
    return runner_later(plan, options);
  };
  lazy_runner alone = runner_for(1, COLORSCHED_USE_ACCUMULATE, COLORSCHED_ENGINE_AUTO);
  lazy_runner paired = runner_for(host_threads, COLORSCHED_USE_ACCUMULATE, COLORSCHED_ENGINE_AUTO);
  lazy_runner gather = runner_for(host_threads, COLORSCHED_USE_SCATTER, COLORSCHED_ENGINE_GATHER);

  auto plain_loop = [&] {
    for (int cell = 0; cell < n; cell++) {
      auto add = [&](int corner, int axis, double value) { *cell_of(cell, corner, axis) += value; };
      code.evaluate(cell, add);
    }
  };
  auto atomics = [&] {
#pragma omp parallel for num_threads(host_threads)
    for (int cell = 0; cell < n; cell++) {
      auto add = [&](int corner, int axis, double value) {
        double *sum = cell_of(cell, corner, axis);
#pragma omp atomic
        *sum += value;
      };
      code.evaluate(cell, add);
    }
  };
  auto store_then_gather = [&] {
#pragma omp parallel for num_threads(host_threads)
    for (int cell = 0; cell < n; cell++)
      fill_forces(&code, &cell, 1, &stored[24 * static_cast<size_t>(cell)], 0);
    colorsched_array values = colorsched_array_strided(stored.data(), 0, 0);
    MUST(colorsched_scatter_strided(gather->get(), &values, &rows, nullptr, &error));
  };
  auto inlined = [&](const lazy_runner &runner) {
    return [&] {
      MUST(colorsched::cpu::accumulate(runner->get(), rows, accumulated<hex_forces>{code}, &error));
    };
  };
  auto called_back = [&](const lazy_runner &runner) {
    return [&] { MUST(colorsched_accumulate(runner->get(), fill_forces, &code, &rows, &error)); };
  };
  report results(name, "CPU");
  measure_in_turns(results,
                   {{"serial-loop", plain_loop},
                    {"baseline", atomics},
                    {"store-then-gather", store_then_gather},
                    {"colorsched", inlined(paired)},
                    {"colorsched-one-thread", inlined(alone)},
                    {"colorsched-callback", called_back(paired)},
                    {"colorsched-callback-one-thread", called_back(alone)}},
                   out);
  results.print();
}
