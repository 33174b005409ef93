#include "engines/colors/colors.h"
#include "support/numbers.h"

static void run_groups(cpu_run *run, const colorsched_detail_walk *walk, int32_t first,
                       int32_t count) {
  int32_t batch = run->workers->batch_elements;
  for (int32_t step = walk->group_start[first]; step < walk->group_start[first + count]; step++)
    for (int64_t i = walk->step_start[step]; i < walk->step_start[step + 1]; i += batch)
      run_batch(run, walk->elements + i, (int32_t)min64(batch, walk->step_start[step + 1] - i),
                false);
}

void run_walk(cpu_run *run, const void *tables) {
  const colorsched_detail_walk *walk = tables;
  for (int32_t p = 0; p < walk->n_passes; p++) {
    colorsched_detail_pass pass = walk->passes[p];
    if (pass.spread == COLORSCHED_DETAIL_ELEMENTS) {
      int64_t batch =
          min64(run->workers->batch_elements, divide_up(pass.count, run->workers->threads));
#pragma omp for schedule(static)
      for (int64_t i = 0; i < pass.count; i += batch)
        run_batch(run, walk->elements + pass.first + i, (int32_t)min64(batch, pass.count - i),
                  false);
    } else if (pass.spread == COLORSCHED_DETAIL_GROUPS) {
#pragma omp for schedule(guided)
      for (int32_t group = 0; group < pass.count; group++)
        run_groups(run, walk, pass.first + group, 1);
    } else {
#pragma omp single
      run_groups(run, walk, pass.first, pass.count);
    }
  }
}
