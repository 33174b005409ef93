/* Internal, outside the compatibility promise: what a runner hands to one call. CPU and GPU read
 * the same tables in the same order, which is why their bits agree. Pointers are in the runner's
 * device memory unless marked.
 *
 * Programs compile this folder in. So after a release, any change to a layout in it, to the list of
 * engines or to colorsched_array must raise COLORSCHED_DETAIL_VERSION. */
#ifndef COLORSCHED_DETAIL_CALL_H
#define COLORSCHED_DETAIL_CALL_H

#include "../bounded.h"
#include "../runner.h"
#include "boxes.h"

enum { COLORSCHED_DETAIL_VERSION = 4 };

/* X(name) stands for the folders of that name here and in src/host/engines. */
#define COLORSCHED_DETAIL_ENGINES(X) X(tiles) X(strands) X(gather) X(colors) X(grid) X(atomic)

#define COLORSCHED_DETAIL_ENGINE_NUMBER(name) COLORSCHED_DETAIL_ENGINE_##name,
typedef enum colorsched_detail_engine {
  COLORSCHED_DETAIL_ENGINES(COLORSCHED_DETAIL_ENGINE_NUMBER)
} colorsched_detail_engine;

/* The write sets, with rows as the caller's `out` has them. */
typedef struct colorsched_detail_sets {
  int64_t n_entries; /* for mixed sets, this and max_arity may be only bounds */
  int32_t n_elements;
  int32_t max_arity;
  const int32_t *start; /* NULL if every element lists max_arity entries */
  const int32_t *rows;  /* NULL for boxes, and for engines that do not read them */
  colorsched_detail_boxes boxes;
} colorsched_detail_sets;

typedef enum colorsched_detail_call_kind {
  COLORSCHED_DETAIL_APPLY, /* first, since its tables also serve the next two */
  COLORSCHED_DETAIL_ACCUMULATE,
  COLORSCHED_DETAIL_SCATTER,
  COLORSCHED_DETAIL_FOR_EACH,
  COLORSCHED_DETAIL_UPDATE,
  COLORSCHED_DETAIL_ASSEMBLE,
  COLORSCHED_DETAIL_TEAM_ASSEMBLE
} colorsched_detail_call_kind;

/* The lowest element that has used a corner or a component that it lacks. Starts as zeros. Each
 * word has the element's complement in its upper half. */
typedef struct colorsched_detail_slip {
  uint64_t corner;
  uint64_t component;
} colorsched_detail_slip;

/* The scratch holds partials: results that a later kernel combines further, `width` scalars each.
 * A target says where a result goes: to row `target` of `out`, or if negative to partial ~target.
 */
typedef struct colorsched_detail_call {
  colorsched_detail_call_kind kind;
  colorsched_detail_engine engine;
  const void *tables;   /* the engine's own struct, in host memory */
  colorsched_type type; /* it and `op` are of those in scalars.h, in which values are combined */
  colorsched_op op;
  colorsched_type stored; /* `type`, or one of 16 bits */
  int32_t is_complex;     /* then `width` counts both parts */
  int32_t is_mean;
  int32_t replace;
  int32_t bounded; /* no addition rounds, so a relay need not wait */
  int32_t width;
  int32_t shared_bytes; /* the most that a block may have */
  int32_t n_cleared;    /* the rows that are set to 0 first, if replans change those touched */
  int32_t n_touched;
  const int32_t *touched; /* rows or -1, for a reset or a bound */
  /* What the library does around the engine's own work. */
  int32_t resets;                              /* the touched rows get the identity first */
  int64_t n_flags;                             /* of a relay, which are lowered first */
  const struct colorsched_detail_seams *seams; /* joined last, unless NULL; on the host */
  void *scratch;
  colorsched_detail_slip *slip; /* NULL unless the code is being verified */
  colorsched_detail_sets sets;
  /* The same call for element code of many registers, if another engine suits that; on the host. */
  const struct colorsched_detail_call *heavy;
} colorsched_detail_call;

/* Checks that a CUDA runner serves a call of this kind, and lends what it needs. `rows`, unless
 * NULL, is checked and copied to `resolved` with its strides filled in. This signature is the same
 * in every release. */
COLORSCHED_API colorsched_status colorsched_detail_fetch(
    int version, colorsched_runner *runner, uint64_t kind, const colorsched_array *rows,
    colorsched_array *resolved, const colorsched_detail_call **call, colorsched_error *error);

/* The same for a CPU runner. */
COLORSCHED_API colorsched_status colorsched_detail_fetch_cpu(
    int version, colorsched_runner *runner, uint64_t kind, const colorsched_array *rows,
    colorsched_array *resolved, const colorsched_detail_call **call, colorsched_error *error);

/* One run of a call that was fetched. */
typedef struct colorsched_detail_run {
  colorsched_runner *runner;
  void *stream;
  const colorsched_bound *bound; /* NULL if it has none */
  const colorsched_detail_call *call;
  colorsched_array rows; /* resolved; zeros if the call has none */
} colorsched_detail_run;

/* All that comes before and after the engine's work, whichever that is. A run that has begun must
 * end, with the engine's `status`. */
COLORSCHED_API colorsched_status colorsched_detail_begin(const colorsched_detail_run *run,
                                                         colorsched_error *error);
COLORSCHED_API colorsched_status colorsched_detail_end(const colorsched_detail_run *run,
                                                       colorsched_status status,
                                                       colorsched_error *error);

/* The engine's work on the CPU. With `fill` it is a sum into the rows, and an engine may have
 * `in_place` combine its elements there instead. */
COLORSCHED_API void colorsched_detail_run_on_cpu(const colorsched_detail_run *run,
                                                 colorsched_fill_fn *fill,
                                                 colorsched_batch_fn *in_place, void *context);

/* Puts a slip into words, if there was one. It lies in host memory. */
COLORSCHED_API colorsched_status colorsched_detail_slip_status(const colorsched_detail_slip *slip,
                                                               colorsched_error *error);

#define COLORSCHED_DETAIL_SLIP_WORDS                                                               \
  "the code of element %d uses corner %d, component %d, which that element lacks: a corner is a "  \
  "place in the element's own list, and both count from 0"

COLORSCHED_SHARED int64_t colorsched_detail_first(const colorsched_detail_sets *sets,
                                                  int32_t element) {
  return sets->start ? sets->start[element] : (int64_t)element * sets->max_arity;
}

COLORSCHED_SHARED int32_t colorsched_detail_arity(const colorsched_detail_sets *sets,
                                                  int32_t element) {
  return sets->start ? sets->start[element + 1] - sets->start[element] : sets->max_arity;
}

COLORSCHED_SHARED int32_t colorsched_detail_row(const colorsched_detail_sets *sets, int32_t element,
                                                int32_t corner) {
  return sets->boxes.dims ? colorsched_detail_box_row(&sets->boxes, element, corner)
                          : sets->rows[colorsched_detail_first(sets, element) + corner];
}

/* Resolved values have an element_stride only if the entries are not evenly spaced. So that one
 * keeps its name for a broadcast, where the other two become 0. */
COLORSCHED_SHARED int64_t colorsched_detail_element_step(const colorsched_array *values) {
  return values->element_stride == COLORSCHED_BROADCAST ? 0 : values->element_stride;
}

/* Where an entry's value lies, in scalars. */
COLORSCHED_SHARED int64_t colorsched_detail_offset(const colorsched_array *values, int32_t arity,
                                                   int64_t entry) {
  return values->element_stride ? entry / arity * colorsched_detail_element_step(values) +
                                      entry % arity * values->stride
                                : entry * values->stride;
}

#endif
