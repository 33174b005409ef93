/* The CPU's inner loops, one set per scalar type and operation. Each does one thread's share. */
#ifndef COLORSCHED_CPU_KERNELS_H
#define COLORSCHED_CPU_KERNELS_H

#include "colorsched/detail/tables.h"

#include <stdbool.h>

/* With `batched`, `values` holds only the elements at hand, one after another. */
typedef struct cpu_operands {
  const colorsched_detail_tables *tables;
  colorsched_array values;
  colorsched_array out;
  bool batched;
} cpu_operands;

typedef struct cpu_kernels {
  void (*fill_identity)(void *values, int64_t n_scalars);
  void (*reset_row)(const cpu_operands *run, int32_t row);
  void (*elements)(const cpu_operands *run, const int32_t *elements, int32_t n);
  void (*atomic_elements)(const cpu_operands *run, const int32_t *elements, int32_t n);
  void (*tile)(const cpu_operands *run, const colorsched_detail_tiles *tiles, int32_t tile,
               void *buffer);
  void (*slice)(const cpu_operands *run, const colorsched_detail_level *level, int32_t slice);
  void (*panel)(const cpu_operands *run, int32_t panel);
} cpu_kernels;

const cpu_kernels *cpu_kernels_for(colorsched_type type, colorsched_op op);

#endif
