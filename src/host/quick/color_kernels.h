/* Kernels that color lists of ids, with no conflict graph.
 *
 * In a round each waiting list proposes a color that is free on all its ids, by a hash of its
 * number and the round. It keeps the color unless another list proposed the same on one of its ids.
 *
 * An id has a mask of 64 colors. Where more are needed, the lists are hashed into bands, each with
 * 64 colors and masks of its own. An epoch ends after a bounded amount of work, and the next takes
 * new colors for what is left. The first has only band 0, and so needs no table of masks. */
#ifndef COLORSCHED_QUICK_COLOR_KERNELS_H
#define COLORSCHED_QUICK_COLOR_KERNELS_H

#include "sets/read_kernels.h"

enum { BAND_COLORS = 64, MOST_ROUNDS = 64, SHORT_LIST = 32 };

/* Tuning. The lists of a band should have this many on one id, and this many rivals in all, at
 * most. An epoch may do the work of WORK_IN_ROUNDS rounds in which all its lists wait. */
enum { BAND_DEGREE = 52, BAND_RIVALS = 160, WORK_IN_ROUNDS = 8 };

#define UNCOLORED UINT32_MAX

/* A claim is a band, and below it a color or one of these. */
enum { RESTS = BAND_COLORS, GIVES_UP, CLAIM_BITS = 7 };

typedef struct __attribute__((aligned(32))) id_masks {
  uint64_t taken;
  uint64_t proposed;
  uint64_t contested[2]; /* in this round and the next, so that one can be cleared meanwhile */
} id_masks;

/* Starts as zeros. */
typedef struct epoch_facts {
  uint32_t n_left; /* for the next epoch */
  uint32_t last_band;
  uint32_t most_degree;
  uint32_t n_waiting[MOST_ROUNDS + 1];
} epoch_facts;

typedef struct epoch_task {
  lists lists;           /* none has an id twice */
  const int32_t *length; /* per list, if they do not lie end to end */
  int32_t n_lanes;
  uint32_t epoch;
  uint32_t first_color;
  uint32_t *color;
  epoch_facts *facts;
  uint32_t *waiting; /* per list; each set of lanes keeps its own at the front of its share */
  uint32_t *claim;   /* per list */
  uint32_t *degree;  /* per id */
  id_masks *masks;   /* per id, or in a later epoch per entry */
  uint32_t *bands;   /* per entry, as is band_ids */
  int32_t *band_ids;
  uint32_t *cells;
} epoch_task;

typedef struct id_list {
  int32_t first;
  int32_t n;
} id_list;

PORTABLE id_list list_at(const epoch_task *task, uint32_t list) {
  id_list found = {first_entry_of(&task->lists, list),
                   task->length ? task->length[list] : lists_arity(&task->lists, list)};
  return found;
}

/* A lane takes its ids four at a time, so that their loads and atomics are under way together. */
#define EACH_FOUR(at, list, mine)                                                                  \
  for (int64_t at = (mine).lane; (at) < (list).n; (at) += 4 * (int64_t)(mine).size)

PORTABLE void load_four(const int32_t *ids, id_list list, lanes mine, int64_t at, int32_t *four) {
  for (int c = 0; c < 4; c++, at += mine.size)
    four[c] = at < list.n ? ids[list.first + at] : -1;
}

