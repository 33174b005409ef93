/* A user's program, in C or C++. Prints the library's version, and its answer to `metis`. */
#include <colorsched.h>

#ifdef __cplusplus
extern "C" {
#endif
/* The library has a function of this name too. */
int partition_graph(void) { return 0; }
#ifdef __cplusplus
}
#endif

int main(void) {
  const int32_t rows[] = {0, 1, 1, 2};
  const double values[] = {1, 2, 3, 4};
  double out[] = {0, 0, 0};
  colorsched_sets sets = colorsched_sets_fixed_i32(2, 2, rows, 3);
  colorsched_runner *runner = NULL;
  if (colorsched_runner_create_from_sets(&sets, NULL, NULL, &runner, NULL) ||
      colorsched_scatter(runner, values, out, NULL, NULL) || out[1] != 5)
    return 1;
  colorsched_runner_destroy(runner);

  colorsched_plan_options options = colorsched_plan_options_defaults();
  options.method = COLORSCHED_METIS;
  colorsched_plan *plan = NULL;
  colorsched_error error;
  colorsched_status status = colorsched_plan_create(&sets, &options, &plan, &error);
  printf("%s: status %d: %s\n", colorsched_version(), status, status ? error.message : "planned");
  colorsched_plan_destroy(plan);
  return partition_graph();
}
