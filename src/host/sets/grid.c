#include "sets/grid.h"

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

/* How many times in a row `pitch` is added when stepping by `stride` elements. */
static int32_t run_length(const lists *sets, int64_t stride, int64_t pitch) {
  int32_t n = 1;
  while (n * stride < sets->n_elements &&
         sets->rows[n * stride * sets->max_arity] == sets->rows[0] + n * pitch)
    n++;
  return n;
}

static bool all_cells_match(const lists *sets, const colorsched_detail_grid *grid) {
  const int32_t *next = sets->rows;
  for (int64_t z = 0; z < grid->cells[2]; z++)
    for (int64_t y = 0; y < grid->cells[1]; y++)
      for (int64_t x = 0; x < grid->cells[0]; x++)
        for (int32_t corner = 0; corner < sets->max_arity; corner++)
          if (*next++ != sets->rows[corner] + x + y * grid->line_pitch + z * grid->layer_pitch)
            return false;
  return true;
}

bool find_grid(const lists *sets, colorsched_detail_grid *out) {
  colorsched_detail_grid grid = {0};
  int32_t arity = sets->max_arity;
  if (!sets->rows || sets->start || sets->caller_row || !sets->n_elements ||
      (arity != 4 && arity != 8) || !read_corners(sets->rows, arity, &grid))
    return false;
  int64_t across = grid.cells[0] = run_length(sets, 1, 1);
  int64_t lines = grid.cells[1] = arity == 8 ? run_length(sets, across, grid.line_pitch) : 1;
  grid.cells[2] = (int32_t)(sets->n_elements / (across * lines));
  /* Otherwise one row would stand for two points of the grid. */
  bool apart = (arity == 4 || grid.line_pitch > across) &&
               grid.layer_pitch > lines * grid.line_pitch + across;
  if (!apart || across < MIN_CELLS_ACROSS || across * lines < MIN_LAYER_CELLS ||
      across * lines * grid.cells[2] != sets->n_elements || !all_cells_match(sets, &grid))
    return false;
  *out = grid;
  return true;
}
