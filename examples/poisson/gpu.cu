// Poisson's equation on the GPU: fused assembly of CSR and the right-hand side, then CG with
// cuSPARSE.
#include "problem.h"

#include <cusparse.h>

#define CHECK_SPARSE(...)                                                                          \
  do {                                                                                             \
    cusparseStatus_t status = (__VA_ARGS__);                                                       \
    if (status != CUSPARSE_STATUS_SUCCESS)                                                         \
      stop(__FILE__, __LINE__, cusparseGetErrorString(status));                                    \
  } while (0)

static void assemble(const colorsched::matrix &matrix, tet_mesh mesh, double *values,
                     double *load) {
  auto code = [=] __device__(int cell, colorsched::matrix_adder<double, 4> &add) {
    double entries[16];
    double shares[4];
    cell_system(mesh, cell, entries, shares);
    for (int i = 0; i < 4; i++) {
      for (int j = 0; j < 4; j++)
        add(i, j, entries[4 * i + j]);
      add(i, shares[i]);
    }
  };
  matrix.assemble({values, load}, code);
}

__device__ double block_dot(const double *a, const double *b, int n) {
  __shared__ double sums[block_size];
  const int me = thread_number();
  double sum = 0;
  for (int i = me; i < n; i += block_size)
    sum += a[i] * b[i];
  __syncthreads();
  sums[me] = sum;
  __syncthreads();
  for (int half = block_size / 2; half > 0; half /= 2) {
    if (me < half)
      sums[me] += sums[me + half];
    __syncthreads();
  }
  return sums[0];
}

// All of a CG iteration but q += A p. One block is enough for vectors this short.
__global__ void advance(int n, double *u, double *r, double *p, double *q, double *drop) {
  double before = block_dot(r, r, n);
  double step = before / block_dot(p, q, n);
  for (int i = thread_number(); i < n; i += block_size) {
    u[i] += step * p[i];
    r[i] -= step * q[i];
    q[i] = 0;
  }
  double ratio = block_dot(r, r, n) / before;
  for (int i = thread_number(); i < n; i += block_size)
    p[i] = r[i] + ratio * p[i];
  if (thread_number() == 0)
    *drop *= ratio;
}

// `r` arrives as the right-hand side, and leaves as the residual.
static double *conjugate_gradients(cusparseSpMatDescr_t a, int n, double *r) {
  const double one = 1;
  double *u = device_zeros<double>(n);
  double *p = device_zeros<double>(n);
  double *q = device_zeros<double>(n);
  double *drop = to_device(&one, 1);
  CHECK_CUDA(cudaMemcpy(p, r, n * sizeof *p, cudaMemcpyDeviceToDevice));

  cusparseHandle_t handle;
  cusparseDnVecDescr_t from;
  cusparseDnVecDescr_t to;
  CHECK_SPARSE(cusparseCreate(&handle));
  CHECK_SPARSE(cusparseCreateDnVec(&from, n, p, CUDA_R_64F));
  CHECK_SPARSE(cusparseCreateDnVec(&to, n, q, CUDA_R_64F));
  auto multiply = [&](auto call, auto *workspace) {
    CHECK_SPARSE(call(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, from, &one, to, CUDA_R_64F,
                      CUSPARSE_SPMV_CSR_ALG2, workspace));
  };
  size_t bytes = 0;
  multiply(cusparseSpMV_bufferSize, &bytes);
  char *workspace = device_zeros<char>(static_cast<int64_t>(bytes) + 1);

  for (int i = 0; i < MOST_ITERATIONS && *to_host(drop, 1) > RESIDUAL_SQUARED_DROP; i++) {
    multiply(cusparseSpMV, workspace);
    advance<<<1, block_size>>>(n, u, r, p, q, drop);
    CHECK_CUDA(cudaGetLastError());
  }
  CHECK_SPARSE(cusparseDestroyDnVec(from));
  CHECK_SPARSE(cusparseDestroyDnVec(to));
  CHECK_SPARSE(cusparseDestroy(handle));
  return u;
}

static const double *solve(tet_mesh mesh) {
  const int n = mesh.n_nodes;
  colorsched::matrix matrix(free_dofs(mesh));
  double *values = device_zeros<double>(matrix.n_values());
  double *load = device_zeros<double>(n);
  assemble(matrix, to_device(mesh), values, load);

  colorsched_csr pattern = matrix.pattern(COLORSCHED_CUDA);
  cusparseSpMatDescr_t a;
  CHECK_SPARSE(cusparseCreateCsr(&a, n, n, matrix.n_values(), const_cast<void *>(pattern.offsets),
                                 const_cast<void *>(pattern.columns), values, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  const double *u = to_host(conjugate_gradients(a, n, load), n);
  CHECK_SPARSE(cusparseDestroySpMat(a));
  return u;
}

int main() {
  skip_without_device();
  check_convergence(solve);
  return finish();
}
