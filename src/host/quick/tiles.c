/* Tiles are equal runs of an order of the elements. So they are full, and the host knows how many
 * there can be without asking the device.
 *
 * With points the order follows a Hilbert curve, and without them it comes from hashed seeds.
 * Single rows without points keep the input order, and so do the tiles of a flat plan's sums. */
#include "quick/curve_kernels.h"
#include "quick/cut_kernels.h"
#include "quick/quick.h"
#include "quick/seed_kernels.h"
#include "support/numbers.h"

/* Tuning. A small job needs many tiles to fill a GPU. Single rows gain the most from large ones. */
enum { SMALL_JOB_ELEMENTS = 1 << 17, MANY_SINGLE_ROWS = 1 << 21, SMALL_CAP = 2048, CAP = 4096 };

int32_t quick_cap(int64_t tile_entries, int64_t n_elements, int32_t max_arity) {
  if (tile_entries)
    return (int32_t)min64(tile_entries, COLORSCHED_MAX_QUICK_TILE_ENTRIES);
  if (max_arity == 1 && n_elements >= MANY_SINGLE_ROWS)
    return COLORSCHED_MAX_QUICK_TILE_ENTRIES;
  return n_elements < SMALL_JOB_ELEMENTS ? SMALL_CAP : CAP;
}

static int32_t most_tiles(const lists *sets, int32_t cap) {
  int32_t n = sets->n_elements;
  if (!sets->start)
    return (int32_t)divide_up(n, max32(1, cap / max32(1, sets->max_arity)));
  int64_t least_load = max32(1, cap - min32(sets->max_arity, cap - cap / 2));
  return (int32_t)min64(n, (sets->n_entries + n) / least_load + 1);
}

/* Returns how many bits the keys have. Single rows have no neighbors worth finding. */
static int make_keys(queue *to, const device_sets *from, int32_t cap, uint32_t *keys) {
  const lists *sets = &from->sets;
  int32_t n = sets->n_elements;
  if (from->points) {
    curve_task task = {from->points, from->point_dims, n, .keys = keys};
    TAKE(to, task.room, 1);
    enqueue_sample_curve(to, &task, to->device->is_host ? n : 3 * 32 * CURVE_SAMPLES);
    enqueue_key_by_curve(to, &task, n);
    return CURVE_KEY_BITS;
  }
  if (sets->max_arity <= 1)
    return 0;
  seed_task task = {*sets, cap, .keys = keys};
  TAKE(to, task.labels, sets->n_rows);
  TAKE(to, task.has_spread, n);
  TAKE(to, task.moved, MOST_HOPS);
  TAKE(to, task.key_of_seed, (n >> FINEST_SHIFT) + 1);
  enqueue_key_by_seeds(to, &task, n);
  int least_shift = seed_shift(SEED_GRAINS - 1, bit_length(cap / sets->max_arity), bit_length(n));
  return 2 * CHILD_BITS + bit_length((n - 1) >> least_shift);
}

tile_labels quick_tiles(queue *to, const device_sets *from, bool gathers, int32_t cap,
                        int32_t *tile) {
  const lists *sets = &from->sets;
  int32_t n = sets->n_elements;
  if (!n)
    return (tile_labels){tile, .cap = cap};
  arena_mark mark = to->work.top;
  cut_task task = {*sets, from->facts,  from->points,
                   cap,   .tile = tile, .n_tiles = (uint32_t *)tile + n};
  TAKE(to, task.keys, n);
  arena_mark after_keys = to->work.top;
  task.key_bits = gathers ? make_keys(to, from, cap, task.keys) : 0;
  arena_release(&to->work, after_keys);
  if (sets->start)
    enqueue_put_large_first(to, &task, n);
  if (sets->start || task.key_bits) {
    keyed_items sorted;
    task.sorted_keys = TAKE(to, sorted.keys, n);
    task.order = TAKE(to, sorted.items, n);
    enqueue_sort(to, (keyed_items){task.keys, NULL}, sorted, n, task.key_bits + !!sets->start);
  }
  if (sets->start) {
    TAKE(to, task.loads, n + 1LL);
    enqueue_weigh_elements(to, &task, n);
    enqueue_starts(to, task.loads, n);
  }
  enqueue_cut_order(to, &task, n);
  arena_release(&to->work, mark);
  return (tile_labels){tile, most_tiles(sets, cap), sets->start ? task.n_tiles : NULL, cap,
                       !task.order};
}
