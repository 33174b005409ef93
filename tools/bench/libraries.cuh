// The repeatable scatters that NVIDIA's libraries offer, for doubles at width 1.
#ifndef BENCH_LIBRARIES_CUH
#define BENCH_LIBRARIES_CUH

#include "judge.cuh"

void measure_cub(judge<double> &judged, const cells &sets, const int *rows, const double *values);
void measure_cusparse(judge<double> &judged, const cells &sets, double *values);

#endif
