/* Reading sets where they lie, and putting what is wrong with them into words. */
#include "quick/planner.h"
#include "sets/faults.h"
#include "support/numbers.h"

static quick_sets with_ids(quick_planner *planner, int64_t n_rows, int32_t granule, int32_t *ids) {
  quick_sets sets = planner->listed;
  sets.n_ids = (int32_t)divide_up(n_rows, granule);
  bool sparse = rows_are_sparse(sets.n_ids, sets.most_entries);
  if (!sparse && granule == 1)
    return sets;
  id_task task = sparse ? planner->work.numbering : (id_task){.granules = ids};
  task.n_entries = sets.most_entries;
  task.granule = granule;
  task.rows = sets.ids;
  task.ids = sets.ids = ids;
  enqueue_number_ids(&planner->queue, &task, task.n_entries);
  if (sparse) {
    sets.n_ids = sets.most_entries;
    sets.row_of_id = task.rows;
  }
  return sets;
}

void quick_read(quick_planner *planner, const colorsched_sets *sets, void *stream,
                colorsched_error *error) {
  queue *to = &planner->queue;
  to->stream = stream;
  to->error = error;
  to->status = COLORSCHED_OK;
  quick_capacity most = planner->needs.most;
  int32_t arity = sets->offsets ? most.arity : (int32_t)sets->arity;
  planner->listed =
      (quick_sets){.n_elements = (int32_t)sets->n_elements,
                   .max_arity = arity,
                   .most_entries = (int32_t)min64(most.entries, sets->n_elements * arity),
                   .start = sets->offsets ? planner->kept.start : NULL,
                   .ids = planner->kept.rows};
  planner->points = sets->points;
  planner->point_dims = sets->point_dims;
  read_task task = {*sets, planner->listed, planner->work.facts, planner->kept.fault};
  enqueue_clear(to, task.facts, sizeof *task.facts);
  enqueue_read_sets(to, &task, 1 + max64(sets->n_elements, task.out.most_entries / 4));
  if (!planner->needs.n_tilings && !planner->needs.colors && !planner->needs.touched)
    return;
  planner->written = planner->conflicts = with_ids(planner, sets->n_rows, 1, planner->work.ids);
  touched_task touched = {planner->written, planner->listed.ids, planner->kept.touched};
  if (planner->needs.touched)
    enqueue_list_touched(to, &touched, max32(touched.sets.n_ids, touched.sets.most_entries));
  if (planner->needs.granule > 1)
    planner->conflicts =
        with_ids(planner, sets->n_rows, (int32_t)min64(planner->needs.granule, INT32_MAX),
                 planner->work.granule_ids);
}

static colorsched_status describe(quick_fault fault, bool is_capacity, colorsched_error *error) {
  switch (fault.kind) {
  case NO_FAULT:
    break;
  case FAULT_FIRST_OFFSET:
    return fail_first_offset(fault.value, error);
  case FAULT_OFFSETS_FALL:
    return fail_offsets_fall(fault.element, fault.bound, fault.value, error);
  case FAULT_INDEX:
    return fail_index(fault.element, fault.corner, fault.value, fault.bound, fault.base, error);
  case FAULT_ARITY:
  case FAULT_ENTRIES: {
    bool alone = fault.kind == FAULT_ARITY;
    const char *limit = alone ? "the runner's `max_arity`" : "the runner's `max_entries`";
    return FAIL_AT(error, COLORSCHED_ERROR_LIMIT, fault.element, -1, -1,
                   "%s %d list%s %" PRId64 " entries, past %s", alone ? "element" : "elements 0 to",
                   fault.element, alone ? "s" : "", fault.value,
                   is_capacity ? limit : "the limit of 2147483647");
  }
  }
  return COLORSCHED_OK;
}

colorsched_status quick_report(quick_planner *planner, void *stream, colorsched_error *error) {
  queue to = {.device = planner->memory.device, .stream = stream, .error = error};
  quick_fault fault = {0};
  queue_copy(&to, &fault, planner->kept.fault, sizeof fault);
  if (fault.kind)
    queue_copy(&to, planner->kept.fault, &(quick_fault){0}, sizeof fault);
  TRY(to.status);
  return describe(fault, !planner->needs.most.is_exact, error);
}

colorsched_status quick_measure(const allocator *memory, const colorsched_sets *sets,
                                quick_capacity *exact, colorsched_error *error) {
  *exact = (quick_capacity){.elements = (int32_t)sets->n_elements,
                            .rows = (int32_t)sets->n_rows,
                            .is_exact = true,
                            .is_mixed = sets->offsets};
  if (!sets->offsets) {
    exact->arity = (int32_t)sets->arity;
    exact->entries = exact->elements * exact->arity;
    return COLORSCHED_OK;
  }
  struct found {
    read_facts facts;
    quick_fault fault;
  } found = {0};
  void *there;
  TRY(allocator_take(memory, sizeof found, &there, error));
  queue to = {.device = memory->device, .stream = sets->stream, .threads = 1, .error = error};
  read_task task = {
      *sets,
      {.n_elements = exact->elements, .max_arity = INT32_MAX, .most_entries = INT32_MAX},
      &((struct found *)there)->facts,
      &((struct found *)there)->fault};
  enqueue_clear(&to, there, sizeof found);
  enqueue_read_sets(&to, &task, sets->n_elements + 1);
  queue_copy(&to, &found, there, sizeof found);
  allocator_give_back(memory, there, sizeof found);
  TRY(to.status);
  TRY(describe(found.fault, false, error));
  exact->arity = (int32_t)found.facts.most_arity;
  exact->entries = (int32_t)found.facts.n_entries;
  return exact->entries && !sets->indices ? FAIL_NULL(error, "indices") : COLORSCHED_OK;
}
