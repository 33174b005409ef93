// Matrix and right-hand side in one pass, under a plan made on the nodes, with a block per element.
#include "../support/gpu.cuh"
#include "problem.h"

static void assemble(colorsched_runner *runner, assembly job) {
  using team_type = colorsched::block_team<128>;
  auto code = [=] __device__(int element, team_type team) {
    __shared__ shape table[MOST_POINTS * MOST_NODES];
    tabulate(job.kind[element], table, team.rank(), team.size());
    team.sync();
    add_element(&job, element, table, team.rank(), team.size());
  };
  CHECK(colorsched::for_each<team_type>(runner, code, nullptr, &error));
}

int main() {
  skip_without_gpu();
  model mixed = mixed_model();
  const assembly &host = mixed.job;
  const int64_t n_slots = mixed.slots.n_rows;
  const assembly job = {to_gpu(host.kind, N_ELEMENTS),
                        to_gpu(host.first_node, N_ELEMENTS + 1),
                        to_gpu(host.nodes, host.first_node[N_ELEMENTS]),
                        to_gpu(host.first_slot, N_ELEMENTS + 1),
                        to_gpu(host.slots, host.first_slot[N_ELEMENTS]),
                        gpu_zeros<double>(n_slots),
                        gpu_zeros<double>(N_DOFS)};
  // A flat plan, since under a tiled one a block would take a whole tile.
  colorsched_plan *plan = plan_by(&mixed.nodes, COLORSCHED_GREEDY);
  assemble(runner_on(COLORSCHED_CUDA, plan, COLORSCHED_F64, 1), job);
  check_assembly(&mixed, to_host(job.values, n_slots), to_host(job.load, N_DOFS));
  colorsched_matrix_destroy(mixed.matrix);
  return finish();
}