/* Returns these lanes' share of the waiting lists. */
PORTABLE thread_share count_degrees(const epoch_task *task, lanes mine) {
  const id_masks none = {0, 0, {0, 0}};
  GLOBAL_EACH(id, task->lists.n_rows) {
    task->degree[id] = 0;
    if (!task->epoch)
      task->masks[id] = none;
  }
  GLOBAL_EACH(cell, task->epoch ? leader_cells((uint32_t)task->lists.n_entries) : 0)
    task->cells[cell] = 0;
  global_sync();
  thread_share all = global_share((uint32_t)task->lists.n_elements, mine.size);
  thread_share kept = {all.first, all.first, all.step};
  uint32_t most = 0;
  EACH_OF(list, all) {
    if (task->epoch && task->color[list] != UNCOLORED)
      continue;
    task->waiting[kept.end] = list;
    kept.end += kept.step;
    id_list own = list_at(task, list);
    EACH_FOUR(at, own, mine) {
      int32_t id[4];
      uint32_t degree[4];
      load_four(task->lists.rows, own, mine, at, id);
      for (int c = 0; c < 4; c++)
        degree[c] = id[c] < 0 ? 0 : global_add(task->degree + id[c], 1) + 1;
      for (int c = 0; c < 4; c++)
        most = greater(most, degree[c]);
    }
  }
  global_max_all(&task->facts->most_degree, most);
  global_sync();
  return kept;
}

PORTABLE uint32_t choose_band(const epoch_task *task, lanes mine, uint32_t list) {
  if (!task->epoch && task->facts->most_degree <= BAND_COLORS)
    return 0;
  id_list own = list_at(task, list);
  uint32_t degree = 0;
  uint32_t rivals = 0;
  for (int64_t at = mine.lane; at < own.n; at += mine.size) {
    int32_t id = task->lists.rows[own.first + at];
    degree = id < 0 ? degree : greater(degree, task->degree[id]);
    rivals += id < 0 ? 0 : task->degree[id] - 1;
  }
  degree = lane_max(mine, degree);
  rivals = lane_sum(mine, rivals);
  uint64_t n_bands = degree > BAND_COLORS ? (degree + BAND_DEGREE - 1) / BAND_DEGREE : 1;
  if (task->epoch)
    n_bands = (uint64_t)greater((uint32_t)n_bands, 1 + rivals / BAND_RIVALS) << task->epoch / 4;
  const uint32_t most = 1U << (31 - CLAIM_BITS);
  return scale_below(scramble(scramble(~list) + task->epoch),
                     n_bands < most ? (uint32_t)n_bands : most);
}

/* Gives each waiting list its band, and after the first epoch its ids within that. */
PORTABLE void form_bands(const epoch_task *task, lanes mine, thread_share waiting) {
  uint32_t last_band = 0;
  uint32_t count = 0;
  EACH_OF(i, waiting) {
    uint32_t list = task->waiting[i];
    uint32_t band = choose_band(task, mine, list);
    task->claim[list] = task->epoch ? band << CLAIM_BITS : band ? (uint32_t)GIVES_UP : 0;
    task->color[list] = UNCOLORED;
    last_band = greater(last_band, band);
    count += mine.lane == 0;
    id_list own = list_at(task, list);
    for (int64_t at = mine.lane; task->epoch && at < own.n; at += mine.size)
      task->bands[own.first + at] = band;
  }
  global_add_all(task->facts->n_waiting, count);
  if (!task->epoch)
    return;
  global_max_all(&task->facts->last_band, last_band);
  global_sync();
  const id_masks none = {0, 0, {0, 0}};
  leader_table table = {task->cells, leader_cells((uint32_t)task->lists.n_entries),
                        task->lists.rows, task->bands};
  EACH_OF(i, waiting) {
    id_list own = list_at(task, task->waiting[i]);
    for (int64_t at = mine.lane; at < own.n; at += mine.size) {
      int32_t entry = own.first + (int32_t)at;
      task->band_ids[entry] = table.keys[entry] < 0 ? -1 : find_leader(table, entry);
      if (task->band_ids[entry] == entry)
        task->masks[entry] = none;
    }
  }
  global_sync();
}

PORTABLE uint32_t nth_bit(uint64_t bits, int n) {
  uint32_t place = 0;
  for (int half = 32; half; half /= 2) {
    int below = count_bits(bits >> place & ((UINT64_C(1) << half) - 1));
    place += n >= below ? (uint32_t)half : 0;
    n -= n >= below ? below : 0;
  }
  return place;
}

