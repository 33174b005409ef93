/* The parts of verifying element code. It makes the caller's call many times, and each time has the
 * runner or matrix run only some elements. Failures stay in the queue's status. */
#ifndef COLORSCHED_PROBE_PROBE_H
#define COLORSCHED_PROBE_PROBE_H

#include "colorsched/detail/colors/layout.h"
#include "colorsched/detail/strands/layout.h"
#include "matrix/matrix.h"
#include "probe/kernels.h"
#include "runner/runner.h"

/* An array that the code writes, as the span of scalars from its lowest to its highest. */
typedef struct watched {
  struct watched *next;
  char name[32];
  bool by_element;
  double tolerance;
  size_t bytes;
  int32_t *owner; /* the task's, on the host */
  int32_t n_owners;
  void *original; /* these three lie on the host */
  void *earlier;
  void *latest;
  double largest; /* magnitude that it has reached */
  watch_task task;
} watched;

typedef struct device_block {
  struct device_block *next;
  void *memory;
} device_block;

/* The tables of the calls that stand in for the runner's own. All arrays lie on the device. */
typedef struct stand_in_tables {
  colorsched_detail_walk walk;
  colorsched_detail_pass *passes; /* on the host */
  colorsched_detail_strands strands;
  int32_t *elements;
  const int32_t *no_waits; /* both are starts of a relay */
  const int32_t *one_by_one;
  void *flags;
  colorsched_detail_slip *slip;
} stand_in_tables;

typedef struct probe {
  colorsched_runner *runner; /* either is NULL */
  colorsched_matrix *matrix;
  /* Runs these elements alone. They share no row. */
  void (*run_apart)(struct probe *own, const int32_t *elements, int32_t n);
  colorsched_call_fn *call;
  void *context;
  queue queue;
  pool memory;
  device_block *blocks;
  lists sets;
  int32_t granule;
  int64_t max_degree;
  watched *arrays;
  run_observer observer;
  colorsched_detail_call_kind kind;
  colorsched_runner *atomic; /* made from the caller's sets, with nothing of the runner's */
  prepared_call stand_ins[N_CALL_KINDS];
  stand_in_tables tables;
} probe;

/* Both give NULL after a failure, and memory that lasts as long as the probe. */
void *probe_zeros(probe *own, int64_t count, size_t size);
void *probe_upload(probe *own, const void *from, int64_t count, size_t size);

/* Watches the caller's `arrays`. */
void watch_all(probe *own, const colorsched_written *arrays, int64_t n_arrays);

colorsched_status check_probe(const colorsched_written *arrays, int64_t n_arrays,
                              colorsched_call_fn *call, bool is_nested, colorsched_error *error);

/* Makes the caller's call, and waits for it. Its observer fills in the two. */
void call_once(probe *own, const int *n_runs, void *const *stream);

/* Puts the arrays back and frees all. Returns `status`, or else that of doing so. */
colorsched_status close_probe(probe *own, colorsched_status status);

/* arrays.c */

/* These keep what the array holds now. The caller may have listed an output too, for its tolerance.
 */
void watch_written(probe *own, const colorsched_written *array, const char *name);
void watch_output(probe *own, colorsched_written array, const char *name);
void watch_rows_of_run(probe *own, const colorsched_detail_run *run);

void put_originals_back(probe *own);

/* Marks the zeros, and takes what the arrays then hold as the state that changes are seen from. */
void begin_watching(probe *own);

/* After a whole run: the real scalars of rows that it has changed will take bait, since only the
 * elements that list those rows may even read them. Returns whether there are any. */
bool choose_bait(probe *own);
void lay_bait(probe *own, color_part running);

/* A scalar that some run has got wrong. There is none if `array` is NULL. */
typedef struct wrong_scalar {
  const watched *array;
  uint32_t number;
} wrong_scalar;

/* As the indices name it. Of a granule it is the first. */
int64_t row_of_scalar(const probe *own, wrong_scalar scalar);

/* Finds a change that none of the running elements was entitled to. */
wrong_scalar find_stray(probe *own, color_part running, watch_action action);

/* Copies each array to `latest`, whose content becomes `earlier`. */
void fetch_results(probe *own);

/* Finds where those two differ: in any bit, or by more than rounding. */
wrong_scalar find_difference(const probe *own, bool is_exact);

double value_in(const watched *array, const void *copy, uint32_t number);

/* stand_ins.c */

/* Makes the caller's call on the runner's own engine. */
void run_as_planned(probe *own);

/* Runs no element, and so learns what kind of call it is. */
void run_nothing(probe *own);

/* After that. */
void build_stand_ins(probe *own, const colorsched_sets *sets);

/* Unless they run one by one, the elements must share no row. */
void run_elements(probe *own, const int32_t *elements, int32_t n, bool one_by_one);

/* For accumulate and apply. On the CPU it is the serial loop. */
void run_on_atomics(probe *own);

/* strays.c */

/* Fails if an element changes what is not its own. The schedule lies on the host. */
void search_for_strays(probe *own, const colorsched_schedule *schedule);

#endif
