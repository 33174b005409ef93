/* A trial: made-up values, and what the serial loop makes of them.
 * A cell is one scalar of `out`: row * width + component. */
#ifndef COLORSCHED_VERIFY_TRIAL_H
#define COLORSCHED_VERIFY_TRIAL_H

#include "verify/listing.h"

typedef struct trial {
  pool memory;
  listing list;
  colorsched_runner_options how;
  colorsched_verify_options options;
  int64_t n_cells;
  size_t out_bytes;
  size_t value_bytes;
  void *values;
  void *before;    /* what `out` holds when a run starts */
  void *expected;  /* the serial loop's result */
  void *result;    /* the run being judged */
  void *rerun;     /* a run to compare it with */
  double *per_row; /* scratch */
} trial;

/* A scatter to judge. `name` starts the message when it fails. */
typedef struct subject {
  const char *name;
  colorsched_status (*scatter)(void *context, const void *values, void *out,
                               colorsched_error *error);
  void *context;
  int32_t repeats;
  bool in_order;
  const struct subject *twin; /* must give the same bits, if not NULL */
} subject;

/* Reads the sets and options into a zeroed trial, whose `memory` the caller frees in any case. */
colorsched_status trial_open(trial *t, const colorsched_sets *sets,
                             const colorsched_runner_options *how,
                             const colorsched_verify_options *options, colorsched_error *error);

/* Allocates the values and the copies of `out`, which only scatters need. */
colorsched_status trial_allocate(trial *t, colorsched_error *error);

/* Every scalar that a trial makes fits a double exactly. */
double trial_scalar(const trial *t, const void *array, int64_t at);

/* -1 if the lowest value wins, 1 if the highest does, and 0 if all count. */
int trial_winning_sign(const trial *t);

/* These fill `values`, `before` and `expected`. */
int trial_exact_rounds(const trial *t);
void trial_draw_exact(trial *t, int round);
void trial_draw_real(trial *t);
void trial_draw_ones(trial *t);

colorsched_status trial_run(const trial *t, const subject *s, void *out, colorsched_error *error);

/* Puts each subject through every trial. */
colorsched_status trial_judge(trial *t, const subject *subjects, int n, colorsched_error *error);

/* Says how `result` came to differ from `expected` in an exact trial. It may overwrite the trial's
 * data. */
colorsched_status trial_diagnose(trial *t, const subject *s, colorsched_error *error);

/* Runs updates that do not commute through a CPU runner, and replays them serially. */
colorsched_status trial_exclusive(trial *t, const colorsched_plan *plan, bool input_order,
                                  colorsched_runner *runner, colorsched_error *error);

/* Adds to each row of each element through colorsched_assemble, and in a serial loop. */
colorsched_status trial_assemble(trial *t, colorsched_runner *runner, colorsched_error *error);

#endif
