/* Seeded write sets written in each format and read back; gzip, UTF-16 and standard input. */
#include "support/inputs.h"
#include "support/random_sets.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <zlib.h>

enum { WS, METIS, HGR, INP, VTK, MTX, FORMATS };
static const char *const file_names[] = {"a.csv", "a.mesh", "a.hgr", "a.inp", "a.vtk", "a.mtx"};

/* Elements of distinct, ascending names, which every format can hold. */
typedef struct drawn {
  int64_t n_elements;
  int64_t n_entries;
  int64_t highest;
  int arity[9000];
  int64_t name[9000][6];
} drawn;

static void draw(drawn *sets, uint64_t *state, int format) {
  int64_t spread = format == VTK || random_below(state, 2) ? 300
                   : format <= HGR                         ? INT64_MAX / 8
                                                           : INT32_MAX / 8;
  sets->n_elements = 1 + random_below(state, N_CASES(sets->arity));
  sets->n_entries = 0;
  sets->highest = 6 * spread;
  for (int64_t e = 0; e < sets->n_elements; e++) {
    sets->n_entries += sets->arity[e] = 2 + (int)random_below(state, 5);
    for (int i = 0; i < sets->arity[e]; i++)
      sets->name[e][i] = (i ? sets->name[e][i - 1] : 0) + 1 + random_below(state, spread);
  }
}

static void print_header(FILE *out, const drawn *sets, int format, const char *newline) {
  int64_t n = sets->n_elements;
  if (format == METIS)
    fprintf(out, "%" PRId64, n);
  if (format == HGR)
    fprintf(out, "%" PRId64 " %" PRId64, n, sets->highest);
  if (format == INP)
    fputs("*ELEMENT, TYPE=U1", out);
  if (format == MTX)
    fprintf(out,
            "%%%%MatrixMarket matrix coordinate pattern general\n%" PRId64 " %" PRId64 " %" PRId64,
            n, sets->highest, sets->n_entries);
  if (format == VTK) {
    fprintf(out,
            "# vtk DataFile Version 2.0\n\nASCII\nDATASET POLYDATA\nPOINTS %" PRId64 " float\n",
            sets->highest + 1);
    for (int64_t i = 0; i <= sets->highest; i++)
      fputs("0 0 0 ", out);
    fprintf(out, "\nLINES %" PRId64 " %" PRId64, n, n + sets->n_entries);
  }
  fputs(newline, out);
}

static void print_sets(FILE *out, const drawn *sets, int format, uint64_t *state) {
  static const char *const separators[] = {" ", "\t", "  ", ",", ", ", ";"};
  static const char *const newlines[] = {"\n", "\r\n", "\r", " \n\n"};
  const char *separator = separators[format == INP ? 4 : random_below(state, format == WS ? 6 : 3)];
  const char *newline = newlines[random_below(state, 4)];
  const char *quote = format == WS && random_below(state, 2) ? "\"" : "";
  print_header(out, sets, format, newline);
  for (int64_t e = 0; e < sets->n_elements; e++) {
    if (format == INP || format == VTK)
      fprintf(out, "%" PRId64 "%s", format == INP ? e + 1 : sets->arity[e], separator);
    for (int i = 0; i < sets->arity[e]; i++)
      if (format == MTX) /* backwards, so that it must be sorted */
        fprintf(out, "%" PRId64 " %" PRId64 "%s", e + 1, sets->name[e][sets->arity[e] - 1 - i],
                newline);
      else
        fprintf(out, "%s%s%" PRId64 "%s", i ? separator : "", quote, sets->name[e][i], quote);
    fputs(newline, out);
  }
}

static const char *saved_gzip(const char *name, const void *bytes, size_t size) {
  gzFile file = gzopen(scratch_path(name), "wb1");
  ck_assert_int_eq(gzwrite(file, bytes, (unsigned)size), (int)size);
  ck_assert_int_eq(gzclose(file), Z_OK);
  return scratch_path(name);
}

static int64_t name_of(const colorsched_input *input, int64_t row) {
  char name[COLORSCHED_NAME_SIZE];
  return strtoll(colorsched_input_row_name(input, row, name), NULL, 10);
}

