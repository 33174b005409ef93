/* Internal: the tables of a matrix, and one assembly.
 *
 * They count in the sets' indices, so a `block` is a slot of the pattern of those indices. A
 * `strip` is the rows of an element matrix that belong to one entry, and a `term` is one block of a
 * strip. Strips are sorted by row and then by entry, so each block meets its terms in the serial
 * loop's order. src/host/matrix/rows.c has an example. */
#ifndef COLORSCHED_DETAIL_MATRIX_LAYOUT_H
#define COLORSCHED_DETAIL_MATRIX_LAYOUT_H

#include "../../matrix.h"
#include "../call.h"

/* The elements' rows, or their columns. */
typedef struct colorsched_detail_side {
  const int32_t *start; /* NULL if every element lists `arity` indices */
  const int32_t *indices;
  int32_t arity;
  int32_t block;
} colorsched_detail_side;

/* Neighboring rows whose strips fit shared memory. */
typedef struct __attribute__((aligned(8))) colorsched_detail_row_tile {
  int32_t first_row, n_rows;
  int32_t first_strip, n_strips;
  int32_t first_block, n_blocks;
  int32_t first_term, n_terms;
  int32_t least_entry, most_entry;
} colorsched_detail_row_tile;

/* In all its planes, and in one. With its table, a tile of f64 then stays within 64 KiB. */
enum { COLORSCHED_DETAIL_MOST_TILE_SCALARS = 6144, COLORSCHED_DETAIL_MOST_PLANE_SCALARS = 4096 };

/* A tile's table has four parts, one after another:
 *
 *   terms       by block: where each lies in a plane
 *   term ends   per block, with the bit HEAVY if it is its row's heavy block
 *   heavy       per row: the block with far the most terms, as on a diagonal, or NO_BLOCK
 *   strip ends  per row
 *
 * One warp sums all heavy blocks, so that the others are soon done. */
enum { COLORSCHED_DETAIL_HEAVY = 0x8000, COLORSCHED_DETAIL_NO_BLOCK = 0xffff };

COLORSCHED_SHARED int64_t colorsched_detail_table_start(const colorsched_detail_row_tile *tile) {
  return (int64_t)tile->first_term + tile->first_block + 2 * (int64_t)tile->first_row;
}

/* A tile's strips lie side by side in a plane for each row of a block. A strip has its part of the
 * element vector first, and then its part of the matrix. */
typedef struct colorsched_detail_row_tiles {
  int32_t n_tiles;
  int32_t plane; /* in scalars */
  int32_t most_rows, most_strips, most_blocks, most_terms;
  const colorsched_detail_row_tile *tiles;
  const int32_t *entries;        /* per strip */
  const uint16_t *strip_offsets; /* per strip, in a plane; NULL if the columns have one arity */
  const uint16_t *tables;
} colorsched_detail_row_tiles;

typedef struct __attribute__((aligned(8))) colorsched_detail_term {
  int32_t entry;
  int32_t corner; /* among the columns; -1 for the element vector */
} colorsched_detail_term;

enum { COLORSCHED_DETAIL_DROPPED = INT32_MIN, COLORSCHED_DETAIL_SHORT_SUM = 128 };

/* Rows that fit no tile, as sums that each list their terms. */
typedef struct colorsched_detail_long_rows {
  int32_t n_sums;
  int32_t n_terms;
  int32_t n_long_sums;
  const int32_t *targets; /* per sum: a block, or ~row of the right-hand side */
  const int32_t *start;
  const colorsched_detail_term *terms;
  const int32_t *long_sums; /* those of over SHORT_SUM terms */
} colorsched_detail_long_rows;

/* Where scalar (a, b) of a block lies among the values. See colorsched_detail_value_at. */
typedef struct colorsched_detail_placement {
  const int32_t *slots; /* NULL if each block is the slot of its own number */
  int32_t slots_by[3];  /* the strides of a block, a and b in that table */
  int32_t values_by[3]; /* those of a slot, a and b in the values */
  int32_t n_unwritten;
  const int32_t *unwritten; /* slots that no element adds to */
} colorsched_detail_placement;

typedef struct colorsched_detail_matrix {
  int32_t n_elements;
  int32_t n_entries;
  colorsched_detail_side rows, columns;
  const int32_t *element_of;  /* per entry of the rows, if they are mixed */
  const int32_t *term_start;  /* per element, if either side is mixed */
  const int32_t *block_start; /* per row: the pattern of the indices */
  const int32_t *block_columns;
  colorsched_detail_row_tiles tiles;
  colorsched_detail_long_rows long_rows;
  colorsched_detail_placement placement;
} colorsched_detail_matrix;

