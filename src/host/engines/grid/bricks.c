/* Cuts a structured grid into bricks, whose only table is that of their seams. */
#include "engines/gather/gather.h"
#include "engines/grid/grid.h"
#include "sets/grid.h"
#include "support/numbers.h"

/* Tuning. Taller bricks have fewer seams, but a GPU needs many bricks. */
enum { MAX_BRICK_LAYERS = 16, ENOUGH_BRICKS = 2048 };

/* The footprint that covers a layer with the fewest blocks, and among those the widest. */
static void choose_brick(colorsched_detail_bricks *bricks) {
  const colorsched_detail_grid *grid = &bricks->grid;
  int64_t fewest = INT64_MAX;
  for (int32_t across = min32(grid->cells[0], COLORSCHED_DETAIL_BRICK_THREADS - 1);
       across >= min32(grid->cells[0], 16); across--) {
    int32_t lines = grid->line_pitch ? COLORSCHED_DETAIL_BRICK_THREADS / (across + 1) - 1 : 1;
    if (!lines)
      continue;
    int64_t along_x = divide_up(grid->cells[0], across);
    int64_t along_y = divide_up(grid->cells[1], lines);
    if (along_x * along_y < fewest) {
      fewest = along_x * along_y;
      bricks->brick[0] = (int32_t)divide_up(grid->cells[0], along_x);
      bricks->brick[1] = (int32_t)divide_up(grid->cells[1], along_y);
    }
  }
  bricks->brick[2] =
      (int32_t)min64(MAX_BRICK_LAYERS, divide_up(grid->cells[2] * fewest, ENOUGH_BRICKS));
  for (int axis = 0; axis < 3; axis++)
    bricks->count[axis] = (int32_t)divide_up(grid->cells[axis], bricks->brick[axis]);
  bricks->n_bricks = bricks->count[0] * bricks->count[1] * bricks->count[2];
  int32_t across = bricks->brick[0] + 1;
  int32_t lines = grid->line_pitch ? bricks->brick[1] + 1 : 1;
  int32_t layers = bricks->brick[2] + 1;
  bricks->brick_partials =
      2 * (lines * across + (grid->line_pitch ? layers * across : 0) + layers * lines);
}

void build_bricks(const table_input *from, built_tables *built) {
  queue *to = from->to;
  colorsched_detail_bricks *bricks = built->tables;
  built->declines = !find_grid(to, from->sets, &bricks->grid);
  if (built->declines)
    return;
  choose_brick(bricks);
  int64_t n_partials = (int64_t)bricks->n_bricks * bricks->brick_partials;
  take_partials(to, built, n_partials);
  seam_task task = {.bricks = *bricks};
  enqueue_fill(to, TAKE(to, task.row_of, n_partials), 0xff, n_partials * sizeof *task.row_of);
  enqueue_list_brick_seams(to, &task, bricks->n_bricks, 0);
  build_gather(to, from->sets, (source_rows){task.row_of, .count = n_partials, .most_on_a_row = 8},
               built, &bricks->seams.gather);
  built->seams = &bricks->seams;
}
