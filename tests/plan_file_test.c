/* Plan files, and the all-or-nothing write beneath them. */
#include "plan/plan.h"
#include "support/plans.h"
#include "support/suite.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIXTURES "tests/fixtures/"

typedef struct content {
  size_t size;
  unsigned char bytes[512];
} content;

static char folder[64];
static char path[128];

static void make_folder(void) {
  snprintf(folder, sizeof folder, "/tmp/colorsched-test-XXXXXX");
  ck_assert_ptr_nonnull(mkdtemp(folder));
  snprintf(path, sizeof path, "%s/a.plan", folder);
}

/* Fails if a test left any other file, such as a temporary one. */
static void remove_folder(void) {
  unlink(path);
  ck_assert_int_eq(rmdir(folder), 0);
}

static content content_of(const char *name) {
  content read = {0};
  FILE *file = fopen(name, "rb");
  ck_assert_ptr_nonnull(file);
  read.size = fread(read.bytes, 1, sizeof read.bytes, file);
  fclose(file);
  return read;
}

static int write_content(void *context, FILE *file) {
  const content *given = context;
  return fwrite(given->bytes, 1, given->size, file) != given->size;
}

static colorsched_status load_content(content given, const colorsched_sets *sets,
                                      colorsched_error *error) {
  FILE *file = fopen(path, "wb");
  ck_assert(file && !write_content(&given, file) && !fclose(file));
  colorsched_plan *plan = NULL;
  colorsched_status status = colorsched_plan_load(path, sets, &plan, error);
  colorsched_plan_destroy(plan);
  return status;
}

START_TEST(a_saved_plan_loads_as_it_was) {
  sample made = _i == 0 ? sample_grid(3, 20, true) : _i % 7 ? sample_lists(_i) : sample_boxes(_i);
  colorsched_plan_options options =
      options_within(&made.sets, (colorsched_method)(_i % 4), _i % 8 ? 200 : 0);
  options.granule = 1 + _i % 3;
  colorsched_plan *plan = plan_with(&made.sets, options);
  colorsched_plan *loaded = NULL;
  ASSERT_OK(colorsched_plan_save(plan, path, &error));
  ASSERT_OK(colorsched_plan_load(path, &made.sets, &loaded, &error));
  ck_assert(same_labels(plan, loaded));
  colorsched_plan_info before = info_of(plan);
  colorsched_plan_info after = info_of(loaded);
  ck_assert_mem_eq(&before, &after, sizeof before);
  ck_assert(_i || plan->grown_tile);
  ck_assert(!loaded->grown_tile == !plan->grown_tile);
  if (plan->grown_tile)
    ck_assert_mem_eq(loaded->grown_tile, plan->grown_tile, before.elements * sizeof(int32_t));
  colorsched_plan_destroy(plan);
  colorsched_plan_destroy(loaded);
  sample_free(&made);
}
END_TEST

/* The sets and labels of the version 1 fixtures. Neither they nor the files may ever change. */
static const int32_t offsets[] = {0, 3, 5, 5, 9, 11};
static const int32_t rows[] = {0, 1, 2, 2, 3, 3, -1, 4, 4, 4, 900000};
static const int32_t centers[] = {0, 0, 2, 1, 5, 5, 7, 0, -9, 3};
static const int32_t color[] = {0, 0, 0, 1, 1};
static const int32_t tile[] = {0, 0, 0, 1, 1};
static const int32_t step[] = {0, 1, 0, 0, 1};
static const int32_t box_color[] = {0, 1, 0, 2, 0};

static colorsched_sets fixture_lists(void) {
  return colorsched_sets_mixed_i32(5, offsets, rows, 1000000);
}

static colorsched_sets fixture_boxes(void) {
  colorsched_sets sets = colorsched_sets_patches_i32(5, 2, centers, (const int64_t[]){8, 6}, 1);
  sets.periodic[1] = 1;
  return sets;
}

