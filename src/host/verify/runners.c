/* Verifying a plan through the library's runners. */
#include "verify/trial.h"

#include "support/error.h"

typedef struct session session;

typedef struct bound_runner {
  session *owner;
  colorsched_runner *runner;
} bound_runner;

struct session {
  trial t;
  bound_runner chosen, atomic, on_cpu;
  void *device_values;
  void *device_out;
};

static colorsched_status scatter_on_cpu(void *context, const void *values, void *out,
                                        colorsched_error *error) {
  return colorsched_scatter(((bound_runner *)context)->runner, values, out, NULL, error);
}

static colorsched_status scatter_on_gpu(void *context, const void *values, void *out,
                                        colorsched_error *error) {
  const bound_runner *bound = context;
  const session *s = bound->owner;
  colorsched_device gpu = s->t.how.device;
  TRY(colorsched_device_copy(gpu, s->device_values, values, s->t.value_bytes, NULL, error));
  TRY(colorsched_device_copy(gpu, s->device_out, out, s->t.out_bytes, NULL, error));
  TRY(colorsched_scatter(bound->runner, s->device_values, s->device_out, NULL, error));
  return colorsched_device_copy(gpu, out, s->device_out, s->t.out_bytes, NULL, error);
}

static int fill_from_trial(void *context, const int32_t *elements, int32_t n, void *values,
                           int thread) {
  (void)thread;
  const trial *t = context;
  size_t entry_bytes = (size_t)t->how.width * colorsched_type_size(t->how.type);
  char *to = values;
  for (int32_t k = 0; k < n; k++) {
    const int64_t *start = t->list.start + elements[k];
    size_t bytes = (size_t)(start[1] - start[0]) * entry_bytes;
    memcpy(to, (const char *)t->values + (size_t)start[0] * entry_bytes, bytes);
    to += bytes;
  }
  return 0;
}

static colorsched_status accumulate_on_cpu(void *context, const void *values, void *out,
                                           colorsched_error *error) {
  (void)values;
  bound_runner *bound = context;
  colorsched_array rows = colorsched_array_strided(out, 0, 0);
  return colorsched_accumulate(bound->runner, fill_from_trial, &bound->owner->t, &rows, error);
}

static colorsched_status make_reference(session *s, const colorsched_plan *plan,
                                        colorsched_device device, colorsched_engine engine,
                                        bound_runner *bound, colorsched_error *error) {
  colorsched_runner_options how = s->t.how;
  if (device != how.device) { /* the allocator is for the other device */
    how.allocate = NULL;
    how.release = NULL;
  }
  how.device = device;
  how.engine = engine;
  how.uses = COLORSCHED_USE_SCATTER;
  bound->owner = s;
  return colorsched_runner_create(plan, &how, &bound->runner, error);
}

static subject subject_for(session *s, const char *name, bound_runner *bound,
                           colorsched_engine engine, bool ordered) {
  bool repeats = engine != COLORSCHED_ENGINE_ATOMIC;
  return (subject){.name = name,
                   .scatter = s->t.how.device == COLORSCHED_CPU ? scatter_on_cpu : scatter_on_gpu,
                   .context = bound,
                   .repeats = repeats ? s->t.options.repeats : 1,
                   .in_order = s->t.options.in_order || (repeats && ordered)};
}

/* Whether colorsched_accumulate can run. */
static bool fills(const colorsched_runner_options *how, const colorsched_runner_info *info) {
  return info->accumulate_engine && how->uses & COLORSCHED_USE_ACCUMULATE && !how->bounded;
}

