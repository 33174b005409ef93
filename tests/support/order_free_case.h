/* The order-free calls on a device, judged against exact arithmetic and one CPU thread. */
#ifndef TESTS_ORDER_FREE_CASE_H
#define TESTS_ORDER_FREE_CASE_H

#include "support/quick_case.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A GPU sorts a small job only if it may keep the sort. This lets it, in memory of `device` that
 * the caller frees. */
void keep_sort(colorsched_order_free_options *how, colorsched_device device, int64_t n_entries,
               int64_t n_rows);

/* Every type, operation and form of fixed sets gives the serial loop's result on exact values. */
void assert_order_free_is_serial(colorsched_device device, uint64_t seed);

/* On hard reals, each sum is within its bound, and has the same bits in another order. */
void assert_order_free_sums(colorsched_device device, uint64_t seed);

/* A width over 1 is given a sort to keep. */
void assert_order_free_faults(colorsched_device device, int64_t width);

/* Every layout of indices and values gives the serial loop's result, the same bits on rough values,
 * and the same fault. */
void assert_order_free_layouts(colorsched_device device, uint64_t seed);

/* Sums and dot products are rounded correctly, and the extremes are found with their positions. */
void assert_reductions(colorsched_device device, uint64_t seed);

/* Hashes of results that no refactoring may change. They are the same on every device. */
enum { N_ORDER_FREE_PINS = 14 };
void assert_order_free_is_pinned(colorsched_device device, int pin);
void assert_reductions_are_pinned(colorsched_device device, bool is_f32); /* the last two pins */

#ifdef __cplusplus
}
#endif

#endif
