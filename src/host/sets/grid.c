#include "sets/grid.h"

#include "sets/grid_kernels.h"
#include "support/numbers.h"

/* Below this, too few threads of a block would have a cell. */
enum { MIN_CELLS_ACROSS = 8, MIN_LAYER_CELLS = 64 };

static int32_t least_above(const int32_t *rows, int32_t n, int64_t bound) {
  int32_t least = INT32_MAX;
  for (int32_t i = 0; i < n; i++)
    if (rows[i] > bound)
      least = min32(least, rows[i]);
  return least;
}

/* Reads the pitches and each corner's shift off the first element. */
static bool read_corners(const int32_t *rows, int32_t arity, colorsched_detail_grid *out) {
  out->first_row = least_above(rows, arity, INT32_MIN);
  int64_t first = out->first_row;
  int64_t line = arity == 8 ? least_above(rows, arity, first + 1) - first : 0;
  int64_t layer = least_above(rows, arity, first + line + 1) - first;
  if (first < 0)
    return false;
  out->line_pitch = (int32_t)line;
  out->layer_pitch = (int32_t)layer;
  unsigned shifts_seen = 0;
  for (int32_t corner = 0; corner < arity; corner++) {
    int64_t rest = rows[corner] - first;
    unsigned up = rest >= layer;
    rest -= up * layer;
    unsigned back = line && rest >= line;
    rest -= back * line;
    if (rest > 1)
      return false;
    unsigned shift = (unsigned)rest | back << 1 | up << 2;
    out->corner_shift[corner] = (int32_t)shift;
    out->corner_row[corner] = rows[corner] - out->first_row;
    shifts_seen |= 1U << shift;
  }
  return __builtin_popcount(shifts_seen) == arity;
}

/* How many elements, from the first on, are the cells of a grid with these sides. */
static int32_t count_fitting(queue *to, grid_task task, int32_t across, int32_t lines) {
  uint32_t on_host = 0; /* so that the host cannot fail */
  task.grid.cells[0] = across;
  task.grid.cells[1] = lines;
  task.not_first_misfit = &on_host;
  if (!to->device->is_host)
    TAKE_ZEROS(to, task.not_first_misfit, 1);
  enqueue_find_misfit(to, &task, task.sets.n_elements);
  return (int32_t)lesser(~(uint32_t)queue_read(to, task.not_first_misfit, UINT32_MAX),
                         (uint32_t)task.sets.n_elements);
}

bool find_grid(queue *to, const lists *sets, colorsched_detail_grid *out) {
  grid_task task = {.sets = *sets};
  const colorsched_detail_grid *grid = &task.grid;
  int32_t n = sets->n_elements;
  int32_t arity = sets->max_arity;
  int32_t first[8] = {0};
  if (!sets->rows || sets->start || sets->caller_row || !n || (arity != 4 && arity != 8))
    return false;
  queue_copy(to, first, sets->rows, arity * sizeof *first);
  if (!read_corners(first, arity, &task.grid))
    return false;
  int32_t across = count_fitting(to, task, n, 1);
  if (across < MIN_CELLS_ACROSS)
    return false;
  int32_t lines = arity == 8 ? count_fitting(to, task, across, n) / across : 1;
  /* Otherwise one row would stand for two points of the grid. */
  bool apart = (arity == 4 || grid->line_pitch > across) &&
               grid->layer_pitch > (int64_t)lines * grid->line_pitch + across;
  if (!apart || across * lines < MIN_LAYER_CELLS || n % (across * lines) ||
      count_fitting(to, task, across, lines) < n)
    return false;
  task.grid.cells[0] = across;
  task.grid.cells[1] = lines;
  task.grid.cells[2] = n / (across * lines);
  *out = *grid;
  return true;
}

bool find_grid_on_host(const lists *sets, int threads, colorsched_detail_grid *out) {
  return find_grid(&(queue){.device = &cpu_backend, .threads = threads}, sets, out);
}