static bool reads_back(const colorsched_input *input, const drawn *sets) {
  const colorsched_sets *read = colorsched_input_sets(input);
  const int32_t *offsets = read->offsets;
  const int32_t *rows = read->indices;
  bool same = read->n_elements == sets->n_elements;
  for (int64_t e = 0; same && e < sets->n_elements; e++) {
    same = (offsets ? offsets[e + 1] - offsets[e] : read->arity) == sets->arity[e];
    for (int i = 0; same && i < sets->arity[e]; i++)
      same = name_of(input, *rows++) == sets->name[e][i];
  }
  for (int64_t row = 1; same && row < read->n_rows; row++)
    same = name_of(input, row - 1) < name_of(input, row);
  return same;
}

START_TEST(written_sets_read_back) {
  static drawn sets;
  uint64_t state = (uint64_t)_i;
  int format = _i % FORMATS;
  char *text = NULL;
  size_t size = 0;
  draw(&sets, &state, format);
  FILE *out = open_memstream(&text, &size);
  print_sets(out, &sets, format, &state);
  fclose(out);
  colorsched_input *input = input_at(
      (random_below(&state, 3) ? saved_bytes : saved_gzip)(file_names[format], text, size));
  ck_assert(reads_back(input, &sets));
  colorsched_input_destroy(input);
  free(text);
}
END_TEST

/* Wherever the buffer ends, CRLF is one line end. */
START_TEST(long_lines_are_whole_and_counted) {
  enum { BUFFER = 1 << 16 };
  static char text[3 * BUFFER];
  size_t length = (size_t)(_i % 2 + 1) * BUFFER - 4 + (size_t)_i / 2;
  for (size_t i = 0; i < length; i++)
    text[i] = i % 2 ? ' ' : '7';
  memcpy(text + length, "\r\n7\r\nx", 7);
  assert_refused(&(unreadable){"a.ws", text, "a.ws:3: expected a row", 0});
  text[length + 5] = 0;
  colorsched_input *input = input_at(saved_text("a.ws", text));
  ck_assert_int_eq(((const int32_t *)colorsched_input_sets(input)->offsets)[1], (length + 1) / 2);
  colorsched_input_destroy(input);
}
END_TEST

/* The VTK reader stops before the cell data, where the damage may lie. */
START_TEST(a_cut_or_damaged_gzip_is_refused) {
  static char text[200000] = "# vtk DataFile Version 2.0\n\nASCII\nDATASET POLYDATA\n"
                             "POINTS 1 float 0 0 0\nVERTICES 1 2 1 0\nCELL_DATA 1";
  memset(text + strlen(text), '\n', sizeof text - strlen(text));
  colorsched_input *input = input_at(saved_gzip("a.vtk.GZ", text, sizeof text));
  ck_assert_str_eq(listing_of(input), "0:0");
  colorsched_input_destroy(input);
  size_t size = 0;
  char *bytes = content_of(scratch_path("a.vtk.GZ"), &size);
  for (size_t length = 2; length < size; length++)
    ASSERT_FAILS(colorsched_input_read(saved_bytes("b.gz", bytes, length), NULL, &input, &error),
                 COLORSCHED_ERROR_INVALID, "the gzip data is truncated");
  bytes[size - 6] ^= 1;
  ASSERT_FAILS(colorsched_input_read(saved_bytes("b.gz", bytes, size), NULL, &input, &error),
               COLORSCHED_ERROR_INVALID, "the gzip data is damaged");
  free(bytes);
}
END_TEST

