#include "support/inputs.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdlib.h>

static char folder[1024];

static void make_folder(void) {
  const char *parent = getenv("TMPDIR");
  snprintf(folder, sizeof folder, "%s/colorsched-XXXXXX", parent ? parent : "/tmp");
  ck_assert_ptr_nonnull(mkdtemp(folder));
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
  (void)about, (void)kind, (void)walk;
  return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

void use_scratch_folder(TCase *tests) {
  tcase_add_checked_fixture(tests, make_folder, remove_folder);
}

const char *scratch_path(const char *name) {
  static char path[2048];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return path;
}

const char *saved_bytes(const char *name, const void *bytes, size_t size) {
  const char *path = scratch_path(name);
  remove(path);
  FILE *file = fopen(path, "wb");
  if (!file)
    abort();
  size_t written = fwrite(bytes, 1, size, file);
  ck_assert(!fclose(file) && written == size);
  return path;
}

const char *saved_text(const char *name, const char *text) {
  return saved_bytes(name, text, strlen(text));
}

char *content_of(const char *path, size_t *size) {
  struct stat about;
  FILE *file = stat(path, &about) ? NULL : fopen(path, "rb");
  char *bytes = file ? calloc((size_t)about.st_size + 1, 1) : NULL;
  if (!bytes)
    abort();
  *size = fread(bytes, 1, (size_t)about.st_size, file);
  fclose(file);
  return bytes;
}

colorsched_input *input_at(const char *path) {
  colorsched_input_options options = colorsched_input_options_defaults();
  colorsched_input *input = NULL;
  options.geometry = 1;
  ASSERT_OK(colorsched_input_read(path, &options, &input, &error));
  return input;
}

const char *listing_of(const colorsched_input *input) {
  static char text[4096];
  char name[COLORSCHED_NAME_SIZE];
  const colorsched_sets *sets = colorsched_input_sets(input);
  const int32_t *offsets = sets->offsets;
  const int32_t *rows = sets->indices;
  text[0] = 0;
  FILE *out = fmemopen(text, sizeof text, "w");
  if (!out)
    abort();
  for (int64_t e = 0, i = 0; e < sets->n_elements; e++) {
    fprintf(out, "%s%s:", e ? "|" : "", colorsched_input_element_name(input, e, name));
    for (int64_t first = i; i < (offsets ? offsets[e + 1] : (e + 1) * sets->arity); i++)
      fprintf(out, "%s%s", i > first ? " " : "", colorsched_input_row_name(input, rows[i], name));
  }
  fclose(out);
  return text;
}

const char *figures_of(const colorsched_input *input) {
  static char text[100];
  colorsched_sets_info info = colorsched_sets_info_defaults();
  ASSERT_OK(colorsched_sets_describe(colorsched_input_sets(input), &info, &error));
  snprintf(text, sizeof text, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64, info.elements,
           info.entries, info.rows_touched, info.max_row_degree);
  return text;
}

void assert_reads(const readable *file) {
  colorsched_input *input = input_at(saved_text(file->name, file->text));
  const char *warning = colorsched_input_warning(input, 0);
  ck_assert_str_eq(listing_of(input), file->listing);
  ck_assert_msg(file->warning ? warning && strstr(warning, file->warning) : !warning,
                "%s: the warning is \"%s\"", file->name, warning ? warning : "");
  ck_assert_ptr_null(colorsched_input_warning(input, 1));
  colorsched_input_destroy(input);
}

void assert_refused(const unreadable *file) {
  colorsched_input *input = NULL;
  colorsched_status status = file->status ? file->status : COLORSCHED_ERROR_INVALID;
  ASSERT_FAILS(colorsched_input_read(saved_text(file->name, file->text), NULL, &input, &error),
               status, file->message);
  ck_assert_ptr_null(input);
}
