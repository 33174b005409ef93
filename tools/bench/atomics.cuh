// The baselines for element code: atomics, plain and tuned.
#ifndef BENCH_ATOMICS_CUH
#define BENCH_ATOMICS_CUH

#include "elements.cuh"

template <class E, class Add = atomic_add>
__global__ void plain_atomics(size_t n, element_code<E> code, const int *__restrict__ rows,
                              typename E::scalar *__restrict__ out, Add add) {
  size_t cell = global_thread();
  if (cell >= n)
    return;
  auto values = code.evaluate(cell);
  auto mine = reinterpret_cast<const pack<int, E::arity> *>(rows)[cell];
#pragma unroll
  for (int i = 0; i < E::arity * E::width; i++)
    add(out + static_cast<size_t>(mine.at[i / E::width]) * E::width + i % E::width, values.at[i]);
}

// A warp swaps its values through shared memory, so that neighboring lanes hit neighboring scalars.
// A large element goes through it a corner at a time.
template <class E, class Add = atomic_add>
__global__ void transposed_atomics(size_t n, element_code<E> code, const int *__restrict__ rows,
                                   typename E::scalar *__restrict__ out, Add add) {
  constexpr int corners = E::arity * E::width <= 16 ? E::arity : 1;
  constexpr int count = corners * E::width;
  __shared__ typename E::scalar swapped[threads][count | 1];
  __shared__ int swapped_rows[corners < E::arity ? threads : 1];
  unsigned lane = threadIdx.x % 32;
  size_t first = global_thread() - lane;
  size_t cell = first + lane < n ? first + lane : n - 1;
  auto values = code.evaluate(cell);
  auto mine = reinterpret_cast<const pack<int, E::arity> *>(rows)[cell];
#pragma unroll
  for (int corner = 0; corner < E::arity; corner += corners) {
    __syncwarp();
    for (int i = 0; i < count; i++)
      swapped[threadIdx.x][i] = values.at[corner * E::width + i];
    if constexpr (corners < E::arity)
      swapped_rows[threadIdx.x] = mine.at[corner];
    __syncwarp();
#pragma unroll
    for (unsigned round = 0; round < count; round++) {
      unsigned i = 32 * round + lane;
      unsigned thread = threadIdx.x - lane + i / count;
      if (first + i / count < n) {
        size_t row =
            corners < E::arity ? swapped_rows[thread] : rows[first * E::arity + i / E::width];
        add(out + row * E::width + i % E::width, swapped[thread][i % count]);
      }
    }
  }
}

// For blocks of a matrix, too many for a thread's registers: a thread finds its element's
// gradients, and then the warp computes and adds one scalar per lane.
static __global__ void cooperative_atomics(size_t n, element_code<tet_block_stiffness> code,
                                           const int *__restrict__ rows, double *__restrict__ out,
                                           atomic_add add) {
  using E = tet_block_stiffness;
  constexpr unsigned count = E::arity * E::width;
  __shared__ double gradients[threads][13];
  unsigned lane = threadIdx.x % 32;
  size_t first = global_thread() - lane;
  if (first + lane < n) {
    pack<double, E::fields> nodes[E::nodes];
    code.gather(first + lane, nodes);
    tet_gradients<double> gradient(nodes);
    for (int i = 0; i < 12; i++)
      gradients[threadIdx.x][i] = gradient.of[i / 3][i % 3];
    gradients[threadIdx.x][12] = E::weight(nodes, gradient);
  }
  __syncwarp();
#pragma unroll 9
  for (unsigned round = 0; round < count; round++) {
    unsigned i = 32 * round + lane;
    const double *of = gradients[threadIdx.x - lane + i / count];
    unsigned block = i % count / E::width;
    if (first + i / count < n)
      add(out + static_cast<size_t>(rows[first * E::arity + i / E::width]) * E::width +
              i % E::width,
          of[12] * E::entry(of + block / 4 * 3, of + block % 4 * 3, static_cast<int>(i % 9 / 3),
                            static_cast<int>(i % 3)));
  }
}

#endif
