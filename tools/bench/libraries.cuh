// The repeatable scatters that NVIDIA's libraries offer, for doubles at width 1.
#ifndef BENCH_LIBRARIES_CUH
#define BENCH_LIBRARIES_CUH

#include "judge.cuh"

#include <cusparse.h>

inline void must_sparse(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS)
    give_up(COLORSCHED_ERROR_DEVICE, cusparseGetErrorString(status));
}

void measure_cub(judge<double> &judged, const cells &sets, const int *rows, const double *values);
void measure_cusparse(judge<double> &judged, const cells &sets, double *values);

#endif
