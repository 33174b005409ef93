/* Plans: conflict-free schedules. calls.h runs them.
 *
 * Every element has a color, and those of one color share no row. Colors run one after another.
 *
 * A tiled plan also groups neighboring elements into tiles, which only the calls with `tile` in
 * their names show. Tile colors run one after another, the tiles of one side by side, and a tile's
 * steps one after another. The rule:
 *
 *   Two elements that share a row differ in tile color, or lie in one tile and differ in step.
 *
 * Each step of each tile color is then a color, so a tiled plan has many. In a flat plan each
 * element is its own tile, and the two kinds of color are the same. */
#ifndef COLORSCHED_PLAN_H
#define COLORSCHED_PLAN_H

#include "sets.h"

/* Safe to share between threads. Its schedule never changes, and depends on the sets and the
 * options alone. */
typedef struct colorsched_plan colorsched_plan;

typedef enum colorsched_method {
  /* Tiles grown from neighbors, or cut from the sets' points. The fastest to run. */
  COLORSCHED_GROW = 0,
  /* Flat, with few colors, for callers who run their own loop per color. */
  COLORSCHED_GREEDY = 1,
  /* The tightest tiles, slowly; or those of GROW, where METIS does no better. They depend on its
   * version. A program may link its own, with indices of 32 or 64 bits. A build without METIS
   * returns COLORSCHED_ERROR_UNSUPPORTED.
   *
   * METIS prints if it runs out of memory. It uses libc's rand(), and takes SIGTERM and SIGABRT
   * while it runs. Calls are serialized and both are restored, but another thread that calls rand()
   * meanwhile changes the tiles. A SIGTERM that reaches the calling thread stops METIS, and is
   * raised again; if the program lives on, the call fails. One that reaches another thread crashes
   * the program, so block it there, or plan on the main thread, which Linux prefers for signals. */
  COLORSCHED_METIS = 2,
  /* Flat; elements that share a row keep their input order, so results equal the serial loop's. */
  COLORSCHED_ORDERED = 3,
  /* Reported for a plan from colorsched_plan_import; not an option. */
  COLORSCHED_IMPORTED = 4,
  /* Tiles, from the sets' points if they have any. The two quick methods run on the device where
   * the sets lie, take about a millisecond on a GPU, and give the same plan on every device. */
  COLORSCHED_QUICK = 5,
  /* Flat, with some more colors than GREEDY. */
  COLORSCHED_QUICK_FLAT = 6
} colorsched_method;

#define COLORSCHED_MAX_TILE_ENTRIES 16384
#define COLORSCHED_MAX_QUICK_TILE_ENTRIES 8128

typedef struct colorsched_plan_options {
  colorsched_method
      method;      /* boxes have no tiles: they take GREEDY, which GROW then means, or ORDERED */
  int32_t effort;  /* 0 to 3: how hard to search for fewer colors */
  int32_t balance; /* non-zero evens out the colors' sizes. ORDERED and the quick methods take
                      neither. */
  int32_t threads; /* for planning; 0 means OpenMP's default. The plan is the same. */
  /* The most listed entries in a tile; an empty element counts as one, and a larger element gets a
   * tile to itself. 0 picks from 2,048 to 8,128, by the arity and the size of the job. QUICK
   * lowers it to COLORSCHED_MAX_QUICK_TILE_ENTRIES. Flat plans take none. The default fits every
   * GPU; if a larger cap does not, a scatter refuses and names one that does.
   *
   * With 0, GROW gives small meshes and grids the colors of GREEDY, in tiles of one step. A cap
   * keeps the tile colors, which pays for light code in `update`, and on a CPU for meshes that
   * outgrow the cache. For updates of some 2,000 flops, GREEDY is faster at any size. */
  int64_t tile_entries;
  /* Rows conflict when row / granule is equal, counting from the first row: for bit-fields in one
   * word, or rows in one cache line. */
  int64_t granule;
} colorsched_plan_options;