START_TEST(format_version_1_opens) {
  colorsched_sets sets = _i ? fixture_boxes() : fixture_lists();
  colorsched_coloring labels = {5, color, tile, step, 1};
  if (_i)
    labels = (colorsched_coloring){5, box_color, NULL, NULL, 2};
  const char *name = _i ? FIXTURES "boxes-v1.plan" : FIXTURES "lists-v1.plan";
  colorsched_plan *expected = NULL;
  colorsched_plan *loaded = NULL;
  ASSERT_OK(colorsched_plan_import(&sets, &labels, &expected, &error));
  ASSERT_OK(colorsched_plan_load(name, &sets, &loaded, &error));
  ck_assert(same_labels(expected, loaded));
  ck_assert_int_eq(info_of(loaded).granule, labels.granule);
  colorsched_plan_destroy(expected);
  colorsched_plan_destroy(loaded);
}
END_TEST

/* Release 1.1 saved these. The labels are read here as src/host/plan/file.c lays them out. */
START_TEST(quick_plans_of_version_1_open_whole) {
  const char *name = _i ? FIXTURES "quick-flat-v1.plan" : FIXTURES "quick-v1.plan";
  const content file = content_of(name);
  colorsched_sets sets = fixture_lists();
  colorsched_plan *loaded = NULL;
  ASSERT_OK(colorsched_plan_load(name, &sets, &loaded, &error));
  ck_assert_int_eq(info_of(loaded).method, _i ? COLORSCHED_QUICK_FLAT : COLORSCHED_QUICK);
  colorsched_coloring labels = labels_of(loaded);
  const int32_t *arrays[] = {labels.color, labels.tile, labels.step};
  for (int k = 0; k < (_i ? 1 : 3); k++)
    ck_assert_mem_eq(arrays[k], file.bytes + 72 + k * sizeof color, sizeof color);
  colorsched_plan_destroy(loaded);
}
END_TEST

/* The edges of a triangle: a color for each, and one tile for sums. */
static colorsched_sets fixture_triangle(void) {
  static const int32_t ends[] = {0, 1, 1, 2, 2, 0};
  return colorsched_sets_fixed_i32(3, 2, ends, 3);
}

START_TEST(format_version_2_opens) {
  colorsched_sets sets = fixture_triangle();
  colorsched_plan *loaded = NULL;
  ASSERT_OK(colorsched_plan_load(FIXTURES "grown-v2.plan", &sets, &loaded, &error));
  for (int32_t e = 0; e < 3; e++)
    ck_assert_int_eq(labels_of(loaded).color[e], e);
  ck_assert_int_eq(info_of(loaded).tiles, 3);
  for (int32_t e = 0; e < loaded->sets.n_elements; e++)
    ck_assert_int_eq(loaded->grown_tile[e], 0);
  ck_assert(info_of(loaded).tiles_per_row == 1);
  colorsched_plan_destroy(loaded);
}
END_TEST

START_TEST(every_cut_and_every_flipped_bit_is_damage) {
  colorsched_sets sets = _i ? fixture_triangle() : fixture_lists();
  const content whole = content_of(_i ? FIXTURES "grown-v2.plan" : FIXTURES "lists-v1.plan");
  ASSERT_OK(load_content(whole, &sets, &error));
  content changed = whole;
  for (changed.size = 0; changed.size <= whole.size + 1; changed.size++)
    if (changed.size != whole.size)
      ASSERT_FAILS(load_content(changed, &sets, &error), COLORSCHED_ERROR_DAMAGED, path);
  for (size_t bit = 0; bit < 8 * whole.size; bit++) {
    changed = whole;
    changed.bytes[bit / 8] ^= 1 << bit % 8;
    ASSERT_FAILS(load_content(changed, &sets, &error), COLORSCHED_ERROR_DAMAGED, "damaged");
  }
}
END_TEST

START_TEST(other_faults_have_their_own_status) {
  colorsched_sets sets = fixture_lists();
  colorsched_plan *plan = NULL;
  ASSERT_FAILS(colorsched_plan_load(path, &sets, &plan, &error), COLORSCHED_ERROR_INVALID, path);
  ASSERT_FAILS(colorsched_plan_load(folder, &sets, &plan, &error), COLORSCHED_ERROR_INVALID,
               "directory");
  ASSERT_FAILS(load_content((content){3, "0 1"}, &sets, &error), COLORSCHED_ERROR_DAMAGED,
               "not a plan file");
  ASSERT_FAILS(load_content(content_of(FIXTURES "boxes-v1.plan"), &sets, &error),
               COLORSCHED_ERROR_STALE, "stale");
  content later = content_of(FIXTURES "lists-v1.plan");
  later.bytes[8] = 3;
  later.bytes[12] = 0xff - 3;
  ASSERT_FAILS(load_content(later, &sets, &error), COLORSCHED_ERROR_UNSUPPORTED, "version 3");
}
END_TEST

