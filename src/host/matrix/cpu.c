/* The sums of a matrix on the CPU, in the order of the GPU's. */
#include "backend/backend.h"
#include "matrix/search.h"
#include "support/arithmetic.h"
#include "support/numbers.h"
#include "support/threads.h"

enum { STRIPS_AHEAD = 16, ENTRIES_PER_THREAD = 2048 };

GENERIC void *part_at(arithmetic how, const colorsched_detail_assembly *job, const void *array,
                      int64_t scalar, int32_t part) {
  return scalar_at(how, array, scalar * job->parts + part);
}

static inline int32_t offset_of(const colorsched_detail_matrix *matrix,
                                const colorsched_detail_row_tile *tile, int32_t strip) {
  return matrix->columns.start
             ? matrix->tiles.strip_offsets[strip]
             : (strip - tile->first_strip) *
                   colorsched_detail_pitch(matrix->columns.arity * matrix->columns.block);
}

GENERIC void copy_strip(arithmetic how, const colorsched_detail_assembly *job,
                        colorsched_detail_strip strip, int32_t part, void *to) {
  for (int32_t a = 0; a < job->matrix.rows.block; a++) {
    void *row = scalar_at(how, to, (int64_t)a * job->matrix.tiles.plane);
    if (!strip.is_in_batch) {
      for (int32_t j = 0; j <= strip.n_columns; j++)
        set_identity(how, scalar_at(how, row, j));
      continue;
    }
    const void *from = part_at(how, job, job->batch.matrices,
                               strip.in_matrices + (int64_t)a * strip.row_step, part);
    if (job->rhs)
      copy_scalar(how, row, part_at(how, job, job->batch.vectors, strip.in_vectors + a, part));
    for (int64_t j = 0, step = (int64_t)strip.column_step * job->parts; j < strip.n_columns; j++)
      copy_scalar(how, scalar_at(how, row, 1 + j), scalar_at(how, from, j * step));
  }
}

GENERIC void copy_strips(arithmetic how, const colorsched_detail_assembly *job,
                         const colorsched_detail_row_tile *tile, int32_t part, void *planes) {
  colorsched_detail_strip ahead[STRIPS_AHEAD];
  for (int32_t i = 0; i < tile->n_strips + STRIPS_AHEAD; i++) {
    colorsched_detail_strip *strip = ahead + i % STRIPS_AHEAD;
    if (i >= STRIPS_AHEAD)
      copy_strip(how, job, *strip, part,
                 scalar_at(how, planes,
                           offset_of(&job->matrix, tile, tile->first_strip + i - STRIPS_AHEAD)));
    if (i >= tile->n_strips)
      continue;
    *strip = colorsched_detail_find_strip(job, job->matrix.tiles.entries[tile->first_strip + i]);
    if (!strip->is_in_batch || !strip->n_columns)
      continue;
    __builtin_prefetch(part_at(how, job, job->batch.matrices, strip->in_matrices, 0));
    __builtin_prefetch(
        part_at(how, job, job->batch.matrices, strip->in_matrices + strip->n_columns - 1, 0));
    if (job->rhs)
      __builtin_prefetch(part_at(how, job, job->batch.vectors, strip->in_vectors, 0));
  }
}

/* The usual layout, in a third of the instructions: real scalars, and every strip at hand. */
GENERIC void copy_even_strips(arithmetic how, const colorsched_detail_assembly *job,
                              const colorsched_detail_row_tile *tile, void *planes) {
  const colorsched_detail_matrix *matrix = &job->matrix;
  const int32_t *entries = matrix->tiles.entries + tile->first_strip;
  int64_t down = matrix->rows.block;
  int64_t n_columns = (int64_t)matrix->columns.arity * matrix->columns.block;
  int64_t pitch = colorsched_detail_pitch((int32_t)n_columns);
  for (int32_t strip = 0; strip < tile->n_strips; strip++) {
    int64_t later = entries[min32(strip + STRIPS_AHEAD, tile->n_strips - 1)] * down;
    __builtin_prefetch(scalar_at(how, job->batch.matrices, later * n_columns));
    __builtin_prefetch(scalar_at(how, job->batch.matrices, (later + 1) * n_columns - 1));
    if (job->rhs)
      __builtin_prefetch(scalar_at(how, job->batch.vectors, later));
    for (int64_t a = 0, row = entries[strip] * down; a < down; a++, row++) {
      void *to = scalar_at(how, planes, a * matrix->tiles.plane + strip * pitch);
      if (job->rhs)
        copy_scalar(how, to, scalar_at(how, job->batch.vectors, row));
      for (int64_t j = 0; j < n_columns; j++)
        copy_scalar(how, scalar_at(how, to, 1 + j),
                    scalar_at(how, job->batch.matrices, row * n_columns + j));
    }
  }
}

