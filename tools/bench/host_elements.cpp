// Element code on the CPU, and what it costs to prepare an assembly.
#include "colorsched.hpp"
#include "heavy_elements.h"

#include <algorithm>
#include <functional>
#include <omp.h>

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

struct laplace_matrix {
  static constexpr int nodes = 4, block = 1;
  using team = colorsched::thread_team;
  const int *corners;
  const vec3 *xyz;

  template <class Add> BOTH void evaluate(int cell, Add &add) const {
    vec3 edge[3];
    vec3 slope[4];
    unrolled<3>([&](int i) { edge[i] = xyz[corners[4 * cell + i + 1]] - xyz[corners[4 * cell]]; });
    unrolled<3>([&](int i) { slope[i + 1] = edge[(i + 1) % 3].cross(edge[(i + 2) % 3]); });
    slope[0] = (slope[1] + slope[2] + slope[3]) * -1;
    double volume = std::fabs(slope[1].dot(edge[0])) / 6;
    double scale = 1 / (36 * volume);
    unrolled<4>([&](int r) {
      unrolled<4>([&](int c) { add(r, c, scale * slope[r].dot(slope[c])); });
      add(r, volume / 4);
    });
  }
};

// Adds by slots that are known beforehand.
template <bool Atomically> struct slot_adder {
  const int *nodes;
  const int *slots;
  int arity;
  double *rhs;
  double *values;

  BOTH static void add(double &sum, double value) {
    if constexpr (Atomically) {
#pragma omp atomic
      sum += value;
    } else {
      sum += value;
    }
  }
  BOTH void operator()(int i, int j, double value) const {
    add(values[slots[i * arity + j]], value);
  }
  BOTH void operator()(int i, double value) const { add(rhs[nodes[i]], value); }
};

template <bool Atomically, class E>
void clear_and_add(const cells &mesh, const cells &slots, const E &code, int threads,
                   vector<double> &out) {
#pragma omp parallel num_threads(threads)
  {
#pragma omp for
    for (size_t i = 0; i < out.size(); i++)
      out[i] = 0;
#pragma omp for
    for (int cell = 0; cell < mesh.size(); cell++) {
      slot_adder<Atomically> add{&mesh.rows[size_t{E::nodes} * cell],
                                 &slots.rows[size_t{E::nodes} * E::nodes * cell], E::nodes,
                                 out.data(), &out[mesh.n_rows]};
      code.evaluate(cell, add);
    }
  }
}

template <class E>
void bench_cpu_matrix(const std::string &name, const cells &mesh, const E &code) {
  cells slots = matrix_slots(mesh);
  vector<double> out(mesh.n_rows + slots.n_rows);
  auto create = [&](int threads) {
    colorsched_sets nodes = mesh.sets();
    colorsched_matrix_options options = colorsched_matrix_options_defaults();
    options.threads = threads;
    colorsched_matrix *matrix = nullptr;
    MUST(colorsched_matrix_create(&nodes, nullptr, &options, &matrix, &error));
    return std::shared_ptr<colorsched_matrix>(matrix, colorsched_matrix_destroy);
  };
  auto by_rows = [&](int threads) {
    return [&, matrix = create(threads)] {
      MUST(colorsched::cpu::assemble(matrix.get(), {&out[mesh.n_rows], out.data()},
                                     as_matrix_code<E>{code}, &error));
    };
  };
  int all = omp_get_max_threads();
  report results(name, "CPU, " + std::to_string(all) + " threads");
  measure_in_turns(
      results,
      {{"serial-loop-step", [&] { clear_and_add<false>(mesh, slots, code, 1, out); }},
       {"baseline-step", [&] { clear_and_add<true>(mesh, slots, code, host_threads, out); }},
       {"matrix", by_rows(host_threads)},
       {"atomics-all-threads-step", [&] { clear_and_add<true>(mesh, slots, code, all, out); }},
       {"matrix-all-threads", by_rows(all)}},
      out);
  results.measure("matrix-planning", [&] {
    stopwatch watch;
    create(host_threads);
    return 1e6 * watch.seconds();
  });
  results.print();
}

} // namespace

void bench_cpu_hex_matrix(const std::string &name, const cells &mesh) {
  hex_fields fields(mesh);
  bench_cpu_matrix(name, mesh, diffusion_matrix{fields.mesh()});
}

void bench_cpu_tet_matrix(const std::string &name, const cells &mesh) {
  bench_cpu_matrix(
      name, mesh,
      laplace_matrix{mesh.rows.data(), reinterpret_cast<const vec3 *>(mesh.xyz.data())});
}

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
