/* Runners: a plan bound to a device, a scalar type and a width.
 *
 * For one library version, plan, engine and input, a run gives the same bits every time, on any
 * number of CPU threads and, for values in memory, on CPU and GPU alike (a NaN's payload aside).
 * COLORSCHED_ENGINE_ATOMIC makes no such promise. */
#ifndef COLORSCHED_RUNNER_H
#define COLORSCHED_RUNNER_H

#include "device.h"
#include "plan.h"

/* Has tables, which never change and can be shared, and scratch, which serves one run at a time. A
 * run neither allocates nor synchronizes, and a CUDA graph can capture it. */
typedef struct colorsched_runner colorsched_runner;

/* How calls run. Each value names an engine, and lets a faster one of its family stand in where the
 * sets suit that. A call that the engine cannot run is refused: exclusive updates take AUTO, COLORS
 * or TILES, and `assemble` takes AUTO or STRANDS. */
typedef enum colorsched_engine {
  COLORSCHED_ENGINE_AUTO = 0,   /* from the plan, type and width; never from a timing */
  COLORSCHED_ENGINE_COLORS = 1, /* one pass per color; any plan */
  COLORSCHED_ENGINE_TILES = 2,  /* tiles combine on chip, then their seams meet; tiled plans */
  COLORSCHED_ENGINE_GATHER = 3, /* each row collects its values; not for ordered plans of lists */
  COLORSCHED_ENGINE_ATOMIC = 4, /* the baseline for sums, minima and maxima */
  COLORSCHED_ENGINE_STRANDS = 5 /* a warp or CPU thread takes elements in order; no scatter */
} colorsched_engine;

/* Integer sums wrap. For MIN and MAX, -0 is below +0 and a NaN wins.
 *
 * MEAN divides a row's sum by the number of its values, and always replaces; it takes no integers.
 * In a runner, means and the types of 16 bits need the gather engine, and so values in memory and a
 * plan of lists that is not ordered. */
typedef enum colorsched_op {
  COLORSCHED_ADD = 0,
  COLORSCHED_MIN = 1,
  COLORSCHED_MAX = 2,
  COLORSCHED_MEAN = 3
} colorsched_op;

/* Writes the one scalar that `op` leaves any value unchanged with: for a sum of reals -0, for a
 * minimum the type's highest value. */
COLORSCHED_API colorsched_status colorsched_op_identity(colorsched_op op, colorsched_type type,
                                                        void *scalar, colorsched_error *error);

/* The calls that a runner will serve. Leaving some out saves their tables. */
enum {
  COLORSCHED_USE_SCATTER = 1,    /* colorsched_scatter, colorsched::accumulate_boxes */
  COLORSCHED_USE_ACCUMULATE = 2, /* colorsched_accumulate, colorsched::accumulate */
  COLORSCHED_USE_EXCLUSIVE = 4,  /* colorsched_for_each, colorsched::for_each and ::update */
  COLORSCHED_USE_APPLY = 8,      /* colorsched::apply */
  COLORSCHED_USE_ALL = 15,       /* the four above, which are the default */
  COLORSCHED_USE_ASSEMBLE = 16,  /* colorsched_assemble, colorsched::assemble by single threads */
  COLORSCHED_USE_TEAM_ASSEMBLE = 32 /* colorsched::assemble by larger teams */
};

#define COLORSCHED_MAX_THREADS 1024
#define COLORSCHED_MAX_WIDTH (1 << 24)
#define COLORSCHED_ALIGNMENT 16 /* in bytes, of the memory that a caller brings */

/* Returns aligned memory on the runner's device, ready for use on any stream, or NULL. */
typedef void *colorsched_allocate_fn(void *context, size_t bytes);
typedef void colorsched_release_fn(void *context, void *memory, size_t bytes);

