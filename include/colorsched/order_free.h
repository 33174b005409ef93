/* Order-free sums: no plan, and bits that depend on the values alone. Their order, the thread count
 * and the device change nothing (a NaN's payload aside). docs/vectors.md has the errors.
 *
 * NULL for `how` means the defaults. All arrays lie on its device. On a GPU the work
 * goes to `stream`. No call allocates, and a CUDA graph can capture any that does not say that it
 * waits. A workspace has COLORSCHED_ALIGNMENT, may hold anything beforehand, and serves one call at
 * a time. */
#ifndef COLORSCHED_ORDER_FREE_H
#define COLORSCHED_ORDER_FREE_H

#include "runner.h"

typedef struct colorsched_order_free_options {
  colorsched_device device;
  colorsched_type type;
  colorsched_op op;
  int32_t replace; /* non-zero ignores what the touched rows held, as a reduction always does */
  int64_t width;   /* scalars per row, and per listed entry */
  int32_t threads; /* on the CPU; 0 means OpenMP's default */
  void *kept_sort; /* NULL, or see colorsched_kept_sort_bytes */
  size_t kept_sort_bytes;
} colorsched_order_free_options;

/* The CPU, f64, width 1, adding to `out`. */
static inline colorsched_order_free_options colorsched_order_free_options_defaults(void) {
  colorsched_order_free_options options;
  memset(&options, 0, sizeof options);
  options.width = 1;
  return options;
}

/* The workspace for sets of these counts, which also does for any with fewer entries or rows. Of
 * mixed sets it reads the offsets, in their `stream`.
 *
 * A sum of reals takes 20 bytes per scalar of `out`; on a GPU in f32, with under 2^27 entries, 12.
 * But from a width of 8 (4 in f64) on, a GPU takes under 9 per entry, 4 per row, 20 per 256 scalars
 * of the values, and 5 KiB, but at least what narrow rows take for 2 MiB of `out`. From a width of
 * 4 on, the CPU takes 8 per entry and 4 per row. A mean adds at most 4 per row. */
COLORSCHED_API colorsched_status colorsched_order_free_workspace(
    const colorsched_sets *sets, const colorsched_order_free_options *how, size_t *bytes,
    colorsched_error *error);

/* A GPU sorts the entries of wide rows, and can keep that sort in `kept_sort` for later scatters of
 * any width and type. Each compares all its indices with the kept ones, and sorts again if any
 * differs. The memory has this size, starts as zeros, and like a workspace is aligned and serves
 * one call at a time. Nothing else may write it. Narrow rows and the CPU have no use for it. */
COLORSCHED_API size_t colorsched_kept_sort_bytes(int64_t n_entries, int64_t n_rows);

/* colorsched_scatter with no plan. Unless it is replaced, what a row held counts as one of its
 * values. The sets are fixed or mixed, and their `device` is that of `how`. The rows may have at
 * most 2^32 - 2 real scalars in all.
 *
 * Of mixed sets it reads the first and the last offset, and others only to name a fault. On a GPU
 * it so waits for `stream`, and fails rather than assert; in a CUDA graph it is refused.
 *
 * A bad index is treated as the sets' `on_bad_index` says. If the call fails for it, the other
 * values have been added.
 *
 * A NaN, or infinities of both signs, give NaN. Subnormals are kept, and only the whole sum can
 * overflow. A sum of zero is +0, unless all its values are -0. */
COLORSCHED_API colorsched_status colorsched_order_free_scatter(
    const colorsched_sets *sets, const colorsched_order_free_options *how, const void *values,
    void *out, void *workspace, size_t bytes, void *stream, colorsched_error *error);

/* The same for any layout, which never changes the bits. */
COLORSCHED_API colorsched_status colorsched_order_free_scatter_strided(
    const colorsched_sets *sets, const colorsched_order_free_options *how,
    const colorsched_array *values, const colorsched_array *out, void *workspace, size_t bytes,
    void *stream, colorsched_error *error);

