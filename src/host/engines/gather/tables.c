/* The transposed map: for each row, where its values lie. */
#include "engines/gather/gather.h"
#include "support/numbers.h"

/* Tuning. Enough to fill a GPU, where the count of items or of long rows is not known. */
enum { MOST_PLACERS = 1 << 19, MOST_SORTERS = 512 };

device_groups group_sources(queue *to, const lists *sets, source_rows sources) {
  placing_task task = {sources.row_of, sources.true_count, .n_rows = (uint32_t)sets->n_rows};
  TAKE(to, task.out.start, sets->n_rows + 1LL);
  TAKE(to, task.out.members, sources.count);
  if (!sources.true_count) {
    enqueue_group(to, sources.row_of, sources.count, sets->n_rows, task.out);
    return task.out;
  }
  arena_mark mark = to->work.top;
  task.n_teams = (uint32_t)min64(sources.count / MAX_DEGREE, MOST_SORTERS);
  TAKE(to, task.spare, to->device->is_host ? sources.count : 0);
  TAKE(to, task.n_placed, sets->n_rows + 1 + sources.count / MAX_DEGREE);
  task.long_rows = task.n_placed + sets->n_rows;
  enqueue_clear(to, task.n_placed, (sets->n_rows + 1LL) * sizeof(uint32_t));
  enqueue_clear(to, task.out.start, sets->n_rows * sizeof(uint32_t));
  enqueue_count_items(to, &task, min64(sources.count, MOST_PLACERS));
  enqueue_starts(to, task.out.start, sets->n_rows);
  enqueue_place_items(to, &task, min64(sources.count, MOST_PLACERS));
  enqueue_sort_short_rows(to, &task, sets->n_rows);
  enqueue_sort_long_rows(to, &task, task.n_teams, 0);
  arena_release(&to->work, mark);
  return task.out;
}

static void slice_pieces(queue *to, level_task *task, int64_t n_sources, int64_t longest,
                         colorsched_detail_level *out) {
  int64_t n_slices = divide_up(task->n_pieces, SLICE);
  int64_t n_windows = divide_up(task->n_pieces, WINDOW);
  TAKE(to, task->pieces, task->n_pieces);
  out->n_rows = (int32_t)task->n_pieces;
  out->targets = KEEP(to, task->targets, task->n_pieces);
  out->slice_start = (int32_t *)KEEP(to, task->slice_start, n_slices + 1);
  if (!task->sources.members)
    out->degrees = KEEP(to, task->degrees, task->n_pieces);
  enqueue_sort_window(to, task, n_windows, sizeof(window_workspace));
  enqueue_starts(to, task->slice_start, n_slices);
  /* In a window, each slice is padded to no more than the one before it holds. */
  int64_t n_lines = queue_count(to, task->slice_start + n_slices,
                                n_sources / SLICE + n_windows * min64(longest, MAX_DEGREE));
  out->mean_length = (int32_t)divide_up(n_lines, n_slices);
  out->sources = KEEP(to, task->sliced, n_lines * SLICE);
  enqueue_fill_slices(to, task, task->n_pieces);
}

void build_gather(queue *to, const lists *sets, source_rows sources, built_tables *built,
                  colorsched_detail_gather *out) {
  int64_t n = sources.count;
  int64_t n_rows = min64(sets->n_rows, n);
  int64_t longest = sources.most_on_a_row;
  level_task task = {*sets, .sources = group_sources(to, sets, sources),
                     .first_source = sources.first};
  task.whole_start = task.sources.start;
  TAKE(to, task.first_piece, sets->n_rows + 1LL);
  while (n_rows && n && !to->status) {
    TAKE(to, task.next_start, sets->n_rows + 1LL);
    enqueue_count_pieces(to, &task, sets->n_rows);
    enqueue_starts(to, task.first_piece, sets->n_rows);
    enqueue_starts(to, task.next_start, sets->n_rows);
    task.n_pieces = (uint32_t)queue_count(to, task.first_piece + sets->n_rows,
                                          min64(n, n_rows + n / MAX_DEGREE));
    n_rows = min64(n_rows, n / (MAX_DEGREE + 1));
    int64_t n_partials = longest <= MAX_DEGREE ? 0
                                               : queue_count(to, task.next_start + sets->n_rows,
                                                             n_rows + n / MAX_DEGREE);
    task.first_partial = take_partials(to, built, n_partials);
    if (task.n_pieces)
      slice_pieces(to, &task, n, longest, &out->levels[out->n_levels++]);
    task.sources = (device_groups){task.next_start, NULL};
    task.first_source = task.first_partial;
    n = n_partials;
    longest = divide_up(longest, MAX_DEGREE);
  }
  if (sources.true_count) /* the bounds say nothing of it, and the seams of meshes are short */
    out->levels[0].mean_length = 2;
}