/* The values of the elements from `first` to before `end`. */
typedef struct colorsched_detail_batch {
  void *matrices;
  void *vectors;
  int32_t first, end;
  int32_t rows, columns; /* of the room that each has; 0 if they are packed */
  int32_t column_major;
} colorsched_detail_batch;

/* A complex matrix is assembled part by part. */
typedef struct colorsched_detail_assembly {
  colorsched_detail_matrix matrix;
  colorsched_detail_batch batch;
  colorsched_type type; /* f64 or f32 */
  int32_t parts;
  int32_t add;
  void *values;
  void *rhs;
  int32_t shared_bytes;
  const int32_t *chosen;        /* in verification, the elements that run in place of 0, 1, ... */
  colorsched_detail_slip *slip; /* NULL on a GPU, unless the code is being verified */
} colorsched_detail_assembly;

/* Element code, as the library drives it. */
typedef struct colorsched_detail_matrix_code {
  const void *context;
  colorsched_device device;
  colorsched_type type;
  int32_t rows, columns;
  int32_t rerun_block; /* 0 unless it may run again */
  /* Fills in the elements from `first` to before `end`, of the batch. On the CPU, each thread calls
   * it for some. */
  colorsched_status (*store)(const void *context, const colorsched_detail_assembly *job,
                             int32_t first, int32_t end, void *stream, colorsched_error *error);
  /* Writes all rows, and stores nothing. NULL unless the code is light and may run again. */
  colorsched_status (*recompute)(const void *context, const colorsched_detail_assembly *job,
                                 void *stream, colorsched_error *error);
} colorsched_detail_matrix_code;

/* Its first parameter is the same in every release. */
COLORSCHED_API colorsched_status colorsched_detail_assemble(
    int version, colorsched_matrix *matrix, const colorsched_assembly *into,
    const colorsched_detail_matrix_code *code, void *stream, colorsched_error *error);

#define COLORSCHED_DETAIL_MATRIX_SLIP_WORDS                                                        \
  "the code of element %d adds to its row %d or column %d, which it lacks: these are places in "   \
  "the element's own matrix, not dofs, and both count from 0"

COLORSCHED_SHARED int32_t colorsched_detail_first_of(const colorsched_detail_side *side,
                                                     int32_t element) {
  return side->start ? side->start[element] : element * side->arity;
}

COLORSCHED_SHARED int32_t colorsched_detail_arity_of(const colorsched_detail_side *side,
                                                     int32_t element) {
  return side->start ? side->start[element + 1] - side->start[element] : side->arity;
}

/* In scalars. */
COLORSCHED_SHARED int32_t colorsched_detail_size_of(const colorsched_detail_side *side,
                                                    int32_t element) {
  return colorsched_detail_arity_of(side, element) * side->block;
}

COLORSCHED_SHARED int32_t colorsched_detail_element_of(const colorsched_detail_matrix *matrix,
                                                       int32_t entry) {
  return matrix->element_of ? matrix->element_of[entry]
                            : (int32_t)((uint32_t)entry / (uint32_t)matrix->rows.arity);
}

COLORSCHED_SHARED int64_t colorsched_detail_first_term(const colorsched_detail_matrix *matrix,
                                                       int32_t element) {
  return matrix->term_start ? matrix->term_start[element]
                            : (int64_t)element * matrix->rows.arity * matrix->columns.arity;
}

/* The scalars that a strip takes in a plane. An odd number keeps neighbors in different banks. */
COLORSCHED_SHARED int32_t colorsched_detail_pitch(int32_t n_columns) { return (n_columns + 1) | 1; }

/* The most shared memory that a tile takes. A GPU copies its table 16 bytes at a time. */
COLORSCHED_SHARED int32_t colorsched_detail_plane_bytes(const colorsched_detail_assembly *job) {
  int32_t scalars = job->matrix.tiles.plane * job->matrix.rows.block;
  return (scalars * (job->type == COLORSCHED_F64 ? 8 : 4) + 15) / 16 * 16;
}

COLORSCHED_SHARED int32_t colorsched_detail_row_tile_bytes(const colorsched_detail_assembly *job) {
  const colorsched_detail_row_tiles *tiles = &job->matrix.tiles;
  return colorsched_detail_plane_bytes(job) +
         (tiles->most_terms + tiles->most_blocks + 2 * tiles->most_rows + 23) / 8 * 16;
}

/* Code that runs again may sort a tile's strips by corner, in this many bytes more. */
COLORSCHED_SHARED int32_t
colorsched_detail_corner_list_bytes(const colorsched_detail_matrix *matrix) {
  return 2 * matrix->tiles.most_strips * matrix->rows.arity;
}