START_TEST(no_damaged_gzip_member_goes_unseen) {
  enum { DATA_START = 10 }; /* a header's time and flags are not checked */
  char bytes[256] = {0};
  size_t size = 0;
  char *member = content_of(saved_gzip("a.gz", "5 6\n", 4), &size);
  memcpy(bytes, member, size);
  memcpy(bytes + size, member, size);
  free(member);
  colorsched_input *input = input_at(saved_bytes("b.gz", bytes, sizeof bytes));
  ck_assert_str_eq(listing_of(input), "0:5 6|1:5 6");
  ck_assert_ptr_null(colorsched_input_warning(input, 0));
  colorsched_input_destroy(input);
  for (size_t at = 0; at < size; at = at == 2 ? DATA_START : at + 1) {
    bytes[size + at] ^= 1;
    ASSERT_FAILS(colorsched_input_read(saved_bytes("b.gz", bytes, 2 * size), NULL, &input, &error),
                 COLORSCHED_ERROR_INVALID, "the gzip data is");
    bytes[size + at] ^= 1;
    if (at)
      ASSERT_FAILS(
          colorsched_input_read(saved_bytes("b.gz", bytes, size + at), NULL, &input, &error),
          COLORSCHED_ERROR_INVALID, "the gzip data is truncated");
  }
  bytes[size] = bytes[size + 1] = 'x';
  input = input_at(saved_bytes("b.gz", bytes, 2 * size));
  ck_assert_ptr_nonnull(strstr(colorsched_input_warning(input, 0), "after the end of the gzip"));
  colorsched_input_destroy(input);
}
END_TEST

START_TEST(utf16_reads_as_text_and_nul_bytes_do_not) {
  colorsched_input *input = input_at(SEEDS "ws/utf-16.txt");
  ck_assert_str_eq(listing_of(input), "0:0 1|1:1 2");
  colorsched_input_destroy(input);
  input = input_at(saved_bytes("a.txt", "\xfe\xff\0\x34\0 \0\x35", 8));
  ck_assert_str_eq(listing_of(input), "0:4 5");
  colorsched_input_destroy(input);
  ASSERT_FAILS(colorsched_input_read(saved_bytes("a.ws", "1\n2\0 3\n", 7), NULL, &input, &error),
               COLORSCHED_ERROR_INVALID, "a.ws:2: a NUL byte");
}
END_TEST

START_TEST(standard_input_takes_a_format) {
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input *input = NULL;
  options.format = "hgr";
  ck_assert_ptr_nonnull(freopen(saved_gzip("piped", "1 9\n8 9\n", 8), "rb", stdin));
  ASSERT_OK(colorsched_input_read("-", &options, &input, &error));
  ck_assert_str_eq(listing_of(input), "1:8 9");
  colorsched_input_destroy(input);
  ASSERT_FAILS(colorsched_input_read("-", &options, &input, &error), COLORSCHED_ERROR_INVALID,
               "<stdin>: expected a number of hyperedges");
}
END_TEST

START_TEST(bad_arguments_are_named) {
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input *input = NULL;
  char name[COLORSCHED_NAME_SIZE];
  ASSERT_FAILS(colorsched_input_read(scratch_path("none"), NULL, &input, &error),
               COLORSCHED_ERROR_INVALID, "none: cannot open: No such file");
  ASSERT_FAILS(colorsched_input_read(scratch_path(""), NULL, &input, &error),
               COLORSCHED_ERROR_INVALID, "Is a directory");
  ASSERT_FAILS(colorsched_input_read(NULL, NULL, &input, &error), COLORSCHED_ERROR_INVALID,
               "`path`");
  options.format = "obj";
  ASSERT_FAILS(colorsched_input_read("a", &options, &input, &error), COLORSCHED_ERROR_UNSUPPORTED,
               "unknown format \"obj\"");
  input = input_at(saved_text("a.ws", "5\n"));
  ck_assert(!colorsched_input_row_name(input, 1, name) &&
            !colorsched_input_element_name(input, -1, name));
  ASSERT_FAILS(colorsched_input_read_values(input, "v", COLORSCHED_F64, 0, name, &error),
               COLORSCHED_ERROR_INVALID, "`width`");
  colorsched_input_destroy(input);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("files as streams", &tests);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, written_sets_read_back, 0, 10 * FORMATS);
  tcase_add_loop_test(tests, long_lines_are_whole_and_counted, 0, 16);
  tcase_add_test(tests, a_cut_or_damaged_gzip_is_refused);
  tcase_add_test(tests, no_damaged_gzip_member_goes_unseen);
  tcase_add_test(tests, utf16_reads_as_text_and_nul_bytes_do_not);
  tcase_add_test(tests, standard_input_takes_a_format);
  tcase_add_test(tests, bad_arguments_are_named);
  return suite;
}