START_TEST(a_sound_file_with_a_conflict_is_refused) {
  colorsched_sets sets = fixture_lists();
  colorsched_plan *plan = plan_with(&sets, options_for(COLORSCHED_GREEDY));
  ((int32_t *)labels_of(plan).color)[1] = 0;
  ASSERT_OK(colorsched_plan_save(plan, path, &error));
  colorsched_plan_destroy(plan);
  ASSERT_FAILS(colorsched_plan_load(path, &sets, &plan, &error), COLORSCHED_ERROR_CONFLICT,
               "elements 0 and 1 both write row 2");
}
END_TEST

static int give_up(void *context, FILE *file) { return write_content(context, file) + 1; }

START_TEST(a_failed_write_leaves_the_old_file_whole) {
  content old = {3, "old"};
  content longer = {400, "new"};
  ASSERT_OK(colorsched_file_write(path, write_content, &old, &error));
  ASSERT_FAILS(colorsched_file_write(path, give_up, &longer, &error), COLORSCHED_ERROR_CALLBACK,
               path);
  /* A limit on file sizes stands in for a full disk. Check logs to a file, so it must not run. */
  struct rlimit limit;
  ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, limit.rlim_max});
  colorsched_status status = colorsched_file_write(path, write_content, &longer, NULL);
  setrlimit(RLIMIT_FSIZE, &limit);
  ck_assert_int_eq(status, COLORSCHED_ERROR_IO);
  ck_assert_str_eq((const char *)content_of(path).bytes, "old");
  ASSERT_FAILS(colorsched_file_write(folder, write_content, &old, &error), COLORSCHED_ERROR_INVALID,
               "directory");
}
END_TEST

START_TEST(links_are_followed_and_permissions_kept) {
  char link[128];
  snprintf(link, sizeof link, "%s/link", folder);
  ck_assert_int_eq(symlink("a.plan", link), 0);
  umask(027);
  struct stat status;
  ASSERT_OK(colorsched_file_write(link, write_content, &(content){3, "one"}, &error));
  ck_assert(!stat(path, &status) && (status.st_mode & 0777) == 0640);
  ck_assert_int_eq(chmod(path, 0604), 0);
  ASSERT_OK(colorsched_file_write(link, write_content, &(content){3, "two"}, &error));
  ck_assert(!stat(path, &status) && (status.st_mode & 0777) == 0604);
  ck_assert_str_eq((const char *)content_of(path).bytes, "two");
  ck_assert(!lstat(link, &status) && S_ISLNK(status.st_mode));
  unlink(link);
}
END_TEST

START_TEST(a_pipe_is_written_in_place) {
  ck_assert_int_eq(mkfifo(path, 0600), 0);
  int reader = open(path, O_RDONLY | O_NONBLOCK);
  ck_assert_int_ge(reader, 0);
  ASSERT_OK(colorsched_file_write(path, write_content, &(content){3, "one"}, &error));
  char got[8] = "";
  ck_assert_int_eq(read(reader, got, sizeof got - 1), 3);
  ck_assert_str_eq(got, "one");
  close(reader);
}
END_TEST

Suite *test_suite(void) {
  TCase *tests = NULL;
  Suite *suite = suite_with_case("plan file", &tests);
  tcase_add_checked_fixture(tests, make_folder, remove_folder);
  tcase_add_loop_test(tests, a_saved_plan_loads_as_it_was, 0, 30);
  tcase_add_loop_test(tests, format_version_1_opens, 0, 2);
  tcase_add_loop_test(tests, quick_plans_of_version_1_open_whole, 0, 2);
  tcase_add_test(tests, format_version_2_opens);
  tcase_add_loop_test(tests, every_cut_and_every_flipped_bit_is_damage, 0, 2);
  tcase_add_test(tests, other_faults_have_their_own_status);
  tcase_add_test(tests, a_sound_file_with_a_conflict_is_refused);
  tcase_add_test(tests, a_failed_write_leaves_the_old_file_whole);
  tcase_add_test(tests, links_are_followed_and_permissions_kept);
  tcase_add_test(tests, a_pipe_is_written_in_place);
  return suite;
}
