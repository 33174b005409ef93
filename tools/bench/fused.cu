// Element code fused with its scatter: colorsched against atomics, plain and tuned.
#include "atomics.cuh"
#include "matrix.cuh"
#include "plan_steps.cuh"
#include "quick.cuh"
#include "rival.cuh"

#include <numeric>

namespace {

template <class E>
__global__ void store_values(size_t n, element_code<E> code,
                             typename element_code<E>::results *out) {
  if (global_thread() < n)
    out[global_thread()] = code.evaluate(global_thread());
}

template <class E>
__global__ void write_nothing(size_t n, element_code<E> code, typename E::scalar *out) {
  if (global_thread() >= n)
    return;
  typename E::scalar squares = 0;
#pragma unroll
  for (auto value : code.evaluate(global_thread()).at)
    squares += value * value;
  if (squares == 0x1.23456p100F) // keeps the computation alive
    *out = squares;
}

// An element whose rows are slots, as a matrix takes it.
template <class E> struct by_local_numbers {
  static constexpr int nodes = E::nodes, block = E::width == 9 ? 3 : 1;
  using team = colorsched::thread_team;
  element_code<E> code;

  template <class Add> __device__ void evaluate(int cell, Add &add) const {
    auto values = code.evaluate(cell);
#pragma unroll
    for (int i = 0; i < E::arity * E::width; i++)
      add(i / E::width / nodes * block + i % E::width / block,
          i / E::width % nodes * block + i % block, values.at[i]);
  }
};

template <class E>
__global__ void searching_atomics(size_t n, element_code<E> code, const int *__restrict__ row_start,
                                  const int *__restrict__ columns, double *out) {
  if (global_thread() >= n)
    return;
  auto values = code.evaluate(global_thread());
  auto nodes = reinterpret_cast<const pack<int, E::nodes> *>(code.cell_nodes)[global_thread()];
#pragma unroll
  for (int i = 0; i < E::arity; i++) {
    size_t slot =
        colorsched_csr_find(row_start, columns, nodes.at[i / E::nodes], nodes.at[i % E::nodes]);
#pragma unroll
    for (int w = 0; w < E::width; w++)
      atomicAdd(out + slot * E::width + w, values.at[i * E::width + w]);
  }
}

// Only an element that writes the nodes that it reads can use apply, which suits narrow rows.
template <class E> constexpr bool nodal = E::nodes == E::arity;
template <class E>
constexpr bool prefers_apply = nodal<E> && E::width * sizeof(typename E::scalar) <= 12;

// One problem in one numbering of its rows.
template <class E> class fused_problem {
public:
  using T = typename E::scalar;

  // The elements in some order, on the device.
  struct stored {
    device_array<int> nodes;
    std::unique_ptr<device_array<int>> own_rows;

    const int *rows() const { return own_rows ? own_rows->get() : nodes.get(); }
  };

  fused_problem(report &results, const cells &mesh, const cells &writes)
      : mesh_(mesh), writes_(writes), host_nodal_(nodal_fields()), nodal_(host_nodal_),
        judge_(make_judge(results)) {}

  using lazy_stored = lazy<stored>;

  lazy_stored store(const std::function<vector<int>()> &make_order) const {
    return lazy_stored([this, make_order] {
      vector<int> order = make_order();
      return stored{device_array<int>(permuted(mesh_.rows, E::nodes, order)),
                    &writes_ == &mesh_ ? nullptr
                                       : std::make_unique<device_array<int>>(
                                             permuted(writes_.rows, E::arity, order))};
    });
  }
  lazy_stored store(const lazy<plan_order> &order) const {
    return store([order] { return order->old_element; });
  }

  void atomics(const std::string &suffix, const lazy_stored &elements, bool are_baselines = true) {
    auto measure = [&](const char *name, auto kernel) {
      auto run = [&](cudaStream_t stream) {
        kernel<<<blocks(), threads, 0, stream>>>(mesh_.size(), code(elements), elements->rows(),
                                                 judge_.out(), atomic_add{});
      };
      if (are_baselines)
        judge_.measure_baselines(name + suffix, run);
      else
        judge_.measure(name + suffix, run);
    };
    measure("atomics", plain_atomics<E>);
    measure("transposed-atomics", transposed_atomics<E>);
    if constexpr (std::is_same_v<E, tet_block_stiffness>)
      measure("cooperative-atomics", cooperative_atomics);
  }

  void searching(const std::string &suffix, const lazy_stored &elements) {
    lazy<matrix_ptr> matrix(
        [&] { return make_matrix(elements->nodes, mesh_, 1, COLORSCHED_STORAGE_CSR); });
    judge_.measure_baselines("searching-atomics" + suffix, [&](cudaStream_t stream) {
      colorsched_csr pattern;
      MUST(colorsched_matrix_pattern(matrix->get(), &pattern, &error));
      searching_atomics<E><<<blocks(), threads, 0, stream>>>(
          mesh_.size(), code(elements), static_cast<const int *>(pattern.offsets),
          static_cast<const int *>(pattern.columns), judge_.out());
    });
  }

  // `matrix` takes the elements as they are given, and may run them again.
  void matrix(report &results, const lazy_stored &as_given, const lazy_stored &clustered,
              const lazy<vector<int>> &clusters) {
    using element = by_local_numbers<E>;
    matrix_job job{results, judge_, mesh_,
                   E::width > 1 ? COLORSCHED_STORAGE_BSR : COLORSCHED_STORAGE_CSR, 0};
    lazy<element> given([&] { return element{code(as_given)}; });
    measure_matrix<true>(job, "matrix", mesh_, given);
    measure_matrix<false>(job, "matrix-once", mesh_, given);
    measure_matrix_from_memory(job, given);
    if (bench.quick || !(wanted("matrix-clustered") || wanted("matrix-once-clustered")))
      return;
    cells sorted{mesh_.arity, mesh_.n_rows, permuted(mesh_.rows, E::nodes, *clusters), {}};
    lazy<element> local([&] { return element{code(clustered)}; });
    measure_matrix<true>(job, "matrix-clustered", sorted, local);
    measure_matrix<false>(job, "matrix-once-clustered", sorted, local);
  }

  void bounded_atomics(const std::string &suffix, const lazy_stored &elements) {
    auto plain = [&](auto add, cudaStream_t stream) {
      plain_atomics<E><<<blocks(), threads, 0, stream>>>(mesh_.size(), code(elements),
                                                         elements->rows(), judge_.out(), add);
    };
    auto transposed = [&](auto add, cudaStream_t stream) {
      transposed_atomics<E><<<blocks(), threads, 0, stream>>>(mesh_.size(), code(elements),
                                                              elements->rows(), judge_.out(), add);
    };
    vector<std::string> summaries{"bounded-no-plan", "bounded"};
    judge_.measure_adds("atomics" + suffix, *degree_, plain, summaries);
    judge_.measure_adds("transposed" + suffix, *degree_, transposed, summaries);
  }

  void bounded_plan(const lazy_plan &plan, colorsched_runner_options options,
                    const lazy_stored &elements) {
    options.bounded = 1;
    lazy_runner runner = runner_later(plan, options);
    variant_name variant("bounded-plan", {"bounded"});
    judge_.measure_bounded(variant, *degree_, [&](auto bound, cudaStream_t stream) {
      if constexpr (prefers_apply<E>)
        MUST(colorsched::apply(runner->get(), judge_.out(), bound, node_loader<E>{nodal_.get()},
                               nodal_code<E>{}, stream, &error));
      else
        MUST(colorsched::accumulate(runner->get(), judge_.out(), bound, code(elements), stream,
                                    &error));
    });
  }

  void accumulate(const variant_name &variant, const lazy_runner &runner,
                  const lazy_stored &elements) {
    judge_.measure(variant, by_accumulate(runner, elements));
  }

  void apply(const variant_name &variant, const lazy_runner &runner) {
    judge_.measure(variant, by_apply(runner));
  }

  void fused(const variant_name &variant, const lazy_runner &runner, const lazy_stored &elements) {
    judge_.measure(variant, by_best_call(runner, elements));
  }

  void step(const lazy_runner &runner, const lazy_stored &elements) {
    judge_.measure_step("colorsched-step", by_best_call(runner, elements));
  }

  void plan_steps(report &results, const lazy_stored &as_given) {
    measure_plan_steps(results, judge_, mesh_, E::width,
                       [&](const auto &plan, const auto &out, cudaStream_t stream) {
                         plan.accumulate(out, code(as_given), stream);
                       });
  }

  void rival(const lazy_plan &plan, const lazy_stored &elements) {
    if (!rival_wanted())
      return;
    measure_rival(judge_, make_runner(*plan, on_gpu<T>(E::width, COLORSCHED_USE_APPLY)),
                  [&](auto &launch, const auto &jagged, const auto &out, auto join) {
                    if constexpr (prefers_apply<E>) {
                      detail::with_nodes<node_loader<E>, nodal_code<E>> both{
                          {nodal_.get()}, {}, launch.call().sets};
                      detail::accumulate_tiles(launch, jagged, both, E::fields * sizeof(T), out,
                                               join);
                    } else {
                      detail::accumulate_tiles(launch, jagged, code(elements), 0, out, join);
                    }
                  });
  }

  void store_then_gather(const lazy_plan &plan, const lazy_stored &elements) {
    variant_name variant = "store-then-gather";
    if (!variant.needed())
      return;
    runner_ptr runner =
        make_runner(*plan, on_gpu<T>(E::width, COLORSCHED_USE_SCATTER, COLORSCHED_ENGINE_GATHER));
    device_array<typename element_code<E>::results> values(mesh_.size());
    judge_.measure(variant, [&](cudaStream_t stream) {
      store_values<E><<<blocks(), threads, 0, stream>>>(mesh_.size(), code(elements), values.get());
      MUST(colorsched_scatter(runner.get(), values.get(), judge_.out(), stream, &error));
    });
  }

  double compute_only(const lazy_stored &elements) const {
    element_code<E> ready = code(elements); // a graph cannot capture their upload
    return microseconds_of([&](cudaStream_t stream) {
      write_nothing<E><<<blocks(), threads, 0, stream>>>(mesh_.size(), ready, judge_.out());
    });
  }

  double job_bytes() const {
    return static_cast<double>((prefers_apply<E> ? 0 : mesh_.rows.size() * sizeof(int)) +
                               nodal_.bytes() + 2 * sizeof(T) * E::width * writes_.n_rows);
  }

private:
  unsigned blocks() const { return blocks_for(mesh_.size()); }
  element_code<E> code(const lazy_stored &elements) const {
    return {elements->nodes.get(), {nodal_.get()}};
  }

  gpu_work by_accumulate(const lazy_runner &runner, const lazy_stored &elements) const {
    return [&](cudaStream_t stream) {
      MUST(colorsched::accumulate(runner->get(), judge_.out(), code(elements), stream, &error));
    };
  }

  gpu_work by_apply(const lazy_runner &runner) const {
    return [&](cudaStream_t stream) {
      MUST(colorsched::apply(runner->get(), judge_.out(), node_loader<E>{nodal_.get()},
                             nodal_code<E>{}, stream, &error));
    };
  }

  gpu_work by_best_call(const lazy_runner &runner, const lazy_stored &elements) const {
    if constexpr (prefers_apply<E>)
      return by_apply(runner);
    else
      return by_accumulate(runner, elements);
  }

  vector<T> nodal_fields() const {
    vector<T> fields = noisy<T>(static_cast<size_t>(mesh_.n_rows) * E::fields, 1);
    for (size_t i = 0; E::fields > 3 && i < mesh_.xyz.size(); i++)
      fields[i / 3 * E::fields + i % 3] = static_cast<T>(mesh_.xyz[i]);
    return fields;
  }

  judge<T> make_judge(report &results) const {
    vector<T> before = noisy<T>(static_cast<size_t>(writes_.n_rows) * E::width, 2);
    vector<double> expected(before.begin(), before.end());
    element_code<E> on_host{mesh_.rows.data(), {host_nodal_.data()}};
    for (size_t cell = 0; cell < static_cast<size_t>(mesh_.size()); cell++) {
      auto values = on_host.evaluate(cell);
      for (size_t i = 0; i < E::arity * E::width; i++)
        expected[static_cast<size_t>(writes_.rows[cell * E::arity + i / E::width]) * E::width +
                 i % E::width] += values.at[i];
    }
    return judge<T>(results, before, expected);
  }

  const cells &mesh_;
  const cells &writes_;
  lazy<int64_t> degree_{[this] { return writes_.highest_degree(); }};
  vector<T> host_nodal_;
  device_array<T> nodal_;
  judge<T> judge_;
};

vector<int> given_order(const cells &mesh) {
  vector<int> order(mesh.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

// Atomics do best on smaller clusters than tiles do.
vector<int> order_in_small_clusters(const cells &mesh) {
  return reorder(make_plan(mesh.sets(), COLORSCHED_GROW, 0, 32 * mesh.arity), false).old_element;
}

cells with_rows_renumbered(const cells &mesh, const vector<int> &new_row) {
  vector<int> old_row(new_row.size());
  for (size_t row = 0; row < new_row.size(); row++)
    old_row[new_row[row]] = static_cast<int>(row);
  return {mesh.arity, mesh.n_rows, permuted(new_row, 1, mesh.rows), permuted(mesh.xyz, 3, old_row)};
}

// With `all_defaults`, colorsched gets the elements in the given order, and a runner for every use.
template <class E>
void bench_fused(const std::string &name, const cells &mesh, const cells &writes,
                 bool all_defaults = false) {
  auto serving = [](uint64_t uses, colorsched_engine engine = COLORSCHED_ENGINE_AUTO) {
    return on_gpu<typename E::scalar>(E::width, uses, engine);
  };
  constexpr uint64_t use = prefers_apply<E> ? COLORSCHED_USE_APPLY : COLORSCHED_USE_ACCUMULATE;
  lazy_plan plan = plan_later(writes);
  lazy<plan_order> order = reorder_later(plan);
  lazy_plan chosen_plan = all_defaults ? plan : plan_of(order);
  colorsched_runner_options options = serving(all_defaults ? uint64_t{COLORSCHED_USE_ALL} : use);
  lazy_runner runner = runner_later(chosen_plan, options);
  double plan_seconds = planning_seconds(runner);

  report results(name, bench.gpu);
  fused_problem<E> problem(results, mesh, writes);
  auto as_given = problem.store([&] { return given_order(mesh); });
  auto in_plan_order = problem.store(order);
  lazy<vector<int>> clusters([&] { return order_in_small_clusters(mesh); });
  auto clustered = problem.store([&] { return *clusters; });
  const auto &elements = all_defaults ? as_given : in_plan_order;
  problem.atomics("", as_given);
  problem.atomics("-plan-order", in_plan_order);
  problem.atomics("-clustered", clustered);
  if constexpr (!nodal<E>) {
    problem.searching("", as_given);
    problem.searching("-clustered", clustered);
    problem.matrix(results, as_given, clustered, clusters);
  }
  if constexpr (nodal<E> && std::is_same_v<typename E::scalar, double>) {
    problem.bounded_atomics("", as_given);
    problem.bounded_atomics("-plan-order", in_plan_order);
    problem.bounded_atomics("-clustered", clustered);
    problem.bounded_plan(chosen_plan, serving(use), elements);
  }
  problem.fused("colorsched", runner, elements);
  results.set_costs(plan_seconds, problem.job_bytes());
  problem.step(runner_later(chosen_plan, replacing(options)), elements);
  if constexpr (nodal<E>)
    problem.plan_steps(results, as_given);
  if constexpr (prefers_apply<E>)
    problem.accumulate("colorsched-accumulate",
                       runner_later(chosen_plan, serving(COLORSCHED_USE_ACCUMULATE)), elements);
  else if constexpr (nodal<E>)
    problem.apply("colorsched-apply", runner_later(chosen_plan, serving(COLORSCHED_USE_APPLY)));
  measure_quick_tiles(results, mesh, nodal<E> ? quick_rows::nodes : quick_rows::slots, serving(use),
                      [&](const variant_name &variant, const lazy_runner &quick) {
                        problem.fused(variant, quick, as_given);
                      });
  results.measure("compute-only", [&] { return problem.compute_only(in_plan_order); });
  if (!bench.quick) {
    colorsched_runner_options accumulating = serving(COLORSCHED_USE_ACCUMULATE);
    problem.fused("tile-colors", runner_later(chosen_plan, serving(use, COLORSCHED_ENGINE_COLORS)),
                  elements);
    problem.accumulate(
        "colorsched-accumulate-tiles",
        runner_later(chosen_plan, serving(COLORSCHED_USE_ACCUMULATE, COLORSCHED_ENGINE_TILES)),
        elements);
    problem.rival(chosen_plan, elements);
    if (!all_defaults)
      problem.accumulate("colorsched-accumulate-given-order", runner_later(plan, accumulating),
                         as_given);
    problem.store_then_gather(plan_of(order), in_plan_order);
    lazy<plan_order> by_color = reorder_later(plan_later(writes, COLORSCHED_GREEDY));
    problem.accumulate("kernel-per-color", runner_later(plan_of(by_color), accumulating),
                       problem.store(by_color));
  }
  if constexpr (nodal<E>)
    if (!bench.quick && (wanted("colorsched-renumbered") || wanted("atomics-renumbered") ||
                         wanted("transposed-atomics-renumbered"))) {
      lazy<plan_order> both = reorder_later(plan, true);
      cells renumbered = with_rows_renumbered(mesh, both->new_row);
      fused_problem<E> local(results, renumbered, renumbered);
      auto local_elements = local.store(both);
      local.atomics("-renumbered", local_elements, false);
      local.fused("colorsched-renumbered", runner_later(plan_of(both), serving(use)),
                  local_elements);
    }
  results.print();
}

} // namespace

template <class T> void bench_laplace(const std::string &name, const cells &mesh) {
  bench_fused<tet_laplace<T>>(name, mesh, mesh);
}

template <class T> void bench_elasticity(const std::string &name, const cells &mesh) {
  bench_fused<tet_elasticity<T>>(name, mesh, mesh);
}

void bench_hex_laplace(const std::string &name, const cells &mesh, bool all_defaults) {
  bench_fused<cube_laplace>(name, mesh, mesh, all_defaults);
}

void bench_csr(const std::string &name, const cells &mesh) {
  bench_fused<tet_stiffness>(name, mesh, matrix_slots(mesh));
}

void bench_bsr(const std::string &name, const cells &mesh) {
  bench_fused<tet_block_stiffness>(name, mesh, matrix_slots(mesh), true);
}

template void bench_laplace<float>(const std::string &, const cells &);
template void bench_laplace<double>(const std::string &, const cells &);
template void bench_elasticity<float>(const std::string &, const cells &);
template void bench_elasticity<double>(const std::string &, const cells &);
