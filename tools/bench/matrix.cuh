// A whole assembly by a matrix's own call, and by a sort of its triplets.
//
// An element `E` has `nodes`, `block`, `team`, and `evaluate(cell, add)`, which adds as to a
// colorsched::matrix_adder.
#ifndef BENCH_MATRIX_CUH
#define BENCH_MATRIX_CUH

#include "heavy_elements.h"
#include "judge.cuh"

// `out` holds `n_rhs` scalars of a right-hand side, and then the values.
struct matrix_job {
  report &results;
  judge<double> &judged;
  const cells &mesh;
  colorsched_storage storage;
  int n_rhs;

  double *values() const { return judged.out() + n_rhs; }
  double *rhs() const { return n_rhs ? judged.out() : nullptr; }
};

// The elements' values in memory, each matrix row by row.
struct element_values {
  double *matrices;
  double *vectors; // NULL if there are none
};

using fill_values = std::function<void(element_values, cudaStream_t)>;
using assemble_work = std::function<void(colorsched_matrix *, cudaStream_t)>;

// From indices on the GPU.
matrix_ptr make_matrix(const device_array<int> &nodes, const cells &mesh, int block,
                       colorsched_storage storage);

// Adds matrix-planning, matrix-from-memory, which leaves out making the values, and sort-step.
void measure_matrix_from_memory(const matrix_job &job, int block, const fill_values &fill);

// `mesh` has the elements in the order that `assemble` takes them.
void measure_assembly(const matrix_job &job, const variant_name &variant, const cells &mesh,
                      int block, const assemble_work &assemble);

template <class E> struct stores_values : E::team {
  static constexpr int size = E::nodes * E::block;
  element_values to;
  size_t cell;

  __device__ void operator()(int i, int j, double value) const {
    to.matrices[(cell * size + i) * size + j] = value;
  }
  __device__ void operator()(int i, double value) const { to.vectors[cell * size + i] = value; }
};

template <class E>
__global__ void store_element_values(size_t n, const __grid_constant__ E code, element_values to) {
  stores_values<E> add{{}, to, global_thread() / E::team::size()};
  if (add.cell < n)
    code.evaluate(static_cast<int>(add.cell), add);
}

template <class E> void measure_matrix_from_memory(const matrix_job &job, const lazy<E> &code) {
  size_t n = job.mesh.size();
  measure_matrix_from_memory(job, E::block, [&](element_values to, cudaStream_t stream) {
    store_element_values<<<blocks_for(n * E::team::size()), threads, 0, stream>>>(n, *code, to);
  });
}

template <bool MayRerun, class E>
void measure_matrix(const matrix_job &job, const variant_name &variant, const cells &mesh,
                    const lazy<E> &code) {
  measure_assembly(
      job, variant, mesh, E::block, [&](colorsched_matrix *matrix, cudaStream_t stream) {
        as_matrix_code<E> body{*code};
        if constexpr (MayRerun)
          MUST(colorsched::assemble(matrix, {job.values(), job.rhs()},
                                    colorsched::may_rerun<E::block>(body), stream, &error));
        else
          MUST(colorsched::assemble(matrix, {job.values(), job.rhs()}, body, stream, &error));
      });
}

#endif
