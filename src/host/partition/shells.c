/* Shells are levels of a breadth-first search. Threads find a level's rows in any order, but the
 * levels themselves are the same.
 *
 * There are up to 8 shells, by the sets alone, and only one under 640 tiles. A grid in row order
 * is cut into slabs instead. */
#include "partition/shells.h"

#include "partition/tile.h"
#include "sets/grid.h"
#include "support/numbers.h"
#include "support/threads.h"

enum { BATCH = 512, ROWS_AHEAD = 8, ROWS_PER_TURN = 128, FEWEST_ROWS_TO_SHARE = 512 };

/* Tiles along a border are looser. With this many tiles times the square of the shells, a row of
 * tetrahedra lies in about 1.5% more tiles than with no border. */
enum { TILES_TO_SPLIT = 160 };

typedef struct flood {
  shell_task task;
  uint8_t *outside; /* per element; 0 until it is reached, as it stays in the last shell */
  uint8_t *row_reached;
  int32_t *rows; /* in the order of the levels */
  int32_t n_rows;
  uint8_t n_outside; /* of the shell that is being filled */
} flood;

/* What one thread has found and not yet handled. A batch gives its prefetches time to arrive. */
typedef struct batch {
  int32_t n;
  int32_t items[BATCH];
} batch;

static void queue_rows(flood *f, batch *rows) {
  int32_t first = __atomic_fetch_add(&f->n_rows, rows->n, __ATOMIC_RELAXED);
  memcpy(f->rows + first, rows->items, (size_t)rows->n * sizeof *f->rows);
  rows->n = 0;
}

static void reach_rows(flood *f, batch *elements) {
  const lists view = *f->task.view;
  uint8_t *reached = f->row_reached;
  batch rows;
  rows.n = 0;
  for (int32_t i = 0; i < elements->n; i++)
    __builtin_prefetch(listed_rows(&view, elements->items[i]).rows);
  for (int32_t i = 0; i < elements->n; i++) {
    row_span span = listed_rows(&view, elements->items[i]);
    for (const int32_t *row = span.rows; row < span.rows + span.n; row++) {
      if (*row < 0 || __atomic_load_n(&reached[*row], __ATOMIC_RELAXED) ||
          __atomic_exchange_n(&reached[*row], 1, __ATOMIC_RELAXED))
        continue;
      rows.items[rows.n++] = *row;
      if (rows.n == BATCH)
        queue_rows(f, &rows);
    }
  }
  queue_rows(f, &rows);
  elements->n = 0;
}

/* Returns how many writers the rows have. Two threads may both take an element, which is harmless.
 */
static int64_t reach_writers(flood *f, int32_t begin, int32_t end) {
  const grouping writers = *f->task.writers;
  uint8_t *outside = f->outside;
  uint8_t n_outside = f->n_outside;
  batch elements;
  elements.n = 0;
  int64_t visits = 0;
  for (int32_t at = begin; at < end; at++) {
    __builtin_prefetch(&writers.start[f->rows[min32(at + 2 * ROWS_AHEAD, end - 1)]]);
    const int32_t *later = &writers.start[f->rows[min32(at + ROWS_AHEAD, end - 1)]];
    __builtin_prefetch(writers.members + later[0]);
    __builtin_prefetch(writers.members + later[1] - 1);
    int32_t first = writers.start[f->rows[at]];
    int32_t last = writers.start[f->rows[at] + 1];
    visits += last - first;
    for (int32_t w = first; w < last; w++) {
      if (__atomic_load_n(&outside[writers.members[w]], __ATOMIC_RELAXED))
        continue;
      __atomic_store_n(&outside[writers.members[w]], n_outside, __ATOMIC_RELAXED);
      elements.items[elements.n++] = writers.members[w];
      if (elements.n == BATCH)
        reach_rows(f, &elements);
    }
  }
  reach_rows(f, &elements);
  return visits;
}

static int64_t flood_level(flood *f, int32_t begin, int32_t end) {
  if (end - begin < FEWEST_ROWS_TO_SHARE)
    return reach_writers(f, begin, end);
  int64_t visits = 0;
#pragma omp parallel for num_threads(usable_threads(f->task.threads)) schedule(dynamic)            \
    reduction(+ : visits)
  for (int64_t at = begin; at < end; at += ROWS_PER_TURN)
    visits += reach_writers(f, (int32_t)at, (int32_t)min64(at + ROWS_PER_TURN, end));
  return visits;
}

static void flood_shells(flood *f) {
  const shell_task *task = &f->task;
  int64_t left = task->writers->start[task->view->n_rows];
  int64_t share = left / (f->n_outside + 1);
  for (int32_t begin = 0, seed = task->center, unseen = 0; f->n_outside;) {
    for (; begin == f->n_rows; seed = unseen++) {
      if (seed == task->view->n_rows)
        return;
      if (!f->row_reached[seed])
        f->rows[f->n_rows++] = seed;
      f->row_reached[seed] = 1;
    }
    int32_t end = f->n_rows;
    int64_t visits = flood_level(f, begin, end);
    begin = end;
    left -= visits;
    f->n_outside -= left - visits <= f->n_outside * share; /* elements are ahead of their rows */
  }
}

static bool cut_by_flood(shell_task task, shells cut) {
  pool scratch = {0};
  flood f = {.task = task,
             .outside = cut.outside,
             .row_reached = pool_zeros(&scratch, task.view->n_rows, sizeof *f.row_reached),
             .rows = pool_array(&scratch, task.view->n_rows, sizeof *f.rows),
             .n_outside = (uint8_t)(cut.n - 1)};
  bool ready = f.row_reached && f.rows;
  if (ready)
    flood_shells(&f);
  pool_free(&scratch);
  return ready;
}

/* A grid's tiles are cubes, or squares. They line up across slabs of a whole number of them. */
static void cut_slabs(shell_task task, const colorsched_detail_grid *grid, shells cut) {
  int32_t arity = task.view->max_arity;
  int64_t side = 1;
  while ((side + 1) * (side + 1) * (arity == 8 ? side + 1 : 1) * arity <= task.cap)
    side++;
  int64_t unit = side * grid->cells[0] * grid->cells[1];
  int64_t n_units = divide_up(task.view->n_elements, unit);
  for (int64_t u = 0; u < n_units; u++)
    memset(cut.outside + u * unit, (int)((n_units - 1 - u) * cut.n / n_units),
           (size_t)min64(unit, task.view->n_elements - u * unit));
}

bool cut_shells(shell_task task, pool *owner, shells *out) {
  const lists *view = task.view;
  int n = 1;
  while (n < MOST_SHELLS && view->n_entries / task.cap >= TILES_TO_SPLIT * (n + 1LL) * (n + 1))
    n++;
  colorsched_detail_grid grid;
  bool is_grid = n > 1 && find_grid_on_host(view, task.threads, &grid);
  /* Other hexahedra have smooth sheets of faces, which tiles follow and a level does not. */
  if (!is_grid && view->n_entries <= (int64_t)GRID_DEGREE * view->n_rows)
    n = 1;
  *out = (shells){n, pool_array(owner, view->n_elements, sizeof *out->outside)};
  if (!out->outside)
    return false;
  memset(out->outside, 0, (size_t)view->n_elements);
  if (is_grid)
    cut_slabs(task, &grid, *out);
  return is_grid || n == 1 || cut_by_flood(task, *out);
}
