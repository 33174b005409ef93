/* Reading sets where they lie, and putting what is wrong with them into words. */
#include "sets/read.h"

#include "parallel/kernels.h"
#include "sets/faults.h"
#include "support/numbers.h"

static colorsched_status describe(sets_fault fault, bool is_capacity, colorsched_error *error) {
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

void report_fault(queue *to, sets_fault *fault) {
  sets_fault found = {0};
  queue_copy(to, &found, fault, sizeof found);
  if (!found.kind)
    return;
  queue_copy(to, fault, &(sets_fault){0}, sizeof found);
  if (!to->status)
    to->status = describe(found, to->uses_bounds, to->error);
}

sets_limits measure_sets(queue *to, const colorsched_sets *given) {
  sets_limits exact = {.elements = (int32_t)given->n_elements, .rows = (int32_t)given->n_rows};
  if (!given->offsets) {
    exact.arity = (int32_t)given->arity;
    exact.entries = exact.elements * exact.arity;
    return exact;
  }
  read_task task = {
      .given = *given,
      .out = {.n_elements = exact.elements, .max_arity = INT32_MAX, .n_entries = INT32_MAX}};
  sets_facts facts = {0};
  TAKE_ZEROS(to, task.facts, 1);
  TAKE_ZEROS(to, task.fault, 1);
  enqueue_read_sets(to, &task, given->n_elements + 1);
  report_fault(to, task.fault);
  queue_copy(to, &facts, task.facts, sizeof facts);
  exact.arity = (int32_t)facts.most_arity;
  exact.entries = (int32_t)facts.n_entries;
  exact.is_mixed = exact.entries != (int64_t)exact.arity * exact.elements;
  if (exact.entries && !given->indices)
    to->status = FAIL_NULL(to->error, "indices");
  return exact;
}

device_sets read_device_sets(queue *to, const colorsched_sets *given, sets_limits most,
                             sets_fault *fault) {
  int32_t arity = given->offsets ? most.arity : (int32_t)given->arity;
  read_task task = {*given,
                    {.n_elements = (int32_t)given->n_elements,
                     .n_entries = min64(most.entries, given->n_elements * arity),
                     .max_arity = arity,
                     .n_rows = (int32_t)given->n_rows,
                     .n_caller_rows = (int32_t)given->n_rows},
                    .fault = fault};
  TAKE_ZEROS(to, task.facts, 1);
  TAKE(to, task.out.rows, task.out.n_entries);
  if (given->offsets && most.is_mixed)
    TAKE(to, task.out.start, given->n_elements + 1);
  enqueue_read_sets(to, &task, 1 + max64(given->n_elements, task.out.n_entries / 4));
  return (device_sets){task.out, task.out.start && to->uses_bounds ? task.facts : NULL,
                       given->points, given->point_dims};
}

device_sets read_exact_sets(queue *to, const colorsched_sets *given) {
  sets_fault *fault;
  TAKE_ZEROS(to, fault, 1);
  device_sets read = read_device_sets(to, given, measure_sets(to, given), fault);
  report_fault(to, fault);
  return read;
}

device_sets borrow_sets(queue *to, const lists *sets, const double *points, int32_t point_dims) {
  int64_t n = sets->n_elements;
  device_sets there = {*sets, NULL, queue_borrow(to, points, n * point_dims, sizeof *points),
                       point_dims};
  there.sets.start = queue_borrow(to, sets->start, n + 1, sizeof(int32_t));
  there.sets.rows = queue_borrow(to, sets->rows, sets->n_entries, sizeof(int32_t));
  there.sets.caller_row = queue_borrow(to, sets->caller_row, sets->n_rows, sizeof(int32_t));
  there.sets.boxes.origins = queue_borrow(to, sets->boxes.origins, 3 * n, sizeof(int32_t));
  return there;
}

lists with_dense_rows(queue *to, lists sets, int64_t granule) {
  int64_t n = sets.n_entries;
  if (granule > 1) {
    row_task task = {sets, .granule = (int32_t)min64(granule, INT32_MAX)};
    sets.rows = TAKE(to, task.rows, n);
    enqueue_list_caller_rows(to, &task, n);
    sets.n_rows = sets.n_caller_rows = (int32_t)divide_up(sets.n_caller_rows, task.granule);
    sets.caller_row = NULL;
  }
  if (!rows_are_sparse(sets.n_rows, n))
    return sets;
  renumber_task task = {.n_entries = (uint32_t)n, .old_rows = sets.rows};
  sets.rows = TAKE(to, task.rows, n);
  sets.caller_row = TAKE(to, task.caller_row, n);
  arena_mark mark = to->work.top;
  keyed_items sorted;
  TAKE(to, sorted.keys, n);
  TAKE(to, sorted.items, n);
  enqueue_sort(to, (keyed_items){(uint32_t *)task.old_rows, NULL}, sorted, n, 32);
  group_task by_row = {task.n_entries, sorted.items, sorted.keys,
                       .group_of = (uint32_t *)task.rows};
  sets.n_rows = (int32_t)queue_count(to, enqueue_groups(to, by_row), n);
  enqueue_renumber_rows_by_rank(to, &task, n);
  arena_release(&to->work, mark);
  return sets;
}