static inline colorsched_plan_options colorsched_plan_options_defaults(void) {
  colorsched_plan_options options;
  memset(&options, 0, sizeof options);
  options.granule = 1;
  return options;
}

/* Plans `sets`, whose arrays may be freed afterwards. NULL
 * options mean the defaults, but for lists on a GPU the method COLORSCHED_QUICK.
 *
 * A quick plan keeps its copy of such sets on that GPU. Nothing visits the host until a call reads
 * the schedule, or runs on another device. */
COLORSCHED_API colorsched_status colorsched_plan_create(const colorsched_sets *sets,
                                                        const colorsched_plan_options *options,
                                                        colorsched_plan **plan,
                                                        colorsched_error *error);

/* Takes NULL too. Runners made from the plan stay valid; a graph that has captured one of the
 * plan's own calls does not. */
COLORSCHED_API void colorsched_plan_destroy(colorsched_plan *plan);

/* The counts that a call's arrays must fit. */
typedef struct colorsched_shape {
  int64_t n_elements;
  int64_t arity;     /* -1 if the elements differ in it */
  int64_t n_entries; /* listed */
  int64_t n_rows;
} colorsched_shape;

COLORSCHED_API colorsched_status colorsched_plan_shape(const colorsched_plan *plan,
                                                       colorsched_shape *shape,
                                                       colorsched_error *error);

/* A schedule as non-negative labels, one of each per element. Labels may have gaps. */
typedef struct colorsched_coloring {
  int64_t n_elements;
  const int32_t *color; /* the tile color, if there are tiles */
  const int32_t *tile;  /* `tile` and `step` are both NULL in a flat coloring */
  const int32_t *step;
  int64_t granule;
} colorsched_coloring;

static inline colorsched_coloring colorsched_coloring_defaults(void) {
  colorsched_coloring coloring;
  memset(&coloring, 0, sizeof coloring);
  coloring.granule = 1;
  return coloring;
}

/* Tests the rule in linear time, with no code from any planner. COLORSCHED_ERROR_CONFLICT names
 * two elements and their row, or two of one tile that differ in color. Labels for another number of
 * elements are COLORSCHED_ERROR_STALE. */
COLORSCHED_API colorsched_status colorsched_coloring_check(const colorsched_sets *sets,
                                                           const colorsched_coloring *coloring,
                                                           colorsched_error *error);

/* Checks the caller's own coloring and makes a plan of it, closing the gaps in its labels. A tile
 * of several elements may list at most COLORSCHED_MAX_TILE_ENTRIES, and boxes take no tiles. */
COLORSCHED_API colorsched_status colorsched_plan_import(const colorsched_sets *sets,
                                                        const colorsched_coloring *coloring,
                                                        colorsched_plan **plan,
                                                        colorsched_error *error);

/* Gives the schedule and the method of `plan` to other sets of the same elements, and checks it
 * against those. It fits if `plan` was made with some of their rows merged, as for nodes that a
 * constraint ties. An ordered plan that does not keep their order becomes COLORSCHED_IMPORTED. */
COLORSCHED_API colorsched_status colorsched_plan_transfer(const colorsched_plan *plan,
                                                          const colorsched_sets *sets,
                                                          colorsched_plan **transferred,
                                                          colorsched_error *error);

/* Lends each element's color, as a flat coloring with no gaps. */
COLORSCHED_API colorsched_status colorsched_plan_coloring(const colorsched_plan *plan,
                                                          colorsched_coloring *coloring,
                                                          colorsched_error *error);

/* The same with the tiles and steps, if the plan has any. */
COLORSCHED_API colorsched_status colorsched_plan_tile_coloring(const colorsched_plan *plan,
                                                               colorsched_coloring *coloring,
                                                               colorsched_error *error);

/* Tests that the plan was made for `sets` (else COLORSCHED_ERROR_STALE) and obeys the rule. */
COLORSCHED_API colorsched_status colorsched_plan_check(const colorsched_plan *plan,
                                                       const colorsched_sets *sets,
                                                       colorsched_error *error);

