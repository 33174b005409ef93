/* Steps that check the caller's sets and copy them, 32-bit and from 0. */
#ifndef COLORSCHED_QUICK_STEPS_READ_H
#define COLORSCHED_QUICK_STEPS_READ_H

#include "quick/steps/threads.h"
#include "sets/indices.h"

typedef enum fault_kind {
  NO_FAULT,
  FAULT_FIRST_OFFSET,
  FAULT_OFFSETS_FALL,
  FAULT_ARITY,
  FAULT_ENTRIES,
  FAULT_INDEX
} fault_kind;

/* What was wrong with the sets, for the host to put into words. */
typedef struct quick_fault {
  fault_kind kind;
  int32_t element;
  int32_t corner;
  int32_t base;
  int64_t value;
  int64_t bound;
} quick_fault;

/* Starts as zeros. A minimum is kept as the maximum of its complement. */
typedef struct read_facts {
  uint32_t not_first_bad_element;
  uint32_t not_first_bad_entry;
  uint32_t most_arity;
  uint32_t not_least_arity;
  uint32_t n_entries;
} read_facts;

/* Ids stand for rows in arrays that have something per row. They are the rows themselves, or if
 * those are far too many, each row's leader among the entries. */
typedef struct quick_sets {
  int32_t n_elements;
  int32_t max_arity;    /* if mixed, only a bound */
  int32_t most_entries; /* likewise */
  int32_t n_ids;
  int32_t *start;           /* NULL at a fixed arity */
  int32_t *ids;             /* per entry; -1 if skipped */
  const int32_t *row_of_id; /* NULL if the ids are the rows */
} quick_sets;

PORTABLE int32_t first_entry_of(const quick_sets *sets, uint32_t element) {
  return sets->start ? sets->start[element] : (int32_t)element * sets->max_arity;
}

PORTABLE int32_t arity_of(const quick_sets *sets, uint32_t element) {
  return sets->start ? sets->start[element + 1] - sets->start[element] : sets->max_arity;
}

PORTABLE int32_t count_entries(const quick_sets *sets) {
  return first_entry_of(sets, (uint32_t)sets->n_elements);
}

typedef struct read_task {
  colorsched_sets given; /* with no stride of 0 */
  quick_sets out;        /* its ids get the rows; without them only the offsets are checked */
  read_facts *facts;
  quick_fault *fault; /* keeps the one that it has */
} read_task;

PORTABLE int64_t offset_at(const read_task *task, uint32_t element) {
  return index_at(task->given.offsets, task->given.offset_type, element);
}

PORTABLE quick_fault offsets_fault(const read_task *task, uint32_t element) {
  int64_t first = offset_at(task, 0);
  int64_t begin = offset_at(task, element);
  int64_t end = offset_at(task, element + 1);
  quick_fault fault = {NO_FAULT, (int32_t)element, 0, 0, end, begin};
  if (first != 0 && first != 1) {
    fault.kind = FAULT_FIRST_OFFSET;
    fault.value = first;
  } else if (end < begin || begin < first) {
    fault.kind = FAULT_OFFSETS_FALL;
  } else if (end - first > task->out.most_entries && end - begin <= task->out.max_arity) {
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
  read_facts *facts = task->facts;
  uint32_t n = (uint32_t)task->out.n_elements;
  uint32_t most = 0;
  uint32_t not_least = 0;
  CREW_EACH(element, n) {
    quick_fault fault = offsets_fault(task, element);
    uint32_t arity = (uint32_t)fault.value - (uint32_t)fault.bound;
    if (fault.kind)
      crew_max(&facts->not_first_bad_element, ~element);
    most = greater(most, arity);
    not_least = greater(not_least, ~arity);
  }
  crew_max_all(&facts->most_arity, most);
  crew_max_all(&facts->not_least_arity, not_least);
  crew_sync();
  bool sound = !facts->not_first_bad_element;
  int64_t first = offset_at(task, 0);
  if (leads_crew() && sound) {
    facts->n_entries = (uint32_t)(offset_at(task, n) - first);
  } else if (leads_crew()) {
    facts->most_arity = 0;
    facts->not_least_arity = ~0U;
    if (!task->fault->kind)
      *task->fault = offsets_fault(task, ~facts->not_first_bad_element);
  }
  CREW_EACH(element, task->out.start ? n + 1 : 0)
    task->out.start[element] = sound ? (int32_t)(offset_at(task, element) - first) : 0;
  crew_sync();
}

PORTABLE void note_bad_index(const read_task *task, uint32_t entry) {
  const quick_sets *out = &task->out;
  uint32_t element =
      out->start
          ? count_below((const uint32_t *)out->start, (uint32_t)out->n_elements, entry + 1) - 1
          : entry / (uint32_t)out->max_arity;
  quick_fault fault = {FAULT_INDEX,
                       (int32_t)element,
                       (int32_t)entry - first_entry_of(out, element),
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
  if (!task->out.ids)
    return;
  uint32_t n_entries = (uint32_t)count_entries(&task->out);
  CREW_EACH(entry, task->out.most_entries) {
    int32_t row =
        entry < n_entries ? row_of_index(given, index_of_entry(given, entry)) : SKIPPED_ROW;
    if (row == BAD_ROW)
      crew_max(&task->facts->not_first_bad_entry, ~entry);
    task->out.ids[entry] = row < 0 ? -1 : row;
  }
  crew_sync();
  if (leads_crew() && task->facts->not_first_bad_entry && !task->fault->kind)
    note_bad_index(task, ~task->facts->not_first_bad_entry);
}

typedef struct id_task {
  int32_t n_entries;
  int32_t granule;
  const int32_t *rows;
  int32_t *granules; /* may be `ids` if there are no cells */
  uint32_t *cells;   /* NULL if the granules themselves are the ids */
  int32_t *ids;
} id_task;

PORTABLE void number_ids(const id_task *task) {
  leader_table table = {task->cells, leader_cells((uint32_t)task->n_entries), task->granules, NULL,
                        false};
  CREW_EACH(entry, task->n_entries)
    task->granules[entry] = task->rows[entry] < 0 ? -1 : task->rows[entry] / task->granule;
  if (!task->cells)
    return;
  CREW_EACH(cell, table.size)
    table.cells[cell] = 0;
  crew_sync();
  CREW_EACH(entry, task->n_entries)
    task->ids[entry] = task->rows[entry] < 0 ? -1 : find_leader(table, (int32_t)entry);
}

#endif
