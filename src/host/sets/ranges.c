#include "sets/ranges.h"

#include "support/numbers.h"
#include "support/threads.h"

enum { BLOCK_ENTRIES = 2048, FEWEST_BLOCKS_PER_RANGE = 16 };

bool divide_rows(const lists *view, int threads, pool *owner, row_ranges *out) {
  int64_t n_blocks = divide_up(view->n_entries, BLOCK_ENTRIES);
  int n = (int)min64(usable_threads(threads), 1 + n_blocks / FEWEST_BLOCKS_PER_RANGE);
  *out = (row_ranges){view, n, n > 1 ? pool_array(owner, n_blocks, sizeof *out->blocks) : NULL};
  if (!out->blocks)
    return n == 1;
#pragma omp parallel for num_threads(n)
  for (int64_t block = 0; block < n_blocks; block++) {
    const int32_t *rows = view->rows + block * BLOCK_ENTRIES;
    int64_t size = min64(BLOCK_ENTRIES, view->n_entries - block * BLOCK_ENTRIES);
    row_range span = {INT32_MAX, -1};
    for (int64_t i = 0; i < size; i++)
      span = (row_range){min32(span.first, rows[i] & INT32_MAX), max32(span.last, rows[i])};
    out->blocks[block] = span;
  }
  return true;
}

/* Whether an entry is in the range is unpredictable, so this does not branch on it. It leaves the
 * entries' numbers in place of their elements. */
static int32_t pick(const int32_t *rows, int64_t begin, int64_t end, row_range own,
                    picked_entry *picked) {
  uint32_t size = (uint32_t)(own.last - own.first + 1);
  int64_t n = 0;
#pragma GCC unroll 4
  for (int64_t i = begin; i < end; i++) {
    picked[n].element = (int32_t)i;
    n += (uint32_t)rows[i] - (uint32_t)own.first < size;
  }
  return (int32_t)n;
}

static void visit_range(const row_ranges *ranges, row_range own, entry_visitor *visit,
                        void *context) {
  const lists view = *ranges->view;
  picked_entry picked[BLOCK_ENTRIES];
  int32_t element = 0;
  for (int64_t begin = 0; begin < view.n_entries; begin += BLOCK_ENTRIES) {
    row_range span = ranges->blocks ? ranges->blocks[begin / BLOCK_ENTRIES] : own;
    if (span.last < own.first || span.first > own.last)
      continue;
    int32_t n = pick(view.rows, begin, min64(begin + BLOCK_ENTRIES, view.n_entries), own, picked);
    for (int32_t i = 0; i < n; i++) {
      int32_t entry = picked[i].element;
      if (!view.start)
        element = entry / view.max_arity;
      while (view.start && view.start[element + 1] <= entry)
        element++;
      picked[i] = (picked_entry){element, view.rows[entry]};
    }
    visit(context, picked, n);
  }
}

void visit_by_ranges(const row_ranges *ranges, entry_visitor *visit, void *context) {
  int64_t n_rows = ranges->view->n_rows;
#pragma omp parallel for num_threads(ranges->n)
  for (int r = 0; r < ranges->n; r++) {
    row_range own = {(int32_t)(n_rows * r / ranges->n),
                     (int32_t)(n_rows * (r + 1) / ranges->n - 1)};
    visit_range(ranges, own, visit, context);
  }
}
