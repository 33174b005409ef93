/* The runners that a plan keeps for its own calls: one for each device, call and form of output.
 * Those on one device share their tables. */
#include "plan/plan.h"
#include "runner/runner.h"
#include "sets/view.h"
#include "support/threads.h"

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

static kept_runner *newest_runner(const colorsched_plan *plan) {
  return __atomic_load_n(&plan->runners, __ATOMIC_ACQUIRE);
}

/* A call on a GPU holds its runner only while it queues work. One on the CPU holds it throughout,
 * and its code may itself call the plan, so there a busy runner is passed over. */
static kept_runner *take_kept(const colorsched_plan *plan, const runner_key *key) {
  for (kept_runner *one = newest_runner(plan); one; one = one->older)
    if (serves(one->runner, key) &&
        !(key->options.device == COLORSCHED_CPU ? pthread_mutex_trylock(&one->lock)
                                                : pthread_mutex_lock(&one->lock)))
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
  *taken = take_kept(plan, &key);
  if (*taken)
    return COLORSCHED_OK;
  TRY(refuse_first_capture(device, request->stream, error));
  pthread_mutex_lock(&plan->lock);
  *taken = take_kept(plan, &key);
  colorsched_status status = *taken ? COLORSCHED_OK : take_new(plan, &key, taken, error);
  pthread_mutex_unlock(&plan->lock);
  return status;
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