typedef struct colorsched_runner_options {
  colorsched_device device;
  colorsched_type type;
  int64_t width; /* scalars per row, and per listed entry */
  colorsched_engine engine;
  /* Element code that writes in place, in `for_each`, `update` and `assemble`, refuses both. */
  colorsched_op op;
  /* Non-zero ignores what the touched rows held. Other rows are never written, except by a runner
   * with a capacity: it sets them to 0, since earlier sets may have touched them. */
  int32_t replace;
  int32_t threads; /* on the CPU; 0 means OpenMP's default */
  uint32_t uses;
  /* Non-zero allocates no scratch: colorsched_runner_set_scratch must come before the first run. */
  int32_t caller_scratch;
  /* For tables, scratch and the work of building, in place of malloc or cudaMalloc. A run never
   * calls them. They must work until the last runner that shares these tables is gone. `release`
   * may be NULL, as for an arena, which then does not serve the work of building. That work briefly
   * takes up to about 50 bytes per entry. */
  colorsched_allocate_fn *allocate;
  colorsched_release_fn *release;
  void *allocator_context;
  /* The capacity for colorsched_runner_replan, if `max_elements` is not 0. For the others 0 means
   * what the first sets have, and for the listed entries `max_elements` times the arity. It
   * reserves room for the worst sets: on a mesh about 46 bytes per listed entry for a scatter, and
   * 80 for exclusive updates. Fused code then goes without the engines for grids and for heavy
   * code. */
  int64_t max_elements;
  int64_t max_entries;
  int64_t max_arity;
  int64_t max_rows;
  /* Non-zero if each accumulate and apply of the C++ headers comes with a bound, for f64 sums. All
   * engines then give the same bits, so none need keep an order. Other calls are refused. See
   * bounded.h. */
  int32_t bounded;
} colorsched_runner_options;

/* The CPU, f64, width 1, the automatic engine, adding to `out`, for COLORSCHED_USE_ALL. */
static inline colorsched_runner_options colorsched_runner_defaults(void) {
  colorsched_runner_options options;
  memset(&options, 0, sizeof options);
  options.width = 1;
  options.uses = COLORSCHED_USE_ALL;
  return options;
}

/* Builds the tables and waits until they are on the device; the plan may be destroyed afterwards.
 * A CUDA runner belongs to the device that is current now, which must be current for its runs. */
COLORSCHED_API colorsched_status colorsched_runner_create(const colorsched_plan *plan,
                                                          const colorsched_runner_options *options,
                                                          colorsched_runner **runner,
                                                          colorsched_error *error);

/* The same runner as colorsched_plan_create and colorsched_runner_create would make, but it plans
 * only what its engines read, and checks only the points that it uses. Sums on the tiles, gather
 * and atomic engines need no colors, so name the `uses`. NULL for `planning` or `options` means the
 * defaults.
 *
 * A quick method plans on the runner's device. If the sets lie there too, as they must for a
 * capacity, they never visit the host. */
COLORSCHED_API colorsched_status colorsched_runner_create_from_sets(
    const colorsched_sets *sets, const colorsched_plan_options *planning,
    const colorsched_runner_options *options, colorsched_runner **runner, colorsched_error *error);

/* Makes a runner with a capacity into one for other sets, which lie on its device. It works in
 * `stream`, after the runs there, and allocates nothing. The sets' arrays must last until that work
 * is done; `sets->stream` is not read.
 *
 * A bad index or bad offsets are treated as the sets' `on_bad_index` says; offsets are never
 * skipped. Sets whose counts are past the capacity are COLORSCHED_ERROR_LIMIT. If the call fails,
 * so does every run until a replan succeeds.
 *
 * Exclusive updates need colors, as does fused code with rows of over 256 bytes or with elements
 * too large for a tile; `assemble` needs strands. A runner that needs colors or strands always
 * waits for a GPU, and strands also allocate. For any other, as for sums, a CUDA graph can capture
 * the call, and a replay then reads the arrays anew, with the captured counts. A captured run lasts
 * through replans that keep the counts and the form of the sets, unless it runs on colors or
 * strands. After any other replan it asserts. A run outside the graph fails if a replay has changed
 * them, and where one may have, it waits to find out. */
COLORSCHED_API colorsched_status colorsched_runner_replan(colorsched_runner *runner,
                                                          const colorsched_sets *sets, void *stream,
                                                          colorsched_error *error);

/* Waits for `stream`, and reports the first fault that COLORSCHED_ON_BAD_DEFER has held back since
 * the last report. Meanwhile a bad index was skipped, and after bad offsets all elements were
 * empty. A later replan that does not defer fails for that fault too. */
