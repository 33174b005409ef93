#include "support/calls_case.h"

#include "plan/build.h"
#include "plan/resident.h"
#include "support/plans.h"
#include "support/quick_case.h"
#include "support/suite.h"

#include <stdlib.h>

static colorsched_output output_for(const scatter_case *job, colorsched_device device) {
  colorsched_output out = colorsched_output_of(
      job->options.type, placed_copy(job->before, job->out_bytes, device), job->options.width);
  out.op = job->options.op;
  out.replace = job->options.replace;
  return out;
}

/* With `plan`, or else with `sets` alone. */
static void assert_scatters_to(const scatter_case *job, colorsched_plan *plan,
                               const colorsched_sets *sets, colorsched_device device,
                               const void *expected) {
  void *values = placed_copy(job->values, job->value_bytes, device);
  colorsched_output out = output_for(job, device);
  ASSERT_OK(plan ? colorsched_plan_scatter(plan, values, &out, NULL, &error)
                 : colorsched_sets_scatter(sets, values, &out, NULL, &error));
  assert_holds(device, out.rows.data, expected, (int64_t)job->out_bytes / 4);
  colorsched_device_free(device, values);
  colorsched_device_free(device, out.rows.data);
}

static void assert_has_bits_of(const sample *sets, colorsched_plan *plan,
                               const colorsched_plan *model, colorsched_device device,
                               uint64_t seed) {
  for (uint64_t call = 0; call < 5; call++) {
    colorsched_runner_options how = random_runner_options(seed + call % 4);
    scatter_case exact = scatter_case_make(sets, how, true, seed);
    scatter_case real = scatter_case_make(sets, how, false, seed);
    colorsched_runner *runner = runner_if_supported(model, &how);
    void *bits = scatter_case_run(&real, runner, 0);
    assert_scatters_to(&exact, plan, NULL, device, exact.serial);
    assert_scatters_to(&real, plan, NULL, device, bits);
    free(bits);
    colorsched_runner_destroy(runner);
    scatter_case_free(&exact);
    scatter_case_free(&real);
  }
}

void assert_own_scatters_agree(colorsched_device device, uint64_t seed) {
  sample sets = seed % 5 ? sample_lists(seed) : sample_boxes(seed);
  colorsched_plan *plan = random_plan(&sets, seed);
  assert_has_bits_of(&sets, plan, plan, device, seed);
  if (!sets.sets.grid_dims) {
    colorsched_sets placed = place_sets(&sets.sets, device);
    colorsched_sets unsaid = placed;
    unsaid.device = COLORSCHED_CPU;
    scatter_case job = scatter_case_make(&sets, random_runner_options(seed), true, seed);
    assert_scatters_to(&job, NULL, &unsaid, device, job.serial);
    scatter_case_free(&job);
    free_placed_sets(&placed);
  }
  colorsched_plan_destroy(plan);
  sample_free(&sets);
}

typedef struct request {
  const colorsched_sets *sets;
  const colorsched_plan_options *planning;
} request;

/* Only a GPU's sets stay by themselves. */
static colorsched_status keep_on_cpu(const void *context, colorsched_plan *plan, pool *scratch,
                                     colorsched_error *error) {
  const request *asked = context;
  colorsched_sets sets;
  (void)scratch;
  TRY(read_sets_fields(asked->sets, &sets, error));
  return keep_resident(plan, &sets, asked->planning, error);
}

void assert_resident_plan_agrees(colorsched_device device, uint64_t seed) {
  sample sets = sample_lists(seed);
  colorsched_plan_options planning =
      seed % 2 ? random_quick_options(seed) : options_for(COLORSCHED_QUICK);
  colorsched_plan *model = plan_with(&sets.sets, planning);
  colorsched_sets placed = place_sets(&sets.sets, device);
  colorsched_sets unsaid = placed;
  unsaid.device = COLORSCHED_CPU;
  colorsched_plan *plan;
  if (device == COLORSCHED_CPU)
    ASSERT_OK(plan_build(keep_on_cpu, &(request){&placed, &planning}, &plan, &error));
  else if (!placed.indices)
    ASSERT_OK(colorsched_plan_create(&placed, &planning, &plan, &error));
  else
    ASSERT_OK(colorsched_plan_create(&unsaid, seed % 2 ? &planning : NULL, &plan, &error));
  free_placed_sets(&placed);

  colorsched_shape shape;
  ASSERT_OK(colorsched_plan_shape(plan, &shape, &error));
  ck_assert_int_eq(shape.n_entries, sets.n_entries);
  ck_assert_int_eq(shape.n_rows, sets.sets.n_rows);
  if (sets.n_entries) {
    assert_has_bits_of(&sets, plan, model, device, seed);
    ck_assert(!plan->resident->is_on_host);
  }
  ck_assert(same_labels(plan, model));
  ASSERT_OK(colorsched_plan_check(plan, &sets.sets, &error));
  assert_has_bits_of(&sets, plan, model, COLORSCHED_CPU, seed + 2);
  colorsched_plan_destroy(plan);
  colorsched_plan_destroy(model);
  sample_free(&sets);
}
