/* The quick planner. It runs the same steps on either device, in memory that it takes once, and
 * waits for the device only where a comment says so. Failures stay in its queue's status. */
#ifndef COLORSCHED_QUICK_PLANNER_H
#define COLORSCHED_QUICK_PLANNER_H

#include "backend/allocator.h"
#include "quick/queue.h"

/* The most that the sets may have. */
typedef struct quick_capacity {
  int32_t elements;
  int32_t entries;
  int32_t arity;
  int32_t rows;
  bool is_exact; /* only these very sets will be planned, and the planner may wait */
  bool is_mixed; /* read only then */
} quick_capacity;

enum { MOST_TILINGS = 2 }; /* the plan's, and smaller tiles for wide fused code */

/* What the planner is to have room for. */
typedef struct quick_needs {
  quick_capacity most;
  int64_t granule;
  int n_tilings;
  int32_t least_cap;
  bool sums;
  bool nodes;
  bool colors;
  bool touched;
} quick_needs;

typedef struct quick_block {
  void *memory;
  size_t bytes;
} quick_block;

typedef struct quick_planner {
  queue queue;
  allocator memory;
  quick_needs needs;
  quick_block tables;
  quick_block workspace;

  /* Of the sets that were read last. */
  quick_sets listed;    /* its ids are the caller's rows */
  quick_sets written;   /* with ids for the rows */
  quick_sets conflicts; /* with ids for their granules */
  const double *points;
  int32_t point_dims;
  int32_t n_cut; /* at least as many tiles as the last cut made */
  int32_t cap;

  struct { /* in `tables` */
    quick_fault *fault;
    table_stamp *stamp;
    int32_t *start, *rows, *touched;
    quick_tiling tilings[MOST_TILINGS];
    seat_arrays seats[MOST_TILINGS];
    int32_t *color_start, *tile_start, *step_start, *elements;
    int32_t *flat_color_start, *flat_elements, *identity;
  } kept;

  struct { /* in `workspace` */
    read_facts *facts;
    int32_t *ids, *granule_ids;
    uint32_t *tile, *color, *step, *first_place;
    uint32_t *numbers, *keys, *sorted_keys, *items, *sums;
    /* Each stage below overlays the others. */
    id_task numbering;
    seed_task seeds;
    curve_room *curve;
    seat_task seating;
    epoch_task coloring;
    step_task stepping;
    int32_t *distinct;
    uint32_t *tile_color, *tile_place;
  } work;
} quick_planner;

/* The cap that a `tile_entries` means, for a quick plan of this many elements. */
int32_t quick_cap(int64_t tile_entries, int64_t n_elements);

/* The exact capacity of checked sets. For mixed ones it waits, and may report their offsets. */
colorsched_status quick_measure(const allocator *memory, const colorsched_sets *sets,
                                quick_capacity *exact, colorsched_error *error);

/* Allocates. The planner starts as zeros, and must be closed even after a failure. */
colorsched_status quick_open(quick_planner *planner, allocator memory, int threads,
                             quick_needs needs, void *stream, colorsched_error *error);
void quick_drop_workspace(quick_planner *planner);
void quick_close(quick_planner *planner);

/* Starts a plan of checked sets, which are within the capacity and on the planner's device. */
void quick_read(quick_planner *planner, const colorsched_sets *sets, void *stream,
                colorsched_error *error);

/* Waits, and reports the first fault in any sets that were read since the last report. */
colorsched_status quick_report(quick_planner *planner, void *stream, colorsched_error *error);

typedef enum quick_order { BY_INPUT, BY_NEIGHBORS, BY_POINTS } quick_order;

/* Fills work.tile, going by the conflicts of `sets`. */
void quick_cut(quick_planner *planner, const quick_sets *sets, quick_order order, int32_t cap);

/* The same from labels in host memory. */
void quick_adopt_cut(quick_planner *planner, const int32_t *tile, int32_t n_tiles, int32_t cap);

/* Lists the tiles of the last cut in one of the kept tilings. */
quick_tiling quick_list_tiles(quick_planner *planner, int which, bool is_in_order);

colorsched_detail_quick_tiles quick_seat(quick_planner *planner, int which, quick_tiling tiling);

/* Waits. Fills work.color, for a tiled plan work.step too, and the kept schedule. Returns that with
 * its color_start on the device. `tiling` is NULL if flat. */
colorsched_schedule quick_color(quick_planner *planner, const quick_tiling *tiling);

/* Waits. The schedule with a color for each step of each tile color, after that with a tiling. */
colorsched_schedule quick_flatten(quick_planner *planner, int32_t n_tile_colors);

/* For the files of the planner itself. */

int32_t most_tiles(int32_t n_elements, int32_t n_entries, int32_t max_arity, int32_t cap);

/* Whether an array per row would be much larger than the entries. */
static inline bool rows_are_sparse(int64_t n_rows, int64_t n_entries) {
  return n_rows > 4 * n_entries + 1024;
}

/* Lays arrays end to end. Without memory it only counts their bytes. */
typedef struct arena {
  char *memory;
  size_t used;
  size_t most;
} arena;

void *arena_take(arena *from, int64_t count, size_t size);
#define TAKE(from, pointer, count) ((pointer) = arena_take(from, count, sizeof *(pointer)))

#endif
