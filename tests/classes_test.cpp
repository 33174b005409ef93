// colorsched::plan and colorsched::matrix on the CPU.
#include "support/classes_case.hpp"

#include <unistd.h>

struct on_host {
  template <class T> using vector = std::vector<T>;
  static std::vector<double> fetch(const std::vector<double> &array) { return array; }
};

using cases = classes_cases<on_host>;

START_TEST(element_code_has_the_serial_sums) { cases::element_code(true); }
END_TEST

START_TEST(faulty_code_is_found) { cases::faulty_code(true); }
END_TEST

START_TEST(values_in_memory_have_the_serial_sums) { cases::values_in_memory(); }
END_TEST

START_TEST(other_layouts_have_them_too) { cases::other_layouts(); }
END_TEST

START_TEST(arrays_that_do_not_fit_are_refused) { cases::misfits(); }
END_TEST

START_TEST(matrices_have_the_serial_sums) { cases::matrices(true); }
END_TEST

START_TEST(c_arrays_and_no_elements_pass) {
  const int bars[2][2] = {{0, 1}, {1, 2}};
  const double values[2][2] = {{1, 2}, {3, 4}};
  double y[3] = {};
  colorsched::plan(bars, 2, 2, 3).scatter(values, y);
  ck_assert(y[0] == 1 && y[1] == 5 && y[2] == 4);
  std::vector<double> none;
  colorsched::plan(std::vector<int>(), 0, 2, 3).scatter(none, y);
  colorsched::plan(std::vector<int>(), 0, 2, 0).scatter(none, none);
  colorsched::matrix(std::vector<int>(), 0, 3, 0).assemble(none, ring_couples{});
  ck_assert(y[0] == 1 && y[1] == 5 && y[2] == 4);
}
END_TEST

START_TEST(an_exception_of_the_code_leaves_the_plan_usable) {
  colorsched::plan plan = cases::plan_from(true);
  std::vector<double> y(2 * ring::n_nodes);
  bool was_thrown = false;
  try {
    plan.accumulate(y, [](int, colorsched::adder<double, 3, 2> &) { throw std::range_error(""); });
  } catch (const std::range_error &) {
    was_thrown = true;
  }
  ck_assert(was_thrown);
  plan.accumulate(colorsched::replace(y), ring_adds{});
  cases::assert_is(y, ring::sums(2));
}
END_TEST

START_TEST(a_plan_is_saved_reordered_and_lent) {
  std::vector<int> cells = ring::cells();
  colorsched_sets sets = colorsched::fixed_sets(cells, ring::n_cells, 3, ring::n_nodes);
  char path[] = "/tmp/colorsched-plan-XXXXXX";
  close(mkstemp(path));
  colorsched::plan(sets).save(path);
  colorsched::plan plan = colorsched::plan::load(path, sets);
  unlink(path);
  std::vector<double> y(ring::n_nodes);
  colorsched_schedule schedule = plan.schedule();
  for (int i = 0; i < schedule.color_start[schedule.n_colors]; i++)
    ring_visits{y.data()}(schedule.elements[i], {});
  std::vector<int32_t> old_cell(ring::n_cells);
  plan.reorder(old_cell.data()).update(y, [&](int cell, colorsched::rows<double, 3> &mine) {
    ring_updates{}(old_cell[cell], mine);
  });
  cases::assert_is(y, ring::sums(1, 2));
}
END_TEST

Suite *test_suite(void) {
  TCase *tests;
  Suite *suite = suite_with_case("classes", &tests);
  tcase_add_test(tests, element_code_has_the_serial_sums);
  tcase_add_test(tests, faulty_code_is_found);
  tcase_add_test(tests, values_in_memory_have_the_serial_sums);
  tcase_add_test(tests, other_layouts_have_them_too);
  tcase_add_test(tests, arrays_that_do_not_fit_are_refused);
  tcase_add_test(tests, matrices_have_the_serial_sums);
  tcase_add_test(tests, c_arrays_and_no_elements_pass);
  tcase_add_test(tests, an_exception_of_the_code_leaves_the_plan_usable);
  tcase_add_test(tests, a_plan_is_saved_reordered_and_lent);
  return suite;
}
