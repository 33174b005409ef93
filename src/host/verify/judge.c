/* What a scatter must do to pass. */
#include "verify/trial.h"

#include "support/error.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static colorsched_status differs(const trial *t, const subject *s, int64_t cell, const void *other,
                                 const char *whose, colorsched_error *error) {
  int64_t row = cell / t->how.width + t->list.base;
  return FAIL_AT(error, COLORSCHED_ERROR_MISMATCH, -1, -1, row,
                 "%s gives %.17g for row %" PRId64 ", but %s gives %.17g", s->name,
                 trial_scalar(t, t->result, cell), row, whose, trial_scalar(t, other, cell));
}

static colorsched_status same_bits(const trial *t, const subject *s, const void *other,
                                   const char *whose, colorsched_error *error) {
  if (!memcmp(t->result, other, t->out_bytes))
    return COLORSCHED_OK;
  size_t byte = 0;
  while (((const char *)t->result)[byte] == ((const char *)other)[byte])
    byte++;
  return differs(t, s, (int64_t)(byte / colorsched_type_size(t->how.type)), other, whose, error);
}

static colorsched_status judge_exact(trial *t, const subject *s, colorsched_error *error) {
  TRY(trial_run(t, s, t->result, error));
  for (int64_t cell = 0; cell < t->n_cells; cell++)
    if (trial_scalar(t, t->result, cell) != trial_scalar(t, t->expected, cell))
      return trial_diagnose(t, s, error);
  return COLORSCHED_OK;
}

static double epsilon_of(colorsched_type type) {
  switch (type) {
  case COLORSCHED_F64:
    return DBL_EPSILON;
  case COLORSCHED_F32:
    return FLT_EPSILON;
  default:
    return 0;
  }
}

static colorsched_status within_rounding(trial *t, const subject *s, int64_t component,
                                         colorsched_error *error) {
  const listing *list = &t->list;
  int64_t width = t->how.width;
  double epsilon = t->how.op == COLORSCHED_ADD ? epsilon_of(t->how.type) : 0;
  double *magnitude = t->per_row;
  for (int64_t row = 0; row < list->n_rows; row++)
    magnitude[row] = t->how.replace ? 0 : fabs(trial_scalar(t, t->before, row * width + component));
  for (int64_t i = 0; i < list->n_entries; i++)
    if (list->row[i] >= 0)
      magnitude[list->row[i]] += fabs(trial_scalar(t, t->values, i * width + component));
  for (int64_t row = 0; row < list->n_rows; row++) {
    int64_t cell = row * width + component;
    double gap = fabs(trial_scalar(t, t->result, cell) - trial_scalar(t, t->expected, cell));
    if (!(gap <= (double)list->degree[row] * epsilon * magnitude[row])) /* a NaN fails */
      return differs(t, s, cell, t->expected, "that is beyond rounding: the serial loop", error);
  }
  return COLORSCHED_OK;
}

static colorsched_status judge_real(trial *t, const subject *s, colorsched_error *error) {
  TRY(trial_run(t, s, t->result, error));
  for (int64_t component = 0; component < t->how.width; component++)
    TRY(within_rounding(t, s, component, error));
  if (s->in_order)
    TRY(same_bits(t, s, t->expected, "that is out of order: the serial loop", error));
  for (int32_t run = 1; run < s->repeats; run++) {
    TRY(trial_run(t, s, t->rerun, error));
    TRY(same_bits(t, s, t->rerun, "it does not repeat: a later run", error));
  }
  if (s->twin) {
    TRY(trial_run(t, s->twin, t->rerun, error));
    TRY(same_bits(t, s, t->rerun, s->twin->name, error));
  }
  return COLORSCHED_OK;
}

colorsched_status trial_judge(trial *t, const subject *subjects, int n, colorsched_error *error) {
  for (int round = 0; round < trial_exact_rounds(t); round++) {
    trial_draw_exact(t, round);
    for (int i = 0; i < n; i++)
      TRY(judge_exact(t, &subjects[i], error));
  }
  trial_draw_real(t);
  for (int i = 0; i < n; i++)
    TRY(judge_real(t, &subjects[i], error));
  return COLORSCHED_OK;
}