static colorsched_status verify_combining(session *s, const colorsched_plan *plan, bool ordered,
                                          const colorsched_runner_info *info,
                                          colorsched_error *error) {
  colorsched_device device = s->t.how.device;
  colorsched_engine engine = info->scatter_engine;
  const subject twin = {.name = "the CPU", .scatter = scatter_on_cpu, .context = &s->on_cpu};
  subject subjects[3];
  int n = 0;
  if (engine != COLORSCHED_ENGINE_AUTO)
    subjects[n++] = subject_for(s, "the runner", &s->chosen, engine, ordered);
  if (n && engine != COLORSCHED_ENGINE_ATOMIC) {
    TRY(make_reference(s, plan, device, COLORSCHED_ENGINE_ATOMIC, &s->atomic, error));
    subjects[n] =
        subject_for(s, "the atomic baseline", &s->atomic, COLORSCHED_ENGINE_ATOMIC, false);
    subjects[n++].in_order = false;
    if (device != COLORSCHED_CPU) {
      TRY(make_reference(s, plan, COLORSCHED_CPU, engine, &s->on_cpu, error));
      subjects[0].twin = &twin;
    }
  }
  if (device == COLORSCHED_CPU && fills(&s->t.how, info)) {
    subjects[n] =
        subject_for(s, "colorsched_accumulate", &s->chosen, info->accumulate_engine, ordered);
    subjects[n++].scatter = accumulate_on_cpu;
  }
  if (!n)
    return COLORSCHED_OK;

  TRY(trial_allocate(&s->t, error));
  if (device != COLORSCHED_CPU) {
    TRY(colorsched_device_allocate(device, s->t.value_bytes, &s->device_values, error));
    TRY(colorsched_device_allocate(device, s->t.out_bytes, &s->device_out, error));
  }
  return trial_judge(&s->t, subjects, n, error);
}

static colorsched_status verify_uses(session *s, const colorsched_plan *plan,
                                     colorsched_error *error) {
  const colorsched_runner_options *how = &s->t.how;
  colorsched_plan_info info = colorsched_plan_info_defaults();
  TRY(colorsched_plan_describe(plan, &info, error));
  bool ordered = info.method == COLORSCHED_ORDERED;
  s->chosen.owner = s;
  TRY(colorsched_runner_create(plan, how, &s->chosen.runner, error));
  colorsched_runner_info served = colorsched_runner_info_defaults();
  TRY(colorsched_runner_describe(s->chosen.runner, &served, error));
  bool on_cpu = how->device == COLORSCHED_CPU;
  bool combines = served.scatter_engine || (on_cpu && fills(how, &served));
  bool updates = on_cpu && served.for_each_engine_name;
  bool assembles = on_cpu && how->uses & COLORSCHED_USE_ASSEMBLE;
  if (!combines && !updates && !assembles)
    return FAIL(
        error, COLORSCHED_ERROR_UNSUPPORTED,
        "this runner has no call that can be verified without your code: on a GPU that takes "
        "COLORSCHED_USE_SCATTER, and it must not be `bounded`. See colorsched_verify_code");
  TRY(verify_combining(s, plan, ordered, &served, error));
  if (updates)
    TRY(trial_exclusive(&s->t, plan, ordered || s->t.options.in_order, s->chosen.runner, error));
  return assembles ? trial_assemble(&s->t, s->chosen.runner, error) : COLORSCHED_OK;
}

colorsched_status colorsched_verify_plan(const colorsched_plan *plan, const colorsched_sets *sets,
                                         const colorsched_runner_options *how,
                                         const colorsched_verify_options *options,
                                         colorsched_error *error) {
  TRY(colorsched_plan_check(plan, sets, error));
  session s = {0};
  colorsched_status status = trial_open(&s.t, sets, how, options, error);
  if (!status)
    status = verify_uses(&s, plan, error);
  colorsched_runner_destroy(s.chosen.runner);
  colorsched_runner_destroy(s.atomic.runner);
  colorsched_runner_destroy(s.on_cpu.runner);
  if (s.device_values)
    colorsched_device_free(s.t.how.device, s.device_values);
  if (s.device_out)
    colorsched_device_free(s.t.how.device, s.device_out);
  pool_free(&s.t.memory);
  return status;
}
