/* The kernel that gives each element a key without points, so that neighbors get near keys.
 *
 * At each of three grains, every block of consecutive elements has one seed, and each row joins the
 * seed that is the fewest hops away. An element then belongs to a fine seed, that to a middle one
 * and that to a coarse one, and its key names all three. Where no seed is in reach, the block's own
 * stands in, which keeps the input order. Nothing here depends on the numbers of the rows. */
#ifndef COLORSCHED_QUICK_SEED_KERNELS_H
#define COLORSCHED_QUICK_SEED_KERNELS_H

#include "sets/read_kernels.h"

enum {
  SEED_GRAINS = 3,
  MOST_HOPS = 16,
  MOST_WALKED_CORNERS = 32,
  SEED_BITS = 26, /* a label is the complement of its hops and then its seed, or 0 for none */
  FINEST_SHIFT = 31 - SEED_BITS,
  CHILD_BITS = 6, /* of a key, for the fine and for the middle seed */
  COARSE_BITS = 31 - 2 * CHILD_BITS
};

typedef struct seed_task {
  lists sets;
  int32_t cap;
  four_words *labels;    /* per id */
  uint8_t *has_spread;   /* per element */
  uint32_t *moved;       /* per hop */
  uint32_t *key_of_seed; /* per fine seed */
  uint32_t *keys;
} seed_task;

/* The blocks of a grain have 2^shift elements. Tuning: an eighth, a half and all of a tile's. */
COLORSCHED_SHARED int seed_shift(int grain, int tile_bits, int element_bits) {
  int shift = tile_bits + (grain == 0 ? -4 : grain == 1 ? -2 : -1);
  int least = grain == SEED_GRAINS - 1 ? element_bits - COARSE_BITS : 0;
  least = least > FINEST_SHIFT + grain ? least : FINEST_SHIFT + grain;
  return shift > least ? shift : least;
}

PORTABLE uint32_t count_blocks(const lists *sets, int shift) {
  return ((uint32_t)(sets->n_elements - 1) >> shift) + 1;
}

PORTABLE uint32_t seed_of_block(const lists *sets, int shift, uint32_t block) {
  uint32_t first = block << shift;
  return first + scale_below(scramble(block ^ scramble((uint32_t)shift)),
                             lesser(1U << shift, (uint32_t)sets->n_elements - first));
}

PORTABLE int32_t walked_corners(const lists *sets, uint32_t element) {
  return (int32_t)lesser((uint32_t)lists_arity(sets, element), MOST_WALKED_CORNERS);
}

/* The labels of four corners, whose loads are then under way together. */
PORTABLE void load_labels(const seed_task *task, const int32_t *ids, int32_t n, int32_t *id,
                          four_words *held) {
  const four_words none = {{0, 0, 0, 0}};
  for (int c = 0; c < 4; c++)
    id[c] = c < n ? ids[c] : -1;
  for (int c = 0; c < 4; c++)
    held[c] = id[c] < 0 ? none : peek_four(task->labels + id[c]);
}

/* At each grain, the best label among an element's rows. `id` and `held` keep its first four. */
PORTABLE four_words nearest_seeds(const seed_task *task, uint32_t element, int32_t *id,
                                  four_words *held) {
  const int32_t *ids = task->sets.rows + first_entry_of(&task->sets, element);
  int32_t n = walked_corners(&task->sets, element);
  four_words best = {{0, 0, 0, 0}};
  for (int32_t first = n ? (n - 1) / 4 * 4 : 0; first >= 0; first -= 4) {
    load_labels(task, ids + first, n - first, id, held);
    for (int c = 0; c < 4; c++)
      for (int grain = 0; grain < SEED_GRAINS; grain++)
        best.at[grain] = greater(best.at[grain], held[c].at[grain]);
  }
  return best;
}