/* A list goes past the palette only to have a choice, and then to the lowest free colors. With no
 * choice it may rest, or its rival would never get the color either. */
PORTABLE uint32_t pick_color(uint64_t free, uint32_t palette, uint32_t list, uint32_t round) {
  if (!free)
    return GIVES_UP;
  uint32_t dice = scramble(scramble(list) + round);
  uint64_t usual = palette < BAND_COLORS ? free & ((UINT64_C(1) << palette) - 1) : free;
  uint32_t n =
      greater((uint32_t)count_bits(usual), lesser((uint32_t)count_bits(free), 2 + round / 8));
  return n == 1 && dice % 2 ? (uint32_t)RESTS : nth_bit(free, (int)scale_below(dice, n));
}

/* The palette starts with the colors that the busiest id needs. Tuning: it widens after a round
 * that colors under a sixth of the lists, as on hexahedra. */
PORTABLE uint32_t widen_palette(uint32_t palette, uint32_t n_before, uint32_t n_after) {
  uint64_t n_colored = n_before - n_after;
  if (6 * n_colored >= n_before)
    return palette;
  return lesser(palette + 1 + palette / (12 * n_colored < n_before ? 2 : 8), BAND_COLORS);
}

PORTABLE void propose(const epoch_task *task, const int32_t *ids, lanes mine, uint32_t list,
                      uint32_t round, uint32_t palette) {
  uint32_t claim = task->claim[list];
  id_list own = list_at(task, list);
  uint64_t taken = 0;
  int32_t id[4];
  if (round)
    EACH_FOUR(at, own, mine) {
      load_four(ids, own, mine, at, id);
      for (int c = 0; c < 4; c++)
        taken |= id[c] < 0 ? 0 : task->masks[id[c]].taken;
    }
  taken = lane_or(mine, taken);
  if (claim == GIVES_UP)
    return;
  uint32_t pick = pick_color(~taken, palette, list, round);
  task->claim[list] = claim >> CLAIM_BITS << CLAIM_BITS | pick;
  if (pick >= BAND_COLORS)
    return;
  uint64_t bit = UINT64_C(1) << pick;
  EACH_FOUR(at, own, mine) {
    uint64_t before[4];
    load_four(ids, own, mine, at, id);
    for (int c = 0; c < 4; c++)
      before[c] = id[c] < 0 ? 0 : global_or(&task->masks[id[c]].proposed, bit);
    for (int c = 0; c < 4; c++)
      if (before[c] & bit)
        global_or(&task->masks[id[c]].contested[round % 2], bit);
  }
}

/* What this round proposed, and what the last contested, is no longer read. */
PORTABLE void clear_masks(id_masks *masks, uint32_t round) {
  global_clear(&masks->proposed);
  global_clear(&masks->contested[(round + 1) % 2]);
}

/* Returns whether the list still waits. Those that contested an id wait, and so can clear it. */
PORTABLE bool settle(const epoch_task *task, const int32_t *ids, lanes mine, uint32_t list,
                     uint32_t round, bool clears) {
  uint32_t claim = task->claim[list];
  uint32_t pick = claim & ((1U << CLAIM_BITS) - 1);
  id_list own = list_at(task, list);
  uint64_t contested = 0;
  int32_t id[4];
  EACH_FOUR(at, own, mine) {
    load_four(ids, own, mine, at, id);
    for (int c = 0; c < 4; c++)
      contested |= id[c] < 0 ? 0 : task->masks[id[c]].contested[round % 2];
    for (int c = 0; c < 4; c++)
      if (clears && id[c] >= 0)
        clear_masks(task->masks + id[c], round);
  }
  contested = lane_or(mine, contested);
  if (pick >= BAND_COLORS || contested >> pick & 1)
    return pick != GIVES_UP;
  task->color[list] = task->first_color + (claim >> CLAIM_BITS) * BAND_COLORS + pick;
  EACH_FOUR(at, own, mine) {
    load_four(ids, own, mine, at, id);
    for (int c = 0; c < 4; c++)
      if (id[c] >= 0)
        global_or(&task->masks[id[c]].taken, UINT64_C(1) << pick);
  }
  return false;
}

