// Values in memory, with the indices in the given order.
#include "libraries.cuh"
#include "order_free.cuh"
#include "plan_steps.cuh"
#include "quick.cuh"
#include "rival.cuh"

namespace {

template <class T, int Width>
__global__ void add_atomically(size_t n_scalars, const int *__restrict__ rows,
                               const T *__restrict__ values, T *out) {
  size_t i = global_thread();
  if (i < n_scalars)
    atomicAdd(out + static_cast<size_t>(rows[i / Width]) * Width + i % Width, values[i]);
}

__global__ void add_vectors_atomically(size_t n_vectors, int per_row, const int *__restrict__ rows,
                                       const float4 *__restrict__ values, float4 *out) {
  size_t i = global_thread();
  if (i >= n_vectors)
    return;
  float4 *to = out + static_cast<size_t>(rows[static_cast<unsigned>(i) / per_row]) * per_row +
               static_cast<unsigned>(i) % per_row;
  float4 value = values[i];
#if __CUDA_ARCH__ >= 900
  atomicAdd(to, value);
#else
  atomicAdd(&to->x, value.x);
  atomicAdd(&to->y, value.y);
  atomicAdd(&to->z, value.z);
  atomicAdd(&to->w, value.w);
#endif
}

template <class T, int Width>
judge<T> judge_of(report &results, const cells &sets, const vector<T> &values) {
  vector<T> before = noisy<T>(static_cast<size_t>(sets.n_rows) * Width, 2);
  vector<double> expected(before.begin(), before.end());
  for (size_t i = 0; i < values.size(); i++)
    expected[static_cast<size_t>(sets.rows[i / Width]) * Width + i % Width] += values[i];
  return judge<T>(results, before, expected);
}

template <class T, int Width>
void measure_without_plan(judge<T> &judged, const cells &sets, const device_array<int> &rows,
                          const device_array<T> &values) {
  judged.measure_baselines("atomics", [&](cudaStream_t stream) {
    add_atomically<T, Width><<<blocks_for(values.size()), threads, 0, stream>>>(
        values.size(), rows.get(), values.get(), judged.out());
  });
  measure_order_free(judged, "order-free", sets.sets(), rows.get(), Width,
                     colorsched_array_strided(values.get(), 0, 0));
}

// At width 1: all first corners, then all second ones, and so on.
template <class T>
void measure_corner_major(judge<T> &judged, const cells &from, const vector<T> &host_values) {
  variant_name variant = "order-free-corner-major";
  if (!variant.needed())
    return;
  device_array<int> rows(by_component(from.rows, from.arity));
  device_array<T> values(by_component(host_values, from.arity));
  colorsched_sets sets = from.sets();
  colorsched_array layout = colorsched_array_strided(values.get(), from.size(), 0);
  sets.element_stride = layout.element_stride = 1;
  sets.corner_stride = from.size();
  measure_order_free(judged, variant, sets, rows.get(), 1, layout);
}

} // namespace

template <class T, int Width>
void bench_changing_values(const std::string &name, const cells &sets) {
  vector<T> host_values = noisy<T>(sets.rows.size() * Width, 1);
  report results(name, bench.gpu);
  judge<T> judged = judge_of<T, Width>(results, sets, host_values);
  device_array<T> values(host_values);
  device_array<int> rows(sets.rows);
  measure_without_plan<T, Width>(judged, sets, rows, values);
  if (Width == 1 && sets.arity > 1) {
    measure_corner_major(judged, sets, host_values);
    colorsched_sets flat =
        colorsched_sets_fixed_i32(static_cast<int64_t>(rows.size()), 1, nullptr, sets.n_rows);
    measure_order_free(judged, "order-free-flat", flat, rows.get(), 1,
                       colorsched_array_strided(values.get(), 0, 0));
  }
  if constexpr (std::is_same_v<T, float> && Width % 4 == 0)
    judged.measure("vector-atomics", [&](cudaStream_t stream) {
      add_vectors_atomically<<<blocks_for(values.size() / 4), threads, 0, stream>>>(
          values.size() / 4, Width / 4, rows.get(), reinterpret_cast<float4 *>(values.get()),
          reinterpret_cast<float4 *>(judged.out()));
    });
  results.print();
}

