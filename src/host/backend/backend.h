/* All that the host code asks of a device. src/device has the CUDA back end, and for builds without
 * CUDA a stand-in that says so. */
#ifndef COLORSCHED_BACKEND_BACKEND_H
#define COLORSCHED_BACKEND_BACKEND_H

#include "colorsched/detail/matrix/layout.h"
#include "colorsched/detail/request.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct device_facts {
  int ordinal;
  int shared_bytes; /* the most that a block may ask for; 0 unless it is a GPU */
  char name[256];
} device_facts;

typedef struct memory_facts {
  colorsched_detail_reach reach; /* who can read it */
  int ordinal;
} memory_facts;

/* Orders the work that several streams do in the same memory. Starts as zeros. CUDA forbids a wait
 * across the edge of a graph's capture, so captured work takes turns only within its capture. */
typedef struct stream_turns {
  void *last; /* both are events */
  void *last_captured;
  unsigned long long capture;
} stream_turns;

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
  colorsched_status (*allocate_in_stream)(size_t bytes, void **memory, void *stream,
                                          colorsched_error *error);
  void (*release_in_stream)(void *memory, void *stream);
  /* The rest is NULL on the CPU. */
  colorsched_status (*select)(int ordinal, colorsched_error *error);
  memory_facts (*memory_of)(const void *data, void *stream); /* only a stream starts CUDA */
  colorsched_status (*begin_turn)(stream_turns *turns, void *stream, colorsched_error *error);
  colorsched_status (*end_turn)(stream_turns *turns, void *stream, colorsched_error *error);
  void (*release_turns)(stream_turns *turns);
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

/* Work between these two follows that of the last turn. The second returns `status`, that of the
 * work, or else its own. One thread at a time. */
colorsched_status begin_turn(const backend *device, stream_turns *turns, void *stream,
                             colorsched_error *error);
colorsched_status end_turn(const backend *device, stream_turns *turns, void *stream,
                           colorsched_status status, colorsched_error *error);
void release_turns(const backend *device, stream_turns *turns);

/* For a call that has tables to build. */
colorsched_status refuse_first_capture(const backend *device, void *stream,
                                       colorsched_error *error);

/* Refuses a program whose COLORSCHED_DETAIL_VERSION is not the library's. */
colorsched_status check_headers(int version, colorsched_error *error);

/* What a call in `stream` is to do about a fault in the sets: fail, assert or defer. It is
 * COLORSCHED_ON_BAD_SKIP only if they can have none. */
colorsched_on_bad_index reaction_to_faults(const colorsched_sets *sets, const backend *device,
                                           void *stream);

#ifdef __cplusplus
}
#endif

#endif
