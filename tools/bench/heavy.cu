// Heavy element code, in the caller's order and with default options: colorsched against atomics,
// each with the output's components apart and side by side.
#include "heavy_elements.h"
#include "plan_steps.cuh"
#include "quick.cuh"

namespace {

template <class E> struct held_values {
  double at[E::arity][E::width];
  BOTH void operator()(int corner, int w, double value) { at[corner][w] = value; }
};

template <class E, class Add = atomic_add>
__global__ void add_atomically(int n, const __grid_constant__ E code, double *out, int stride,
                               int component_stride, Add add = {}) {
  int element = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (element >= n)
    return;
  held_values<E> values;
  code.evaluate(element, values);
  int rows[E::arity];
  unrolled<E::arity>([&](int corner) { rows[corner] = code.row(element, corner); });
  unrolled<E::arity * E::width>([&](int i) {
    add(out + rows[i / E::width] * stride + i % E::width * component_stride,
        values.at[i / E::width][i % E::width]);
  });
}

// For components side by side: a warp swaps its values, so that neighboring lanes hit one row.
template <class E, class Add = atomic_add>
__global__ void add_transposed(int n, const __grid_constant__ E code, double *out, Add add = {}) {
  constexpr int W = E::width;
  __shared__ double swapped[threads][W | 1];
  int element = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  int lane = element % 32;
  held_values<E> values;
  code.evaluate(min(element, n - 1), values);
  unrolled<E::arity>([&](int corner) {
    int row = element < n ? code.row(element, corner) : -1;
    __syncwarp();
    unrolled<W>([&](int w) { swapped[threadIdx.x][w] = values.at[corner][w]; });
    __syncwarp();
    unrolled<W>([&](int round) {
      int i = 32 * round + lane;
      int other_row = __shfl_sync(~0U, row, i / W);
      if (other_row >= 0)
        add(out + other_row * W + i % W, swapped[threadIdx.x - lane + i / W][i % W]);
    });
  });
}

template <class E>
__global__ void write_nothing(int n, const __grid_constant__ E code, double *out) {
  int element = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (element >= n)
    return;
  held_values<E> values;
  code.evaluate(element, values);
  double squares = 0;
  unrolled<E::arity>([&](int c) {
    unrolled<E::width>([&](int w) { squares += values.at[c][w] * values.at[c][w]; });
  });
  if (squares == 0x1.23456p100) // keeps the computation alive
    *out = squares;
}

template <class E>
void bench_heavy(const std::string &name, const cells &sets, const E &on_host, const E &code,
                 double input_bytes) {
  constexpr int W = E::width;
  int n = sets.size();
  vector<double> before = noisy<double>(static_cast<size_t>(sets.n_rows) * W, 2);
  vector<double> expected = before;
  for (int element = 0; element < n; element++) {
    held_values<E> values;
    on_host.evaluate(element, values);
    for (int i = 0; i < E::arity * W; i++)
      expected[static_cast<size_t>(on_host.row(element, i / W)) * W + i % W] +=
          values.at[i / W][i % W];
  }
  report results(name, bench.gpu);
  judge<double> together(results, before, expected);
  judge<double> apart(results, by_component(before, W), by_component(expected, W));
  for (int block : {64, 128, threads}) {
    std::string suffix = "-" + std::to_string(block);
    int blocks = (n + block - 1) / block;
    apart.measure_baselines("atomics" + suffix, [&](cudaStream_t stream) {
      add_atomically<<<blocks, block, 0, stream>>>(n, code, apart.out(), 1, sets.n_rows);
    });
    together.measure_baselines("atomics-packed" + suffix, [&](cudaStream_t stream) {
      add_atomically<<<blocks, block, 0, stream>>>(n, code, together.out(), W, 1);
    });
    together.measure_baselines("transposed-atomics-packed" + suffix, [&](cudaStream_t stream) {
      add_transposed<<<blocks, block, 0, stream>>>(n, code, together.out());
    });
  }
  int64_t degree = sets.highest_degree();
  for (int block : {64, 128, threads}) {
    std::string suffix = "-" + std::to_string(block);
    int blocks = (n + block - 1) / block;
    apart.measure_adds("atomics" + suffix, degree, [&](auto add, cudaStream_t stream) {
      add_atomically<<<blocks, block, 0, stream>>>(n, code, apart.out(), 1, sets.n_rows, add);
    });
    together.measure_adds("transposed" + suffix, degree, [&](auto add, cudaStream_t stream) {
      add_transposed<<<blocks, block, 0, stream>>>(n, code, together.out(), add);
    });
  }

  auto add_apart = [&](const lazy_runner &runner) {
    return [&](cudaStream_t stream) {
      MUST(colorsched::accumulate(runner->get(),
                                  colorsched_array_strided(apart.out(), 1, sets.n_rows),
                                  accumulated<E>{code}, stream, &error));
    };
  };
  auto add_together = [&](const lazy_runner &runner) {
    return [&](cudaStream_t stream) {
      MUST(colorsched::accumulate(runner->get(), together.out(), accumulated<E>{code}, stream,
                                  &error));
    };
  };
  auto measure = [&](const variant_name &variant, const lazy_runner &runner) {
    apart.measure(variant, add_apart(runner));
    together.measure(variant.name + "-packed", add_together(runner));
  };
  colorsched_runner_options defaults = on_gpu<double>(W, COLORSCHED_USE_ALL);
  lazy_plan plan = plan_later(sets);
  lazy_runner runner = runner_later(plan, defaults);
  results.set_costs(planning_seconds(runner),
                    input_bytes + 2.0 * sizeof(double) * static_cast<double>(before.size()));
  measure("colorsched", runner);
  runner = runner_later(plan, replacing(defaults));
  apart.measure_step("colorsched-step", add_apart(runner));
  together.measure_step("colorsched-step-packed", add_together(runner));
  measure_plan_steps(results, together, sets, W,
                     [&](const auto &its_plan, const auto &out, cudaStream_t stream) {
                       its_plan.accumulate(out, accumulated<E>{code}, stream);
                     });
  colorsched_runner_options bounding = on_gpu<double>(W, COLORSCHED_USE_ACCUMULATE);
  bounding.bounded = 1;
  runner = runner_later(plan, bounding);
  apart.measure_bounded("bounded-plan", degree, [&](auto bound, cudaStream_t stream) {
    MUST(colorsched::accumulate(runner->get(),
                                colorsched_array_strided(apart.out(), 1, sets.n_rows), bound,
                                accumulated<E>{code}, stream, &error));
  });
  measure_quick_tiles(results, sets, quick_rows::nodes,
                      on_gpu<double>(W, COLORSCHED_USE_ACCUMULATE), measure);
  results.measure("compute-only", [&] {
    return microseconds_of([&](cudaStream_t stream) {
      write_nothing<<<(n + 127) / 128, 128, 0, stream>>>(n, code, apart.out());
    });
  });
  if (!bench.quick) {
    measure("colorsched-tiles", runner_later(plan, on_gpu<double>(W, COLORSCHED_USE_ACCUMULATE,
                                                                  COLORSCHED_ENGINE_TILES)));
    measure("colorsched-strands", runner_later(plan, on_gpu<double>(W, COLORSCHED_USE_ACCUMULATE,
                                                                    COLORSCHED_ENGINE_STRANDS)));
  }
  results.print();
}

} // namespace

