#include "plan/sketch.h"

#include "plan/digest.h"
#include "support/error.h"

#define OTHER_SETS "the %s was made for other sets: "

static int32_t row_at(const lists *sets, int64_t entry) {
  return lists_caller_row(sets, sets->rows[entry]);
}

static uint8_t mark_of(const lists *sets, int64_t entry, int32_t corner) {
  return (uint8_t)((2 * (uint32_t)row_at(sets, entry) + !corner) * 0x9E3779B1U >> 24);
}

bool sketch_sets(const lists *sets, pool *owner, sets_sketch *out) {
  int64_t n_marks = sets->boxes.dims ? 0 : sets->n_entries;
  uint8_t *marks = pool_array(owner, n_marks, sizeof *marks);
  *out =
      (sets_sketch){sets_fingerprint(sets), sets->n_elements, sets->n_caller_rows, n_marks, marks};
  uint8_t *next = marks;
  for (int32_t e = 0; marks && n_marks && e < sets->n_elements; e++)
    for (int32_t corner = 0, arity = lists_arity(sets, e); corner < arity; corner++, next++)
      *next = mark_of(sets, next - marks, corner);
  return marks;
}

colorsched_status check_sketch(const sets_sketch *known, const lists *sets, const char *whose,
                               colorsched_error *error) {
  const colorsched_status stale = COLORSCHED_ERROR_STALE;
  if (known->fingerprint == sets_fingerprint(sets))
    return COLORSCHED_OK;
  int64_t entry = 0;
  for (int32_t e = 0; !sets->boxes.dims && e < sets->n_elements; e++)
    for (int32_t corner = 0; corner < lists_arity(sets, e); corner++, entry++)
      if (entry >= known->n_marks || known->marks[entry] != mark_of(sets, entry, corner))
        return FAIL_AT(error, stale, e, -1, row_at(sets, entry) + sets->base,
                       OTHER_SETS "in those, element %d did not list row %d at corner %d", whose, e,
                       row_at(sets, entry) + sets->base, corner);
  if (known->n_elements != sets->n_elements || known->n_rows != sets->n_caller_rows)
    return FAIL(error, stale, OTHER_SETS "they had %d elements and %d rows, not %d and %d", whose,
                known->n_elements, known->n_rows, sets->n_elements, sets->n_caller_rows);
  return FAIL(error, stale, OTHER_SETS "their elements lay elsewhere", whose);
}

colorsched_status check_same_sets(const colorsched_sets *held, const lists *sets, const char *whose,
                                  colorsched_error *error) {
  pool work = {0};
  lists copy;
  sets_sketch sketch;
  colorsched_status status = lists_from_sets(held, &work, &copy, error);
  if (!status)
    status = sketch_sets(&copy, &work, &sketch) ? check_sketch(&sketch, sets, whose, error)
                                                : FAIL_MEMORY(error, "comparing the sets");
  pool_free(&work);
  return status;
}
