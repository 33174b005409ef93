// Distance constraints as exclusive updates. A step is one CUDA graph.
#include "../support/device.hpp"
#include "problem.h"

int main() {
  skip_without_device();
  const int32_t *links = cloth_links();
  const int32_t *ends = to_device(links, 2 * N_LINKS);
  double *x = to_device(flat_cloth(1, 0), 3 * N_POINTS);
  double *previous = to_device(flat_cloth(1, 0), 3 * N_POINTS);
  auto fall = [=] __device__(int point) { move_point(x, previous, point); };

  colorsched::plan plan(links, N_LINKS, 2, N_POINTS);
  auto code = [=] __device__(int link, colorsched::rows<double, 2, 3> &mine) {
    double a[3] = {mine(0, 0), mine(0, 1), mine(0, 2)};
    double b[3] = {mine(1, 0), mine(1, 1), mine(1, 2)};
    restore_length(ends + 2 * link, a, b);
    for (int axis = 0; axis < 3; axis++) {
      mine(0, axis) = a[axis];
      mine(1, axis) = b[axis];
    }
  };
  run_as_graph(STEPS, [&](cudaStream_t stream) {
    parallel_for(N_POINTS, fall, stream);
    plan.update(x, code, stream);
  });
  check_cloth(links, plan.schedule().elements, to_host(x, 3 * N_POINTS));
  return finish();
}
