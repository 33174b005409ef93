/* The runners that a plan keeps for its own calls: one for each device, call and form of output.
 * Those on one device share their tables. */
#include "plan/plan.h"
#include "runner/runner.h"
#include "sets/view.h"
#include "support/threads.h"

#include <omp.h>
#include <stdlib.h>

typedef struct kept_runner {
  struct kept_runner *older;
  colorsched_runner *runner;
  pthread_mutex_t lock; /* held for a call */
  stream_turns turns;
} kept_runner;

typedef struct runner_key {
  colorsched_runner_options options;
  int ordinal;
} runner_key;

static void release_runners(kept_runner *newest) {
  while (newest) {
    kept_runner *older = newest->older;
    release_turns(newest->runner->memory.device, &newest->turns);
    colorsched_runner_destroy(newest->runner);
    free(newest);
    newest = older;
  }
}

static bool is_on_device_of(const colorsched_runner *runner, const runner_key *key) {
  return runner->options.device == key->options.device && runner->device.ordinal == key->ordinal;
}

static bool serves(const colorsched_runner *runner, const runner_key *key) {
  const colorsched_runner_options *has = &runner->options;
  const colorsched_runner_options *wanted = &key->options;
  return is_on_device_of(runner, key) && has->uses == wanted->uses && has->type == wanted->type &&
         has->width == wanted->width && has->op == wanted->op && has->replace == wanted->replace &&
         has->engine == wanted->engine && has->threads == wanted->threads;
}

/* A call waits for its runner. But within a parallel region it may come from the element code of
 * the very call that holds it, so there a busy runner of the CPU is passed over. */
static kept_runner *take_kept(kept_runner *newest, const runner_key *key) {
  bool may_wait = key->options.device != COLORSCHED_CPU || !omp_get_level();
  for (kept_runner *one = newest; one; one = one->older)
    if (serves(one->runner, key) &&
        !(may_wait ? pthread_mutex_lock(&one->lock) : pthread_mutex_trylock(&one->lock)))
      return one;
  return NULL;
}

/* Call it with the plan's lock held. */
static colorsched_status take_new(colorsched_plan *plan, const runner_key *key, kept_runner **taken,
                                  colorsched_error *error) {
  const kept_runner *other = plan->runners;
  while (other && !is_on_device_of(other->runner, key))
    other = other->older;
  kept_runner *made = malloc(sizeof *made);
  if (!made)
    return FAIL_MEMORY(error, "the runner");
  *made = (kept_runner){.older = plan->runners, .lock = PTHREAD_MUTEX_INITIALIZER};
  colorsched_status status =
      other ? colorsched_runner_create_sharing(other->runner, plan, &key->options, &made->runner,
                                               error)
            : colorsched_runner_create(plan, &key->options, &made->runner, error);
  if (status) {
    free(made);
    return status;
  }
  pthread_mutex_lock(&made->lock);
  plan->release_runners = release_runners;
  __atomic_store_n(&plan->runners, made, __ATOMIC_RELEASE);
  *taken = made;
  return COLORSCHED_OK;
}

/* Takes none if another thread has added a runner meanwhile. It must not wait for that one while it
 * holds the plan, which that one's call may need. */
static colorsched_status try_to_take(colorsched_plan *plan, const runner_key *key,
                                     const backend *device, void *stream, kept_runner **taken,
                                     colorsched_error *error) {
  kept_runner *newest = __atomic_load_n(&plan->runners, __ATOMIC_ACQUIRE);
  *taken = take_kept(newest, key);
  if (*taken)
    return COLORSCHED_OK;
  TRY(refuse_first_capture(device, stream, error));
  pthread_mutex_lock(&plan->lock);
  colorsched_status status =
      plan->runners == newest ? take_new(plan, key, taken, error) : COLORSCHED_OK;
  pthread_mutex_unlock(&plan->lock);
  return status;
}

static colorsched_status take_runner(colorsched_plan *plan,
                                     const colorsched_detail_request *request, kept_runner **taken,
                                     colorsched_error *error) {
  const colorsched_output *out = &request->out;
  const backend *device;
  TRY(check_threads(out->threads, error));
  TRY(find_backend(request->device, &device, error));
  /* OpenMP's default may change between calls, and callbacks index their scratch by thread. */
  runner_key key = {
      .options = {.device = request->device,
                  .type = out->type,
                  .width = out->width,
                  .engine = out->engine,
                  .op = out->op,
                  .replace = out->replace != 0,
                  .threads = device->is_host ? threads_or_default(out->threads) : out->threads,
                  .uses = request->uses}};
  TRY(device->current(&key.ordinal, error));
  for (*taken = NULL; !*taken;)
    TRY(try_to_take(plan, &key, device, request->stream, taken, error));
  return COLORSCHED_OK;
}

static colorsched_status verify(const colorsched_plan *plan,
                                const colorsched_detail_request *request, colorsched_call_fn *call,
                                void *context, colorsched_error *error) {
  pool memory = {0};
  colorsched_sets sets;
  colorsched_status status = sets_of_lists(&plan->sets, &memory, &sets, error);
  if (!status)
    status = colorsched_verify_code(request->runner, &sets, request->arrays, request->n_arrays,
                                    call, context, request->stream, error);
  pool_free(&memory);
  return status;
}

colorsched_status colorsched_detail_serve(int version, colorsched_plan *plan,
                                          colorsched_detail_request *request,
                                          colorsched_call_fn *call, void *context,
                                          colorsched_error *error) {
  TRY(check_headers(version, error));
  if (!plan)
    return FAIL_NULL(error, "plan");
  if (request->verifies)
    TRY(plan_on_host(plan, error));
  kept_runner *own;
  TRY(take_runner(plan, request, &own, error));
  request->runner = own->runner;
  const backend *device = own->runner->memory.device;
  colorsched_status status = begin_turn(device, &own->turns, request->stream, error);
  if (!status) {
    status = request->verifies ? verify(plan, request, call, context, error) : call(context, error);
    status = end_turn(device, &own->turns, request->stream, status, error);
  }
  pthread_mutex_unlock(&own->lock);
  return status;
}
