// The scatter with no plan. Only its workspace is made beforehand.
#ifndef BENCH_ORDER_FREE_CUH
#define BENCH_ORDER_FREE_CUH

#include "judge.cuh"

template <class T>
void measure_order_free(judge<T> &judged, const cells &from, int width, const int *rows,
                        const T *values) {
  colorsched_sets sets = from.sets();
  sets.indices = rows;
  sets.device = COLORSCHED_CUDA;
  colorsched_order_free_options how = colorsched_order_free_options_defaults();
  how.device = COLORSCHED_CUDA;
  how.type = on_gpu<T>(width, COLORSCHED_USE_SCATTER).type;
  how.width = width;
  size_t bytes = 0;
  MUST(colorsched_order_free_workspace(&sets, &how, &bytes, &error));
  device_array<char> workspace(bytes);
  judged.measure("order-free", [&](cudaStream_t stream) {
    MUST(colorsched_order_free_scatter(&sets, &how, values, judged.out(), workspace.get(), bytes,
                                       stream, &error));
  });
}

#endif