void bench_hex_forces(const std::string &name, const cells &mesh) {
  hex_fields host(mesh);
  device_array<int> corners(host.corners);
  device_array<double> xyz(host.xyz);
  device_array<double> velocity(host.velocity);
  device_array<double> pressure(host.pressure);
  hex_forces code{
      {mesh.size(), mesh.n_rows, corners.get(), xyz.get()}, velocity.get(), pressure.get()};
  bench_heavy(name, mesh, host.forces(), code,
              static_cast<double>(corners.bytes() + 2 * xyz.bytes() + pressure.bytes()));
}

// The inner edges of a bent grid of quadrilaterals: each cell's right one, and then its upper one.
void bench_edge_flux(const std::string &name, int across, int down) {
  cells sets{2, across * down, {}, {}};
  vector<int> ends;
  for (int cell = 0; cell < sets.n_rows; cell++) {
    int far_corner = cell + cell / across + across + 2;
    if (cell % across + 1 < across) {
      sets.rows.insert(sets.rows.end(), {cell, cell + 1});
      ends.insert(ends.end(), {far_corner - across - 1, far_corner});
    }
    if (cell / across + 1 < down) {
      sets.rows.insert(sets.rows.end(), {cell, cell + across});
      ends.insert(ends.end(), {far_corner, far_corner - 1});
    }
  }
  vector<double> xy = noisy<double>(2 * static_cast<size_t>(across + 1) * (down + 1), 3);
  for (size_t i = 0; i < xy.size(); i++)
    xy[i] = 0.3 * xy[i] + static_cast<int>(i % 2 ? i / 2 / (across + 1) : i / 2 % (across + 1));
  vector<double> state = noisy<double>(4 * static_cast<size_t>(sets.n_rows), 4);
  for (size_t i = 0; i < state.size(); i++)
    state[i] += i % 4 == 0 ? 2 : i % 4 == 3 ? 5 : 0;
  vector<int> sides = by_component(sets.rows, 2);
  ends = by_component(ends, 2);
  device_array<int> device_sides(sides);
  device_array<int> device_ends(ends);
  device_array<double> device_xy(xy);
  device_array<double> device_state(state);
  bench_heavy(
      name, sets, edge_flux{sets.size(), sides.data(), ends.data(), xy.data(), state.data()},
      edge_flux{sets.size(), device_sides.get(), device_ends.get(), device_xy.get(),
                device_state.get()},
      static_cast<double>(2 * device_sides.bytes() + device_xy.bytes() + device_state.bytes()));
}
