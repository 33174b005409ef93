// Overlapping square patches, each a bump times its own amplitude, summed into a grid.
#include "judge.cuh"

#include <algorithm>
#include <tuple>

namespace {

constexpr int grid_side = 4096;

struct alignas(16) patch {
  int center[2];
  double amplitude;
};

template <int Radius> __host__ __device__ double bump(double amplitude, int x, int y) {
  constexpr int peak = (Radius + 1) * (Radius + 1);
  return amplitude * ((peak - (x - Radius) * (x - Radius)) * (peak - (y - Radius) * (y - Radius)));
}

template <int Radius> __host__ __device__ size_t cell_of(const patch &one, int x, int y) {
  return static_cast<size_t>(one.center[1] - Radius + y) * grid_side + one.center[0] - Radius + x;
}

template <int Radius, bool Stored>
__global__ void add_atomically(size_t n_cells, const patch *__restrict__ patches,
                               const double *__restrict__ values, double *out) {
  constexpr int side = 2 * Radius + 1;
  if (global_thread() >= n_cells)
    return;
  patch mine = patches[global_thread() / (side * side)];
  int cell = static_cast<int>(global_thread() % (side * side));
  atomicAdd(out + cell_of<Radius>(mine, cell % side, cell / side),
            Stored ? values[global_thread()]
                   : bump<Radius>(mine.amplitude, cell % side, cell / side));
}

template <int Radius> struct patch_code {
  __device__ double operator()(double amplitude, colorsched::box_cell cell) const {
    return bump<Radius>(amplitude, cell.x, cell.y);
  }
};

} // namespace

template <int Radius, bool Stored>
void bench_patches(const std::string &name, int n_patches, double spread) {
  constexpr int side = 2 * Radius + 1;
  vector<patch> patches(n_patches);
  vector<double> amplitudes = noisy<double>(n_patches, 1);
  vector<double> before = noisy<double>(static_cast<size_t>(grid_side) * grid_side, 2);
  vector<double> expected = before;
  vector<double> values;
  for (size_t i = 0; i < patches.size(); i++) {
    auto inside = [&](double unit) {
      return Radius + static_cast<int>((unit * spread + (1 - spread) / 2) * (grid_side - side));
    };
    patches[i] = {{inside(noise(2 * i)), inside(noise(2 * i + 1))}, amplitudes[i]};
    for (int y = 0; y < side; y++)
      for (int x = 0; x < side; x++) {
        expected[cell_of<Radius>(patches[i], x, y)] += bump<Radius>(amplitudes[i], x, y);
        if (Stored)
          values.push_back(bump<Radius>(amplitudes[i], x, y));
      }
  }

  const int64_t grid[] = {grid_side, grid_side};
  colorsched_sets sets = colorsched_sets_patches_i32(n_patches, 2, patches[0].center, grid, Radius);
  sets.element_stride = sizeof(patch) / sizeof(int);
  lazy_runner runner([&] { return make_runner(sets, on_gpu<double>(1, COLORSCHED_USE_SCATTER)); });
  double plan_seconds = planning_seconds(runner);

  report results(name, bench.gpu);
  judge<double> judged(results, before, expected);
  device_array<double> items(Stored ? values : amplitudes);
  auto atomics = [&](const variant_name &variant, const vector<patch> &in_order) {
    device_array<patch> listed(in_order);
    size_t n_cells = patches.size() * side * side;
    judged.measure(variant, [&](cudaStream_t stream) {
      add_atomically<Radius, Stored><<<blocks_for(n_cells), threads, 0, stream>>>(
          n_cells, listed.get(), items.get(), judged.out());
    });
  };
  atomics(for_baseline("atomics"), patches);
  auto square_of = [](const patch &one) {
    return std::make_tuple((one.center[1] - Radius) / 16, (one.center[0] - Radius) / 16,
                           one.amplitude);
  };
  variant_name by_square = for_baseline("sorted-atomics");
  if (!Stored && by_square.needed()) {
    vector<patch> sorted = patches; // the runner may yet read the given order
    std::sort(sorted.begin(), sorted.end(),
              [&](const patch &a, const patch &b) { return square_of(a) < square_of(b); });
    atomics(by_square, sorted);
  }
  judged.measure("colorsched", [&](cudaStream_t stream) {
    if constexpr (Stored)
      MUST(colorsched_scatter(runner->get(), items.get(), judged.out(), stream, &error));
    else
      MUST(colorsched::accumulate_boxes<double>(runner->get(), judged.out(), items.get(),
                                                patch_code<Radius>{}, stream, &error));
  });
  results.set_costs(plan_seconds,
                    static_cast<double>(items.bytes() + 2 * before.size() * sizeof(double)));
  results.print();
}

template void bench_patches<3, false>(const std::string &, int, double);
template void bench_patches<7, false>(const std::string &, int, double);
template void bench_patches<3, true>(const std::string &, int, double);
