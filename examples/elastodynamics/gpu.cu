// Explicit elastodynamics that ends with the same bits every run. A step is one CUDA graph.
#include "problem.h"

struct internal_forces {
  body solid;

  __device__ void operator()(int cell, colorsched::adder<double, 4, 3> &add) const {
    double force[4][3];
    cell_forces(&solid, cell, force);
    for (int corner = 0; corner < 4; corner++)
      for (int axis = 0; axis < 3; axis++)
        add(corner, axis, force[corner][axis]);
  }
};

__global__ void move_nodes(body solid) {
  if (thread_number() < solid.mesh.n_nodes)
    move_node(&solid, thread_number());
}

static const double *simulate(tet_mesh mesh, colorsched_runner *runner) {
  const int n = mesh.n_nodes;
  const body start = stretched_body(mesh);
  const body solid = {to_gpu(mesh),
                      to_gpu(start.mass, n),
                      to_gpu(start.displacement, 3 * n),
                      gpu_zeros<double>(3 * n),
                      {gpu_zeros<double>(n), gpu_zeros<double>(n), gpu_zeros<double>(n)}};
  colorsched_array out = colorsched_array_separate(solid.force[0], solid.force[1], solid.force[2]);
  run_as_graph(n_steps(), [&](cudaStream_t stream) {
    CHECK(colorsched::accumulate(runner, out, internal_forces{solid}, stream, &error));
    move_nodes<<<blocks_for(n), block_size, 0, stream>>>(solid);
    CHECK_CUDA(cudaGetLastError());
  });
  return to_host(solid.displacement, 3 * n);
}

int main() {
  skip_without_gpu();
  check_simulation(COLORSCHED_CUDA, simulate);
  return finish();
}