/* Waits for `stream`, and reports the first bad index that COLORSCHED_ON_BAD_DEFER has held back in
 * this workspace since the last report. For that, its first COLORSCHED_ALIGNMENT bytes must start
 * as zeros, and all its scatters must defer: any other starts the report anew. The indices are not
 * read again, but offsets are. */
COLORSCHED_API colorsched_status colorsched_order_free_status(const colorsched_sets *sets,
                                                              void *workspace, void *stream,
                                                              colorsched_error *error);

/* The workspace of a reduction on a GPU. The CPU needs none, and takes NULL. */
#define COLORSCHED_REDUCE_BYTES 20480

/* Combines `n` values of f64 or f32, of width 1, into the scalar `result`. A sum is exact, and
 * rounded once; that of nothing is -0. For a minimum or maximum `position`, unless NULL, gets the
 * lowest index that has it, or -1 if `n` is 0. `n` is at most COLORSCHED_MAX_COUNT. */
COLORSCHED_API colorsched_status colorsched_reduce(const colorsched_order_free_options *how,
                                                   int64_t n, const void *values, void *result,
                                                   int64_t *position, void *workspace, void *stream,
                                                   colorsched_error *error);

/* That sum of the products x[i] * y[i], each of which is first rounded to a double. */
COLORSCHED_API colorsched_status colorsched_dot(const colorsched_order_free_options *how, int64_t n,
                                                const void *x, const void *y, void *result,
                                                void *workspace, void *stream,
                                                colorsched_error *error);

/* The rest is for values that lie in several processes or on several devices. Together they get the
 * bits of one call on all the values. colorsched_mpi.h is built on it. */

typedef enum colorsched_stage {
  COLORSCHED_STAGE_SCALES = 0, /* writes `scales`; then give each shared one its maximum */
  COLORSCHED_STAGE_TICKS = 1,  /* writes `limbs`; then give each shared one its sum */
  COLORSCHED_STAGE_ROUND = 2   /* writes `out` */
} colorsched_stage;

/* One stage of colorsched_order_free_scatter, for a sum of reals; all three take the same
 * arguments. Each real scalar of `out` has one of `scales` and two neighboring `limbs`, which are
 * aligned as a workspace is. Unless it is replaced, a shared row must hold the same everywhere, and
 * that counts once. A row has at most COLORSCHED_MAX_COUNT values in all.
 *
 * The workspace has COLORSCHED_ALIGNMENT bytes, for the report of a bad index, which the first
 * stage finds. */
COLORSCHED_API colorsched_status colorsched_order_free_stage(
    colorsched_stage stage, const colorsched_sets *sets, const colorsched_order_free_options *how,
    const void *values, void *out, int32_t *scales, int64_t *limbs, void *workspace, void *stream,
    colorsched_error *error);

/* A reduction of some of the values, not yet rounded. It is plain data in host memory, and means
 * the same to every process with this version of the library. */
typedef struct colorsched_subtotal {
  int64_t opaque[80];
} colorsched_subtotal;

/* colorsched_reduce or, unless `factors` is NULL, colorsched_dot. It waits for `stream`. Unless
 * NULL, `ids` has each value's position among all; a negative one leaves the value out. */
COLORSCHED_API colorsched_status colorsched_subtotal_of(const colorsched_order_free_options *how,
                                                        int64_t n, const void *values,
                                                        const void *factors, const int64_t *ids,
                                                        colorsched_subtotal *subtotal,
                                                        void *workspace, void *stream,
                                                        colorsched_error *error);

/* Any order and grouping give the same result. The two must agree in type and operation. */
COLORSCHED_API colorsched_status colorsched_subtotal_join(colorsched_subtotal *into,
                                                          const colorsched_subtotal *other,
                                                          colorsched_error *error);

/* `result` and `position` are those of colorsched_reduce, but in host memory. */
COLORSCHED_API colorsched_status colorsched_subtotal_result(const colorsched_subtotal *subtotal,
                                                            void *result, int64_t *position,
                                                            colorsched_error *error);

#endif