GENERIC any_scalar sum_from(arithmetic how, const colorsched_detail_assembly *job,
                            const void *cell) {
  any_scalar sum = {0};
  if (job->add)
    copy_scalar(how, &sum, cell);
  return sum;
}

GENERIC void sum_plane(arithmetic how, const colorsched_detail_assembly *job,
                       const colorsched_detail_row_tile *tile, int32_t a, int32_t part,
                       const void *plane) {
  const colorsched_detail_matrix *matrix = &job->matrix;
  const uint16_t *terms = matrix->tiles.tables + colorsched_detail_table_start(tile);
  const uint16_t *term_ends = terms + tile->n_terms;
  const uint16_t *strip_ends = term_ends + tile->n_blocks + tile->n_rows;
  for (int32_t b = 0; b < matrix->columns.block && tile->n_blocks; b++)
    for (int32_t block = 0, term = 0; block < tile->n_blocks; block++) {
      void *cell = part_at(
          how, job, job->values,
          colorsched_detail_value_at(&matrix->placement, tile->first_block + block, a, b), part);
      any_scalar sum = sum_from(how, job, cell);
      for (int32_t end = term_ends[block] % COLORSCHED_DETAIL_HEAVY; term < end; term++)
        combine_into(how, &sum, scalar_at(how, plane, terms[term] + b));
      copy_scalar(how, cell, &sum);
    }
  for (int32_t row = 0, strip = 0; job->rhs && row < tile->n_rows; row++) {
    void *cell = part_at(how, job, job->rhs,
                         (int64_t)(tile->first_row + row) * matrix->rows.block + a, part);
    any_scalar sum = sum_from(how, job, cell);
    for (; strip < strip_ends[row]; strip++)
      combine_into(how, &sum,
                   scalar_at(how, plane, offset_of(matrix, tile, tile->first_strip + strip)));
    copy_scalar(how, cell, &sum);
  }
}

/* Adds `n` terms to each scalar of their target. */
GENERIC void sum_terms(arithmetic how, const colorsched_detail_assembly *job, int32_t target,
                       const colorsched_detail_term *terms, int32_t n, bool atomically) {
  int64_t size = scalar_size(how.type);
  for (int32_t a = 0; a < job->matrix.rows.block; a++)
    for (int32_t b = 0; b < job->matrix.columns.block; b++)
      for (int32_t part = 0; part < job->parts; part++) {
        void *cell = colorsched_detail_cell(job, target, a, b, part, size);
        if (cell && atomically) {
          combine_atomically(how, cell, scalar_of_term(job, *terms, a, b, part, size));
        } else if (cell) {
          any_scalar sum = sum_from(how, job, cell);
          for (int32_t i = 0; i < n; i++)
            combine_into(how, &sum, scalar_of_term(job, terms[i], a, b, part, size));
          copy_scalar(how, cell, &sum);
        }
      }
}

