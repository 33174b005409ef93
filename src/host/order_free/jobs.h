/* The checked arguments of the order-free calls, as a back end takes them. */
#ifndef COLORSCHED_ORDER_FREE_JOBS_H
#define COLORSCHED_ORDER_FREE_JOBS_H

#include "backend/backend.h"
#include "colorsched.h"
#include "order_free/rounding.h"
#include "order_free/walk.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A scatter's workspace begins with this. */
typedef struct __attribute__((aligned(16))) scatter_report {
  int64_t bad_index;
  uint32_t bad_entry; /* the key of the first, or 0 */
  uint32_t has_locality;
} scatter_report;

/* An earlier entry has a higher key. Once its index is noted, a key has a bit that no later beats.
 */
#define KEY_IS_NOTED 0x80000000U
COLORSCHED_SHARED uint32_t key_of_entry(uint32_t entry) { return INT32_MAX - entry; }
COLORSCHED_SHARED uint32_t entry_of_key(uint32_t key) { return INT32_MAX - (key & INT32_MAX); }

typedef struct scatter_job {
  colorsched_sets sets; /* fixed, with no stride of 0, and as reaction_to_faults has them react */
  colorsched_type type; /* these five are those of a colorsched_detail_call */
  colorsched_op op;
  colorsched_type stored;
  bool is_mean;
  bool replace;
  int threads;
  uint32_t width;
  uint32_t n_entries;
  uint32_t n_cells;        /* the scalars of `out` */
  colorsched_array values; /* both resolved */
  colorsched_array out;
  entry_walk walk;
  scatter_report *report;
  bool is_staged; /* only `stage` runs, on the caller's arrays; otherwise the workspace has those */
  colorsched_stage stage;
  uint32_t *scales;
  uint64_t *limbs;
  uint32_t *degrees; /* per row, where they are needed */
  void *kept_sort;   /* or NULL */
} scatter_job;

static inline bool runs_stage(const scatter_job *job, colorsched_stage stage) {
  return !job->is_staged || job->stage == stage;
}

/* For one thread, once all have given their keys. */
COLORSCHED_SHARED void note_bad_index(const scatter_job *job) {
  uint32_t key = job->report->bad_entry;
  if (!key || key & KEY_IS_NOTED)
    return;
  job->report->bad_index = index_of_entry(&job->sets, entry_of_key(key));
  job->report->bad_entry = key | KEY_IS_NOTED;
}

/* A report that is deferred outlasts the scatter. */
static inline size_t kept_report_bytes(const scatter_job *job) {
  return job->sets.on_bad_index == COLORSCHED_ON_BAD_DEFER ? offsetof(scatter_report, has_locality)
                                                           : 0;
}

COLORSCHED_SHARED int32_t row_at(const scatter_job *job, uint32_t along, uint32_t across) {
  const colorsched_sets *sets = &job->sets;
  return row_of_index(
      sets, index_at(sets->indices, sets->index_type, index_offset(&job->walk, along, across)));
}

COLORSCHED_SHARED void *scalar_of_entry(const scatter_job *job, int64_t scalar_bytes,
                                        uint32_t along, uint32_t across, uint32_t w) {
  return scalar_in(&job->values, scalar_bytes, value_offset(&job->walk, along, across), w);
}

COLORSCHED_SHARED void *scalar_of_row(const scatter_job *job, int64_t scalar_bytes, int64_t row,
                                      uint32_t w) {
  return scalar_in(&job->out, scalar_bytes, row * job->out.stride, w);
}

/* Only sums of reals depend on their order. */
static inline bool needs_ticks(const scatter_job *job) {
  return job->op == COLORSCHED_ADD && (job->type == COLORSCHED_F64 || job->type == COLORSCHED_F32);
}

typedef struct reduction_job {
  bool is_f32;
  colorsched_op op;
  int threads;
  uint32_t n;
  const void *values;
  const void *factors; /* NULL unless it is a dot product */
  const int64_t *ids;  /* NULL if each is its value's index */
  void *result;        /* if NULL, the workspace gets an `unrounded` */
  int64_t *position;
  void *workspace;
} reduction_job;

COLORSCHED_SHARED int64_t id_of_value(const reduction_job *job, uint32_t i) {
  return job->ids ? job->ids[i] : i;
}

typedef struct fetch_job {
  colorsched_sets sets; /* fixed, with no stride of 0, and as reaction_to_faults has them react */
  uint32_t n_entries;
  int threads;
  int64_t n_batches;
  int64_t row_bytes;
  int64_t n_bytes;    /* of `values` */
  int64_t row_stride; /* both resolved, so that 0 is a broadcast */
  int64_t batch_stride;
  const char *rows;
  char *values;
  int32_t *indices_are_good;
  uint32_t *bad_entry; /* on a GPU that the call waits for: the key of the first, or 0 */
} fetch_job;

COLORSCHED_SHARED const void *row_to_fetch(const fetch_job *job, int64_t batch, int64_t row) {
  return job->rows + (batch * job->batch_stride + row * job->row_stride);
}

struct order_free_calls {
  /* Those after the report. */
  colorsched_status (*workspace_bytes)(const scatter_job *job, size_t *bytes,
                                       colorsched_error *error);
  colorsched_status (*scatter)(const scatter_job *job, void *stream, colorsched_error *error);
  colorsched_status (*reduce)(const reduction_job *job, void *stream, colorsched_error *error);
  colorsched_status (*round)(const rounding_job *job, void *stream, colorsched_error *error);
  colorsched_status (*fetch)(const fetch_job *job, void *stream, colorsched_error *error);
};

/* Checks the caller's options, which may be NULL, fills in their threads and finds their device. */
colorsched_status read_how(const colorsched_order_free_options *given,
                           colorsched_order_free_options *how, const backend **device,
                           colorsched_error *error);
/* The sets may be mixed. On a GPU it then waits for `stream`. */
colorsched_status fail_entry(const colorsched_sets *sets, uint32_t entry, int64_t index,
                             void *stream, colorsched_error *error);
colorsched_status check_aligned(const void *memory, const char *name, colorsched_error *error);
colorsched_status check_bound(const colorsched_bound *bound, const backend **device,
                              colorsched_error *error);

colorsched_status cpu_round(const rounding_job *job, void *stream, colorsched_error *error);
colorsched_status cuda_round(const rounding_job *job, void *stream, colorsched_error *error);
colorsched_status cpu_reduce(const reduction_job *job, void *stream, colorsched_error *error);
colorsched_status cuda_reduce(const reduction_job *job, void *stream, colorsched_error *error);
colorsched_status cpu_fetch(const fetch_job *job, void *stream, colorsched_error *error);
colorsched_status cuda_fetch(const fetch_job *job, void *stream, colorsched_error *error);

#ifdef __cplusplus
}
#endif

#endif
