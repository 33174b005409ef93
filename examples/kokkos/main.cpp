// Views and a KOKKOS_LAMBDA as they are, on Kokkos's default device: the Laplace operator on a
// field of three components, beside Kokkos's atomics.
#include "../support/tets.h"

#include <Kokkos_Core.hpp>
#include <colorsched.hpp>
#include <vector>

using vectors = Kokkos::View<double *[3]>;

struct laplace_operator {
  Kokkos::View<int32_t *[4]> cells;
  vectors xyz, x;

  KOKKOS_FUNCTION void fluxes(int cell, double flux[4][3]) const {
    int32_t corners[4] = {0, 1, 2, 3};
    double points[12];
    for (int i = 0; i < 12; i++)
      points[i] = xyz(cells(cell, i / 3), i % 3);
    double gradient[4][3];
    double volume = shape_gradients({4, 1, points, corners}, 0, gradient);
    for (int i = 0; i < 4; i++)
      for (int axis = 0; axis < 3; axis++) {
        flux[i][axis] = 0;
        for (int j = 0; j < 4; j++)
          flux[i][axis] += volume * dot3(gradient[i], gradient[j]) * x(cells(cell, j), axis);
      }
  }
};

static void by_atomics(const laplace_operator &laplace, int n_cells, const vectors &y) {
  auto code = KOKKOS_LAMBDA(int cell) {
    double flux[4][3];
    laplace.fluxes(cell, flux);
    for (int corner = 0; corner < 4; corner++)
      for (int axis = 0; axis < 3; axis++)
        Kokkos::atomic_add(&y(laplace.cells(cell, corner), axis), flux[corner][axis]);
  };
  Kokkos::parallel_for("laplace", n_cells, code);
}

// CUDA orders its default stream with Kokkos's. For an instance on another, pass its cuda_stream().
static void by_plan(const laplace_operator &laplace, const colorsched::plan &plan,
                    const vectors &y) {
  auto code = KOKKOS_LAMBDA(int cell, colorsched::adder<double, 4, 3> &add) {
    double flux[4][3];
    laplace.fluxes(cell, flux);
    for (int corner = 0; corner < 4; corner++)
      for (int axis = 0; axis < 3; axis++)
        add(corner, axis, flux[corner][axis]);
  };
  plan.accumulate(y, code);
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): a View counts its references
template <int Width, class T>
Kokkos::View<T *[Width]> view_of(const T *packed, int n) {
  Kokkos::View<T *[Width]> view("copy", n);
  auto mirror = Kokkos::create_mirror_view(view);
  for (int i = 0; i < n * Width; i++)
    mirror(i / Width, i % Width) = packed[i];
  Kokkos::deep_copy(view, mirror);
  return view;
}

template <class View>
auto mirror_of(const View &view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

static void compare(tet_mesh mesh) {
  const int n_cells = mesh.n_cells, n_nodes = mesh.n_nodes;
  std::vector<double> x(3 * n_nodes);
  for (double &value : x)
    value = random_below(1000);
  Kokkos::View<int32_t *[4]> cells = view_of<4>(mesh.cells, n_cells);
  laplace_operator laplace{cells, view_of<3>(mesh.xyz, n_nodes), view_of<3>(x.data(), n_nodes)};

  colorsched::plan plan(cells, n_cells, 4, n_nodes);
  vectors atomic("atomic", n_nodes), first("first", n_nodes), second("second", n_nodes);
  by_atomics(laplace, n_cells, atomic);
  by_plan(laplace, plan, first);
  by_plan(laplace, plan, second);
  const auto y = mirror_of(first);
  double difference = largest_difference(y.data(), mirror_of(atomic).data(), 3 * n_nodes);
  expect(difference < 1e-10, "the result is within %.1e of that by atomics", difference);
  expect(same_bits(y.data(), mirror_of(second).data(), 3 * n_nodes * sizeof(double)),
         "a second run has the same bits");

  // Values in memory, with an axis for the cells and one for their corners.
  std::vector<double> given(4 * n_cells), serial(n_nodes);
  for (int i = 0; i < 4 * n_cells; i++)
    serial[mesh.cells[i]] += given[i] = random_below(1000); // whole numbers add exactly
  Kokkos::View<double *[4]> values = view_of<4>(given.data(), n_cells);
  Kokkos::View<double *> sums("sums", n_nodes);
  plan.scatter(values, sums);
  expect(same_bits(mirror_of(sums).data(), serial.data(), n_nodes * sizeof(double)),
         "a scatter of a View equals the serial loop");
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

int main(int argc, char **argv) {
  skip_without_device();
  Kokkos::ScopeGuard kokkos(argc, argv);
  compare(mesh_unit_cube(16));
  return finish();
}