GENERIC void sum_tile(arithmetic how, const colorsched_detail_assembly *job,
                      colorsched_detail_row_tile tile) {
  any_scalar planes[COLORSCHED_DETAIL_MOST_TILE_SCALARS];
  for (int32_t part = 0; part < job->parts; part++) {
    if (job->parts == 1 && job->batch.end - job->batch.first == job->matrix.n_elements &&
        colorsched_detail_is_even(job) && tile.n_terms)
      copy_even_strips(how, job, &tile, planes);
    else
      copy_strips(how, job, &tile, part, planes);
    for (int32_t a = 0; a < job->matrix.rows.block; a++)
      sum_plane(how, job, &tile, a, part,
                scalar_at(how, planes, (int64_t)a * job->matrix.tiles.plane));
  }
}

GENERIC void sum_long_row(arithmetic how, const colorsched_detail_assembly *job, int32_t sum) {
  const colorsched_detail_matrix *matrix = &job->matrix;
  int32_t first = colorsched_detail_terms_from(matrix, sum, job->batch.first);
  int32_t end = colorsched_detail_terms_from(matrix, sum, job->batch.end);
  if (first < end || !job->add)
    sum_terms(how, job, matrix->long_rows.targets[sum], matrix->long_rows.terms + first,
              end - first, false);
}

GENERIC void add_element(arithmetic how, const colorsched_detail_assembly *job, int32_t element) {
  const colorsched_detail_matrix *matrix = &job->matrix;
  int32_t end = colorsched_detail_first_of(&matrix->rows, element + 1);
  colorsched_detail_term term = {colorsched_detail_first_of(&matrix->rows, element), 0};
  for (; term.entry < end; term.entry++)
    for (term.corner = -1; term.corner < colorsched_detail_arity_of(&matrix->columns, element);
         term.corner++)
      sum_terms(how, job, target_of_term(matrix, element, term), &term, 1, true);
}

#define IN_TYPE_OF(job, loop, ...)                                                                 \
  ((job).type == COLORSCHED_F64                                                                    \
       ? loop((arithmetic){COLORSCHED_F64, COLORSCHED_ADD}, &(job), __VA_ARGS__)                   \
       : loop((arithmetic){COLORSCHED_F32, COLORSCHED_ADD}, &(job), __VA_ARGS__))

/* Each has its own copy of the job, which no store can seem to change. */

static void collect(void *context) {
  const colorsched_detail_assembly job = *(const colorsched_detail_assembly *)context;
#pragma omp for schedule(dynamic, 64) nowait
  for (int32_t sum = 0; sum < job.matrix.long_rows.n_sums; sum++)
    IN_TYPE_OF(job, sum_long_row, sum);
#pragma omp for schedule(dynamic, 8) nowait
  for (int32_t tile = 0; tile < job.matrix.tiles.n_tiles; tile++)
    if (!colorsched_detail_is_idle(&job, job.matrix.tiles.tiles + tile))
      IN_TYPE_OF(job, sum_tile, job.matrix.tiles.tiles[tile]);
}

static void add_atomically(void *context) {
  const colorsched_detail_assembly job = *(const colorsched_detail_assembly *)context;
#pragma omp for schedule(static) nowait
  for (int32_t element = job.batch.first; element < job.batch.end; element++)
    IN_TYPE_OF(job, add_element, element);
}

static void clear_unwritten(void *context) {
  const colorsched_detail_assembly *job = context;
  const colorsched_detail_placement *by = &job->matrix.placement;
  size_t bytes = (size_t)by->values_by[0] * job->parts * scalar_size(job->type);
#pragma omp for schedule(static) nowait
  for (int32_t i = 0; i < by->n_unwritten; i++)
    memset((char *)job->values + by->unwritten[i] * bytes, 0, bytes);
}

colorsched_status cpu_assemble(const colorsched_detail_assembly *job, matrix_step step, int threads,
                               void *stream, colorsched_error *error) {
  (void)stream;
  (void)error;
  int64_t n_strip_rows = (int64_t)job->matrix.n_entries * job->matrix.rows.block;
  run_as_callers_loop((int)min64(threads, 1 + n_strip_rows / ENTRIES_PER_THREAD),
                      step == COLLECT          ? collect
                      : step == ADD_ATOMICALLY ? add_atomically
                                               : clear_unwritten,
                      (void *)job);
  return COLORSCHED_OK;
}
