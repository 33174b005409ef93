// A KOKKOS_LAMBDA over Views, on Kokkos's default device: the Laplace operator, beside its atomics.
#include "../support/tets.h"

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <colorsched.cuh>
constexpr colorsched_device device = COLORSCHED_CUDA;
#else
#include <colorsched.hpp>
constexpr colorsched_device device = COLORSCHED_CPU;
#endif

template <class Code>
colorsched_status accumulate(colorsched_runner *runner, const Kokkos::View<double *> &out,
                             const Code &code, colorsched_error *error) {
#ifdef KOKKOS_ENABLE_CUDA
  return colorsched::accumulate(runner, out.data(), code, Kokkos::Cuda().cuda_stream(), error);
#else
  Kokkos::fence();
  return colorsched::cpu::accumulate(runner, out.data(), code, error);
#endif
}

template <class T> Kokkos::View<T *> to_device(const std::string &label, T *host, int count) {
  Kokkos::View<T *> copy(label, count);
  Kokkos::deep_copy(copy, Kokkos::View<T *, Kokkos::HostSpace>(host, count));
  return copy;
}

struct laplace_operator {
  Kokkos::View<double *> xyz;
  Kokkos::View<int32_t *> cells;
  Kokkos::View<double *> x;

  KOKKOS_FUNCTION void fluxes(int cell, double *flux) const {
    double gradient[4][3];
    double volume = shape_gradients({0, 0, xyz.data(), cells.data()}, cell, gradient);
    for (int corner = 0; corner < 4; corner++) {
      flux[corner] = 0;
      for (int other = 0; other < 4; other++)
        flux[corner] +=
            volume * dot3(gradient[corner], gradient[other]) * x(cells(4 * cell + other));
    }
  }
};

void by_atomics(const laplace_operator &laplace, int n_cells, const Kokkos::View<double *> &y) {
  auto code = KOKKOS_LAMBDA(int cell) {
    double flux[4];
    laplace.fluxes(cell, flux);
    for (int corner = 0; corner < 4; corner++)
      Kokkos::atomic_add(&y(laplace.cells(4 * cell + corner)), flux[corner]);
  };
  Kokkos::parallel_for("laplace", n_cells, code);
}

void by_runner(const laplace_operator &laplace, colorsched_runner *runner,
               const Kokkos::View<double *> &y) {
  auto code = KOKKOS_LAMBDA(int cell, colorsched::adder<double, 4> &add) {
    double flux[4];
    laplace.fluxes(cell, flux);
    for (int corner = 0; corner < 4; corner++)
      add(corner, flux[corner]);
  };
  CHECK(accumulate(runner, y, code, &error));
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): a View counts its references
static void compare() {
  tet_mesh mesh = mesh_unit_cube(16);
  const int n = mesh.n_nodes;
  auto *x = static_cast<double *>(zeros(n, sizeof(double)));
  for (int node = 0; node < n; node++)
    x[node] = random_below(1000);
  laplace_operator laplace{to_device("xyz", mesh.xyz, 3 * n),
                           to_device("cells", mesh.cells, 4 * mesh.n_cells), to_device("x", x, n)};
  colorsched_sets sets = colorsched_sets_fixed_i32(mesh.n_cells, 4, mesh.cells, n);
  colorsched_runner *runner = runner_on(device, plan_with(&sets, nullptr), COLORSCHED_F64, 1);

  double *results[3];
  for (int run = 0; run < 3; run++) {
    Kokkos::View<double *> y("y", n);
    if (run == 0)
      by_atomics(laplace, mesh.n_cells, y);
    else
      by_runner(laplace, runner, y);
    results[run] = static_cast<double *>(zeros(n, sizeof(double)));
    Kokkos::deep_copy(Kokkos::View<double *, Kokkos::HostSpace>(results[run], n), y);
  }
  double difference = largest_difference(results[0], results[1], n);
  expect(difference < 1e-10, "the result is within %.1e of that by atomics", difference);
  expect(same_bits(results[1], results[2], n * sizeof(double)), "a second run has the same bits");
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

// NOLINTNEXTLINE(bugprone-exception-escape): an exception from Kokkos may end the example
int main(int argc, char **argv) {
  Kokkos::ScopeGuard kokkos(argc, argv);
  compare();
  return finish();
}