COLORSCHED_API colorsched_status colorsched_runner_replan_status(colorsched_runner *runner,
                                                                 void *stream,
                                                                 colorsched_error *error);

/* The same runner as colorsched_runner_create would make, but on the tables of `other`, such as for
 * a second stream or width. It has its own scratch, so the two can run at once, and either may be
 * destroyed first. NULL options mean those of `other`.
 *
 * Tables that `other` lacks are built from `plan`, the very one that `other` was made from. If it
 * is NULL, they are COLORSCHED_ERROR_UNSUPPORTED; with the options of `other` none are lacking.
 * But if `auto` lacks only those of the strands engine, it keeps to the tiles, whose bits differ.
 */
COLORSCHED_API colorsched_status colorsched_runner_create_sharing(
    const colorsched_runner *other, const colorsched_plan *plan,
    const colorsched_runner_options *options, colorsched_runner **runner, colorsched_error *error);

/* Takes NULL too. With the caller's `release` or scratch, it does not wait for runs to end. */
COLORSCHED_API void colorsched_runner_destroy(colorsched_runner *runner);

/* For a runner with `caller_scratch`: lends it aligned memory on its device for the runs that
 * follow, at least the scratch_bytes of its info. The contents matter only during a run, so runners
 * in one stream can take turns on the same memory. NULL takes it back. */
COLORSCHED_API colorsched_status colorsched_runner_set_scratch(colorsched_runner *runner,
                                                               void *scratch, size_t bytes,
                                                               colorsched_error *error);

typedef struct colorsched_runner_info {
  colorsched_engine scatter_engine;    /* the family; AUTO if the runner does not serve that call */
  colorsched_engine accumulate_engine; /* likewise; that of apply if it serves only that */
  int32_t repeats;                     /* non-zero if every run gives the same bits */
  int32_t threads;                     /* callbacks see thread numbers below this */
  int64_t table_bytes;                 /* shared ones included, and the workspace for replans */
  int64_t scratch_bytes;
  /* The engine that really runs each call, such as "grid" in place of tiles, or NULL if the
   * runner does not serve it. The strings are static, and later releases may add others. */
  const char *scatter_engine_name;
  const char *accumulate_engine_name;
  const char *for_each_engine_name;
  const char *update_engine_name;
  /* Under `auto` on a GPU: the engine that runs accumulate and apply instead if their code takes
   * many registers. It is of COLORSCHED_ENGINE_STRANDS. NULL if there is none. */
  const char *heavy_engine_name;
  const char *last_engine_name; /* of the last run, whatever its call; NULL before the first */
} colorsched_runner_info;

static inline colorsched_runner_info colorsched_runner_info_defaults(void) {
  colorsched_runner_info info;
  memset(&info, 0, sizeof info);
  return info;
}

COLORSCHED_API colorsched_status colorsched_runner_describe(const colorsched_runner *runner,
                                                            colorsched_runner_info *info,
                                                            colorsched_error *error);

/* Combines `values` (`width` scalars per listed entry, element by element) into `out` (`width`
 * scalars per row). Both lie on the runner's device and must not overlap. `stream` is a
 * cudaStream_t, or NULL for the legacy default stream (name cudaStreamPerThread to get that one);
 * the CPU ignores it and returns when done. */
COLORSCHED_API colorsched_status colorsched_scatter(colorsched_runner *runner, const void *values,
                                                    void *out, void *stream,
                                                    colorsched_error *error);

#define COLORSCHED_MAX_SEPARATE 9

/* In place of any stride of values: it does not step at all. */
#define COLORSCHED_BROADCAST INT64_MIN

/* Values or rows in any regular layout. Strides count scalars and may be negative; 0 means packed:
 * a `stride` of 0 is the width where a row's components lie side by side, and 1 otherwise.
 *
 * Component w of row or entry i is data[i * stride + w * component_stride], or separate[w][i *
 * stride] if `data` is NULL. With `element_stride`, for values of fixed arity, corner c of element
 * e lies at e * element_stride + c * stride in place of i * stride. So with that and
 * a `stride` of COLORSCHED_BROADCAST, an element has one value for all its corners.
 *
 * The components of a complex row or value must lie side by side. */
