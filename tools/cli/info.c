#include "job.h"

#include <inttypes.h>

colorsched_status command_info(job *j) {
  CHECK(job_read(j));
  progress_show("counting");
  colorsched_sets_info info = colorsched_sets_info_defaults();
  CHECK(job_blame(j, j->request.path, colorsched_sets_describe(&j->sets, &info, &j->error)));
  job_report(j, "{s:I, s:I, s:I, s:I, s:I, s:I}", "entries", (json_int_t)info.entries,
             "rows_touched", (json_int_t)info.rows_touched, "max_row_degree",
             (json_int_t)info.max_row_degree, "listed_entries", (json_int_t)info.listed_entries,
             "min_arity", (json_int_t)info.min_arity, "max_arity", (json_int_t)info.max_arity);
  if (!job_talks(j))
    return COLORSCHED_OK;
  job_print_heading(j);
  printf("  format          %s\n", colorsched_input_format(j->input));
  printf("  entries         %" PRId64, info.entries);
  if (info.listed_entries != info.entries)
    printf(" (%" PRId64 " as listed)", info.listed_entries);
  printf("\n  per element     %" PRId64, info.min_arity);
  if (info.max_arity != info.min_arity)
    printf(" to %" PRId64, info.max_arity);
  printf("\n  rows touched    %" PRId64 "\n", info.rows_touched);
  printf("  max row degree  %" PRId64 " (no flat coloring has fewer colors)\n",
         info.max_row_degree);
  return COLORSCHED_OK;
}
