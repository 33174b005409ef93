// An update that is no sum: each cell draws its corners towards its center.
#include "judge.cuh"

#include <algorithm>

namespace {

// `load(corner, axis)` and `store(corner, axis, value)` reach the element's rows.
template <int Corners, class Load, class Store>
__host__ __device__ void contract(Load load, Store store) {
  double x[Corners][3];
  double center[3];
  double damping = 1;
  for (int i = 0; i < 3 * Corners; i++)
    x[i / 3][i % 3] = load(i / 3, i % 3);
  for (int d = 0; d < 3; d++) {
    double sum = x[0][d];
    for (int corner = 1; corner < Corners; corner++)
      sum += x[corner][d];
    center[d] = sum / Corners;
    damping += (x[0][d] - center[d]) * (x[0][d] - center[d]);
  }
  double rate = 1e-4 / damping;
  for (int i = 0; i < 3 * Corners; i++)
    store(i / 3, i % 3, x[i / 3][i % 3] + rate * (center[i % 3] - x[i / 3][i % 3]));
}

template <int Corners> struct contract_rows {
  __device__ void operator()(int /*cell*/, colorsched::rows<double, Corners, 3> &mine) const {
    contract<Corners>([&](int corner, int axis) { return mine(corner, axis); },
                      [&](int corner, int axis, double value) { mine(corner, axis) = value; });
  }
};

template <int Corners> __host__ __device__ void contract_in_place(const int *nodes, double *x) {
  contract<Corners>(
      [&](int corner, int axis) { return x[3 * nodes[corner] + axis]; },
      [&](int corner, int axis, double value) { x[3 * nodes[corner] + axis] = value; });
}

struct contract_in_memory {
  const pack<int, 4> *cells;
  double *x;

  __device__ void operator()(int cell, colorsched::thread_team /*team*/) const {
    pack<int, 4> nodes = cells[cell];
    contract_in_place<4>(nodes.at, x);
  }
};

// An element's nodes ascend, so the locks cannot deadlock.
__global__ void contract_under_locks(size_t n, const pack<int, 4> *cells, int *locks, double *x) {
  if (global_thread() >= n)
    return;
  pack<int, 4> nodes = cells[global_thread()];
  for (int node : nodes.at)
    while (atomicCAS(locks + node, 0, 1))
      __nanosleep(200);
  __threadfence();
  contract<4>([&](int corner, int axis) { return __ldcg(x + 3 * nodes.at[corner] + axis); },
              [&](int corner, int axis, double value) { x[3 * nodes.at[corner] + axis] = value; });
  __threadfence();
  for (int node : nodes.at)
    atomicExch(locks + node, 0);
}

const pack<int, 4> *as_cells(const device_array<int> &nodes) {
  return reinterpret_cast<const pack<int, 4> *>(nodes.get());
}

template <int Corners> vector<double> replayed(const cells &mesh, const plan_ptr &plan) {
  colorsched_schedule schedule = colorsched_schedule_defaults();
  MUST(colorsched_plan_schedule(plan.get(), &schedule, &error));
  vector<double> x = mesh.xyz;
  for (int64_t i = 0; i < schedule.n_elements; i++)
    contract_in_place<Corners>(&mesh.rows[Corners * static_cast<size_t>(schedule.elements[i])],
                               x.data());
  return x;
}

// Tolerances.
constexpr double same_order = 1e-7;
constexpr double other_order = 1e-2;

colorsched_runner_options exclusive_options() {
  return on_gpu<double>(3, COLORSCHED_USE_EXCLUSIVE);
}

// The order changes the result, so each plan is held to a serial loop in its own order.
template <int Corners>
void measure_update(report &results, const variant_name &variant, const cells &sets,
                    const lazy_plan &plan, const lazy_runner &runner) {
  if (!variant.needed())
    return;
  judge<double> judged(results, sets.xyz, replayed<Corners>(sets, *plan));
  auto run = [&](cudaStream_t stream) {
    MUST(colorsched::update(runner->get(), judged.out(), contract_rows<Corners>{}, stream, &error));
  };
  judged.measure(variant, run, same_order);
}

} // namespace

void bench_exclusive(const std::string &name, const cells &mesh) {
  cells sorted = mesh;
  for (auto cell = sorted.rows.begin(); cell != sorted.rows.end(); cell += 4)
    std::sort(cell, cell + 4);
  lazy_plan plan = plan_later(sorted);
  lazy_runner runner = runner_later(plan, exclusive_options());
  report results(name, bench.gpu);
  results.set_costs(planning_seconds(runner),
                    static_cast<double>(2 * sizeof(double) * mesh.xyz.size()));
  judge<double> judged(results, mesh.xyz, replayed<4>(sorted, *plan));

  // In color order, so that threads seldom wait for a lock.
  lazy_plan greedy = plan_later(sorted, COLORSCHED_GREEDY);
  lazy<plan_order> by_color = reorder_later(greedy);
  lazy<device_array<int>> colored(
      [&] { return device_array<int>(permuted(sorted.rows, 4, by_color->old_element)); });
  device_array<int> locks(mesh.n_rows);
  auto under_locks = [&](cudaStream_t stream) {
    contract_under_locks<<<blocks_for(mesh.size()), threads, 0, stream>>>(
        mesh.size(), as_cells(*colored), locks.get(), judged.out());
  };
  judged.measure(for_baseline("row-locks"), under_locks, other_order);
  measure_update<4>(results, "greedy-plan", sorted, greedy,
                    runner_later(greedy, exclusive_options()));
  auto staged = [&](cudaStream_t stream) {
    MUST(colorsched::update(runner->get(), judged.out(), contract_rows<4>{}, stream, &error));
  };
  judged.measure("colorsched", staged, same_order);
  auto for_each = [&](const char *variant, const lazy_runner &walker,
                      const lazy<device_array<int>> &nodes, double tolerance) {
    auto run = [&](cudaStream_t stream) {
      MUST(colorsched::for_each(walker->get(), contract_in_memory{as_cells(*nodes), judged.out()},
                                stream, &error));
    };
    judged.measure(variant, run, tolerance);
  };
  if (!bench.quick) {
    lazy<device_array<int>> as_given([&] { return device_array<int>(sorted.rows); });
    for_each("colorsched-for-each", runner, as_given, same_order);
    for_each("kernel-per-color", runner_later(plan_of(by_color), exclusive_options()), colored,
             other_order);
  }
  results.print();
}

// Flat colors need no locality and few launches, so the default plan has to keep up with them.
template <int Corners> void bench_against_greedy(const std::string &name, const cells &sets) {
  lazy_plan plan = plan_later(sets);
  lazy_runner runner = runner_later(plan, exclusive_options());
  report results(name, bench.gpu);
  results.set_costs(planning_seconds(runner),
                    static_cast<double>(2 * sizeof(double) * sets.xyz.size()));
  lazy_plan greedy = plan_later(sets, COLORSCHED_GREEDY);
  measure_update<Corners>(results, for_baseline("greedy-plan"), sets, greedy,
                          runner_later(greedy, exclusive_options()));
  measure_update<Corners>(results, "colorsched", sets, plan, runner);
  results.print();
}

template void bench_against_greedy<4>(const std::string &, const cells &);
template void bench_against_greedy<8>(const std::string &, const cells &);
