/* A pattern and slots for sets on a GPU, built and kept there. */
#ifndef COLORSCHED_MATRIX_DEVICE_H
#define COLORSCHED_MATRIX_DEVICE_H

#include "backend/backend.h"
#include "colorsched/matrix.h"

typedef struct device_matrix {
  const backend *device;
  void *offsets;
  void *columns;
  void *slots;
  void *matrix_start;
} device_matrix;

/* The sets are checked, and lie on one device, which may be the CPU. `arrays` starts as zeros, and
 * must be freed even after a failure. */
colorsched_status build_device_matrix(const colorsched_sets *rows, const colorsched_sets *columns,
                                      const colorsched_matrix_options *options,
                                      device_matrix *arrays, colorsched_csr *pattern,
                                      colorsched_sets *slots, colorsched_error *error);

void free_device_matrix(const device_matrix *arrays);

#endif
