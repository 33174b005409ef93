#include "plan/resident.h"

#include "plan/draft.h"
#include "support/threads.h"

#include <stdlib.h>

static const void *keep(queue *to, const void *from, int64_t count, size_t size) {
  return from ? queue_upload(to, to->tables, from, count, size) : NULL;
}

colorsched_status keep_resident(colorsched_plan *plan, const colorsched_sets *sets,
                                const colorsched_plan_options *planning, colorsched_error *error) {
  const backend *device;
  device_facts facts;
  TRY(find_backend(sets->device, &device, error));
  TRY(device->query(&facts, error));
  resident_sets *own = plan->resident = malloc(sizeof *own);
  if (!own)
    return FAIL_MEMORY(error, "the plan");
  *own = (resident_sets){.device = sets->device,
                         .ordinal = facts.ordinal,
                         .memory.memory.device = device,
                         .base = sets->base,
                         .planning = *planning,
                         .lock = PTHREAD_MUTEX_INITIALIZER};
  queue to =
      queue_open(own->memory.memory, sets->stream, threads_or_default(planning->threads), 0, error);
  to.tables = &own->memory;
  own->copy = read_exact_sets(&to, sets);
  lists *copy = &own->copy.sets;
  copy->start = keep(&to, copy->start, copy->n_elements + 1LL, sizeof *copy->start);
  copy->rows = keep(&to, copy->rows, copy->n_entries, sizeof *copy->rows);
  own->copy.points = keep(&to, sets->points, sets->n_elements * sets->point_dims, sizeof(double));
  return queue_close(&to);
}

void release_resident(resident_sets *own) {
  if (own)
    arena_free(&own->memory);
  free(own);
}

bool is_resident_on(const colorsched_plan *plan, colorsched_device device) {
  const resident_sets *own = plan->resident;
  int current;
  return own && own->device == device && !own->memory.memory.device->current(&current, NULL) &&
         current == own->ordinal;
}

static colorsched_status label(colorsched_plan *plan, colorsched_error *error) {
  const resident_sets *own = plan->resident;
  const lists *copy = &own->copy.sets;
  colorsched_sets sets =
      colorsched_sets_fixed_i32(copy->n_elements, copy->max_arity, copy->rows, copy->n_caller_rows);
  sets.offsets = copy->start;
  sets.points = own->copy.points;
  sets.point_dims = own->copy.point_dims;
  sets.device = own->device;
  pool scratch = {0};
  plan_draft draft;
  colorsched_status status = draft_from_sets(&sets, &own->planning, plan, &scratch, &draft, error);
  if (!status)
    status = draft_complete(&draft, error);
  plan->sets.base = own->base;
  pool_free(&scratch);
  if (status)
    pool_free(&plan->memory);
  return status;
}

static colorsched_status label_on_own_device(colorsched_plan *plan, colorsched_error *error) {
  const backend *device = plan->resident->memory.memory.device;
  int current;
  TRY(device->current(&current, error));
  if (current == plan->resident->ordinal)
    return label(plan, error);
  TRY(device->select(plan->resident->ordinal, error));
  colorsched_status status = label(plan, error);
  colorsched_status restored = device->select(current, status ? NULL : error);
  return status ? status : restored;
}

colorsched_status plan_on_host(const colorsched_plan *plan, colorsched_error *error) {
  if (!plan)
    return FAIL_NULL(error, "plan");
  resident_sets *own = plan->resident;
  if (!own)
    return COLORSCHED_OK;
  pthread_mutex_lock(&own->lock);
  colorsched_status status =
      own->is_on_host ? COLORSCHED_OK : label_on_own_device((colorsched_plan *)plan, error);
  own->is_on_host = !status;
  pthread_mutex_unlock(&own->lock);
  return status;
}