typedef struct colorsched_plan_info {
  colorsched_method method;
  int32_t tiled;
  int64_t elements;
  int64_t rows;
  int64_t listed_entries;
  int64_t colors;
  int64_t largest_color; /* in elements */
  int64_t smallest_color;
  int64_t tile_colors;
  int64_t lower_bound; /* the most tiles on one row: these tiles need that many tile colors */
  int64_t tiles;
  int64_t max_steps;    /* in one tile */
  int64_t tile_entries; /* the cap in force; 0 if flat */
  int64_t granule;
  double tiles_per_row; /* the mean over touched rows, of the tiles that sums run on */
} colorsched_plan_info;

static inline colorsched_plan_info colorsched_plan_info_defaults(void) {
  colorsched_plan_info info;
  memset(&info, 0, sizeof info);
  return info;
}

COLORSCHED_API colorsched_status colorsched_plan_describe(const colorsched_plan *plan,
                                                          colorsched_plan_info *info,
                                                          colorsched_error *error);

/* A schedule, for the caller's own loop:
 *
 *   for (c = 0; c < n_colors; c++)                               one after another
 *     for (i = color_start[c]; i < color_start[c + 1]; i++)      side by side
 *       update(elements[i]);
 *
 * A tile schedule needs this loop, which is right for any other too:
 *
 *   for (c = 0; c < n_colors; c++)                               one after another
 *     for (t = color_start[c]; t < color_start[c + 1]; t++)      side by side
 *       for (s = tile_start[t]; s < tile_start[t + 1]; s++)      one after another
 *         for (i = step_start[s]; i < step_start[s + 1]; i++)    side by side
 *           update(elements[i]);
 *
 * Both schedules of a plan give each row its updates in the same order. */
typedef struct colorsched_schedule {
  int64_t n_colors;
  int64_t n_tiles;
  int64_t n_steps;
  int64_t n_elements;
  const int32_t *color_start;
  const int32_t *tile_start;
  const int32_t *step_start;
  const int32_t *elements;
} colorsched_schedule;

static inline colorsched_schedule colorsched_schedule_defaults(void) {
  colorsched_schedule schedule;
  memset(&schedule, 0, sizeof schedule);
  return schedule;
}

/* Lends the schedule in host memory; colorsched_runner_schedule has it on the device. */
COLORSCHED_API colorsched_status colorsched_plan_schedule(const colorsched_plan *plan,
                                                          colorsched_schedule *schedule,
                                                          colorsched_error *error);

/* Lends the tile schedule, whose `color_start` counts tiles. */
COLORSCHED_API colorsched_status colorsched_plan_tile_schedule(const colorsched_plan *plan,
                                                               colorsched_schedule *schedule,
                                                               colorsched_error *error);

/* Gives the storage order that runs fastest, and the same schedule for data stored that way.
 *
 * old_element[i] (n_elements of them) is the element to store in place i. new_row[r] (n_rows of
 * them, counting from 0) is the place for row r; pass NULL to keep the rows where they are, as
 * boxes and plans with a granule must. `reordered`, unless NULL, receives the plan of the sets so
 * permuted. */
COLORSCHED_API colorsched_status colorsched_plan_reorder(const colorsched_plan *plan,
                                                         int32_t *old_element, int32_t *new_row,
                                                         colorsched_plan **reordered,
                                                         colorsched_error *error);

/* Writes a plan file, all or nothing. Every later release opens it. */
COLORSCHED_API colorsched_status colorsched_plan_save(const colorsched_plan *plan, const char *path,
                                                      colorsched_error *error);

/* Reads a plan file and checks it against `sets`: COLORSCHED_ERROR_DAMAGED, _STALE or _CONFLICT
 * says what is wrong with it. A missing file is COLORSCHED_ERROR_INVALID, and one of a later format
 * COLORSCHED_ERROR_UNSUPPORTED. */
COLORSCHED_API colorsched_status colorsched_plan_load(const char *path, const colorsched_sets *sets,
                                                      colorsched_plan **plan,
                                                      colorsched_error *error);

#endif