/* Only labels of exactly `hops` spread. Those are final, so the result is the same in any order. */
PORTABLE bool spread_labels(const seed_task *task, uint32_t element, uint32_t hops) {
  int32_t id[4];
  four_words held[4];
  four_words offer = nearest_seeds(task, element, id, held);
  bool is_done = true;
  bool offers = false;
  for (int grain = 0; grain < SEED_GRAINS; grain++) {
    uint32_t own = ~offer.at[grain] >> SEED_BITS;
    is_done &= own <= hops;
    offers |= own == hops;
    offer.at[grain] = own == hops ? offer.at[grain] - (1U << SEED_BITS) : 0;
  }
  if (is_done)
    task->has_spread[element] = 1;
  const int32_t *ids = task->sets.rows + first_entry_of(&task->sets, element);
  for (int32_t first = 0, n = offers ? walked_corners(&task->sets, element) : 0; first < n;
       first += 4) {
    if (first)
      load_labels(task, ids + first, n - first, id, held);
    for (int c = 0; c < 4; c++)
      for (int grain = 0; grain < SEED_GRAINS; grain++)
        if (id[c] >= 0 && offer.at[grain] > held[c].at[grain])
          global_max(task->labels[id[c]].at + grain, offer.at[grain]);
  }
  return offers;
}

PORTABLE void plant_seeds(const seed_task *task, int grain, int shift) {
  const lists *sets = &task->sets;
  GLOBAL_EACH(block, count_blocks(sets, shift)) {
    uint32_t seed = seed_of_block(sets, shift, block);
    const int32_t *ids = sets->rows + first_entry_of(sets, seed);
    for (int32_t corner = 0; corner < walked_corners(sets, seed); corner++)
      if (ids[corner] >= 0)
        global_max(task->labels[ids[corner]].at + grain, ~block);
  }
}

PORTABLE uint32_t block_joined(const seed_task *task, uint32_t element, int grain, int shift) {
  int32_t id[4];
  four_words held[4];
  uint32_t label = nearest_seeds(task, element, id, held).at[grain];
  return label ? ~label & ((1U << SEED_BITS) - 1) : element >> shift;
}

PORTABLE void key_by_seeds(const seed_task *task) {
  const lists *sets = &task->sets;
  const four_words none = {{0, 0, 0, 0}};
  uint32_t n = (uint32_t)sets->n_elements;
  int tile_bits = bit_length((uint64_t)task->cap * n / greater(n, (uint32_t)count_entries(sets)));
  int shift[SEED_GRAINS];
  for (int grain = 0; grain < SEED_GRAINS; grain++)
    shift[grain] = seed_shift(grain, tile_bits, bit_length(n));
  GLOBAL_EACH(id, sets->n_rows)
    task->labels[id] = none;
  GLOBAL_EACH(element, n)
    task->has_spread[element] = 0;
  GLOBAL_EACH(hops, MOST_HOPS)
    task->moved[hops] = 0;
  global_sync();
  for (int grain = 0; grain < SEED_GRAINS; grain++)
    plant_seeds(task, grain, shift[grain]);
  global_sync();
  for (uint32_t hops = 0; hops < MOST_HOPS && (!hops || task->moved[hops - 1]); hops++) {
    bool moved = false;
    GLOBAL_EACH(element, n)
      if (!task->has_spread[element])
        moved |= spread_labels(task, element, hops);
    global_max_all(task->moved + hops, moved);
    global_sync();
  }
  const uint32_t child = (1U << CHILD_BITS) - 1;
  GLOBAL_EACH(fine, count_blocks(sets, shift[0])) {
    uint32_t middle = block_joined(task, seed_of_block(sets, shift[0], fine), 1, shift[1]);
    uint32_t coarse = block_joined(task, seed_of_block(sets, shift[1], middle), 2, shift[2]);
    task->key_of_seed[fine] =
        (coarse << CHILD_BITS | (middle & child)) << CHILD_BITS | (fine & child);
  }
  global_sync();
  GLOBAL_EACH(element, n)
    task->keys[element] = task->key_of_seed[block_joined(task, element, 0, shift[0])];
}
KERNEL(key_by_seeds, seed_task, TOGETHER)

#endif
