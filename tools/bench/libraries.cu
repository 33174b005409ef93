#include "libraries.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <numeric>

namespace {

__global__ void add_sums(const int *count, const int *rows, const double *sums, double *out) {
  if (global_thread() < static_cast<size_t>(*count))
    out[rows[global_thread()]] += sums[global_thread()];
}

struct plus {
  __host__ __device__ double operator()(double a, double b) const { return a + b; }
};

} // namespace

// It sorts on every run, and so needs no plan.
void measure_cub(judge<double> &judged, const cells &sets, const int *rows, const double *values) {
  int n = static_cast<int>(sets.rows.size());
  int row_bits = 32 - __builtin_clz(sets.n_rows - 1);
  device_array<int> sorted_rows(n), distinct(sets.n_rows), count(1);
  device_array<double> sorted_values(n), sums(sets.n_rows);
  size_t sort_bytes = 0;
  size_t reduce_bytes = 0;
  auto sort_and_reduce = [&](void *work, cudaStream_t stream) {
    must(cub::DeviceRadixSort::SortPairs(work, sort_bytes, rows, sorted_rows.get(), values,
                                         sorted_values.get(), n, 0, row_bits, stream));
    must(cub::DeviceReduce::ReduceByKey(work, reduce_bytes, sorted_rows.get(), distinct.get(),
                                        sorted_values.get(), sums.get(), count.get(), plus{}, n,
                                        stream));
  };
  sort_and_reduce(nullptr, nullptr);
  device_array<char> work(std::max(sort_bytes, reduce_bytes));
  judged.measure("cub-sort-reduce", [&](cudaStream_t stream) {
    sort_and_reduce(work.get(), stream);
    add_sums<<<blocks_for(sets.n_rows), threads, 0, stream>>>(count.get(), distinct.get(),
                                                              sums.get(), judged.out());
  });
}

// The scatter as a matrix of ones, a row per row and a column per entry.
void measure_cusparse(judge<double> &judged, const cells &sets, double *values) {
  int n = static_cast<int>(sets.rows.size());
  vector<int> start(sets.n_rows + 1);
  for (int row : sets.rows)
    start[row]++;
  std::partial_sum(start.begin(), start.end(), start.begin());
  vector<int> entries(n);
  for (int i = n - 1; i >= 0; i--)
    entries[--start[sets.rows[i]]] = i;
  device_array<int> row_start(start), columns(entries);
  device_array<double> ones(vector<double>(n, 1));

  cusparseHandle_t library = nullptr;
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t x = nullptr;
  cusparseDnVecDescr_t y = nullptr;
  const double one = 1;
  size_t bytes = 0;
  must_sparse(cusparseCreate(&library));
  must_sparse(cusparseCreateCsr(&matrix, sets.n_rows, n, n, row_start.get(), columns.get(),
                                ones.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  must_sparse(cusparseCreateDnVec(&x, n, values, CUDA_R_64F));
  must_sparse(cusparseCreateDnVec(&y, sets.n_rows, judged.out(), CUDA_R_64F));
  auto call = [&](auto function, auto last) {
    must_sparse(function(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &one, y,
                         CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  };
  call(cusparseSpMV_bufferSize, &bytes);
  device_array<char> work(bytes + 1);
  judged.measure("cusparse-spmv", [&](cudaStream_t stream) {
    must_sparse(cusparseSetStream(library, stream));
    call(cusparseSpMV, work.get());
  });
  cusparseDestroyDnVec(x);
  cusparseDestroyDnVec(y);
  cusparseDestroySpMat(matrix);
  cusparseDestroy(library);
}

void bench_reduction(const std::string &name, int n) {
  vector<double> on_host = noisy<double>(n, 1);
  report results(name, bench.gpu);
  judge<double> judged(
      results, {0}, {static_cast<double>(std::accumulate(on_host.begin(), on_host.end(), 0.0L))});
  device_array<double> values(on_host);
  size_t bytes = 0;
  must(cub::DeviceReduce::Sum(nullptr, bytes, values.get(), judged.out(), n));
  device_array<char> work(std::max<size_t>(bytes, COLORSCHED_REDUCE_BYTES));
  judged.measure("cub-sum", [&](cudaStream_t stream) {
    must(cub::DeviceReduce::Sum(work.get(), bytes, values.get(), judged.out(), n, stream));
  });
  results.add_baseline();
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = COLORSCHED_CUDA;
  judged.measure("order-free", [&](cudaStream_t stream) {
    MUST(colorsched_reduce(&how, n, values.get(), judged.out(), nullptr, work.get(), stream,
                           &error));
  });
  results.print();
}
