/* Kernels that check the caller's sets and copy them, 32-bit and from 0. */
#ifndef COLORSCHED_SETS_READ_KERNELS_H
#define COLORSCHED_SETS_READ_KERNELS_H

#include "parallel/threads.h"
#include "sets/indices.h"
#include "sets/lists.h"

typedef enum fault_kind {
  NO_FAULT,
  FAULT_FIRST_OFFSET,
  FAULT_OFFSETS_FALL,
  FAULT_ARITY,
  FAULT_ENTRIES,
  FAULT_INDEX
} fault_kind;

/* What was wrong with the sets, for the host to put into words. */
typedef struct sets_fault {
  fault_kind kind;
  int32_t element;
  int32_t corner;
  int32_t base;
  int64_t value;
  int64_t bound;
} sets_fault;

/* Starts as zeros. A minimum is kept as the maximum of its complement. */
typedef struct sets_facts {
  uint32_t not_first_bad_element;
  uint32_t not_first_bad_entry;
  uint32_t most_arity;
  uint32_t not_least_arity;
  uint32_t n_entries;
} sets_facts;

/* Only boxes, which no kernel lists, have more entries than 32 bits count. */
PORTABLE int32_t first_entry_of(const lists *sets, uint32_t element) {
  return (int32_t)lists_first(sets, element);
}

PORTABLE int32_t count_entries(const lists *sets) {
  return first_entry_of(sets, (uint32_t)sets->n_elements);
}

typedef struct read_task {
  colorsched_sets given; /* with no stride of 0 */
  lists out;             /* with the limits as its counts; without rows, only offsets are checked */
  sets_facts *facts;
  sets_fault *fault; /* keeps the one that it has */
} read_task;

PORTABLE int64_t offset_at(const read_task *task, uint32_t element) {
  return index_at(task->given.offsets, task->given.offset_type, element);
}

PORTABLE sets_fault offsets_fault(const read_task *task, uint32_t element) {
  int64_t first = offset_at(task, 0);
  int64_t begin = offset_at(task, element);
  int64_t end = offset_at(task, element + 1);
  sets_fault fault = {NO_FAULT, (int32_t)element, 0, 0, end, begin};
  if (first != 0 && first != 1) {
    fault.kind = FAULT_FIRST_OFFSET;
    fault.value = first;
  } else if (end < begin || begin < first) {
    fault.kind = FAULT_OFFSETS_FALL;
  } else if (end - first > task->out.n_entries && end - begin <= task->out.max_arity) {
    fault.kind = FAULT_ENTRIES;
    fault.value = end - first;
  } else if (end - begin > task->out.max_arity) {
    fault.kind = FAULT_ARITY;
    fault.value = end - begin;
  }
  return fault;
}

/* After a fault every element is empty. */
PORTABLE void read_offsets(const read_task *task) {
  sets_facts *facts = task->facts;
  uint32_t n = (uint32_t)task->out.n_elements;
  uint32_t most = 0;
  uint32_t not_least = 0;
  GLOBAL_EACH(element, n) {
    sets_fault fault = offsets_fault(task, element);
    uint32_t arity = (uint32_t)fault.value - (uint32_t)fault.bound;
    if (fault.kind)
      global_max(&facts->not_first_bad_element, ~element);
    most = greater(most, arity);
    not_least = greater(not_least, ~arity);
  }
  global_max_all(&facts->most_arity, most);
  global_max_all(&facts->not_least_arity, not_least);
  global_sync();
  bool sound = !facts->not_first_bad_element;
  int64_t first = offset_at(task, 0);
  if (is_first_thread() && sound) {
    facts->n_entries = (uint32_t)(offset_at(task, n) - first);
  } else if (is_first_thread()) {
    facts->most_arity = 0;
    facts->not_least_arity = ~0U;
    if (!task->fault->kind)
      *task->fault = offsets_fault(task, ~facts->not_first_bad_element);
  }
  GLOBAL_EACH(element, task->out.start ? n + 1 : 0)
    ((int32_t *)task->out.start)[element] = sound ? (int32_t)(offset_at(task, element) - first) : 0;
  global_sync();
}

PORTABLE void keep_index_fault(const read_task *task, uint32_t entry) {
  const lists *out = &task->out;
  uint32_t element = out->start
                         ? group_at((const uint32_t *)out->start, (uint32_t)out->n_elements, entry)
                         : entry / (uint32_t)out->max_arity;
  sets_fault fault = {FAULT_INDEX,
                      (int32_t)element,
                      (int32_t)(entry - first_entry_of(out, element)),
                      task->given.base,
                      index_of_entry(&task->given, entry),
                      task->given.n_rows};
  *task->fault = fault;
}

/* A bad index is skipped, and so is all that lies past the last entry. */
PORTABLE void read_sets(const read_task *task) {
  const colorsched_sets *given = &task->given;
  if (given->offsets)
    read_offsets(task);
  if (!task->out.rows)
    return;
  uint32_t n_entries = (uint32_t)count_entries(&task->out);
  GLOBAL_EACH(entry, task->out.n_entries) {
    int32_t row =
        entry < n_entries ? row_of_index(given, index_of_entry(given, entry)) : SKIPPED_ROW;
    if (row == BAD_ROW)
      global_max(&task->facts->not_first_bad_entry, ~entry);
    ((int32_t *)task->out.rows)[entry] = row < 0 ? -1 : row;
  }
  global_sync();
  if (is_first_thread() && task->facts->not_first_bad_entry && !task->fault->kind)
    keep_index_fault(task, ~task->facts->not_first_bad_entry);
}
KERNEL(read_sets, read_task, TOGETHER)

typedef struct row_task {
  lists sets;
  int32_t granule;
  int32_t *rows;    /* per entry: the caller's row, divided by the granule */
  int32_t *touched; /* or instead per row of the sets, if it has an entry: the caller's */
} row_task;

PORTABLE void list_caller_rows(const row_task *task) {
  GLOBAL_EACH(entry, task->sets.n_entries) {
    int32_t own = task->sets.rows[entry];
    int32_t row = lists_caller_row(&task->sets, own);
    if (task->rows)
      task->rows[entry] = row < 0 ? -1 : row / task->granule;
    else if (row >= 0)
      global_store((uint32_t *)task->touched + own, (uint32_t)row);
  }
}
KERNEL(list_caller_rows, row_task, ALONE)

typedef struct renumber_task {
  uint32_t n_entries;
  const int32_t *old_rows;
  int32_t *rows; /* holds each entry's rank among the distinct old rows */
  int32_t *caller_row;
} renumber_task;

PORTABLE void renumber_rows_by_rank(const renumber_task *task) {
  GLOBAL_EACH(entry, task->n_entries) {
    global_store((uint32_t *)task->caller_row + task->rows[entry], (uint32_t)task->old_rows[entry]);
    if (task->old_rows[entry] < 0)
      task->rows[entry] = -1;
  }
}
KERNEL(renumber_rows_by_rank, renumber_task, ALONE)

#endif
