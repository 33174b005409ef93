/* Internal, outside the compatibility promise: how a plan's own calls reach their runners. */
#ifndef COLORSCHED_DETAIL_REQUEST_H
#define COLORSCHED_DETAIL_REQUEST_H

#include "../calls.h"

/* Where a call's code can run. */
typedef enum colorsched_detail_reach {
  COLORSCHED_DETAIL_ON_CPU = 1,
  COLORSCHED_DETAIL_ON_GPU = 2,
  COLORSCHED_DETAIL_ON_EITHER = 3
} colorsched_detail_reach;

/* Finds the device of a call that writes `out`, or says why it has none. */
COLORSCHED_API colorsched_status colorsched_detail_locate(colorsched_detail_reach reach,
                                                          const colorsched_array *out, void *stream,
                                                          colorsched_device *device,
                                                          colorsched_error *error);

typedef struct colorsched_detail_request {
  colorsched_device device;
  colorsched_output out; /* its rows are not read */
  uint32_t uses;
  void *stream;
  int32_t verifies; /* non-zero hands the call to colorsched_verify_code, with these arrays */
  const colorsched_written *arrays;
  int64_t n_arrays;
  colorsched_runner *runner; /* set for the call */
} colorsched_detail_request;

/* Makes `call`, which has one of the plan's runners to itself meanwhile. */
COLORSCHED_API colorsched_status colorsched_detail_serve(int version, colorsched_plan *plan,
                                                         colorsched_detail_request *request,
                                                         colorsched_call_fn *call, void *context,
                                                         colorsched_error *error);

#endif
