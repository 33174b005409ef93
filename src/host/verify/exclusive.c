#include "verify/trial.h"

#include "support/error.h"

#include <inttypes.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct replay {
  const listing *list;
  uint64_t *state; /* per row */
} replay;

/* Each row's new state depends on the old state of all the element's rows, so the result changes if
 * two conflicting elements overlap in time or swap their order. */
static int update(void *context, const int32_t *elements, int32_t n, int thread) {
  (void)thread;
  const listing *list = ((const replay *)context)->list;
  uint64_t *state = ((const replay *)context)->state;
  for (int32_t k = 0; k < n; k++) {
    int32_t e = elements[k];
    uint64_t mixed = (uint64_t)e;
    for (int64_t i = list->start[e]; i < list->start[e + 1]; i++)
      if (list->row[i] >= 0)
        mixed = XXH3_64bits_withSeed(&state[list->row[i]], sizeof *state, mixed);
    for (int64_t i = list->start[e]; i < list->start[e + 1]; i++)
      if (list->row[i] >= 0)
        state[list->row[i]] = mixed + (uint64_t)i;
  }
  return 0;
}

static int add(void *context, const int32_t *elements, int32_t n, int thread) {
  (void)thread;
  const listing *list = ((const replay *)context)->list;
  for (int32_t k = 0; k < n; k++)
    for (int64_t i = list->start[elements[k]]; i < list->start[elements[k] + 1]; i++)
      if (list->row[i] >= 0)
        ((const replay *)context)->state[list->row[i]] += XXH3_64bits(&i, sizeof i);
  return 0;
}

typedef struct in_place_call {
  const char *name;
  colorsched_status (*run)(colorsched_runner *, colorsched_batch_fn *, void *, colorsched_error *);
  colorsched_batch_fn *code;
} in_place_call;

/* `order` is that of the serial loop; NULL for the input's. */
static colorsched_status replay_in_place(trial *t, in_place_call call, const int32_t *order,
                                         colorsched_runner *runner, colorsched_error *error) {
  const listing *list = &t->list;
  replay serial = {list, pool_zeros(&t->memory, list->n_rows, sizeof(uint64_t))};
  replay parallel = {list, pool_array(&t->memory, list->n_rows, sizeof(uint64_t))};
  if (t->memory.failed)
    return FAIL_MEMORY(error, "the serial replay");

  for (int32_t i = 0; i < list->n_elements; i++)
    call.code(&serial, order ? &order[i] : &i, 1, 0);
  for (int32_t run = 0; run < t->options.repeats; run++) {
    memset(parallel.state, 0, (size_t)list->n_rows * sizeof(uint64_t));
    TRY(call.run(runner, call.code, &parallel, error));
    for (int64_t row = 0; row < list->n_rows; row++)
      if (parallel.state[row] != serial.state[row])
        return FAIL_AT(error, COLORSCHED_ERROR_MISMATCH, -1, -1, row + list->base,
                       "%s overlapped or ran out of order: row %" PRId64
                       " differs from the serial replay",
                       call.name, row + list->base);
  }
  return COLORSCHED_OK;
}

colorsched_status trial_exclusive(trial *t, const colorsched_plan *plan, bool input_order,
                                  colorsched_runner *runner, colorsched_error *error) {
  colorsched_schedule schedule = colorsched_schedule_defaults();
  TRY(colorsched_plan_schedule(plan, &schedule, error));
  return replay_in_place(t, (in_place_call){"exclusive updates", colorsched_for_each, update},
                         input_order ? NULL : schedule.elements, runner, error);
}

colorsched_status trial_assemble(trial *t, colorsched_runner *runner, colorsched_error *error) {
  in_place_call call = {"the additions of `assemble`", colorsched_assemble,
                        t->options.in_order ? update : add};
  return replay_in_place(t, call, NULL, runner, error);
}