PORTABLE void color_epoch(const epoch_task *task) {
  epoch_facts *facts = task->facts;
  lanes mine = lanes_of(task->n_lanes);
  thread_share waiting = count_degrees(task, mine);
  form_bands(task, mine, waiting);
  const int32_t *ids = task->epoch ? task->band_ids : task->lists.rows;
  uint32_t n_left = 0;
  uint64_t work = 0;
  int64_t mean_length = task->lists.n_entries / task->lists.n_elements;
  uint32_t palette = lesser(facts->most_degree, BAND_COLORS);
  for (uint32_t round = 0;; round++) {
    EACH_OF(i, waiting)
      propose(task, ids, mine, task->waiting[i], round, palette);
    global_sync();
    /* While many lists wait, one sweep over the ids clears them sooner than the lists would. */
    bool sweeps = !task->epoch && mean_length * facts->n_waiting[round] > task->lists.n_rows / 2;
    GLOBAL_EACH(id, sweeps ? task->lists.n_rows : 0)
      clear_masks(task->masks + id, round);
    uint32_t end = waiting.first;
    uint32_t count = 0;
    EACH_OF(i, waiting) {
      uint32_t list = task->waiting[i];
      n_left += (task->claim[list] & ((1U << CLAIM_BITS) - 1)) == GIVES_UP;
      if (settle(task, ids, mine, list, round, !sweeps)) {
        task->waiting[end] = list;
        end += waiting.step;
        count++;
      }
    }
    waiting.end = end;
    global_add_all(facts->n_waiting + round + 1, mine.lane ? 0 : count);
    global_sync();
    work += facts->n_waiting[round];
    palette = widen_palette(palette, facts->n_waiting[round], facts->n_waiting[round + 1]);
    if (!facts->n_waiting[round + 1] || round + 1 == MOST_ROUNDS ||
        work > (uint64_t)WORK_IN_ROUNDS * facts->n_waiting[0] + 1024) {
      global_add_all(&facts->n_left, mine.lane ? 0 : n_left + count);
      return;
    }
  }
}
KERNEL(color_epoch, epoch_task, TOGETHER)

typedef struct distinct_task {
  lists sets;
  int32_t *ids; /* those of the sets, with -1 for each that its element has once already */
  uint32_t *owners;
  uint32_t *cells;
} distinct_task;

PORTABLE void drop_repeats(const distinct_task *task) {
  const lists *sets = &task->sets;
  leader_table table = {task->cells, leader_cells((uint32_t)sets->n_entries), sets->rows,
                        task->owners};
  bool by_table = sets->max_arity > SHORT_LIST;
  GLOBAL_EACH(element, sets->n_elements) {
    int32_t first = first_entry_of(sets, element);
    int32_t end = first + lists_arity(sets, element);
    for (int32_t entry = first; entry < end; entry++) {
      int32_t id = sets->rows[entry];
      for (int32_t other = first; !by_table && other < entry; other++)
        id = sets->rows[other] == id ? -1 : id;
      task->ids[entry] = id;
      if (by_table)
        task->owners[entry] = element;
    }
  }
  if (!by_table)
    return;
  GLOBAL_EACH(cell, table.size)
    table.cells[cell] = 0;
  global_sync();
  GLOBAL_EACH(entry, count_entries(sets))
    if (sets->rows[entry] >= 0 && find_leader(table, (int32_t)entry) != (int32_t)entry)
      task->ids[entry] = -1;
}
KERNEL(drop_repeats, distinct_task, TOGETHER)

#endif
