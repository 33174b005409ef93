// The scatter with no plan. Only its workspace is made beforehand.
#ifndef BENCH_ORDER_FREE_CUH
#define BENCH_ORDER_FREE_CUH

#include "judge.cuh"

// For every order-free call of the benchmark.
template <class T> auto order_free_options(int width) {
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = COLORSCHED_CUDA;
  how.type = on_gpu<T>(width, COLORSCHED_USE_SCATTER).type;
  how.width = width;
  return how;
}

// `sets` gives the counts and strides of `rows`, which lie on the device.
template <class T>
void measure_order_free(judge<T> &judged, const variant_name &variant, colorsched_sets sets,
                        const int *rows, int width, const colorsched_array &values) {
  if (!variant.needed())
    return;
  sets.indices = rows;
  sets.device = COLORSCHED_CUDA;
  auto how = order_free_options<T>(width);
  colorsched_array out = colorsched_array_strided(judged.out(), 0, 0);
  size_t bytes = 0;
  MUST(colorsched_order_free_workspace(&sets, &how, &bytes, &error));
  device_array<char> workspace(bytes);
  judged.measure(variant, [&](cudaStream_t stream) {
    MUST(colorsched_order_free_scatter_strided(&sets, &how, &values, &out, workspace.get(), bytes,
                                               stream, &error));
  });
}

#endif
