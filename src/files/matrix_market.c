/* Matrix Market: a matrix row is an element, and its stored columns are the rows that it writes.
 *
 * It reads coordinate and array files with any field. Symmetric, skew and Hermitian storage is
 * expanded, and a stored zero counts. An empty matrix row is an element too, and each lists its
 * distinct columns in ascending order. */
#include "formats.h"

typedef struct matrix {
  bool dense;
  bool mirrored; /* only one triangle is stored */
  bool skew;
  int numbers_per_value;
  int64_t n_rows;
  int64_t n_columns;
  array pairs;
} matrix;

static word take_choice(source *in, const char *choices) {
  word w = take_word(in);
  if (!word_among(w, choices))
    source_fail(in, "expected one of \"%s\" in the Matrix Market banner, found \"%.*s\"", choices,
                SHOWN(w));
  return w;
}

static void read_banner(source *in, matrix *stored) {
  more_in_file(in);
  if (!word_among(take_word(in), "%%MatrixMarket %MatrixMarket"))
    source_fail(in, "expected the banner %%%%MatrixMarket: a matrix that Abaqus writes as .mtx has "
                    "none, and is not read");
  take_choice(in, "matrix");
  stored->dense = word_is(take_choice(in, "coordinate array"), "array");
  word field =
      take_choice(in, stored->dense ? "real double integer unsigned-integer complex"
                                    : "real double integer unsigned-integer complex pattern");
  stored->numbers_per_value = word_is(field, "complex") ? 2 : !word_is(field, "pattern");
  word symmetry = take_choice(in, "general symmetric skew-symmetric hermitian");
  stored->mirrored = !word_is(symmetry, "general");
  stored->skew = word_is(symmetry, "skew-symmetric");
}

static void add_entry(source *in, matrix *stored, int64_t row, int64_t column) {
  for (int i = 0; i < stored->numbers_per_value; i++) {
    if (!more_on_line(in))
      source_fail(in, "the entry lacks its value");
    skip_stored(in, 1, 0);
  }
  end_record(in);
  source_push(in, &stored->pairs, &(int64_t){key_of_pair(row, column)}, sizeof(int64_t));
  if (stored->mirrored && row != column)
    source_push(in, &stored->pairs, &(int64_t){key_of_pair(column, row)}, sizeof(int64_t));
}

static void read_coordinates(source *in, matrix *stored) {
  int64_t declared = take_count(in, "entries");
  end_record(in);
  for (int64_t i = 0; i < declared && !in->status; i++) {
    if (!next_record(in, '%'))
      source_fail(in, "the file ends after %" PRId64 " of its %" PRId64 " entries", i, declared);
    int64_t row = take_integer(in, "a row", 1, stored->n_rows);
    add_entry(in, stored, row, take_integer(in, "a column", 1, stored->n_columns));
  }
}

static void read_dense(source *in, matrix *stored) {
  end_record(in);
  within_limit(in, stored->n_rows * stored->n_columns, "entries");
  for (int64_t column = 1; column <= stored->n_columns && stored->n_rows && !in->status; column++)
    for (int64_t row = stored->mirrored ? column + stored->skew : 1;
         row <= stored->n_rows && !in->status; row++) {
      if (!next_record(in, '%'))
        source_fail(in, "the file ends before entry (%" PRId64 ", %" PRId64 ")", row, column);
      add_entry(in, stored, row, column);
    }
}

void read_matrix_market(builder *mesh) {
  source *in = mesh->in;
  matrix stored = {0};
  read_banner(in, &stored);
  next_record(in, '%');
  stored.n_rows = take_count(in, "rows");
  stored.n_columns = take_count(in, "columns");
  mesh->input->n_file_rows = stored.n_columns;
  if (stored.mirrored && stored.n_rows != stored.n_columns)
    source_fail(in, "a matrix stored by symmetry must be square");
  (stored.dense ? read_dense : read_coordinates)(in, &stored);
  if (next_record(in, '%'))
    source_fail(in, "more entries than the header declares");
  builder_from_pairs(mesh, &stored.pairs, stored.n_rows);
}
