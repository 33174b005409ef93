#include "order_free/own_rows.h"

#include "support/numbers.h"

static void note_bad_entries(const own_rows *mine, const own_band *band, uint32_t end) {
  const scatter_job *job = &mine->job;
  for (uint32_t along = band->along; along < end; along++)
    if (row_at(job, along, band->across) == BAD_ROW)
      *mine->first_bad =
          (uint32_t)min64(*mine->first_bad, entry_at(&job->walk, &job->sets, along, band->across));
}

GENERIC void read_band(colorsched_type index_type, const own_rows *mine, uint32_t end,
                       own_band *restrict band) {
  const scatter_job *job = &mine->job;
  const walk_side side = job->walk.along;
  const void *indices = job->sets.indices;
  const uint64_t base = (uint64_t)job->sets.base;
  const uint64_t n_rows = (uint64_t)job->sets.n_rows;
  const uint64_t first = mine->first;
  const uint64_t n_own = mine->count;
  int64_t at = index_offset(&job->walk, band->along, band->across);
  int64_t offset = value_offset(&job->walk, band->along, band->across);
  int64_t count = 0;
  uint32_t n_below = 0;
  uint32_t n_rowless = 0;
  for (uint32_t left = end - band->along; left; left--) {
    uint64_t row = (uint64_t)index_at(indices, index_type, at) - base;
    band->rows[count] = (uint32_t)row;
    band->offsets[count] = offset;
    count += row - first < n_own;
    n_below += row < first;
    n_rowless += row >= n_rows;
    at += side.index_stride;
    offset += side.value_stride;
  }
  band->count = (int)count;
  band->n_below += n_below;
  if (n_rowless)
    note_bad_entries(mine, band, end);
}

bool next_band(const own_rows *mine, own_band *band) {
  const entry_walk *walk = &mine->job.walk;
  if (band->along == walk->along.count)
    return false;
  uint32_t end = (uint32_t)min64(band->along + BAND, walk->along.count);
  if (mine->job.sets.index_type == COLORSCHED_I32)
    read_band(COLORSCHED_I32, mine, end, band);
  else
    read_band(COLORSCHED_I64, mine, end, band);
  if (++band->across == walk->across.count) {
    band->across = 0;
    band->along = end;
  }
  return true;
}
