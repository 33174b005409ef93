/* A user's program, in C or C++, that reads a file and plans it. */
#include <colorsched.h>

int main(void) {
  colorsched_input *input = NULL;
  colorsched_plan *plan = NULL;
  int failed = colorsched_input_read("/dev/null", NULL, &input, NULL) ||
               colorsched_plan_create(colorsched_input_sets(input), NULL, &plan, NULL);
  colorsched_plan_destroy(plan);
  colorsched_input_destroy(input);
  return failed;
}
