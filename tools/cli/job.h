/* The state that the commands share, and the steps that they have in common. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "failure.h"
#include "progress.h"
#include "request.h"
#include "text.h"

typedef struct job {
  request request;
  colorsched_error error;
  colorsched_input *input;
  int64_t n_passed_on; /* of its warnings */
  colorsched_geometry shapes;
  colorsched_sets sets;    /* the input's, unless --granule had to renumber the rows */
  int32_t *spaced_indices; /* in that case, the new indices */
  int32_t *spaced_row;     /* and, per row of the input, its new number, ascending */
  colorsched_input_info about;
  colorsched_sets tied_sets; /* `sets`, unless rows are tied */
  int32_t *tied_indices;     /* in that case, its indices */
  void *gpu_indices;         /* copies of the arrays of `sets`, if the GPU plans */
  void *gpu_offsets;
  colorsched_plan *plan;
  colorsched_plan_info plan_info;
  double plan_seconds;
  char device_name[256];
  json_t *report; /* what --json prints */
  bool report_failed;
} job;

colorsched_status command_info(job *j);
colorsched_status command_plan(job *j);
colorsched_status command_run(job *j);
colorsched_status command_verify(job *j);
colorsched_status command_bench(job *j);
colorsched_status command_graph(job *j);

/* Settles `request.running.device`: the GPU if it was asked for, or if any will do and it works. */
colorsched_status job_choose_device(job *j);

colorsched_status job_read(job *j);

/* Makes, loads or imports the plan. */
colorsched_status job_plan(job *j);

void job_free(job *j);

/* Gives a failure about the sets the file's name and the file's names for elements and rows. */
colorsched_status job_blame(job *j, const char *path, colorsched_status status);

/* Renumbers the rows, if need be, so that the granules are those of the file's row numbers. */
colorsched_status job_space_rows(job *j);

/* Fills `tied_sets`; and tests the plan against those. */
colorsched_status job_tie_rows(job *j);
colorsched_status job_check_ties(job *j);

/* The row of `sets` that a row of the input became. */
static inline int64_t job_row(const job *j, int64_t input_row) {
  return j->spaced_row ? j->spaced_row[input_row] : input_row;
}

/* A row of `sets`, as the file names it; NULL for a gap between spaced rows. */
const char *job_row_name(const job *j, int64_t row, char name[COLORSCHED_NAME_SIZE]);

/* Adds the keys of an object in json_pack's notation to the report, or appends it to a list. */
void job_report(job *j, const char *format, ...);
void job_report_item(job *j, const char *list, const char *format, ...);

/* Whether to print a summary for people; if so, makes way for it on the terminal. */
bool job_talks(const job *j);
void job_put_counts(const job *j, FILE *file);
void job_print_heading(const job *j);

/* To standard error, and to the report. */
void job_warn(job *j, const char *message);
void job_pass_on_warnings(job *j);

/* Writes all or nothing, also when interrupted. A writer ends early if should_stop says so. */
colorsched_status job_write(job *j, const output *out, colorsched_writer *writer, void *context);
bool should_stop(FILE *file);
colorsched_status flush_stdout(colorsched_error *error);

#endif
