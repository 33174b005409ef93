/* All that the host code asks of a device. src/device has the CUDA back end, and for builds without
 * CUDA a stand-in that says so. */
#ifndef COLORSCHED_BACKEND_BACKEND_H
#define COLORSCHED_BACKEND_BACKEND_H

#include "colorsched/detail/matrix/layout.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct device_facts {
  int ordinal;
  int shared_bytes; /* the most that a block may ask for; 0 unless it is a GPU */
  char name[256];
} device_facts;

/* The threads of a call on the CPU. Each has a buffer in the scratch, after the partials. */
typedef struct cpu_workers {
  int threads;
  int32_t batch_elements;
  int64_t first_byte;
  int64_t tile_bytes;  /* per thread, for one component of a tile's values */
  int64_t batch_bytes; /* per thread, for the values that a callback fills */
} cpu_workers;

typedef struct prepared_call {
  colorsched_detail_call call;
  cpu_workers workers;
} prepared_call;

/* What a device does for a matrix, with the values of a batch. */
typedef enum matrix_step { CLEAR_UNWRITTEN, COLLECT, ADD_ATOMICALLY } matrix_step;

typedef colorsched_status assemble_fn(const colorsched_detail_assembly *job, matrix_step step,
                                      int threads, void *stream, colorsched_error *error);

typedef struct kernel_runner kernel_runner;       /* parallel/queue.h */
typedef struct order_free_calls order_free_calls; /* order_free/jobs.h */

typedef struct backend {
  bool is_host; /* it runs on CPU threads, and reads host memory */
  colorsched_status (*query)(device_facts *facts, colorsched_error *error);
  colorsched_status (*current)(int *ordinal, colorsched_error *error);
  colorsched_status (*allocate)(size_t bytes, void **memory, colorsched_error *error);
  void (*release)(void *memory);
  /* Waits for the copy. */
  colorsched_status (*copy)(void *to, const void *from, size_t bytes, void *stream,
                            colorsched_error *error);
  colorsched_status (*synchronize)(void *stream, colorsched_error *error);
  colorsched_status (*scatter)(const prepared_call *prepared, const colorsched_array *values,
                               const colorsched_array *out, void *stream, colorsched_error *error);
  /* What an engine's kernels leave to others, before and after them. NULL on the CPU. */
  colorsched_status (*begin_run)(const colorsched_detail_run *run, colorsched_error *error);
  colorsched_status (*end_run)(const colorsched_detail_run *run, colorsched_error *error);
  bool (*is_capturing)(void *stream);
  const kernel_runner *kernels;
  const order_free_calls *order_free;
  assemble_fn *assemble;
  /* Work in streams that takes turns: the first makes `*event` if it is NULL, and marks the work so
   * far, for which the second has another stream wait. NULL on the CPU. */
  colorsched_status (*mark)(void **event, void *stream, colorsched_error *error);
  colorsched_status (*await)(void *event, void *stream, colorsched_error *error);
  void (*release_event)(void *event);
} backend;

/* What other folders provide for the two back ends. */
void cpu_scatter(const prepared_call *prepared, const colorsched_array *values,
                 const colorsched_array *out);
assemble_fn cpu_assemble;
assemble_fn cuda_assemble;
extern const kernel_runner cpu_kernels;
extern const kernel_runner cuda_kernels;
extern const order_free_calls cpu_order_free;
extern const order_free_calls cuda_order_free;

extern const backend cpu_backend;
extern const backend cuda_backend;

colorsched_status find_backend(colorsched_device device, const backend **found,
                               colorsched_error *error);

/* What a call in `stream` is to do about a fault in the sets: fail, assert or defer. It is
 * COLORSCHED_ON_BAD_SKIP only if they can have none. */
colorsched_on_bad_index reaction_to_faults(const colorsched_sets *sets, const backend *device,
                                           void *stream);

#ifdef __cplusplus
}
#endif

#endif