template <class T, int Width> void bench_values(const std::string &name, const cells &sets) {
  colorsched_runner_options options = on_gpu<T>(Width, COLORSCHED_USE_SCATTER);
  lazy_plan plan = plan_later(sets);
  lazy_runner automatic = runner_later(plan, options);
  double plan_seconds = planning_seconds(automatic);

  vector<T> host_values = noisy<T>(sets.rows.size() * Width, 1);
  report results(name, bench.gpu);
  judge<T> judged = judge_of<T, Width>(results, sets, host_values);
  device_array<T> values(host_values);
  device_array<int> rows(sets.rows);
  measure_without_plan<T, Width>(judged, sets, rows, values);
  auto scatter_on = [&](const lazy_runner &runner) {
    return [&](cudaStream_t stream) {
      MUST(colorsched_scatter(runner->get(), values.get(), judged.out(), stream, &error));
    };
  };
  auto scatter = [&](const variant_name &variant, const lazy_runner &runner) {
    judged.measure(variant, scatter_on(runner));
  };
  auto on_engine = [](colorsched_engine engine) {
    return on_gpu<T>(Width, COLORSCHED_USE_SCATTER, engine);
  };
  scatter("colorsched", automatic);
  results.set_costs(plan_seconds,
                    static_cast<double>(values.bytes() + 2 * sizeof(T) * Width * sets.n_rows));
  judged.measure_step("colorsched-step", scatter_on(runner_later(plan, replacing(options))));
  measure_plan_steps(results, judged, sets, Width,
                     [&](const auto &its_plan, const auto &out, cudaStream_t stream) {
                       its_plan.scatter(values.get(), out, stream);
                     });
  measure_quick_tiles(results, sets, quick_rows::nodes, options, scatter);
  constexpr int most_graph_elements = 2 << 20;
  if (Width == 1 && sets.arity > 1)
    measure_quick_colors(results, sets, !bench.quick && sets.size() < most_graph_elements);
  if (!bench.quick) {
    scatter("engine-tiles", runner_later(plan, on_engine(COLORSCHED_ENGINE_TILES)));
    scatter("engine-gather", runner_later(plan, on_engine(COLORSCHED_ENGINE_GATHER)));
    scatter("engine-atomic", runner_later(plan, on_engine(COLORSCHED_ENGINE_ATOMIC)));
    if (rival_wanted())
      measure_rival(judged, make_runner(*plan, on_gpu<T>(Width, COLORSCHED_USE_APPLY)),
                    [&](auto &launch, const auto &jagged, const auto &out, auto join) {
                      detail::scatter_tiles<detail::operation_on<T, COLORSCHED_ADD>>(
                          launch, jagged, colorsched_array_strided(values.get(), Width, 1), out,
                          join);
                    });
    if (sets.arity > 1) { // a hot single row would need a color per writer
      scatter("tile-colors", runner_later(plan, on_engine(COLORSCHED_ENGINE_COLORS)));
      scatter("kernel-per-color", runner_later(plan_later(sets, COLORSCHED_GREEDY),
                                               on_engine(COLORSCHED_ENGINE_COLORS)));
    }
    if constexpr (Width == 1 && std::is_same_v<T, double>) {
      measure_cub(judged, sets, rows.get(), values.get());
      measure_cusparse(judged, sets, values.get());
    }
  }
  results.print();
}

template void bench_values<float, 1>(const std::string &, const cells &);
template void bench_values<double, 1>(const std::string &, const cells &);
template void bench_values<double, 3>(const std::string &, const cells &);
template void bench_changing_values<double, 1>(const std::string &, const cells &);
template void bench_changing_values<float, 64>(const std::string &, const cells &);