/* Whether each entry's strip follows the last one, in the matrices and the vectors alike. */
COLORSCHED_SHARED int colorsched_detail_is_even(const colorsched_detail_assembly *job) {
  const colorsched_detail_side *rows = &job->matrix.rows;
  const colorsched_detail_side *columns = &job->matrix.columns;
  return !job->matrix.term_start && !job->batch.column_major &&
         (!job->batch.rows || (job->batch.rows == rows->arity * rows->block &&
                               job->batch.columns == columns->arity * columns->block));
}

/* In scalars of the batch, whatever their parts. */
typedef struct colorsched_detail_strip {
  int64_t in_matrices, in_vectors;
  int32_t row_step, column_step;
  int32_t n_columns;
  int32_t is_in_batch;
} colorsched_detail_strip;

COLORSCHED_SHARED colorsched_detail_strip
colorsched_detail_find_strip(const colorsched_detail_assembly *job, int32_t entry) {
  const colorsched_detail_matrix *matrix = &job->matrix;
  const colorsched_detail_batch *batch = &job->batch;
  int32_t element = colorsched_detail_element_of(matrix, entry);
  int32_t row = (entry - colorsched_detail_first_of(&matrix->rows, element)) * matrix->rows.block;
  colorsched_detail_strip strip;
  strip.n_columns = colorsched_detail_size_of(&matrix->columns, element);
  strip.is_in_batch = element >= batch->first && element < batch->end;
  strip.column_step = 1;
  if (batch->rows) {
    strip.row_step = batch->columns;
    strip.in_vectors = (int64_t)(element - batch->first) * batch->rows + row;
    strip.in_matrices = strip.in_vectors * batch->columns;
    return strip;
  }
  strip.row_step = batch->column_major ? 1 : strip.n_columns;
  if (batch->column_major)
    strip.column_step = colorsched_detail_size_of(&matrix->rows, element);
  strip.in_vectors = (int64_t)entry * matrix->rows.block;
  strip.in_matrices =
      colorsched_detail_first_term(matrix, element) * matrix->rows.block * matrix->columns.block +
      (int64_t)row * strip.row_step;
  return strip;
}

COLORSCHED_SHARED int32_t colorsched_detail_slot_at(const colorsched_detail_placement *by,
                                                    int32_t block, int32_t a, int32_t b) {
  return by->slots ? by->slots[block * by->slots_by[0] + a * by->slots_by[1] + b * by->slots_by[2]]
                   : block;
}

COLORSCHED_SHARED int64_t colorsched_detail_value_at(const colorsched_detail_placement *by,
                                                     int32_t block, int32_t a, int32_t b) {
  return (int64_t)colorsched_detail_slot_at(by, block, a, b) * by->values_by[0] +
         (a * by->values_by[1] + b * by->values_by[2]);
}

/* One part, of `size` bytes, of a target's scalar (a, b); NULL if there is no such scalar. */
COLORSCHED_SHARED void *colorsched_detail_cell(const colorsched_detail_assembly *job,
                                               int32_t target, int32_t a, int32_t b, int32_t part,
                                               int64_t size) {
  int64_t at = (int64_t)~target * job->matrix.rows.block + a;
  if (target >= 0)
    at = colorsched_detail_value_at(&job->matrix.placement, target, a, b);
  else if (target == COLORSCHED_DETAIL_DROPPED || !job->rhs || b)
    return NULL;
  return (char *)(target < 0 ? job->rhs : job->values) + (at * job->parts + part) * size;
}

/* A later batch passes over the tiles that have none of its elements. */
COLORSCHED_SHARED int colorsched_detail_is_idle(const colorsched_detail_assembly *job,
                                                const colorsched_detail_row_tile *tile) {
  const colorsched_detail_side *rows = &job->matrix.rows;
  return !tile->n_rows ||
         (job->add && (tile->most_entry < colorsched_detail_first_of(rows, job->batch.first) ||
                       tile->least_entry >= colorsched_detail_first_of(rows, job->batch.end)));
}

/* The first of a sum's terms that belongs to this element or a later one. */
COLORSCHED_SHARED int32_t colorsched_detail_terms_from(const colorsched_detail_matrix *matrix,
                                                       int32_t sum, int32_t element) {
  int32_t low = matrix->long_rows.start[sum];
  int32_t high = matrix->long_rows.start[sum + 1];
  int32_t entry = colorsched_detail_first_of(&matrix->rows, element);
  if (element == matrix->n_elements)
    return high;
  while (element && low < high) {
    int32_t middle = low + (high - low) / 2;
    if (matrix->long_rows.terms[middle].entry < entry)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

#endif