typedef struct colorsched_array {
  void *data;
  int64_t stride;
  int64_t component_stride;
  int64_t element_stride;
  void *separate[COLORSCHED_MAX_SEPARATE];
} colorsched_array;

/* Values are only read, so `data` may point to const. */
static inline colorsched_array colorsched_array_strided(const void *data, int64_t stride,
                                                        int64_t component_stride) {
  colorsched_array array;
  memset(&array, 0, sizeof array);
  memcpy(&array.data, &data, sizeof data);
  array.stride = stride;
  array.component_stride = component_stride;
  return array;
}

/* An array per component, such as fx, fy and fz; `z` is NULL for a width of 2. */
static inline colorsched_array colorsched_array_separate(const void *x, const void *y,
                                                         const void *z) {
  const void *components[3] = {x, y, z};
  colorsched_array array = colorsched_array_strided(NULL, 0, 0);
  memcpy(array.separate, components, sizeof components);
  return array;
}

/* colorsched_scatter for any layout. The layout never changes the bits. */
COLORSCHED_API colorsched_status colorsched_scatter_strided(colorsched_runner *runner,
                                                            const colorsched_array *values,
                                                            const colorsched_array *out,
                                                            void *stream, colorsched_error *error);

/* Callbacks run on several threads at once. Each rounds to the nearest and keeps subnormals, but
 * has the caller's floating-point traps, and the exceptions that it raises reach the caller's
 * flags. They return 0 to go on; anything else ends the run with COLORSCHED_ERROR_CALLBACK, partly
 * done. They must not leave by a C++ exception or by longjmp: catch inside, and return 1. */

/* Writes the contributions of `n` elements to `values`, packed one element after another, `width`
 * scalars per listed entry. `values` arrives filled with the operation's identity. */
typedef int colorsched_fill_fn(void *context, const int32_t *elements, int32_t n, void *values,
                               int thread);

/* On the CPU: a scatter whose values are computed batch by batch, each element once, and never all
 * stored. The gather engine cannot do this. */
COLORSCHED_API colorsched_status colorsched_accumulate(colorsched_runner *runner,
                                                       colorsched_fill_fn *fill, void *context,
                                                       const colorsched_array *out,
                                                       colorsched_error *error);

/* Updates `n` elements, which share no row with each other or with any batch now running. */
typedef int colorsched_batch_fn(void *context, const int32_t *elements, int32_t n, int thread);

/* On the CPU: exclusive updates. Each element may read and rewrite all that hangs on its rows. */
COLORSCHED_API colorsched_status colorsched_for_each(colorsched_runner *runner,
                                                     colorsched_batch_fn *update, void *context,
                                                     colorsched_error *error);

/* On the CPU: `add` gets elements that may share rows with each other, but not with any other batch
 * now running. It takes them one after another, and adds to any memory that hangs on their rows.
 * Batches keep the input order where that is local, so this runs as fast as a plain loop. The order
 * on each row is fixed, but is not the plan's, so an ordered plan is refused. Needs
 * COLORSCHED_USE_ASSEMBLE. */
COLORSCHED_API colorsched_status colorsched_assemble(colorsched_runner *runner,
                                                     colorsched_batch_fn *add, void *context,
                                                     colorsched_error *error);

/* Lends the schedule for the caller's own kernels. `color_start` is in host memory, for the launch
 * loop; the other arrays are on the runner's device. Needs COLORSCHED_USE_EXCLUSIVE. A replan would
 * outdate this copy, so the runner then refuses any. */
COLORSCHED_API colorsched_status colorsched_runner_schedule(const colorsched_runner *runner,
                                                            colorsched_schedule *schedule,
                                                            colorsched_error *error);

/* Likewise lends the runner's own schedule and tile schedule, which each replan brings up to date.
 * Either may be NULL. */
COLORSCHED_API colorsched_status colorsched_runner_live_schedules(
    const colorsched_runner *runner, const colorsched_schedule **schedule,
    const colorsched_schedule **tile_schedule, colorsched_error *error);

#endif
