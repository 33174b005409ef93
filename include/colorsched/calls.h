/* A plan's own calls, and the scatter with no plan. Each runs where its arrays lie; managed memory
 * counts as the GPU's, and that GPU must be current. `stream` is a cudaStream_t, or NULL.
 *
 * The first call of a kind, type and width builds what it needs, and the plan keeps that until it
 * is destroyed. Later ones neither allocate nor wait, and a CUDA graph can capture them. The bits
 * are those of a runner with the same options: runner.h is the layer below.
 *
 * Threads and streams may share a plan. Unlike atomics, two calls must not write one array at once,
 * and only those of the same kind, type and width take turns by themselves. Nor may a graph's
 * replay overlap another such call. */
#ifndef COLORSCHED_CALLS_H
#define COLORSCHED_CALLS_H

#include "verify.h"

/* What a call writes, and how. */
typedef struct colorsched_output {
  colorsched_array rows;
  colorsched_type type; /* also of the values */
  int64_t width;        /* scalars per row, and per listed entry */
  colorsched_op op;
  int32_t replace; /* non-zero ignores what the touched rows held; others are never written */
  colorsched_engine engine; /* AUTO, or to compare with, ATOMIC, whose bits vary */
  int32_t threads;          /* on the CPU; 0 means OpenMP's default */
  int32_t on_cpu;           /* non-zero runs on the CPU even if the arrays are managed memory */
} colorsched_output;

/* Packed rows, which a call adds to. */
static inline colorsched_output colorsched_output_of(colorsched_type type, void *rows,
                                                     int64_t width) {
  colorsched_output out;
  memset(&out, 0, sizeof out);
  out.rows.data = rows;
  out.type = type;
  out.width = width;
  return out;
}

static inline colorsched_output colorsched_output_f64(double *rows, int64_t width) {
  return colorsched_output_of(COLORSCHED_F64, rows, width);
}

static inline colorsched_output colorsched_output_f32(float *rows, int64_t width) {
  return colorsched_output_of(COLORSCHED_F32, rows, width);
}

/* Combines `values`, `width` scalars per listed entry, element by element, into `out`. The two must
 * not overlap. */
COLORSCHED_API colorsched_status colorsched_plan_scatter(colorsched_plan *plan, const void *values,
                                                         const colorsched_output *out, void *stream,
                                                         colorsched_error *error);

/* The same for values in any layout, which never changes the bits. */
COLORSCHED_API colorsched_status colorsched_plan_scatter_strided(colorsched_plan *plan,
                                                                 const colorsched_array *values,
                                                                 const colorsched_output *out,
                                                                 void *stream,
                                                                 colorsched_error *error);

/* On the CPU: a scatter whose values `fill` computes, each element once. runner.h says what holds
 * for callbacks. */
COLORSCHED_API colorsched_status colorsched_plan_accumulate(colorsched_plan *plan,
                                                            const colorsched_output *out,
                                                            colorsched_fill_fn *fill, void *context,
                                                            colorsched_error *error);

/* On the CPU: each element may read and rewrite all that hangs on its rows. */
COLORSCHED_API colorsched_status colorsched_plan_update(colorsched_plan *plan,
                                                        colorsched_batch_fn *update, void *context,
                                                        colorsched_error *error);

/* These two check the callback of their namesake, as colorsched_verify_code does, and leave all
 * arrays as they were. `arrays` are all that `update` writes. */
COLORSCHED_API colorsched_status colorsched_plan_verify_accumulate(colorsched_plan *plan,
                                                                   const colorsched_output *out,
                                                                   colorsched_fill_fn *fill,
                                                                   void *context,
                                                                   colorsched_error *error);
COLORSCHED_API colorsched_status colorsched_plan_verify_update(
    colorsched_plan *plan, const colorsched_written *arrays, int64_t n_arrays,
    colorsched_batch_fn *update, void *context, colorsched_error *error);

/* A scatter with no plan, whose bits depend on the values alone. It is
 * colorsched_order_free_scatter, with a workspace that it takes from the stream's memory pool. So
 * it has no `engine`, and cannot defer a bad index. */
COLORSCHED_API colorsched_status colorsched_sets_scatter(const colorsched_sets *sets,
                                                         const void *values,
                                                         const colorsched_output *out, void *stream,
                                                         colorsched_error *error);
COLORSCHED_API colorsched_status colorsched_sets_scatter_strided(const colorsched_sets *sets,
                                                                 const colorsched_array *values,
                                                                 const colorsched_output *out,
                                                                 void *stream,
                                                                 colorsched_error *error);

#endif
